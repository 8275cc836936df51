"""Dates in local spellings: 31/03/2024, 3/31/24 2:05 PM, 31. März 2024."""

import re
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..notes import Notes
from ..table import Table
from .date_order import (
    ORDER_FIXES,
    ORDERS,
    DateOrder,
    ask_for_order,
    continues,
    convention_key,
    known_order,
    likelier_order,
    stated_order,
)

NUMERIC_DATE = r"^(?:[A-Za-z]{2,9}\.?,? )?(\d{1,2})([./-]) ?(\d{1,2})[./-] ?(\d{4}|\d{2})\b,?(.*)$"
CLOCK = r"\d{1,2}:\d{2}(:\d{2}(\.\d+)?)?( ?[AaPp][Mm])?"
YEARLESS = rf"(\d\d? [A-Za-z]{{3,9}}|[A-Za-z]{{3,9}} +\d\d?),? {CLOCK}"
LEAP_YEAR = 366 * 86_400 * 10**6  # in microseconds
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
ZONES = {"UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1}
ZONES |= {"MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9}
ZONES |= {"AWST": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "HST": -10, "AKST": -9}
ZONES |= {"AKDT": -8, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5}
ZONES |= {"EST": -5, "EDT": -4, "BRT": -3}
ZONE_NAME = r"(:\d\d(?:\.\d+)?(?: ?[AP]M)?) ([A-Z]{3,5})\b"


@dataclass(frozen=True)
class LocalDates:
    """Texts of which some have the day and the month as numbers before the year."""

    texts: pd.Series
    tidy: pd.Series
    parts: pd.DataFrame  # first, mark, second, year, rest; missing for the other texts

    @classmethod
    def among(cls, texts: pd.Series, tidy: pd.Series | None = None) -> "LocalDates":
        tidy = _in_english(texts) if tidy is None else tidy
        parts = tidy.str.extract(NUMERIC_DATE)
        return cls(texts, tidy, parts.set_axis(["first", "mark", "second", "year", "rest"], axis=1))

    @property
    def is_local(self) -> pd.Series:
        return self.parts["first"].notna()

    @property
    def doubtful(self) -> pd.Series:
        """The texts whose date depends on what comes first."""
        return self.texts[self.is_local & (self._numbers("first") != self._numbers("second"))]

    @property
    def evident_order(self) -> DateOrder | None:
        """No month is above 12, and dates with dots have the day first."""
        days_first = (self._numbers("first") > 12).sum()
        days_second = (self._numbers("second") > 12).sum()
        if days_first or days_second:
            return "day" if days_first >= days_second else "month"
        return "day" if (self.parts["mark"][self.is_local] == ".").all() else None

    @property
    def may_start_with_the_year(self) -> bool:
        is_short = (self.parts["mark"] == "-") & (self.parts["year"].str.len() == 2)
        return bool((is_short & (self._numbers("second") <= 12))[self.is_local].all())

    def year_first(self, order: DateOrder) -> pd.Series:
        day = self.parts["first" if order == "day" else "second"]
        month = self.parts["second" if order == "day" else "first"]
        year = self.parts["year"]
        century = np.where(year.str.len() == 4, "", np.where(year < "69", "20", "19"))
        year = pd.Series(century, year.index, dtype="str") + year
        iso = year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2) + self.parts["rest"]
        return self.tidy.mask(self.is_local, iso)

    def microseconds(self, table: Table, order: DateOrder) -> NDArray[np.int64]:
        is_impossible = self._numbers("second" if order == "day" else "first") > 12
        if is_impossible.any():
            what = f"is no date with the {order} first."
            remedy = "Write all dates the same way, or correct read.day_first."
            raise table.problem(self.texts[is_impossible], what, remedy)
        return _microseconds(table, self.texts, self.year_first(order))

    def _numbers(self, part: str) -> pd.Series:
        return self.parts[part].astype(float)


def parse_written_dates(table: Table, texts: pd.Series, notes: Notes) -> NDArray[np.int64]:
    """Microseconds for distinct texts."""
    tidy = _in_english(_without_unknown_zone(table, texts, notes))
    if tidy.str.fullmatch(YEARLESS).all():
        return _without_years(table, texts, tidy, notes)
    dates = LocalDates.among(texts, tidy)
    if not dates.is_local.any():
        return _microseconds(table, texts, tidy)
    order = stated_order(table.options.day_first)
    if order:
        return dates.microseconds(table, order)
    order = dates.evident_order or known_order(table.conventions, texts.name)
    order = order or _guessed_order(table, dates, notes)
    if dates.may_start_with_the_year:
        notes.warn(
            f"{table.name}: in '{texts[dates.is_local].iloc[0]}' the year was taken to come last. "
            "If it comes first, write it with four digits."
        )
    if not dates.doubtful.empty:
        table.conventions[convention_key(texts.name)] = order
        notes.add(f"{table.name}: dates in '{texts.name}' were read with the {order} first.")
    return dates.microseconds(table, order)


def _guessed_order(table: Table, dates: LocalDates, notes: Notes) -> DateOrder:
    if dates.doubtful.empty:
        return "day"
    readings = {order: dates.microseconds(table, order) / 1e6 for order in ORDERS}
    is_local = dates.is_local.to_numpy()
    above = readings["day"][: is_local.argmax()]  # written in a way that leaves no doubt
    if above.size:
        fitting = [order for order in ORDERS if continues(readings[order][is_local], above)]
        if len(fitting) == 1:
            return fitting[0]
    day_first, month_first = (readings[order].argsort(kind="stable") for order in ORDERS)
    if not np.array_equal(day_first, month_first):
        reason = "The order of the events depends on it."
        raise ask_for_order(table, dates.doubtful, reason, "Set read.day_first to true or false.")
    order = likelier_order(readings)
    notes.warn(
        f"{table.name}: '{dates.doubtful.iloc[0]}' could have the day or the month first. With "
        f"the {order} first, as it was read, '{dates.texts.name}' runs {span(readings[order])}.",
        *ORDER_FIXES,
    )
    return order


def span(seconds: np.ndarray) -> str:
    ends = np.array([seconds.min(), seconds.max()])
    first, last = ends.astype("datetime64[s]").astype("datetime64[D]")
    return f"from {first} to {last}"


def _without_years(
    table: Table, texts: pd.Series, tidy: pd.Series, notes: Notes
) -> NDArray[np.int64]:
    """In a file that is sorted by time, a jump from December to January starts a new year."""
    moments = _microseconds(table, texts, "2000 " + tidy)
    rolled = np.unwrap(moments, period=LEAP_YEAR).astype(np.int64)
    said = (
        f"{table.name}: dates such as '{texts.iloc[0]}' have no year, and were placed around 2000"
    )
    if max((np.diff(rolled) >= 0).sum(), (np.diff(rolled) <= 0).sum()) >= 0.99 * (len(rolled) - 1):
        notes.add(f"{said}, in the file's order.")
        return rolled
    notes.warn(f"{said}. If they span a new year, their order is wrong.")
    return moments


def _without_unknown_zone(table: Table, texts: pd.Series, notes: Notes) -> pd.Series:
    """A column's only zone does not affect the order of its times, so it need not be known."""
    zoned = texts[texts.str.contains(" [A-Z]{3}")]
    zones = set(zoned.str.extract(ZONE_NAME)[1].dropna())
    if "CST" in zones:
        notes.add(f"{table.name}: CST was taken as North America's Central Time, not China's.")
    if len(zones) != 1 or zones <= set(ZONES):
        return texts
    notes.add(f"{table.name}: the zone {zones.pop()} is not known, so its times count as UTC.")
    return texts.str.replace(ZONE_NAME, r"\1", regex=True)


def _in_english(texts: pd.Series) -> pd.Series:
    texts = texts.str.replace("[\\s\u00a0\u202f]+", " ", regex=True).str.lstrip("'")
    texts = texts.str.replace(
        r"(\d+) ?[年년] ?(\d+) ?[月월] ?(\d+) ?[日일]", r"\1-\2-\3", regex=True
    )
    texts = texts.str.replace(r"^(\d\d?) (\d\d?), (\d{4})$", r"\3/\1/\2", regex=True)  # Amazon's
    texts = texts.str.replace(r"(\d{4},? \d\d?)\.(\d\d)$", r"\1:\2", regex=True)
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
    rest = moments.isna() & tidy.str.contains(r"\d+\D+\d")
    if rest.any():
        with warnings.catch_warnings(action="ignore"):
            loose = pd.to_datetime(tidy[rest], format="mixed", utc=True, errors="coerce")
        moments[rest] = loose.dt.as_unit("us")
    wrong = moments.isna() | (moments.dt.year < 1000)
    if wrong.any():
        remedy = "Write it like 2024-03-31 14:05, or list it under `missing`."
        raise table.unreadable(texts[wrong], "is not a time.", remedy)
    return moments.dt.tz_localize(None).to_numpy().astype(np.int64)
