"""The command line. Answers go to standard output; progress and problems to standard error."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import tomli_w
import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from .errors import InputError
from .recipes.recipe import GraphRecipe, Recipe, check_recipe, load_recipe, with_overrides

if TYPE_CHECKING:
    from .graphs.network import Network
    from .runs.run import Run
    from .tables.notes import Notes

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Device = Annotated[str, typer.Option(help="auto, cuda, cuda:N, mps or cpu.")]
Model = Annotated[
    Literal["sasrec", "haegnn"] | None, typer.Option(help="Read the files for this model.")
]


@cli.callback(invoke_without_command=True)
def app(context: typer.Context) -> None:
    """Train SASRec and HAEGNN on your own tables. Without a command, start the app."""
    if context.invoked_subcommand is None:
        # Streamlit finds .streamlit/config.toml beside the script, wherever it is started from.
        command = [
            sys.executable,
            "-m",
            "streamlit",
            "run",
            str(Path(__file__).parents[1] / "app.py"),
        ]
        if sys.platform == "win32":  # where exec would hand the console back at once
            raise typer.Exit(subprocess.call(command))
        os.execv(sys.executable, command)


@cli.command()
def guess(files: list[str], model: Model = None, as_json: Json = False) -> None:
    """Print a recipe for the files."""
    from .runs.models import prepare
    from .tables.notes import Notes

    notes = Notes()
    recipe = _guessed(files, model, notes)
    try:
        prepared = prepare(recipe)
        recipe = prepared.recipe
        notes.extend(prepared.notes)
    finally:  # a recipe that needs one more answer is still the best place to give it
        content = recipe.as_dict()
        print(json.dumps(content, indent=2) if as_json else tomli_w.dumps(content).strip())
    for sentence in [*(f"Warning: {text}" for text in notes.warnings), *notes.remarks]:
        print(f"# {sentence}", file=sys.stderr)


@cli.command()
def inspect(
    files: Annotated[list[str], typer.Argument(help="A recipe, or the files to guess one for.")],
    user: Annotated[str | None, typer.Option(help="Also list this user's history.")] = None,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Say what was read, dropped and assumed."""
    from dataclasses import replace

    from .runs.models import prepare
    from .sequences.dataset import Histories
    from .tables.notes import Notes

    notes = Notes()
    is_recipe = len(files) == 1 and files[0].lower().endswith(".toml")
    prepared = prepare(load_recipe(files[0]) if is_recipe else _guessed(files, model, notes))
    notes.extend(prepared.notes)
    summary, data = replace(prepared, notes=notes).summary(), prepared.data
    if user is not None:
        if not isinstance(data, Histories):
            raise InputError("--user", "A graph has no histories.", "Add --model sasrec.")
        summary["history"] = data.items["id"].iloc[data.history(data.find_user(user))].tolist()
    _print(summary, as_json, hidden=["warnings"])


@cli.command()
def structure(
    recipe: Path,
    text: str,
    pair: Annotated[tuple[str, str] | None, typer.Option(help="The ids of two nodes.")] = None,
    as_json: Json = False,
) -> None:
    """Describe a meta-path or meta-graph in words and numbers."""
    from .graphs.appraisal import measure, measure_pair
    from .graphs.parsing import parse_structure
    from .graphs.semsim import Similarity

    network, loaded = _network_of(recipe)
    parsed = parse_structure(text, network, loaded.settings.target)
    similarity = Similarity.of(parsed, network)
    answer = measure(similarity, parsed, network)
    if pair:
        answer |= measure_pair(similarity, *(network.find_node(parsed[0].source, n) for n in pair))
    _print(answer, as_json)


@cli.command()
def suggest(recipe: Path, as_json: Json = False) -> None:
    """List structures for a graph, best first."""
    from .graphs import suggestions
    from .graphs.problem import testbed_of

    found = suggestions.suggest(testbed_of(*_network_of(recipe)))
    chosen = list(found.query("chosen")["structure"])
    _print({"suggestions": found.to_dict("records"), "chosen": chosen}, as_json)


@cli.command()
def train(
    recipe: Path,
    out: Annotated[Path | None, typer.Option(help="The run's folder.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", help="KEY=VALUE, for a key of the settings.")
    ] = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Train one run."""
    from .runs.training import new_run

    changed = with_overrides(load_recipe(recipe), settings or [])
    _train(new_run(changed, out, device), device, as_json)


@cli.command()
def resume(run: Path, device: Device = "auto", as_json: Json = False) -> None:
    """Go on with a stopped or interrupted run."""
    from .learning.devices import pick_device
    from .runs.execution import check_resumable
    from .runs.run import open_run

    check_resumable(opened := open_run(run))
    pick_device(device)
    _train(opened, device, as_json)


@cli.command()
def recommend(
    run: Path,
    items: Annotated[list[str], typer.Argument(help="Ids or whole names, oldest first.")],
    count: Annotated[int, typer.Option(min=1, help="How many items to list.")] = 10,
    as_json: Json = False,
) -> None:
    """List the next items for a history."""
    from .runs.models import sequence_explainer
    from .runs.run import open_run

    explainer = sequence_explainer(open_run(run))
    found = explainer.recommend(explainer.histories.find_items(items), count)
    _print({"items": found[["id", "name", "score"]].to_dict("records")}, as_json)


@cli.command()
def explain(
    run: Path, node: Annotated[str, typer.Argument(help="A target's id.")], as_json: Json = False
) -> None:
    """Give a node's prediction and its grounds."""
    from .runs.models import graph_explainer
    from .runs.run import open_run

    _print(graph_explainer(open_run(run)).grounds(node), as_json)


def main() -> None:
    # OpenMP's idle threads otherwise spin for so long that they starve a busy computer's others.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        cli(prog_name="pathlens")
    except InputError as problem:
        print(problem, *filter(None, [getattr(problem, "pointer", "")]), sep="\n", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("Memory ran out. Use a part of the data.", file=sys.stderr)
        sys.exit(2)


def _network_of(recipe: Path) -> tuple["Network", GraphRecipe]:
    from .graphs.prepare import prepare_network
    from .tables.notes import Notes

    loaded = load_recipe(recipe)
    if not isinstance(loaded, GraphRecipe):
        raise InputError(str(recipe), "Only graphs have structures.", "Give a haegnn recipe.")
    return prepare_network(loaded, Notes())


def _guessed(files: list[str], model: str | None, notes: "Notes") -> Recipe:
    from .tables.guess import guess_recipe

    return check_recipe(guess_recipe(Path(), files, notes, model))


def _train(run: "Run", device: str, as_json: bool) -> None:
    from .runs.execution import execute, holding

    columns = (BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}"))
    with Progress(*columns, TimeElapsedColumn(), console=Console(stderr=True)) as bar, holding(run):
        task = bar.add_task("preparing", total=run.recipe.settings.epochs)

        def show(epoch: dict[str, Any]) -> None:
            said = f"loss {epoch['loss']:.3f}, validation {epoch['score']:.4f}"
            bar.update(task, completed=epoch["epoch"], description=said)

        try:
            execute(run, device, show)
        except KeyboardInterrupt:
            print(f"Interrupted. To go on: resume {run.folder}", file=sys.stderr)
            raise
    _print(run.results, as_json, hidden=["intervals", "leads", "cases", "threshold", "metric"])


def _print(answer: dict[str, Any], as_json: bool, hidden: list[str] | None = None) -> None:
    if as_json:
        print(json.dumps(answer, indent=2))
        return
    for key, value in answer.items():
        if value is None or value == [] or key in (hidden or []):
            continue
        if isinstance(value, dict) and any(isinstance(part, dict) for part in value.values()):
            value = [f"{name}: {_inline(part)}" for name, part in value.items()]
        if isinstance(value, list) and key not in ("history", "span", "totals", "chosen"):
            print(f"{key}:", *(f"  {_inline(part)}" for part in value), sep="\n")
        else:
            print(f"{key}: {_inline(value)}")


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{k} {_inline(part)}" for k, part in value.items() if part is not None)
    if isinstance(value, list):
        return ", ".join(map(_inline, value))
    return f"{value:.4g}" if isinstance(value, float) else str(value)
