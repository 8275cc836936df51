"""A later file's dates, read so that they continue the stored ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...recipes.data import LaterOptions, ReadOptions
from ..notes import Notes
from ..table import Table
from ..values.date_order import (
    ORDERS,
    DateOrder,
    ask_for_order,
    continues,
    convention_key,
    known_order,
    longest_pause,
    stated_order,
    with_day_and_month_swapped,
)
from ..values.times import completed
from ..values.written_dates import LocalDates, span

MAY_BE_LOCAL = r"^\D{0,12}\d{1,2}[./-] ?\d{1,2}[./-]"
REMEDY = "Say which, with the option read.day_first set to true or false."


@dataclass(frozen=True)
class StoredDates:
    seconds: np.ndarray
    read: ReadOptions  # of the first files
    conventions: dict[str, str]  # of the first files; what a later file settles is added


@dataclass(frozen=True)
class SettledDates:
    table: Table  # its dates have the year first
    corrected: np.ndarray | None = None  # the stored times, if they prove to have been misread


def settle_dates(
    table: Table, column: str, stored: StoredDates, options: LaterOptions, notes: Notes
) -> SettledDates:
    column = table.find(column)
    completion = Notes()
    cells = completed(table, column, completion)[column]
    dates = LocalDates.among(cells[cells.str.contains(MAY_BE_LOCAL)].drop_duplicates())
    if dates.doubtful.empty:
        return SettledDates(table)
    notes.extend(completion)
    stated = stated_order(stored.read.day_first)
    usual = stated or known_order(stored.conventions, column)
    # The first files may have left it open too, and then `usual` is a mere guess.
    swapped = with_day_and_month_swapped(stored.seconds) if usual and not stated else None
    order = stated_order(options.read.day_first) or dates.evident_order
    order = order or _continuing_order(table, dates, stored.seconds, swapped, usual)
    later = _days(table, dates, order)
    corrected = None
    if order != usual and swapped is not None and _was_misread(later, stored.seconds, swapped):
        corrected = swapped
        notes.warn(
            f"{table.name} shows that '{column}' has the {order} first. The earlier dates had "
            f"been read the other way, {span(stored.seconds)}, and now run {span(swapped)}."
        )
    if usual is None or corrected is not None:
        stored.conventions[convention_key(column)] = order
    said = f"{table.name}: dates in '{column}' were read with the {order} first"
    if continues(later, stored.seconds if corrected is None else corrected):
        said += ", which continues the earlier ones"
    notes.add(f"{said}. They run {span(later)}.")
    rewritten = cells.map(dates.year_first(order).set_axis(dates.texts)).fillna(cells)
    table = table.with_cells(table.cells.assign(**{column: rewritten.astype("str")}))
    return SettledDates(table, corrected)


def _continuing_order(
    table: Table,
    dates: LocalDates,
    stored: np.ndarray,
    swapped: np.ndarray | None,
    usual: DateOrder | None,
) -> DateOrder:
    fitting = []
    for order in ORDERS:
        earlier = stored if order == usual or swapped is None else swapped
        if continues(_days(table, dates, order), earlier):
            fitting.append(order)
    if usual and (usual in fitting or not fitting):
        return usual
    if len(fitting) == 1 and (usual is None or swapped is not None):
        return fitting[0]
    reason = f"The earlier dates run {span(stored)}. They do not settle it."
    if usual:
        reason = (
            f"The earlier dates had the {usual} first, and run {span(stored)}. "
            f"This file continues them only with the {fitting[0]} first."
        )
    raise ask_for_order(table, dates.doubtful, reason, REMEDY)


def _was_misread(later: np.ndarray, stored: np.ndarray, swapped: np.ndarray) -> bool:
    """Whether the stored dates had day and month swapped, judged by how the later ones go on."""
    fits_better = longest_pause(later, swapped) <= longest_pause(later, stored)
    return fits_better or not continues(later, stored)


def _days(table: Table, dates: LocalDates, order: DateOrder) -> np.ndarray:
    """The days, in seconds, that the local dates fall on."""
    texts = dates.year_first(order)[dates.is_local].str.slice(0, len("2024-01-31"))
    days = pd.to_datetime(texts, format="%Y-%m-%d", errors="coerce")
    if days.isna().any():
        wrong = dates.texts[dates.is_local][days.isna().to_numpy()]
        raise table.problem(wrong, f"is no date with the {order} first.", "Write all dates alike.")
    return days.to_numpy("datetime64[s]").astype(np.float64)
