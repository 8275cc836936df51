"""A later file's columns, under the names that they had in the first files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from ...fixes import Fix
from ...wording import first_quoted, quoted
from ..guessing.lists import list_separator
from ..ids import is_among
from ..notes import Notes
from ..table import Table, split_cells
from .readings import Slot

MOST_OFFERED = 3
# The share of a column's values that must be known ones for it to be taken as theirs.
KNOWN_SHARE = 0.5


def renamed(table: Table, names: Mapping[str, str]) -> Table:
    """Rename columns. `names` maps each wanted name to the column's present one."""
    wanted = {table.find(now): then for then, now in names.items() if now and table.has(now)}
    wanted = {now: then for now, then in wanted.items() if now != then}
    replaced = [table.find(then) for then in wanted.values() if table.has(then)]
    cells = table.cells.drop(columns=[column for column in replaced if column not in wanted])
    lists = {wanted.get(column, column): mark for column, mark in table.lists.items()}
    return replace(table, cells=cells.rename(columns=wanted), lists=lists)


def with_earlier_names(table: Table, slot: Slot, stated: Mapping[str, str], notes: Notes) -> Table:
    """Give renamed optional columns their earlier names, or they would be taken as absent."""
    if not table.has_header or not slot.reading or not slot.reading.has_header:
        return table
    table = renamed(table, {name: name for name in slot.reading.columns if not name.isdecimal()})
    for column in dict.fromkeys(slot.describing):
        if column in stated or table.has(column) or not _had(slot, column):
            continue
        others = unfamiliar_columns(table, slot)
        found = _holder_of(table, others, slot.known.get(column))
        if found:
            notes.warn(
                f"{table.name} has no column '{column}'. '{found}' has such values, and was read "
                "in its place.",
                Fix.of("That is right", "columns", column, value=found),
                do_without(column),
            )
            table = renamed(table, {column: found})
        elif others:
            notes.warn(
                f"{table.name} has no column '{column}', and so brings none of its values. It has "
                f"{first_quoted(others, MOST_OFFERED)}, which the earlier files lack.",
                *renaming_fixes(column, others),
                do_without(column),
            )
    return table


def unfamiliar_columns(table: Table, slot: Slot) -> list[str]:
    had = slot.reading.columns if slot.reading else [*slot.needed, *slot.optional]
    familiar = {name.casefold() for name in had}
    return [column for column in table.columns if column.casefold() not in familiar]


def renaming_fixes(column: str, others: Sequence[str]) -> list[Fix]:
    return [
        Fix.of(f"Read {quoted([other])} as {quoted([column])}", "columns", column, value=other)
        for other in others[:MOST_OFFERED]
    ]


def do_without(column: str) -> Fix:
    return Fix.of(f"Do without {quoted([column])}", "columns", column, value="")


def _had(slot: Slot, column: str) -> bool:
    had = slot.reading.columns if slot.reading else []
    return column.casefold() in map(str.casefold, had)


def _holder_of(table: Table, columns: list[str], known: pd.Series | None) -> str | None:
    """The only one of these columns that mostly has the known values."""
    if known is None:
        return None
    fitting = []
    for column in columns:
        cells = table[column][table[column] != ""]
        # A table of answers has the classes too, but as guesses.
        if cells.empty or column.casefold() == "prediction":
            continue
        mark = list_separator(cells.head(2000))
        values = split_cells(cells, mark)[1] if mark else cells
        if is_among(values.str.casefold(), known.str.casefold()).mean() > KNOWN_SHARE:
            fitting.append(column)
    return fitting[0] if len(fitting) == 1 else None
