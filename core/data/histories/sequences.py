"""Some histories to answer for, whether stored, edited or cut off before a held-out event."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .histories import Histories, ranges

Indices = NDArray[np.int64]
Seconds = NDArray[np.float64]
DAY = 86_400
ADDED = -1  # the place and the kind of an event that no stored history has


@dataclass(frozen=True)
class History:
    """One history, oldest first. It has times and kinds if the data does."""

    items: Indices
    times: Seconds | None = None
    kinds: Indices | None = None
    now: float | None = None  # the moment for which the answer is asked
    places: Indices | None = None  # of each event in its user's stored history, or ADDED

    @classmethod
    def of(cls, histories: Histories, user: int) -> Self:
        """A user's whole history, at the data's last moment."""
        events = slice(histories.starts[user], histories.ends[user])
        return cls(
            histories.item_of[events].copy(),
            _taken(histories.times, events),
            _taken(histories.kind_of, events),
            histories.last_moment,
            np.arange(histories.lengths[user]),
        )

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, events: slice | Indices) -> "History":
        return History(
            self.items[events],
            _taken(self.times, events),
            _taken(self.kinds, events),
            self.now,
            _taken(self.places, events),
        )

    def without(self, events: int | Sequence[int] | Indices) -> "History":
        return self[np.delete(np.arange(len(self)), events)]

    def then(self, items: Sequence[int] | Indices) -> "History":
        """With further items, which happen now."""

        def extended(values: np.ndarray | None, value: float | None) -> np.ndarray | None:
            return None if values is None else np.append(values, np.full(len(items), value))

        return History(
            np.append(self.items, np.array(items, np.int64)),
            extended(self.times, self.now),
            extended(self.kinds, ADDED),
            self.now,
            extended(self.places, ADDED),
        )

    @property
    def days_ago(self) -> np.ndarray | None:
        return Sequences.of(self).days_ago


@dataclass(frozen=True)
class Sequences:
    items: Indices  # of one history after another, each oldest first
    lengths: Indices
    times: Seconds | None = None  # for each event
    kinds: Indices | None = None  # for each event
    now: Seconds | None = None  # for each history, the moment for which the answer is asked

    @classmethod
    def of(cls, *histories: History) -> Self:
        moments = [one.now for one in histories]
        return cls(
            np.concatenate([one.items for one in histories]),
            np.array([len(one) for one in histories]),
            _joined([one.times for one in histories]),
            _joined([one.kinds for one in histories]),
            None if None in moments else np.array(moments),
        )

    @classmethod
    def whole(cls, histories: Histories) -> Self:
        """Every user's whole history, at the data's last moment."""
        last = histories.last_moment
        now = None if last is None else np.full(len(histories.users), last)
        return cls(histories.item_of, histories.lengths, histories.times, histories.kind_of, now)

    def between(self, starts: Indices, ends: Indices, now: Seconds | None) -> "Sequences":
        """Stretches of these events, each as a history."""
        events = ranges(starts, ends - starts)
        times = _taken(self.times, events)
        return Sequences(self.items[events], ends - starts, times, _taken(self.kinds, events), now)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, rows: slice | Indices) -> "Sequences":
        return self.between(self.starts[rows], self.ends[rows], _taken(self.now, rows))

    def history(self, row: int) -> History:
        one = self[np.array([row])]
        return History(one.items, one.times, one.kinds, None if one.now is None else one.now[0])

    @cached_property
    def ends(self) -> Indices:
        return np.cumsum(self.lengths)

    @cached_property
    def starts(self) -> Indices:
        return self.ends - self.lengths

    @cached_property
    def rows(self) -> Indices:
        """For each event, the number of its history."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def ago(self) -> Indices:
        """For each event, how many come after it in its history."""
        return np.asarray(self.ends[self.rows] - 1 - np.arange(len(self.items)))

    @cached_property
    def days_ago(self) -> np.ndarray | None:
        """For each event, the days from it to its history's `now`. None without dates."""
        if self.times is None or self.now is None:
            return None
        return np.asarray(np.maximum(self.now[self.rows] - self.times, 0) / DAY)

    @cached_property
    def days_before_last(self) -> np.ndarray | None:
        """For each event, the days from it to its history's last one. None without dates."""
        if self.times is None:
            return None
        return np.asarray(np.maximum(self.times[self.ends[self.rows] - 1] - self.times, 0) / DAY)

    def last(self, most: int) -> "Sequences":
        return self.between(np.maximum(self.starts, self.ends - most), self.ends, self.now)

    def as_matrix(self, values: np.ndarray, items: int) -> sparse.csr_array:
        """(histories, items), from a value for each event. An item's entries are not yet summed."""
        parts = values.astype(np.float32), self.items.astype(np.int32), np.append(0, self.ends)
        return sparse.csr_array(parts, (len(self), items))

    def mask_seen(self, scores: np.ndarray) -> None:
        is_scored = self.items < scores.shape[1]
        scores[self.rows[is_scored], self.items[is_scored]] = -np.inf


def _taken(values: np.ndarray | None, places: slice | Indices) -> np.ndarray | None:
    return None if values is None else values[places]


def _joined(parts: list[np.ndarray | None]) -> np.ndarray | None:
    given = [part for part in parts if part is not None]
    return np.concatenate(given) if len(given) == len(parts) else None
