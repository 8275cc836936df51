"""A run follows its data set's names, as long as nothing else has changed.

The names are stored beside what was trained, which stays as it is.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ...data.renaming import Renaming
from ...errors import InputError
from ...preparation import Prepared
from ...recipes.naming import naming_of, with_naming, without_guesses
from ...recipes.recipe import Recipe, check_recipe
from ...views.address import BETWEEN_NAMES, OF_CLASSES, Address
from ...workspace.datasets import Dataset
from ...workspace.pins import readdress_pins
from ...workspace.storage import exclusively, write_bytes
from ..about import Names
from ..load import ResultTables, stored_problem
from ..run import RENAMED, Run
from .notes import renamed_notes

Moves = Mapping[str, str]  # by the name that a class had, the one that it has now


def differs_only_in_names(run: Run, dataset: Dataset, recipe: Recipe) -> bool:
    """Whether the data set's recipe would be the run's, if it had the run's names."""
    content = recipe.as_dict()
    naming = naming_of(run.recipe.as_dict())
    possible = naming, without_guesses(naming, content)
    if run.about.source is None:  # of the first runs, only `follow_names` can be sure
        return naming_of(content) not in possible and not dataset.has_changed_since(None)
    for earlier in possible:
        with suppress(InputError):  # the files may now be read as another kind of data
            if dataset.source(check_recipe(with_naming(content, earlier))) == run.about.source:
                return run.recipe.data_kind == recipe.data_kind
    return False


def follow_names(run: Run, dataset: Dataset, recipe: Recipe, prepared: Prepared) -> Moves | None:
    """Give a run the names of its data set, whose `recipe` gave what is `prepared`.

    None if the run has to be trained again instead, as when two classes were given one name.
    """
    source = dataset.source(recipe)
    with exclusively("names"):
        run = Run(run.folder)  # another tab may have been quicker
        if run.about.source == source:
            return {}
        if not differs_only_in_names(run, dataset, recipe):
            return None
        if run.about.source is None and not _reads_alike(run, prepared.recipe):
            return None
        stored = stored_problem(run, as_trained=True).data
        parts = run.model.data.parts
        renaming = parts.renaming(stored, run.trained_recipe, prepared.data, prepared.recipe)
        if renaming is None or (_classes(run) and not _keeps_the_classes(renaming)):
            return None
        before = _answers(run)
        _store(run, renaming, prepared, source)
        moves = dict(zip(before, _answers(run), strict=True))
        readdress_pins(run.id, lambda address: moved(address, moves))
        return moves


def moved(address: Address, moves: Moves) -> dict[str, str]:
    """The address, for the same classes under their new names."""

    def renamed(written: str) -> str:
        names = [written] if written in moves else written.split(BETWEEN_NAMES)
        return BETWEEN_NAMES.join(moves.get(name, name) for name in names)

    return {key: renamed(value) if key in OF_CLASSES else value for key, value in address.items()}


def _reads_alike(run: Run, recipe: Recipe) -> bool:
    """Whether a recipe that spells out its guesses is the run's, apart from the names."""
    own = run.recipe
    if own.data_kind != recipe.data_kind:
        return False
    renamed = check_recipe(with_naming(recipe.as_dict(), naming_of(own.as_dict())))
    return renamed.data.model_dump() == own.data.model_dump()


def _classes(run: Run) -> list[str]:
    """As they were trained."""
    if "classes" not in run.table_names("data"):
        return []
    return list(run.table("data", "classes")["class"])


def _keeps_the_classes(renaming: Renaming) -> bool:
    pairs = set(renaming.classes.values())
    return len(pairs) == len({old for old, _ in pairs}) == len({new for _, new in pairs})


def _answers(run: Run) -> list[str]:
    """What the classes are called, or else the groups that were found."""
    if run.results_file.exists() and "groups" in run.evaluation.tables:
        return list(ResultTables(run)["groups"]["group"])
    names = run.about.names.classes if run.about.names else {}
    return [names.get(name, name) for name in _classes(run)]


def _store(run: Run, renaming: Renaming, prepared: Prepared, source: str) -> None:
    about = run.about
    classes = dict(renaming.classes.values())
    tables = dict(renaming.tables)
    if _classes(run):
        tables["classes"] = run.table("data", "classes").replace(classes)
    for name, table in tables.items():
        write_bytes(run.table_file("data", RENAMED + name), table.to_parquet(index=False))
    names = Names(
        naming=naming_of(prepared.recipe.as_dict()),
        classes=classes,
        settings=_settings_that_name_classes(run, renaming),
    )
    earlier = about.names.classes if about.names else {}
    moves = {earlier.get(trained, trained): name for trained, name in classes.items()}
    changes = {
        "names": names,
        "source": source,
        "given": about.given | names.settings,
        "notes": renamed_notes(about.notes, about.reading, prepared.notes, moves),
        "reading": prepared.notes,
    }
    run.describe(about.model_copy(update=changes))


def _settings_that_name_classes(run: Run, renaming: Renaming) -> dict[str, Any]:
    """Classes that were chosen by their names are from now on chosen by their labels."""
    chosen = getattr(run.trained_recipe.settings, "classes", [])
    if set(chosen) <= set(renaming.classes):
        return {}
    pairs = renaming.classes.items()
    return {"classes": [label for label, (old, _) in pairs if label in chosen or old in chosen]}
