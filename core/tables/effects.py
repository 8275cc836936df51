"""What a table's rules, lists and new columns came to, and a warning for one that does nothing."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd
import pyarrow.compute as pc

from ..fixes import Fix
from ..recipes.data import TableOptions
from ..wording import counted, quoted
from . import rules
from .exports.recognition import matching, recognise
from .guessing.lists import list_separator
from .ids import as_arrow
from .notes import Notes
from .table import COMMAS_AND, SEMICOLONS_AND, Table, has_several

SAMPLE_ROWS = 2_000
SAMPLE_LISTS = 30
MOST_EXAMPLES = 3
MARK_NAMES = {
    " ": "spaces",
    "\n": "line breaks",
    "\t": "tabs",
    COMMAS_AND: "commas and 'and'",
    SEMICOLONS_AND: "semicolons and 'and'",
}


def examples(values: pd.Series | pd.Index) -> str:
    first = [one for one in pd.unique(values[:SAMPLE_ROWS]) if one][: MOST_EXAMPLES + 1]
    shown = [quoted([one]) for one in first[:MOST_EXAMPLES]]
    return ", ".join(shown + ["…"] * (len(first) > MOST_EXAMPLES))


def note_holding(
    table: str, column: str, noun: str, ids: pd.Series | pd.Index, notes: Notes
) -> None:
    """Note how many things a column holds, with examples. `ids` must be distinct."""
    notes.add(f"{table}: '{column}' holds {counted(len(ids), noun)}: {examples(ids)}")
    _note_lookalikes(table, column, noun, pd.Series(ids, dtype="str"), notes)


def _note_lookalikes(table: str, column: str, noun: str, ids: pd.Series, notes: Notes) -> None:
    """`85123a` and `85123A` may be two products or a slip, so they stay apart."""
    if ids.str.isdecimal().all():
        return
    plain = pc.utf8_normalize(as_arrow(ids), "NFKC")
    keys = pd.Series(pc.utf8_rtrim(pc.utf8_lower(plain), "."), ids.index, dtype="str")
    repeats = keys[keys.duplicated()]
    if len(repeats):
        notes.add(
            f"{table}: '{column}' has {counted(len(repeats), noun)} that only case, width or a "
            f"full stop tells from another, as with {quoted(ids[keys == repeats.iloc[0]][:2])}. "
            "They were kept apart."
        )


def check_options(
    table: Table, options: TableOptions, used: Collection[str | None], notes: Notes
) -> None:
    """Note what a table's lists, new columns and rules did, and warn of any that did nothing.

    `table` already has its new columns. `used` names the columns that have a role.
    """
    for found in recognise(table):
        if not found.export.beside:
            notes.add(f"{table.name} was recognised as {found.export.name}.")
    for column, mark in options.separators.items():
        _check_list(table, column, mark, notes)
    others = [rule[0] for rule in options.where] + [one.source for one in options.derive.values()]
    needed = {table.find(name) for name in (*used, *others) if name and table.has(name)}
    for name, derivation in options.derive.items():
        _check_new_column(table, name, derivation.source, name in needed, notes)
    for rule in options.where:
        listed = {
            c: m for c, m in options.separators.items() if table.find(c) == table.find(rule[0])
        }
        if rules.meets(rules.explode(table, listed), rule, Notes()).all():
            said = f"{table.name}: {rules.describe(rule)} does nothing, as every row meets it."
            notes.warn(said, rules.without(rule))


def _check_list(table: Table, column: str, mark: str, notes: Notes) -> None:
    marked = has_several(table[column], mark)
    place = MARK_NAMES.get(mark, f"'{mark}'")
    if marked.any():
        first = table.cells.loc[marked, [table.find(column)]].head(SAMPLE_LISTS)
        pieces = rules.explode(replace(table, cells=first, conventions={}), {column: mark})[column]
        notes.add(f"{table.name}: '{column}' was cut at {place} into {examples(pieces)}")
        return
    other = list_separator(table[column].head(SAMPLE_ROWS))
    if other is not None:
        found = MARK_NAMES.get(other, f"'{other}'")
        notes.warn(
            f"{table.name}: cutting '{column}' at {place} does nothing, as no cell has that mark. "
            f"Its values seem to be separated by {found}.",
            Fix.of(f"Cut at {found}", "separators", column, value=other),
        )
    else:
        notes.add(f"{table.name}: no cell of '{column}' had to be cut at {place}.")


def _check_new_column(table: Table, name: str, source: str, is_used: bool, notes: Notes) -> None:
    values = table[name]
    said = f"{table.name}: the new column '{name}'"
    source = source if table.has(source) else matching(table, [source])[0]
    changed = (values != table[source]) & (values != "")
    removal = [] if is_used else [Fix.of("Remove the column", "derive", name, value=None)]
    if not (values != "").any():
        notes.warn(f"{said} is empty. Check how it is made from '{source}'.", *removal)
    elif name != source and not changed.any():
        notes.warn(f"{said} only repeats '{source}'. Check where it is cut.", *removal)
    elif not is_used:
        notes.warn(f"{said} does nothing, as it has no role and no rule uses it.", *removal)
    elif changed.any():
        before, after = (quoted(cells[changed].head(1)) for cells in (table[source], values))
        notes.add(f"{said} was made from '{source}': {before} became {after}.")
