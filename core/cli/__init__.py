"""The command line. Answers go to standard output; progress and problems to standard error."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import tomli_w
import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from ..errors import InputError
from ..recipes.recipe import GraphRecipe, Recipe, check_recipe, load_recipe, with_overrides
from ..wording import counted
from .printing import print_answer, print_remark, printable
from .serving import RISK_FLAG, serve

if TYPE_CHECKING:
    from ..graphs.data.network import Network
    from ..runs.run import Run
    from ..tables.notes import Notes

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Device = Annotated[str, typer.Option(help="auto, cuda, cuda:N, mps or cpu.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", help="KEY=VALUE, for a key of the settings.")
]
Model = Annotated[
    Literal["sasrec", "haegnn"] | None, typer.Option(help="Read the files for this model.")
]


@cli.callback(invoke_without_command=True)
def app(
    context: typer.Context,
    present: Annotated[bool, typer.Option("--present", help="Show finished runs only.")] = False,
    host: Annotated[
        str | None, typer.Option(help="Listen here, not on this computer only.")
    ] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65_535)] = None,
    is_open: Annotated[
        bool, typer.Option(RISK_FLAG, help="Allow --host without --present.")
    ] = False,
) -> None:
    """Train SASRec and HAEGNN on your own tables. Without a command, start the app."""
    if context.invoked_subcommand is None:
        serve(present, host, port, is_open)


@cli.command()
def guess(files: list[str], model: Model = None, as_json: Json = False) -> None:
    """Print a recipe for the files."""
    from ..runs.load import prepare
    from ..tables.notes import Notes

    notes = Notes()
    recipe = _guessed(files, model, notes)
    try:
        prepared = prepare(recipe)
        recipe = prepared.recipe
        notes.extend(prepared.notes)
    finally:  # a recipe that needs one more answer is still the best place to give it
        content = recipe.as_dict()
        text = json.dumps(content, indent=2) if as_json else tomli_w.dumps(content).strip()
        print(*map(printable, text.split("\n")), sep="\n")
    for sentence in [*(f"Warning: {text}" for text in notes.warnings), *notes.remarks]:
        print_remark(f"# {sentence}")


@cli.command()
def inspect(
    files: Annotated[list[str], typer.Argument(help="A recipe, or the files to guess one for.")],
    user: Annotated[str | None, typer.Option(help="Also list this user's history.")] = None,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Say what was read, dropped and assumed."""
    from dataclasses import replace

    from ..runs.load import prepare
    from ..sequences.data.histories import Histories
    from ..tables.notes import Notes

    notes = Notes()
    is_recipe = len(files) == 1 and files[0].lower().endswith(".toml")
    prepared = prepare(load_recipe(files[0]) if is_recipe else _guessed(files, model, notes))
    notes.extend(prepared.notes)
    summary, data = replace(prepared, notes=notes).summary(), prepared.data
    if user is not None:
        if not isinstance(data, Histories):
            raise InputError("--user", "A graph has no histories.", "Add --model sasrec.")
        summary["history"] = data.items["id"].iloc[data.history(data.find_user(user))].tolist()
    print_answer(summary, as_json, hidden=["warnings"])


@cli.command()
def structure(
    recipe: Path,
    text: str,
    pair: Annotated[tuple[str, str] | None, typer.Option(help="The ids of two nodes.")] = None,
    as_json: Json = False,
) -> None:
    """Describe a meta-path or meta-graph in words and numbers."""
    from ..graphs.similarity.semsim import Similarity
    from ..graphs.structures.parsing import parse_structure
    from ..graphs.suggestions.appraisal import measure, measure_pair

    network, loaded = _network_of(recipe)
    parsed = parse_structure(text, network, loaded.settings.target)
    similarity = Similarity.of(parsed, network)
    answer = measure(similarity, parsed, network)
    if pair:
        answer |= measure_pair(similarity, *(network.find_node(parsed[0].source, n) for n in pair))
    print_answer(answer, as_json)


@cli.command()
def suggest(recipe: Path, as_json: Json = False) -> None:
    """List structures for a graph, best first."""
    from ..graphs.haegnn.problem import testbed_of
    from ..graphs.suggestions import ranking

    found = ranking.suggest(testbed_of(*_network_of(recipe)))
    chosen = list(found.query("chosen")["structure"])
    print_answer({"suggestions": found.to_dict("records"), "chosen": chosen}, as_json)


@cli.command()
def train(
    recipe: Path,
    out: Annotated[Path | None, typer.Option(help="The run's folder.")] = None,
    settings: Overrides = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Train one run."""
    from ..runs.api import new_run

    changed = with_overrides(load_recipe(recipe), settings or [])
    _train(new_run(changed, out, device), device, as_json)


@cli.command()
def resume(run: Path, device: Device = "auto", as_json: Json = False) -> None:
    """Go on with a stopped or interrupted run."""
    from ..learning.devices import pick_device
    from ..runs.run import open_run
    from ..runs.train import check_resumable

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
    from ..runs.load import sequence_explainer

    explainer = sequence_explainer(_to_answer(run))
    found = explainer.recommend(explainer.histories.find_items(items), count)
    if found.empty:
        print_remark("This history holds every item, so none is left to recommend.")
    print_answer({"items": found[["id", "name", "score"]].to_dict("records")}, as_json)


@cli.command()
def explain(
    run: Path,
    node: Annotated[str, typer.Argument(help="A target's id or whole name.")],
    as_json: Json = False,
) -> None:
    """Give a node's prediction and its grounds."""
    from ..runs.load import graph_explainer

    print_answer(graph_explainer(_to_answer(run)).explain(node), as_json)


@cli.command()
def study(
    recipe: Path,
    vary: Annotated[list[str] | None, typer.Option(help="KEY=LIST, such as dim=32,64.")] = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds for each variant.")] = 1,
    ablation: Annotated[bool, typer.Option("--ablation", help="Take the model apart.")] = False,
    scheduler: Annotated[str, typer.Option(help="The address of a Dask scheduler.")] = "",
    settings: Overrides = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Train many runs and summarise them. Run again, it does only what is missing."""
    from ..jobs.cluster import check_address
    from ..learning.devices import likely_device, pick_device
    from ..runs.load import prepare
    from ..studies.runner import claim_study, run_study
    from ..studies.study import plan_study
    from ..studies.summary import summarise_study

    likely_device(device)
    check_address(scheduler)
    if device != "auto" and not scheduler:
        pick_device(device)
    prepared = prepare(with_overrides(load_recipe(recipe), settings or []))
    planned = plan_study(prepared, vary or [], seeds, ablation)
    with _bar() as bar, claim_study(planned):
        task = bar.add_task("runs", total=len(planned.plan.trials))

        def show() -> None:
            states = [one["state"] for one in planned.outcomes()]
            bar.update(task, completed=states.count("finished") + states.count("failed"))

        run_study(planned, device, scheduler, show)
        show()
    runs = planned.outcomes()
    summary = json.loads(summarise_study(runs).to_json(orient="records", double_precision=15))
    errors = sorted({f"{one['variant']}: {one['error']}" for one in runs if one["error"]})
    answer = {"study": str(planned.folder), "runs": runs, "summary": summary, "errors": errors}
    print_answer(answer, as_json, hidden=["runs"])
    if not any(one["state"] == "finished" for one in runs):
        raise InputError("The study", "None of its runs finished.", "See the errors above.")
    if cut_off := sum(one["state"] not in ("finished", "failed") for one in runs):
        print_remark(f"The study lacks {counted(cut_off, 'run')}. Start it again to go on.")
        raise typer.Exit(1)


@cli.command()
def report(
    runs: Annotated[list[Path], typer.Argument(help="One run, several, or a study's folder.")],
    out: Annotated[Path, typer.Option(help="The HTML file to write.")],
    force: Annotated[bool, typer.Option("--force", help="Replace any file at --out.")] = False,
    as_json: Json = False,
) -> None:
    """Write a report that opens offline. It shows names from the data."""
    from ..report import reports
    from ..report.destination import make_room
    from ..runs.run import open_run
    from ..studies.study import Study
    from ..workspace.storage import write_bytes

    make_room(out, force)
    is_study = len(runs) == 1 and (runs[0] / "study.json").exists()
    subject = Study(runs[0]) if is_study else [open_run(run) for run in runs]
    write_bytes(out.resolve(), reports.report(subject).encode())
    print_remark("The report shows names from the data.")
    print_answer({"report": str(out.absolute())}, as_json)


@cli.command()
def doctor(device: Device = "auto", as_json: Json = False) -> None:
    """Give versions and devices, and check both models on the device against the CPU."""
    from ..jobs.doctor import examine

    print_answer(found := examine(device), as_json)
    raise typer.Exit(0 if found["ok"] else 1)


def main() -> None:
    # OpenMP's idle threads otherwise spin for so long that they starve a busy computer's others.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        cli(prog_name="pathlens")
    except InputError as problem:
        print_remark(problem, *getattr(problem, "pointer", "").splitlines())
        sys.exit(2)
    except MemoryError:
        print_remark("Memory ran out. Use a part of the data.")
        sys.exit(2)


def _to_answer(folder: Path) -> "Run":
    from ..narration.glossary import UNTRAINED
    from ..runs.run import open_run

    if not (run := open_run(folder)).evaluation.epochs:
        print_remark(f"Warning: {UNTRAINED}")
    return run


def _network_of(recipe: Path) -> tuple["Network", GraphRecipe]:
    from ..graphs.data.prepare import prepare_network
    from ..tables.notes import Notes

    loaded = load_recipe(recipe)
    if not isinstance(loaded, GraphRecipe):
        raise InputError(str(recipe), "Only graphs have structures.", "Give a haegnn recipe.")
    return prepare_network(loaded, Notes())


def _guessed(files: list[str], model: str | None, notes: "Notes") -> Recipe:
    from ..tables.guessing.recipe import guess_recipe

    return check_recipe(guess_recipe(Path(), files, notes, model))


def _bar() -> Progress:
    columns = (BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}"))
    return Progress(*columns, TimeElapsedColumn(), console=Console(stderr=True))


def _train(run: "Run", device: str, as_json: bool) -> None:
    from ..runs.train import claim_run, train_run

    with _bar() as bar, claim_run(run):
        task = bar.add_task("preparing", total=run.recipe.settings.epochs)

        def show(epoch: dict[str, Any]) -> None:
            said = f"loss {epoch['loss']:.3f}, validation {epoch['score']:.4f}"
            bar.update(task, completed=epoch["epoch"], description=said)

        try:
            train_run(run, device, show, own_process=True)
        except KeyboardInterrupt:
            print_remark(f"Interrupted. To go on: resume {run.folder}")
            raise
    print_answer(
        run.results,
        as_json,
        hidden=["intervals", "leads", "tables", "test_set", "cases", "threshold", "metric"],
    )
