"""Columns of time: telling them from others, reading them, and writing a time down."""

import re
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from ....errors import InputError
from ....tables import vocabulary
from ....tables.notes import Notes
from ....tables.table import Table
from ....tables.values.times import (
    holds_dates,
    holds_year_first_dates,
    is_missing_time,
    parse_times,
    with_dates_written_out,
)
from .dates import UNKNOWN, Scale

DAY = 86_400
SAMPLED_ROWS = 500
YEAR = frozenset({"year", "yr", "season", "jahr", "annee", "ano", "anno"})
# Such a date does not say when its row came to be.
NOT_THE_ROWS_TIME = frozenset(
    {"birth", "birthday", "birthdate", "born", "dob", "death", "died", "expiry", "expires"}
    | {"updated", "update", "modified", "last"}
)
YEARS = r"(?:1\d|2[01])\d\d(?:\.0)?"


def date_columns(table: Table) -> list[str]:
    """Those that may say when a row came to be, full dates before years."""
    head = table.cells.head(SAMPLED_ROWS)
    dates = []
    years = []
    for column in table.columns:
        values = head[column][~is_missing_time(head[column])]
        if values.empty or vocabulary.says(column, NOT_THE_ROWS_TIME):
            continue
        says_time = vocabulary.says(column, vocabulary.TIME)
        if vocabulary.says(column, YEAR) and values.str.fullmatch(YEARS).all():
            years.append(column)
        elif holds_year_first_dates(column, table[column]):
            dates.append(column)
        elif values.iloc[0].replace(".", "", 1).isdecimal():  # a phone number, unless it says so
            if says_time and holds_dates(values):
                dates.append(column)
        elif holds_dates(values):
            dates.append(column)
    return dates + years


def read_times(table: Table, column: str, notes: Notes) -> tuple[np.ndarray, Scale | None]:
    """Each row's time, and what kind of time that is. None if the column is blank."""
    times = np.full(len(table.cells), UNKNOWN)
    is_filled = ~is_missing_time(table[column])
    if not is_filled.any():
        return times, None
    filled = table.with_cells(table.cells[is_filled])
    if filled[column].str.fullmatch(YEARS).all():
        times[is_filled] = filled[column].astype(float)
        return times, "years"
    parsed = parse_times(with_dates_written_out(filled, column, notes), column, notes)
    if parsed.seconds is None:
        times[is_filled] = np.nan_to_num(parsed.order, nan=UNKNOWN)
        return times, "numbers"
    times[is_filled] = parsed.seconds
    return times, "seconds" if (parsed.seconds % DAY).any() else "days"


def on_scale(times: np.ndarray, own: Scale, wanted: Scale, at_the_end: bool) -> np.ndarray | None:
    """None if the two kinds of time cannot be compared.

    A coarse time, such as a year among days, stands for its start or is `at_the_end` of its span.
    """
    if own == wanted or (own, wanted) == ("years", "numbers"):
        return times
    if "numbers" in (own, wanted):
        return None
    is_known = np.isfinite(times)
    known = times[is_known]
    if wanted == "years":
        known = known.astype(np.int64).astype("M8[s]").astype("M8[Y]").astype(np.int64) + 1970
    else:
        if own == "years":
            starts = (known - 1970 + at_the_end).astype(np.int64).astype("M8[Y]")
            known = starts.astype("M8[s]").astype(np.int64) - at_the_end
        elif own == "days":
            known = known + at_the_end * (DAY - 1)
        if wanted == "days":
            known = known // DAY * DAY
    converted = times.copy()
    converted[is_known] = known
    return converted


def written(time: float, scale: Scale) -> str:
    if scale in ("years", "numbers"):
        return f"{time:.15g}"
    return str(np.datetime64(int(time), "s").astype("M8[D]" if scale == "days" else "M8[s]"))


def parse_moment(text: str, scale: Scale, where: str) -> float:
    """A time that a setting gives."""
    text = text.strip()
    is_number = re.fullmatch(r"-?\d+(\.\d+)?", text)
    if is_number and scale in ("years", "numbers"):
        return float(text)
    if scale == "numbers":
        raise InputError(where, f"'{text}' is no number, as the times are.", "Give one.")
    if re.fullmatch(r"\d{4}(-\d\d)?", text):
        text = f"{text}-01-01"[:10]
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        remedy = "Write it as 2021-03-28, or give a year."
        raise InputError(where, f"'{text}' is no date.", remedy) from None
    if scale == "years":
        return float(moment.year)
    return pd.Timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
