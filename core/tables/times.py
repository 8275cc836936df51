"""Times in any usual spelling, kept exact enough to order events."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import InputError
from . import vocabulary
from .ids import as_ids
from .notes import Notes
from .numbers import NO_NUMBER, holds_numbers, parse_numbers
from .table import Table

NUMERIC_DATE = r"^(?:[A-Za-z]{2,9}\.?,? )?(\d{1,2})([./-]) ?(\d{1,2})[./-] ?(\d{4}|\d{2})\b,?(.*)$"
CLOCK = r"\d{1,2}:\d{2}(:\d{2}(\.\d+)?)?( ?[AaPp][Mm])?"
MONTHS = {
    "Jan": "januar jänner janvier janv enero ene gennaio gen janeiro januari",
    "Feb": "februar février févr febrero febbraio fevereiro fev februari",
    "Mar": "märz mär mrz mars marzo março maart mrt",
    "Apr": "avril avr abril abr aprile",
    "May": "mai mayo maggio mag maio mei",
    "Jun": "juni juin junio giugno giu junho",
    "Jul": "juli juillet juil julio luglio lug julho",
    "Aug": "août agosto ago augustus",
    "Sep": "septembre septiembre settembre set setembro",
    "Oct": "oktober okt octobre octubre ottobre ott outubro out",
    "Nov": "novembre noviembre novembro",
    "Dec": "dezember dez décembre déc diciembre dic dicembre dezembro",
}
IN_ENGLISH = {word: month for month, words in MONTHS.items() for word in words.split()}
IN_ENGLISH |= {"de": "", "uhr": ""}
ZONES = {"CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6}
ZONES |= {"PST": -8, "PDT": -7, "JST": 9, "UTC": 0, "GMT": 0}
NO_TIME = [*NO_NUMBER, *map(str.upper, NO_NUMBER), "NaT", "NaN", "None", "Null"]
UNITS = {"seconds": 1, "milliseconds": 10**3, "microseconds": 10**6, "nanoseconds": 10**9}
SPREADSHEET_DAYS_TO_1970 = 25_569


class AmbiguousDates(InputError):
    """Dates that give another order when the day comes first than when the month does."""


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


def is_timeless(values: pd.Series) -> NDArray[np.bool_]:
    return values.isin(NO_TIME).to_numpy()


def holds_dates(values: pd.Series) -> bool:
    """Whether the first cells look like dates, or like seconds or milliseconds since 1970."""
    sample = values.head(500)
    sample = sample[~is_timeless(sample)]
    written = r"\d{4}[-/.年]\d{1,2}[-/.月]\d|\d{1,2}[./-]\d{1,2}[./-]\d{2}|"
    written += r"\d{1,2}[ -][A-Za-z]{3,9}[ -]\d{2}|[A-Za-z]{3,9} \d{1,2}, \d{4}|"
    written += r"([6-9]\d{8}|[12]\d{9})(\d{3}){0,3}(\.\d+)?$"
    return bool(sample.size) and bool(sample.str.match(f"(?:{written})").mean() > 0.9)


def parse_times(table: Table, column: str, notes: Notes) -> Times:
    """The times of a column without blanks."""
    values = table[column]
    if holds_numbers(table.with_cells(table.cells.head(50)), column) and not _holds_dotted_dates(
        values
    ):
        return _from_numbers(table, column, notes)
    for kind in (pa.timestamp("ns"), pa.timestamp("ns", "UTC")):
        try:
            order = np.asarray(pc.cast(pc.cast(pa.array(values), kind), pa.int64()))
            return _since_1970(order, 10**9)
        except pa.ArrowInvalid:
            continue
    codes, _ = pd.factorize(values)
    order = _from_text(table, values[~values.duplicated()], notes)[codes]
    return _since_1970(order, 10**6)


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
        if (rounded := values[values.str.fullmatch(r"\d[.,]\d{1,5}E\+\d\d")]).size:
            notes.warn(
                f"{table.name}: times such as '{rounded.iloc[0]}' were rounded by a spreadsheet, "
                "so their order is partly lost. Export them again as whole numbers."
            )
    low, high = float(order.min()), float(order.max())
    said = f"{table.name}: '{column}' was read as"
    for digits, layout in ((8, "%Y%m%d"), (12, "%Y%m%d%H%M"), (14, "%Y%m%d%H%M%S")):
        if 19 * 10 ** (digits - 2) <= low and high < 21 * 10 ** (digits - 2):
            dates = pd.to_datetime(as_ids(values), format=layout, errors="coerce")
            if dates.notna().all():
                notes.add(f"{said} dates written year first, without separators.")
                return _since_1970(dates.to_numpy("datetime64[s]").astype(np.int64), 1)
    if low > 15_000 and high < 80_000 and vocabulary.says(column, vocabulary.TIME):
        notes.add(f"{said} spreadsheet dates (days since 1900).")
        return Times(order, lambda days: (days - SPREADSHEET_DAYS_TO_1970) * 86_400.0)
    for unit, per_second in UNITS.items():
        if 1e8 < high / per_second < 1e10:
            if per_second > 1 and ((order > 1e8) & (order < 1e10)).any():
                notes.add(f"{said} a mix of seconds and {unit} since 1970.")
                order = np.where(order < 1e10, order * per_second, order)
            else:
                notes.add(f"{said} {unit} since 1970.")
            return _since_1970(order, per_second)
    notes.add(f"{said} plain numbers that give the order.")
    return Times(order, None)


def _from_text(table: Table, texts: pd.Series, notes: Notes) -> NDArray[np.int64]:
    """Microseconds for distinct texts."""
    tidy = _in_english(texts)
    parts = tidy.str.extract(NUMERIC_DATE)
    local = parts[0].notna()
    if not local.any():
        return _microseconds(table, texts, tidy)
    first, second = parts[0].astype(float), parts[2].astype(float)
    century = np.where(parts[3].str.len() == 4, "", np.where(parts[3] < "69", "20", "19"))
    year = pd.Series(century, parts.index, dtype="str") + parts[3]

    def read(day_first: bool) -> NDArray[np.int64]:
        day, month = (parts[0], parts[2]) if day_first else (parts[2], parts[0])
        if (impossible := month.astype(float) > 12).any():
            remedy = "Write all dates the same way, or correct read.day_first."
            order = "day" if day_first else "month"
            raise table.problem(texts[impossible], f"is no date with the {order} first.", remedy)
        iso = year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2) + parts[4]
        return _microseconds(table, texts, tidy.mask(local, iso))

    day_first = table.options.day_first
    if day_first is not None:
        return read(day_first)
    if (first > 12).any() or (second > 12).any() or (parts[1][local] == ".").all():
        day_first = bool((first > 12).sum() >= (second > 12).sum())
    elif np.array_equal(read(True).argsort(kind="stable"), read(False).argsort(kind="stable")):
        day_first = True  # either way gives the same histories
    else:
        example = texts[local & (first != second)]
        raise AmbiguousDates(
            f"{table.name}, row {example.index[0]}, column '{texts.name}'",
            f"The date '{example.iloc[0]}' could have the day or the month first, and the order "
            "of events depends on it.",
            "Set read.day_first to true or false.",
        )
    order = "day" if day_first else "month"
    notes.add(f"{table.name}: dates in '{texts.name}' were read with the {order} first.")
    return read(day_first)


def _in_english(texts: pd.Series) -> pd.Series:
    texts = texts.str.replace("[\\s\u00a0\u202f]+", " ", regex=True).str.lstrip("'")
    texts = texts.str.replace(
        r"(\d+) ?[年년] ?(\d+) ?[月월] ?(\d+) ?[日일]", r"\1-\2-\3", regex=True
    )
    texts = texts.str.replace(r"(:\d\d),(\d+)", r"\1.\2", regex=True)
    texts = texts.str.replace(r"^(\d+/[A-Za-z]{3}/\d{4}):", r"\1 ", regex=True)  # web server logs
    # dateutil reads GMT+2 as two hours behind, the opposite of what people mean.
    texts = texts.str.replace(r"(?:GMT|UTC)([-+]\d)", r"\1", regex=True)
    texts = texts.str.replace(r" \(.*\)$", "", regex=True)
    worded = texts.str.contains(r"[A-Za-z]{3}|[éûä]")

    def translated(match: re.Match[str]) -> str:
        if match[1] in ZONES:
            return f"{ZONES[match[1]]:+03d}:00"
        return IN_ENGLISH.get(match[1].lower(), match[0])

    return texts.mask(worded, texts[worded].str.replace(r"([^\W\d_]+)\.?", translated, regex=True))


def _microseconds(table: Table, texts: pd.Series, tidy: pd.Series) -> NDArray[np.int64]:
    tidy = tidy.mask(tidy.str.fullmatch(CLOCK), "1970-01-01 " + tidy)
    moments = pd.to_datetime(tidy, format="ISO8601", utc=True, errors="coerce").dt.as_unit("us")
    if (rest := moments.isna() & tidy.str.contains(r"\d+\D+\d")).any():
        with warnings.catch_warnings(action="ignore"):
            loose = pd.to_datetime(tidy[rest], format="mixed", utc=True, errors="coerce")
        moments[rest] = loose.dt.as_unit("us")
    if (wrong := moments.isna() | (moments.dt.year < 1000)).any():
        remedy = "Write it like 2024-03-31 14:05, or list it under `missing`."
        raise table.problem(texts[wrong], "is not a time.", remedy)
    return moments.dt.tz_localize(None).to_numpy().astype(np.int64)
