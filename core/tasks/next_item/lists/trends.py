"""How often everyone had each item in the days up to a moment."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ....data.histories.histories import Histories
from ....data.histories.sequences import DAY, Seconds


@dataclass(frozen=True)
class Trends:
    """Of histories with dates. A moment sees no later event, so all events can be counted."""

    histories: Histories

    def fading(self, moments: Seconds, half_life: float) -> np.ndarray:
        """(moments, items): counts that halve in so many days. One row, if all are of one day."""
        days, places = np.unique(self._days_back(moments), return_inverse=True)
        rows = list(self._fading(days[::-1], half_life))[::-1]
        table = np.array(rows, np.float32)
        return table if len(days) == 1 else table[places]

    def within(self, moment: float, days: int) -> np.ndarray:
        """Each item's events in so many days up to the moment."""
        (first,) = self._days_back(np.array([moment]))
        return np.asarray(self._daily[first : first + days].sum(axis=0))

    def _fading(self, days: np.ndarray, half_life: float) -> Iterator[np.ndarray]:
        """For days from the earliest on. Each adds its own stretch to the counts before it."""
        counted = self._daily.shape[0]
        counts = np.zeros(self._daily.shape[1])
        for day in days.clip(max=counted):
            weights = 0.5 ** (np.arange(counted - day) / half_life)
            counts = counts * 0.5 ** (len(weights) / half_life) + weights @ self._daily[day:counted]
            counted = day
            yield counts

    def _days_back(self, moments: Seconds) -> np.ndarray:
        """The latest row of `_daily` that has nothing after the moment."""
        assert self.histories.last_moment is not None
        days = (self.histories.last_moment - moments).clip(0) / DAY
        return np.asarray(np.ceil(days), np.int64)

    @cached_property
    def _daily(self) -> sparse.csr_array:
        """(days, items). Row 0 has the data's last 24 hours."""
        histories = self.histories
        assert histories.times is not None
        days = ((histories.times.max() - histories.times) // DAY).astype(np.int64)
        is_counted = histories.is_goal & (histories.item_of < len(histories.items))
        entries = days[is_counted], histories.item_of[is_counted]
        shape = days.max() + 1, len(histories.items)
        return sparse.csr_array((np.ones(len(entries[0]), np.float32), entries), shape)
