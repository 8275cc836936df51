"""Fetching another table's columns by key, as an order's customer for each of its lines."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import InputError
from ..fixes import Fix
from ..recipes.data import Join, SequenceData, Side, each_file
from ..recipes.recipe import Origin
from ..wording import counted, first_quoted, quoted
from . import rules
from .files import stem_of
from .identity.leading_zeros import spelled_as_known
from .ids import as_arrow, as_ids, encode_ids
from .notes import Notes
from .several import read_files
from .table import Table

KEY = "#key"
MOST_NAMED = 6


@dataclass(frozen=True)
class Fetched:
    """What came of one join."""

    place: int  # among the recipe's joins
    join: Join  # with nothing left to guess
    lookup: Table  # a row for each `KEY`, and the other columns under the names that they get
    is_found: NDArray[np.bool_]  # for each row that was joined
    source: Table | None = None  # as it was read


def with_joins(
    origin: Origin,
    table: Table,
    data: SequenceData,
    side: Side,
    notes: Notes,
    done: Collection[int] = (),
) -> tuple[Table, list[Fetched]]:
    """The events or the table about items, with its fetched and then its new columns.

    `done` has the places of the joins that the events took.
    """
    options = data.options_of(side)
    table = rules.without_missing(table, options.missing, notes)
    fetched = []
    for place, join in enumerate(data.joins):
        is_of_items = join.to == "items" or (not join.to and data.items and not table.has(join.on))
        if place in done or (side == "events" and is_of_items):
            continue
        with notes.about_table("data", "joins", place):
            source = read_files(origin, join.file, join.read, notes)
        other = rules.without_missing(source, options.missing, notes)
        table, one = joined(table, other, join.model_copy(update={"to": side}), notes, place)
        fetched.append(replace(one, source=source))
    return rules.with_derived(table, options.derive, notes), fetched


def joined(
    table: Table, other: Table, join: Join, notes: Notes, place: int = 0
) -> tuple[Table, Fetched]:
    join = join.model_copy(update={"on": table.find(join.on), "key": _key_of(other, join)})
    lookup = lookup_of(other, str(join.key), _names(table, other, join), notes)
    table, is_found = fetch(table, join, lookup, notes)
    return table, Fetched(place, join, lookup, is_found)


def prefix_of(join: Join) -> str:
    return join.prefix or join.read.sheet or stem_of(each_file(join.file)[0])


def lookup_of(table: Table, key: str, names: dict[str, str], notes: Notes) -> Table:
    """`names` maps the wanted columns to what they are to be called."""
    cells = table.cells[list(names)].rename(columns=names).assign(**{KEY: as_ids(table[key])})
    cells = cells[cells[KEY] != ""]
    is_repeat = cells[KEY].duplicated()
    if is_repeat.any():
        distinct = cells.drop_duplicates()[KEY]
        clashing = distinct[distinct.duplicated()].unique()
        if len(clashing):
            notes.warn(
                f"{table.name}: '{key}' is no key, as different rows share "
                f"{counted(len(clashing), 'value')}, such as {quoted(clashing[:1])}. "
                "The first row of each was used."
            )
        else:
            rows = counted(int(is_repeat.sum()), "row")
            notes.add(f"{table.name}: {rows} repeated another, and counted once.")
    return replace(
        table,
        cells=cells[~is_repeat],
        lists={names[one]: mark for one, mark in table.lists.items() if one in names},
        opaque=tuple(names[one] for one in table.opaque if one in names),
    )


def fetch(table: Table, join: Join, lookup: Table, notes: Notes) -> tuple[Table, NDArray[np.bool_]]:
    """The table with the lookup's columns, and which rows found theirs. The others get blanks."""
    codes, distinct = encode_ids(table[join.on])
    ids = pd.Series(distinct, dtype="str")
    places = _places(ids, lookup[KEY])
    if (places < 0).any():
        where = f"{table.name}, column '{join.on}'"
        places = _places(spelled_as_known(ids, lookup[KEY], where, notes), lookup[KEY])
    rows = places[codes]
    columns = {
        name: lookup.cells[name].array.take(rows, allow_fill=True, fill_value="")
        for name in lookup.columns
        if name != KEY
    }
    index = table.cells.index

    def place_there(row: int) -> str:
        return lookup.place_of(int(lookup.cells.index.to_numpy()[rows[index.get_loc(row)]]))

    stated = join.read.model_dump(include={"day_first", "decimal"}, exclude_none=True)
    whole = replace(
        table,
        cells=table.cells.assign(**columns),
        options=table.options.model_copy(update=stated),
        lists=table.lists | lookup.lists,
        opaque=(*table.opaque, *lookup.opaque),
        fetched=table.fetched | dict.fromkeys(columns, place_there),
    )
    return whole, rows >= 0


def check_fetched(table: Table, fetched: list[Fetched], notes: Notes) -> None:
    """Say what each join brought, and refuse one that found nothing."""
    for one in fetched:
        on = one.join.on
        other = one.lookup.name
        if not one.is_found.any():
            what = (
                f"None of its values of '{on}', such as {quoted(table[on].head(1))}, is among "
                f"the '{one.join.key}' of {other}, such as {quoted(one.lookup[KEY].head(1))}."
            )
            problem = InputError(table.name, what, "Choose other columns to join them by.")
            removal = Fix.of(f"Do without {other}", "data", "joins", one.place, value=None)
            raise problem.offering(removal)
        columns = [name for name in one.lookup.columns if name != KEY]
        if columns:
            brought = first_quoted(columns, MOST_NAMED)
            notes.add(f"{table.name}: fetched {brought} from {other}, by '{on}'.")


def _places(ids: pd.Series, keys: pd.Series) -> NDArray[np.int32]:
    found = pc.index_in(as_arrow(ids), as_arrow(keys))
    return np.asarray(pc.fill_null(found, -1), np.int32)


def _key_of(other: Table, join: Join) -> str:
    if join.key:
        return other.find(join.key)
    if other.has(join.on):
        return other.find(join.on)
    if len(other.primary_key) == 1:
        return other.primary_key[0]
    if other.has("id"):
        return other.find("id")
    remedy = f"Set the join's key to one of {first_quoted(other.columns, 12)}."
    raise InputError(other.name, f"Which of its columns holds the values of '{join.on}'?", remedy)


def _names(table: Table, other: Table, join: Join) -> dict[str, str]:
    """A fetched column keeps its name, unless that is taken."""
    wanted = other.columns if join.columns is None else map(other.find, join.columns)
    taken = {name.casefold() for name in table.columns}
    names = {}
    for column in (name for name in wanted if name != join.key):
        is_taken = column.casefold() in taken or not other.has_header
        names[column] = f"{prefix_of(join)}.{column}" if is_taken else column
        if names[column].casefold() in taken:
            what = f"Its column '{column}' has been fetched already."
            raise InputError(other.name, what, "Give this join a prefix of its own.")
    return names
