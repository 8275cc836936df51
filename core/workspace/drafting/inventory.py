"""What has become of each file of a data set."""

from dataclasses import dataclass

from ...errors import InputError
from ...recipes.recipe import file_names
from ...tables.files import (
    database_beside,
    database_of,
    expand,
    fits_pattern,
    normalised,
    stem_of,
    suffix_of,
)
from ...tables.formats import arrays
from ...tables.guessing.recipe import holds_tables, read_all
from ...tables.notes import Notes
from ..datasets import Dataset, is_within
from .corrections import own_recipe, tables_left_out


@dataclass(frozen=True)
class Fate:
    said: str  # follows the file's name in a sentence
    could_be_used: bool = False


def fate_of_unused(dataset: Dataset, name: str) -> Fate:
    """Reads the file, to tell whether it could be used."""
    try:
        members = expand(dataset.files, [name])
        if own_recipe(dataset, name):
            return Fate("is a recipe, which set the choices when it was added.")
        if not any(map(holds_tables, members)):
            return Fate("is not a table, and is not used.")
        read_all(dataset.files, members, Notes())
    except InputError as problem:
        return Fate(f"cannot be read, and is not used. {problem.what}")
    return Fate("can be read, but is not used.", could_be_used=True)


def unused_tables(dataset: Dataset) -> list[str]:
    """The files, also those in archives, that look like data and that the draft does not read.

    A table that the user has left out is none of them.
    """
    used = file_names(dataset.draft())
    used += file_names({"data": {"tables": list(tables_left_out(dataset).values())}})
    members = dataset.members()
    files = dataset.files
    damaged = [file for file in files if not any(is_within(m, file) for m in members)]
    damaged = [file for file in damaged if not database_beside(files, file)]
    newer = newer_databases(dataset)
    # Few of a database's tables are about its customers' histories.
    in_use = _databases(dataset, used) if "events" in dataset.draft().get("data", {}) else set()
    members = [one for one in members if one.rpartition("/")[0] not in (*newer, *in_use)]
    return [
        name
        for name in [*members, *newer, *damaged]
        if (holds_tables(name) or suffix_of(name) in arrays.SUFFIXES)
        and not any(is_within(name, normalised(one)) or fits_pattern(name, one) for one in used)
    ]


def newer_databases(dataset: Dataset) -> list[str]:
    """The unused databases that have every table which the draft reads from another."""
    used = file_names(dataset.draft())
    in_use = _databases(dataset, used)
    wanted = {stem_of(name) for name in used if name.rpartition("/")[0] in in_use}
    members = dataset.members(with_views=True) if wanted else []
    return [
        database
        for database in sorted(_databases(dataset, members) - in_use)
        if all(f"{database}/{table}" in members for table in wanted)
    ]


def _databases(dataset: Dataset, names: list[str]) -> set[str]:
    files = dataset.files
    return set(filter(None, (database_of(files, name) for name in names)))
