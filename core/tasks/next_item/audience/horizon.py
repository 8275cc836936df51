"""What "soon" means for some histories, and the periods of that length at their end."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....data.histories.histories import Histories
from ....wording import counted

DAY = 86_400
DAYS = (30, 7, 1, 90, 365)  # in the order in which they are tried
STEPS = (10, 5, 1)
FEWEST_PERIODS = 4
FEWEST_RETURNING = 30


@dataclass(frozen=True)
class Cut:
    """A moment in the histories. Each array has an entry for each event."""

    is_known: NDArray[np.bool_]
    ages: NDArray[np.float32]  # of the known events, in horizons
    is_outcome: NDArray[np.bool_]  # it counts, is within the horizon, and its user is known


@dataclass(frozen=True)
class Horizon(ABC):
    histories: Histories
    length: int

    @property
    @abstractmethod
    def days(self) -> int | None: ...

    @property
    @abstractmethod
    def soon(self) -> str:
        """It ends "likeliest to have the item"."""

    @property
    @abstractmethod
    def meaning(self) -> str: ...

    @property
    @abstractmethod
    def held_out(self) -> str:
        """The last period."""

    @abstractmethod
    def cut(self, back: int) -> Cut:
        """So many periods before the end of the histories."""

    def _of_known_users(self, is_known: np.ndarray) -> NDArray[np.bool_]:
        histories = self.histories
        return np.repeat(np.logical_or.reduceat(is_known, histories.starts), histories.lengths)


class Days(Horizon):
    @property
    def days(self) -> int:
        return self.length

    @property
    def soon(self) -> str:
        return f"within {counted(self.length, 'day')}"

    @property
    def meaning(self) -> str:
        how = f" {self.histories.goal.in_words}" if self.histories.goal else ""
        return (
            f"A chance is that of having the item{how} {self.soon} of the data's last event, which "
            f"was on {self._last_day}."
        )

    @property
    def held_out(self) -> str:
        period = "day" if self.length == 1 else counted(self.length, "day")
        return f"the {period} up to {self._last_day}"

    def cut(self, back: int) -> Cut:
        ages = self._ages - np.float32(back)
        is_known = ages >= 0
        is_soon = ~is_known & (ages >= -1) & self.histories.is_goal
        return Cut(is_known, ages, is_soon & self._of_known_users(is_known))

    @property
    def is_testable(self) -> bool:
        if self._ages.max() < FEWEST_PERIODS:
            return False
        starts = self.histories.starts
        returning = (np.logical_or.reduceat(self.cut(back).is_outcome, starts) for back in (1, 2))
        return all(users.sum() >= FEWEST_RETURNING for users in returning)

    @cached_property
    def _ages(self) -> NDArray[np.float32]:
        seconds = self.histories.last_moment - self.histories.events["time"].to_numpy()
        return np.asarray(seconds / (self.length * DAY), np.float32)

    @property
    def _last_day(self) -> str:
        assert self.histories.last_moment is not None
        moment = pd.Timestamp(self.histories.last_moment, unit="s")
        return f"{moment.day} {moment:%B %Y}"


class Steps(Horizon):
    """Each user's next few events, or baskets. With a goal, only those that count are numbered."""

    @property
    def days(self) -> None:
        return None

    @property
    def soon(self) -> str:
        return f"in their next {self._steps}"

    @property
    def meaning(self) -> str:
        why = "The data has no dates"
        if self.histories.has_dates:
            why = "The dates show too few users coming back to go by the calendar"
        return f"{why}, so a chance is that of having the item {self.soon}, if they come back."

    @property
    def held_out(self) -> str:
        return f"each user's last {self._steps}"

    def cut(self, back: int) -> Cut:
        histories = self.histories
        # A cut comes right after a step that counts. The views that led up to the next are hidden.
        is_known = (self._left > back * self.length) | (back == 0)
        latest = np.maximum.reduceat(np.where(is_known, histories.steps, 0), histories.starts)
        ages = (np.repeat(latest, histories.lengths) - histories.steps) / np.float32(self.length)
        is_soon = ~is_known & (self._left > (back - 1) * self.length) & histories.is_goal
        return Cut(is_known, ages.astype(np.float32), is_soon & self._of_known_users(is_known))

    @property
    def _steps(self) -> str:
        unit = "basket" if self.histories.has_baskets else "event"
        steps = unit if self.length == 1 else counted(self.length, unit)
        if self.histories.has_goal:
            return f"{steps} that {'counts' if self.length == 1 else 'count'}"
        return steps

    @cached_property
    def _left(self) -> NDArray[np.int32]:
        """For each event, how many of its user's steps that count are its own or later."""
        histories = self.histories
        before = _counted_before(histories)
        totals = before[histories.steps[histories.ends - 1] + 1]
        return np.repeat(totals, histories.lengths) - before[histories.steps]


def horizon_of(histories: Histories) -> Horizon:
    """30 days if the data can test that, or else another period, or else a number of steps."""
    if histories.has_dates:
        for length in DAYS:
            days = Days(histories, length)
            if days.is_testable:
                return days
    before = _counted_before(histories)
    steps = histories.steps
    usual = np.median(before[steps[histories.ends - 1] + 1] - before[steps[histories.starts]])
    return Steps(histories, next((one for one in STEPS if usual >= 2 * FEWEST_PERIODS * one), 1))


def _counted_before(histories: Histories) -> NDArray[np.int32]:
    """For each step, and for one past the last, how many earlier steps of any user count."""
    counts = np.zeros(histories.steps[-1] + 2, bool)
    counts[1:][histories.steps[histories.is_goal]] = True
    return np.cumsum(counts, dtype=np.int32)
