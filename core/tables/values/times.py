"""Times in any usual spelling, kept exact enough to order events."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .. import vocabulary
from ..ids import as_arrow, as_ids, share_matching
from ..notes import Notes
from ..table import Table
from .numbers import NO_NUMBER, holds_numbers, parse_numbers
from .written_dates import CLOCK, YEARLESS, parse_written_dates

MIDNIGHT = r"[T ]00:00:00$"
PACKED_DATE = r"^([0-3]?\d)([0-3]\d)((?:19|20)\d\d)$"
YEAR_FIRST = r"^(19|20|)(\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])( \d\d:\d\d(?::\d\d)?|)$"
NO_TIME = [*NO_NUMBER, *map(str.upper, NO_NUMBER), "NaT", "NaN", "None", "Null"]
UNITS = {"seconds": 1, "milliseconds": 10**3, "microseconds": 10**6, "nanoseconds": 10**9}
SPREADSHEET_DAYS_TO_1970 = 25_569


@dataclass(frozen=True)
class Times:
    order: NDArray[np.int64] | NDArray[np.float64]
    # Turns the order into seconds since 1970; None for mere positions such as 1, 2, 3.
    to_seconds: Callable[[np.ndarray], np.ndarray] | None

    @cached_property
    def seconds(self) -> NDArray[np.float64] | None:
        return self.to_seconds(self.order) if self.to_seconds else None

    def of_rows(self, rows: np.ndarray) -> "Times":
        return Times(self.order[rows], self.to_seconds)


def is_missing_time(values: pd.Series) -> NDArray[np.bool_]:
    return values.isin(NO_TIME).to_numpy()


def holds_dates(values: pd.Series) -> bool:
    """Whether the first cells look like dates, or like seconds or milliseconds since 1970."""
    sample = as_arrow(values)[:500]
    sample = sample.filter(pc.invert(pc.is_in(sample, pa.array(NO_TIME))))
    written = r"\d{4}[-/.年]\d{1,2}[-/.月]\d|\d{1,2}[./-]\d{1,2}[./-]\d{2}|"
    written += r"\d{1,2}[ -][A-Za-z]{3,9}[ -]\d{2}|[A-Za-z]{3,9} \d{1,2}, \d{4}|"
    written += rf"{YEARLESS}$|"
    written += r"\d{1,2} \d{1,2}, \d{4}|([6-9]\d{8}|[12]\d{9})(\d{3}){0,3}(\.\d+)?$"
    return share_matching(sample, f"^(?:{written})") > 0.9


def holds_year_first_dates(column: str, values: pd.Series) -> bool:
    """Whether these are dates such as 19930705 or 930705, which could pass for numbers.

    The name or a time of day has to agree, and a year of two digits must be no possible day.
    """
    first = values.head(20)
    if not (first.str.fullmatch(YEAR_FIRST) | is_missing_time(first)).all():
        return False
    dates = values[~is_missing_time(values)].drop_duplicates()
    if dates.empty or not dates.str.fullmatch(YEAR_FIRST).all():
        return False
    is_meant = vocabulary.says(column, vocabulary.TIME) or dates.str.contains(":").all()
    return bool(is_meant and dates.str.match(r"\d{8}|3[2-9]|[4-9]").any())


def with_dates_written_out(table: Table, column: str, notes: Notes) -> Table:
    """930705 becomes 1993-07-05. Any other column stays as it is."""
    column = table.find(column)
    values = table[column]
    if not holds_year_first_dates(column, values):
        return table
    dates = values.str.replace(YEAR_FIRST, r"\1\2-\3-\4\5", regex=True)
    dates = dates.str.replace(r"^((?:[0-2]\d|3[01])-)", r"20\1", regex=True)
    dates = dates.str.replace(r"^(\d\d-)", r"19\1", regex=True)
    notes.add(f"{table.name}: '{column}' was read as dates written year first, without separators.")
    return table.with_cells(table.cells.assign(**{column: dates}))


def parse_times(table: Table, column: str, notes: Notes) -> Times:
    """The times of a column without blanks."""
    table = completed(table, table.find(column), notes)
    values = table[column]
    if holds_numbers(table.with_cells(table.cells.head(50)), column) and not _holds_dotted_dates(
        values
    ):
        return _from_numbers(table, column, notes)
    for (unit, per_second), zone in product((("s", 1), ("ns", 10**9)), (None, "UTC")):
        try:
            moments = pc.cast(pa.array(values), pa.timestamp(unit, zone))
            return _since_1970(np.asarray(pc.cast(moments, pa.int64())), per_second)
        except pa.ArrowInvalid:
            continue
    codes, _ = pd.factorize(values)
    order = parse_written_dates(table, values[~values.duplicated()], notes)[codes]
    return _since_1970(order, 10**6)


def completed(table: Table, column: str, notes: Notes) -> Table:
    """Join a time that is spread over columns, and part a date that is packed as 31122024."""
    values = table[column]
    head = table.cells.head(200)
    names = {name.lower(): name for name in table.columns}
    if column.lower() == "day" and {"year", "month"} <= set(names):
        year, month, day = (as_ids(table[names[part]]) for part in ("year", "month", "day"))
        values = year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2)
        notes.add(f"{table.name}: the year, the month and the day were joined.")
    elif _has_packed_dates(head[column]) and vocabulary.says(column, vocabulary.TIME):
        values = values.str.replace(PACKED_DATE, r"\1/\2/\3", regex=True)
    others = [name for name in table.columns if name != column and head[name].iloc[0]]
    clocks = [name for name in others if head[name].str.fullmatch(f"{CLOCK}|").all()]
    clocks = [
        name
        for name in clocks
        if vocabulary.says_only(name, vocabulary.CLOCK) or not table.has_header
    ]
    days = [
        name for name in others if _are_days(head[name]) and vocabulary.says(name, vocabulary.TIME)
    ]
    if clocks and _are_days(values.head(200)):
        values = (values.str.replace(MIDNIGHT, "", regex=True) + " " + table[clocks[0]]).str.strip()
        notes.add(f"{table.name}: the time of day was taken from '{clocks[0]}'.")
    elif days and head[column].str.fullmatch(CLOCK).all():
        values = table[days[0]].str.replace(MIDNIGHT, "", regex=True) + " " + values
        notes.add(f"{table.name}: the date was taken from '{days[0]}'.")
    return table.with_cells(table.cells.assign(**{column: values}))


def _has_packed_dates(values: pd.Series) -> bool:
    year_first = values.str.fullmatch(r"(19|20)\d\d(0\d|1[0-2])[0-3]\d").all()
    return bool(values.str.fullmatch(PACKED_DATE).all() and not year_first)


def _are_days(values: pd.Series) -> bool:
    """Whether these are written dates without a time of day."""
    days = values.str.replace(MIDNIGHT, "", regex=True)
    return holds_dates(days) and not days.str.contains(r":|^\d+$").any()


def _since_1970(order: np.ndarray, per_second: int) -> Times:
    return Times(order, lambda ticks: ticks / per_second)


def _holds_dotted_dates(values: pd.Series) -> bool:
    return bool(values.head(50).str.match(r"\d{1,4}\.\d{1,2}\.(\d{4}|\d{1,2})\b").any())


def _from_numbers(table: Table, column: str, notes: Notes) -> Times:
    values = table[column]
    order: NDArray[np.int64] | NDArray[np.float64]
    try:
        order = np.asarray(pc.cast(pa.array(as_ids(values)), pa.int64()))
    except pa.ArrowInvalid:
        order = parse_numbers(table, column, notes)
        rounded = values[values.str.fullmatch(r"\d[.,]\d{1,5}E\+\d\d")]
        if rounded.size:
            notes.warn(
                f"{table.name}: times such as '{rounded.iloc[0]}' were rounded by a spreadsheet, "
                "so their order is partly lost. Export them again as whole numbers."
            )
    low = float(order.min())
    high = float(order.max())
    message = f"{table.name}: '{column}' was read as"
    for digits, layout in ((8, "%Y%m%d"), (12, "%Y%m%d%H%M"), (14, "%Y%m%d%H%M%S")):
        if 19 * 10 ** (digits - 2) <= low and high < 21 * 10 ** (digits - 2):
            dates = pd.to_datetime(as_ids(values), format=layout, errors="coerce")
            if dates.notna().all():
                notes.add(f"{message} dates written year first, without separators.")
                return _since_1970(dates.to_numpy("datetime64[s]").astype(np.int64), 1)
    if low > 15_000 and high < 80_000 and vocabulary.says(column, vocabulary.TIME):
        notes.add(f"{message} spreadsheet dates (days since 1900).")
        return Times(order, lambda days: (days - SPREADSHEET_DAYS_TO_1970) * 86_400.0)
    for unit, per_second in UNITS.items():
        if 1e8 < high / per_second < 1e10:
            if per_second > 1 and ((order > 1e8) & (order < 1e10)).any():
                notes.add(f"{message} a mix of seconds and {unit} since 1970.")
                order = np.where(order < 1e10, order * per_second, order)
            else:
                notes.add(f"{message} {unit} since 1970.")
            return _since_1970(order, per_second)
    notes.add(f"{message} plain numbers that give the order.")
    return Times(order, None)
