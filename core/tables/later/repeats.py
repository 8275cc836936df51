"""The rows of a later file that an earlier file of its table also had."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...recipes.data import LaterOptions
from .. import vocabulary
from ..identity.overlap import NEW, find_repeats, precisions_of
from ..identity.row_keys import date_columns, row_keys
from ..notes import Notes
from ..table import Table
from .dates import StoredDates, settle_dates
from .readings import Reading, Slot

NO_ROWS = pd.DataFrame(
    {"digest": np.zeros(0, np.uint64), "time": np.zeros(0, np.int64), "file": np.zeros(0, np.int64)}
)


@dataclass(frozen=True)
class Repeats:
    rows: pd.Index
    are_all: bool  # whether no other row can be a repeat


def are_events(table: Table, slot: Slot) -> bool:
    """Whether rows have a time or an id of their own, so that two equal ones are one event."""
    others = [column for column in table.columns if column not in slot.needed]
    has_id = any(
        vocabulary.says_only(column, vocabulary.BASKET | vocabulary.ID) for column in others
    )
    return has_id or bool(date_columns(table))


def repeated_rows(
    table: Table, slot: Slot, options: LaterOptions, ends: tuple[str, str] | None, notes: Notes
) -> tuple[Repeats, Reading | None]:
    """The rows that earlier files had, and the slot's reading with this file's rows.

    `ends` are two columns whose cells may have changed places.
    """
    reading = slot.reading
    may_add = slot.adds_up or options.weights == "add"
    if not reading or not may_add:
        return Repeats(table.cells.index[:0], are_all=False), reading
    columns = [table.find(column) for column in reading.columns if table.has(column)]
    table = table.with_cells(table.cells[columns])
    seen = NO_ROWS if reading.seen.empty else reading.seen
    dates = date_columns(table)
    has_time = seen["time"] != 0
    if dates and has_time.any():
        stored = StoredDates(
            seen["time"][has_time].to_numpy() / 1000, slot.read, reading.conventions
        )
        settled = settle_dates(table, dates[0], stored, options, notes)
        table = settled.table
        if settled.corrected is not None:
            seen = seen.copy()
            seen.loc[has_time, "time"] = np.round(settled.corrected * 1000).astype(np.int64)
    rows = row_keys(table, table.columns, dates)
    if ends:
        source, target = ends
        cells = table.cells.assign(**{source: table[target], target: table[source]})
        swapped = row_keys(table.with_cells(cells), table.columns, dates)["digest"]
        is_swapped = swapped.isin(seen["digest"]) & ~rows["digest"].isin(seen["digest"])
        rows["digest"] = np.where(is_swapped, swapped, rows["digest"])
    if are_events(table, slot) and not seen.empty:
        earlier = pd.concat([_with_precision(part) for _, part in seen.groupby("file")])
        is_repeat = find_repeats(earlier.drop(columns="file"), _with_precision(rows)) != NEW
    else:
        is_repeat = _within_whole_files(seen, rows)
    added = rows[~is_repeat].assign(file=seen["file"].to_numpy().max(initial=0) + 1)
    # Without all columns, or the first files' rows, only a repeat of a later file can show.
    is_comparable = len(columns) == len(reading.columns) and (seen["file"] == 0).any()
    repeated = Repeats(table.cells.index[is_repeat], bool(is_comparable or is_repeat.all()))
    return repeated, replace(reading, seen=pd.concat([seen, added], ignore_index=True))


def _with_precision(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(precision=precisions_of(rows["time"].to_numpy()))


def _within_whole_files(seen: pd.DataFrame, rows: pd.DataFrame) -> np.ndarray:
    """An equal row may be a new purchase. Only all the rows of a file together are no chance."""
    is_repeat = np.zeros(len(rows), bool)
    for _, earlier in seen.groupby("file"):
        open_places = np.flatnonzero(~is_repeat)
        places = find_repeats(rows[["digest"]].iloc[open_places], earlier[["digest"]])
        if (places != NEW).all():
            is_repeat[open_places[places]] = True
    return is_repeat
