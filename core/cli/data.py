"""Commands about files and structures, before any training."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import tomli_w
import typer

from ..errors import InputError
from ..models.model import Appraises
from ..models.registry import MODELS
from ..recipes.recipe import NetworkRecipe, Recipe, check_recipe, load_recipe, usual_model
from .options import Json, Model
from .printing import print_answer, print_remark, printable

if TYPE_CHECKING:
    from ..data.networks.network import Network
    from ..tables.notes import Notes


def guess(files: list[str], model: Model = None, as_json: Json = False) -> None:
    """Print a recipe for the files."""
    from ..preparation import prepare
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
    for sentence in [*(f"Warning: {text}" for text in notes.advice), *notes.remarks]:
        print_remark(f"# {sentence}")


def inspect(
    files: Annotated[list[str], typer.Argument(help="A recipe, or the files to guess one for.")],
    user: Annotated[str | None, typer.Option(help="Also list this user's history.")] = None,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Say what was read, dropped and assumed."""
    from ..data.histories.histories import Histories
    from ..preparation import prepare
    from ..tables.notes import Notes

    notes = Notes()
    is_recipe = len(files) == 1 and files[0].lower().endswith(".toml")
    prepared = prepare(load_recipe(files[0]) if is_recipe else _guessed(files, model, notes))
    notes.extend(prepared.notes)
    summary = replace(prepared, notes=notes).summary()
    data = prepared.data
    if user is not None:
        if not isinstance(data, Histories):
            remedy = f"Add --model {usual_model('histories')}."
            raise InputError("--user", "A graph has no histories.", remedy)
        summary["history"] = data.items["id"].iloc[data.history(data.find_user(user))].tolist()
    print_answer(summary, as_json, hidden=["warnings"])


def structure(
    recipe: Path,
    text: str,
    pair: Annotated[tuple[str, str] | None, typer.Option(help="The ids of two nodes.")] = None,
    as_json: Json = False,
) -> None:
    """Describe a meta-path or meta-graph in words and numbers."""
    model, network, loaded = _appraiser_of(recipe)
    print_answer(model.measure_structure(network, loaded, text, pair), as_json)


def suggest(recipe: Path, as_json: Json = False) -> None:
    """List structures for a graph, best first."""
    model, network, loaded = _appraiser_of(recipe)
    found = model.workbench(network, loaded).suggest()
    chosen = list(found.query("chosen")["structure"])
    print_answer({"suggestions": found.to_dict("records"), "chosen": chosen}, as_json)


def connect(
    source: Annotated[Path, typer.Argument(help="A recipe, or a run's folder.")],
    first: Annotated[str, typer.Argument(help="A node's id or whole name, or TYPE:ID.")],
    last: Annotated[str, typer.Argument(help="Another node.")],
    as_json: Json = False,
) -> None:
    """Say how two nodes are connected: the kinds of path between them, best first."""
    from ..data.exploring.connections import Connections
    from ..data.exploring.items import adjacency_of
    from ..preparation import prepare
    from ..runs.load import stored_problem
    from ..runs.run import open_run

    data = (
        stored_problem(open_run(source)).data
        if source.is_dir()
        else prepare(load_recipe(source)).data
    )
    adjacency = adjacency_of(data)
    connections = Connections(adjacency)
    found = connections.between(adjacency.find(first), adjacency.find(last))
    ways = list(map(connections.described, found.ways))
    if as_json:
        answer = {"steps": found.steps, "ways": list(map(asdict, ways)), "sentence": found.sentence}
        print_answer(answer, as_json)
        return
    print(printable(found.sentence))
    for way in ways:
        print(printable(f"{way.structure}: {way.sentence}. Count: {way.count:,.10g}."))
        for path in way.paths:
            print(printable(f"  {' - '.join(stop.name for stop in path)}"))


def _appraiser_of(path: Path) -> tuple[Appraises[Recipe], "Network", Recipe]:
    from ..preparation import prepare

    recipe = load_recipe(path)
    model = MODELS[recipe.model]
    if not isinstance(model, Appraises):
        able = " or ".join(key for key, one in MODELS.items() if isinstance(one, Appraises))
        what = "Only graphs have structures."
        if isinstance(recipe, NetworkRecipe):
            what = f"{model.name} uses no structures."
        raise InputError(str(path), what, f"Give a {able} recipe.")
    prepared = prepare(recipe)
    return model, cast("Network", prepared.data), prepared.recipe


def _guessed(files: list[str], model: str | None, notes: "Notes") -> Recipe:
    from ..tables.guessing.recipe import guess_recipe

    return check_recipe(guess_recipe(Path(), files, notes, model))
