"""Commands about files and structures, before any training."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import tomli_w
import typer

from ..errors import InputError
from ..models.paths.settings import PathRecipe
from ..recipes.recipe import NetworkRecipe, Recipe, check_recipe, load_recipe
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
    from dataclasses import replace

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
            raise InputError("--user", "A graph has no histories.", "Add --model sasrec.")
        summary["history"] = data.items["id"].iloc[data.history(data.find_user(user))].tolist()
    print_answer(summary, as_json, hidden=["warnings"])


def structure(
    recipe: Path,
    text: str,
    pair: Annotated[tuple[str, str] | None, typer.Option(help="The ids of two nodes.")] = None,
    as_json: Json = False,
) -> None:
    """Describe a meta-path or meta-graph in words and numbers."""
    from ..data.networks.similarity.semsim import Similarity
    from ..data.networks.structures.parsing import parse_structure
    from ..models.haegnn.suggestions.appraisal import measure, measure_pair

    network, loaded = _network_of(recipe)
    if isinstance(loaded, PathRecipe):
        if pair:
            raise InputError("--pair", "A pair's counts come with a run.", "Use `explain`.")
        from ..models.paths.problem import parse_beside, split_links
        from ..models.paths.suggestions import appraise

        counter = split_links(network, loaded.settings)
        print_answer(appraise(parse_beside(text, counter.links), counter), as_json)
        return
    parsed = parse_structure(text, network, loaded.settings.target)
    similarity = Similarity.of(parsed, network)
    answer = measure(similarity, parsed, network)
    if pair:
        answer |= measure_pair(similarity, *(network.find_node(parsed[0].source, n) for n in pair))
    print_answer(answer, as_json)


def suggest(recipe: Path, as_json: Json = False) -> None:
    """List structures for a graph, best first."""
    from ..models.haegnn.suggestions import ranking
    from ..models.haegnn.suggestions.appraisal import testbed_of

    network, loaded = _network_of(recipe)
    if isinstance(loaded, PathRecipe):
        from ..models.paths import suggestions
        from ..models.paths.problem import split_links

        found = suggestions.suggest(split_links(network, loaded.settings))
    else:
        found = ranking.suggest(testbed_of(network, loaded))
    chosen = list(found.query("chosen")["structure"])
    print_answer({"suggestions": found.to_dict("records"), "chosen": chosen}, as_json)


def _network_of(recipe: Path) -> tuple["Network", NetworkRecipe]:
    from ..preparation import prepare

    loaded = load_recipe(recipe)
    if not isinstance(loaded, NetworkRecipe):
        raise InputError(str(recipe), "Only graphs have structures.", "Give a haegnn recipe.")
    prepared = prepare(loaded)
    return cast("Network", prepared.data), cast(NetworkRecipe, prepared.recipe)


def _guessed(files: list[str], model: str | None, notes: "Notes") -> Recipe:
    from ..tables.guessing.recipe import guess_recipe

    return check_recipe(guess_recipe(Path(), files, notes, model))
