"""Deciding which column or key gives each table's rows their time."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ....errors import InputError, offer
from ....fixes import Edit, Fix
from ....recipes.data import GraphTable, each_file
from ....recipes.networks import TIME_KEYS, Split
from ....tables.files import stem_of
from ....tables.ids import is_among
from ....tables.notes import Notes
from ....tables.table import Table
from ....wording import listed, plural, possessive, quoted
from ..facts import Rows
from ..network import Network
from .columns import date_columns, on_scale, read_times
from .dates import Plan, Scale, TablePlan

AT_RANDOM = Fix(
    "Split at random instead", tuple(Edit(("settings", "split", key), None) for key in TIME_KEYS)
)


@dataclass(frozen=True)
class _Reached:
    """A table about the targets, or about what they refer to."""

    rows: Rows
    way: tuple[str, ...]  # the types from the target's to this table's


def table_name(entry: GraphTable) -> str:
    return entry.read.sheet or stem_of(each_file(entry.file)[0])


def offered_columns(every: Sequence[Rows], target: str) -> list[str]:
    """The values for `split.by` that the tables suggest, the nearest first."""
    reached = list(_reached(every, target))
    offered = []
    for one in reached:
        for column in date_columns(one.rows.source.table):
            is_plain = {other.way for other in _having(reached, column)} == {one.way}
            offered.append(column if is_plain else f"{table_name(one.rows.source.entry)}.{column}")
    return list(dict.fromkeys(offered))


def make_plan(
    every: Sequence[Rows], names: list[str], network: Network, target: str, split: Split
) -> Plan:
    """`names` are those of all the recipe's tables, also of any that has no rows left."""
    reached = list(_reached(every, target))
    holders, column = _find(reached, str(split.by), target, every)
    way = holders[0].way
    scale = read_times(kept_rows(holders[0].rows), column, Notes())[1]
    if scale is None:
        raise _refusal(f"'{column}' is blank in every row.", "Choose another column.")
    for name in split.dates:
        if name not in names:
            removal = Fix.of("Remove that choice", "settings", "split", "dates", name, value=None)
            what = f"No table is called '{name}'."
            raise InputError("settings.split.dates", what, offer(name, names)).offering(removal)
    tables = [TablePlan(name=name) for name in names]
    for rows in every:
        place = rows.source.place
        onward = [way[n + 1] for n in range(len(way) - 1) if _leads(rows, way[n], way[n + 1])]
        if any(rows is one.rows for one in holders):
            own = rows.source.table.find(column)
            tables[place] = TablePlan(name=names[place], column=own, dates_its_subjects=True)
        elif onward:
            tables[place] = TablePlan(name=names[place], follows=onward[0], dates_its_subjects=True)
        else:
            tables[place] = _plan_of_other(rows, names[place], column, scale, split)
    for kind in network.nodes:
        if kind not in way:
            for rows in _main_tables(every, tables, kind, network.size(kind)):
                tables[rows.source.place].dates_its_subjects = True
    referred = {one.rows.source.place for one in reached}
    for rows in every:
        table = tables[rows.source.place]
        is_referred = table.dates_its_subjects and rows.source.place in referred
        table.subjects = sorted(rows.subject_kinds)
        table.is_own = is_referred or (not table.column and target in rows.kinds)
    return Plan(by=str(split.by), dates=split.dates, target=target, scale=scale, tables=tables)


def kept_rows(rows: Rows) -> Table:
    table = rows.source.table
    return table.with_cells(table.cells.loc[rows.subjects.index.unique()])


def _reached(every: Sequence[Rows], target: str) -> Iterator[_Reached]:
    queue: list[tuple[str, ...]] = [(target,)]
    seen = {target}
    for way in queue:
        for rows in every:
            is_about_it = way[-1] in rows.subject_kinds
            if is_about_it and (len(way) == 1 or not rows.has_repeats):
                yield _Reached(rows, way)
                onward = rows.referred_kinds - seen if _describes(rows) else set()
                seen |= onward
                queue += [(*way, kind) for kind in sorted(onward)]


def _describes(rows: Rows) -> bool:
    return not rows.has_repeats or bool(rows.source.entry.label)


def _leads(rows: Rows, kind: str, onward: str) -> bool:
    return _describes(rows) and kind in rows.subject_kinds and onward in rows.referred_kinds


def _having(reached: list[_Reached], column: str) -> list[_Reached]:
    """The nearest tables with this column."""
    having = [one for one in reached if one.rows.source.table.has(column)]
    return [one for one in having if len(one.way) == len(having[0].way)]


def _find(
    reached: list[_Reached], by: str, target: str, every: Sequence[Rows]
) -> tuple[list[_Reached], str]:
    """The tables that have the column, and its name there."""
    holders = _having(reached, by)
    column = by
    for one in [] if holders else reached:
        prefix = f"{table_name(one.rows.source.entry)}."
        if by.startswith(prefix) and one.rows.source.table.has(by.removeprefix(prefix)):
            column = by.removeprefix(prefix)
            holders.append(one)
    if len({one.way for one in holders}) == 1:
        return holders, column
    offered = offered_columns(every, target)
    if holders:
        names = dict.fromkeys(table_name(one.rows.source.entry) for one in holders)
        what = f"{listed(names)} each have a column '{by}'."
    else:
        table = f"the {possessive(plural(target))} table"
        what = f"No column '{by}' is in {table}, or in one that they refer to."
    remedy = f"Choose {quoted(offered, 'or')}." if offered else "Name a column of time."
    choices = [Fix.of(f"By '{one}'", "settings", "split", "by", value=one) for one in offered[:5]]
    raise _refusal(what, remedy).offering(*choices, AT_RANDOM)


def _refusal(what: str, remedy: str) -> InputError:
    return InputError("settings.split.by", what, remedy).offering(AT_RANDOM)


def _plan_of_other(rows: Rows, name: str, by: str, scale: Scale, split: Split) -> TablePlan:
    table = kept_rows(rows)
    choices = date_columns(table)
    if scale == "numbers":
        choices = [table.find(by)] if table.has(by) and not by.isdecimal() else []
    if name in split.dates:
        column = table.find(split.dates[name]) if split.dates[name] else None
        return TablePlan(name=name, choices=choices, column=column, is_timeless=not column)
    # Of several dates, such as those of an order and of its delivery, the first made the row.
    column = choices[0] if choices else None
    if choices[1:]:
        column = min(choices, key=lambda choice: _typical_time(table, choice, scale))
    return TablePlan(name=name, choices=choices, column=column)


def _typical_time(table: Table, column: str, scale: Scale) -> float:
    with suppress(InputError):
        times, own = read_times(table, column, Notes())
        scaled = on_scale(times, own or scale, scale, at_the_end=True)
        if scaled is not None:
            return float(np.median(scaled))
    return np.inf


def _main_tables(
    every: Sequence[Rows], tables: list[TablePlan], kind: str, size: int
) -> list[Rows]:
    """Those that have a row for each node of a type, and not merely more about some of them."""
    listing = [rows for rows in every if kind in rows.subject_kinds and not rows.has_repeats]
    listing.sort(key=lambda rows: (-len(rows.subjects), not tables[rows.source.place].column))
    main: list[Rows] = []
    for rows in listing:
        ids = rows.subjects["id"]
        if all(is_among(ids, other.subjects["id"]).mean() < 0.5 for other in main):
            main.append(rows)
    return main if 2 * sum(len(rows.subjects) for rows in main) > size else []
