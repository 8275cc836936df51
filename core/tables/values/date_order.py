"""Whether 02/01/2024 has the day or the month first, judged by the dates around it."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import pandas as pd

from ...errors import InputError
from ...fixes import Fix
from ..table import Table

DateOrder = Literal["day", "month"]
ORDERS: tuple[DateOrder, ...] = ("day", "month")
DAY = 86_400
USUAL_PAUSE_DAYS = 7
ORDER_FIXES = (
    Fix.of("The day comes first", "read", "day_first", value=True),
    Fix.of("The month comes first", "read", "day_first", value=False),
)


def convention_key(column: object) -> str:
    return f"first in {column}"


def stated_order(day_first: bool | None) -> DateOrder | None:
    if day_first is None:
        return None
    return "day" if day_first else "month"


def known_order(conventions: Mapping[str, str], column: object) -> DateOrder | None:
    return next((one for one in ORDERS if conventions.get(convention_key(column)) == one), None)


def continues(later: np.ndarray, earlier: np.ndarray) -> bool:
    """Whether times, in seconds, go on from where the earlier ones end, without an odd pause."""
    earlier_days = np.sort(pd.unique(earlier // DAY))
    usual_pause = np.median(np.diff(earlier_days)) if len(earlier_days) > 1 else 0
    return bool(longest_pause(later, earlier) <= max(USUAL_PAUSE_DAYS, 2 * usual_pause))


def longest_pause(later: np.ndarray, earlier: np.ndarray) -> float:
    """In days, among the later times and the last of the earlier ones."""
    days = np.union1d(later // DAY, [earlier.max() // DAY])
    return float(np.diff(days).max(initial=0))


def likelier_order(readings: Mapping[DateOrder, np.ndarray]) -> DateOrder:
    """Which of day and month comes first: the reading whose dates span less time.

    Dates that are all the first of a month are taken as monthly, though.
    """
    if (pd.to_datetime(readings["day"], unit="s").day == 1).all():
        return "day"
    return min(ORDERS, key=lambda order: np.ptp(readings[order]))


def with_day_and_month_swapped(seconds: np.ndarray) -> np.ndarray | None:
    """The times with day and month swapped; None if those are no dates, or change their order."""
    days, places = np.unique(seconds // DAY, return_inverse=True)
    dates = pd.to_datetime(days, unit="D")
    if (dates.day > 12).any():
        return None
    parts = pd.DataFrame({"year": dates.year, "month": dates.day, "day": dates.month})
    swapped = pd.to_datetime(parts).to_numpy("datetime64[D]").astype(np.int64)
    if (np.diff(swapped) < 0).any():
        return None
    return np.asarray(seconds + (swapped - days)[places] * DAY)


def ask_for_order(table: Table, doubtful: pd.Series, reason: str, remedy: str) -> InputError:
    where = f"{table.place_of(doubtful.index[0])}, column '{doubtful.name}'"
    what = (
        f"The date '{doubtful.iloc[0]}' could have the day or the month first. {reason} "
        "Which comes first in this file?"
    )
    return InputError(where, what, remedy).offering(*ORDER_FIXES)
