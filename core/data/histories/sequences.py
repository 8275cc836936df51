"""Some histories to answer for, whether stored, edited or cut off before a held-out event."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .histories import Histories, ranges
from .meaning.goal import Goal

Indices = NDArray[np.int64]
Seconds = NDArray[np.float64]
DAY = 86_400
ADDED = -1  # the place of an event that no stored history has


@dataclass(frozen=True)
class History:
    """One history, oldest first. It has times and kinds if the data does."""

    items: Indices
    times: Seconds | None = None
    kinds: Indices | None = None
    now: float | None = None  # the moment for which the answer is asked
    places: Indices | None = None  # of each event in its user's stored history, or ADDED
    goal: Goal | None = None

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
            histories.goal,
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
            self.goal,
        )

    def without(self, events: int | Sequence[int] | Indices) -> "History":
        return self[np.delete(np.arange(len(self)), events)]

    def then(self, items: Sequence[int] | Indices) -> "History":
        """With further items, which happen now, and are of the usual kind that counts."""

        def extended(values: np.ndarray | None, value: float | None) -> np.ndarray | None:
            return None if values is None else np.append(values, np.full(len(items), value))

        return History(
            np.append(self.items, np.array(items, np.int64)),
            extended(self.times, self.now),
            extended(self.kinds, self.goal.usual if self.goal else None),
            self.now,
            extended(self.places, ADDED),
            self.goal,
        )

    @property
    def kind_names(self) -> list[str]:
        """Empty texts, if the events have no kinds."""
        if self.goal is None or self.kinds is None:
            return [""] * len(self)
        return [self.goal.names[kind] for kind in self.kinds]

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
    goal: Goal | None = None

    @classmethod
    def of(cls, *histories: History) -> Self:
        moments = [one.now for one in histories]
        return cls(
            np.concatenate([one.items for one in histories]),
            np.array([len(one) for one in histories]),
            _joined([one.times for one in histories]),
            _joined([one.kinds for one in histories]),
            None if None in moments else np.array(moments),
            histories[0].goal,
        )

    @classmethod
    def whole(cls, histories: Histories) -> Self:
        """Every user's whole history, at the data's last moment."""
        last = histories.last_moment
        now = None if last is None else np.full(len(histories.users), last)
        events = histories.item_of, histories.lengths, histories.times, histories.kind_of
        return cls(*events, now, histories.goal)

    def between(self, starts: Indices, ends: Indices, now: Seconds | None) -> "Sequences":
        """Stretches of these events, each as a history."""
        return self._of_events(ranges(starts, ends - starts), ends - starts, now)

    def only(self, is_kept: NDArray[np.bool_]) -> "Sequences":
        """Some of the events. A history may be left empty."""
        if is_kept.all():
            return self
        lengths = np.bincount(self.rows[is_kept], minlength=len(self))
        return self._of_events(np.flatnonzero(is_kept), lengths, self.now)

    def _of_events(self, events: Indices, lengths: Indices, now: Seconds | None) -> "Sequences":
        times = _taken(self.times, events)
        kinds = _taken(self.kinds, events)
        return Sequences(self.items[events], lengths, times, kinds, now, self.goal)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, rows: slice | Indices) -> "Sequences":
        return self.between(self.starts[rows], self.ends[rows], _taken(self.now, rows))

    def history(self, row: int) -> History:
        one = self[np.array([row])]
        now = None if one.now is None else one.now[0]
        return History(one.items, one.times, one.kinds, now, goal=self.goal)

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

    @cached_property
    def is_goal(self) -> NDArray[np.bool_]:
        return self.goal.is_goal[self.kinds] if self.goal else np.ones(len(self.items), bool)

    @cached_property
    def is_rejection(self) -> NDArray[np.bool_]:
        return self.goal.is_rejection[self.kinds] if self.goal else np.zeros(len(self.items), bool)

    def counting(self) -> "Sequences":
        """The events that count."""
        return self.only(self.is_goal)

    def had(self) -> "Sequences":
        """Without the mere looks."""
        return self.only(self.is_goal | self.is_rejection) if self.goal else self

    def rejected(self) -> "Sequences":
        """The rejections that no later event that counts has overruled."""
        return self.only(self._not_followed(self.is_rejection, self.is_goal))

    def looked_at(self) -> "Sequences":
        """The looks at items that the user has not had since."""
        is_had = self.is_goal | self.is_rejection
        return self.only(self._not_followed(~is_had, is_had))

    def _not_followed(self, is_meant: np.ndarray, is_ending: np.ndarray) -> NDArray[np.bool_]:
        """Which of the meant events have no ending one after them, of the same history and item."""
        if not is_meant.any():
            return is_meant
        pairs, codes = np.unique(self.rows << 32 | self.items, return_inverse=True)
        last = np.full(len(pairs), -1)
        np.maximum.at(last, codes[is_ending], np.flatnonzero(is_ending))
        return np.asarray(is_meant & (np.arange(len(codes)) > last[codes]))

    def last(self, most: int) -> "Sequences":
        return self.between(np.maximum(self.starts, self.ends - most), self.ends, self.now)

    def as_matrix(self, values: np.ndarray, items: int) -> sparse.csr_array:
        """(histories, items), from a value for each event. An item's entries are not yet summed."""
        parts = values.astype(np.float32), self.items.astype(np.int32), np.append(0, self.ends)
        return sparse.csr_array(parts, (len(self), items))

    def mask_seen(self, scores: np.ndarray) -> None:
        """What was only looked at is still new."""
        had = self.had()
        is_scored = had.items < scores.shape[1]
        scores[had.rows[is_scored], had.items[is_scored]] = -np.inf


def _taken(values: np.ndarray | None, places: slice | Indices) -> np.ndarray | None:
    return None if values is None else values[places]


def _joined(parts: list[np.ndarray | None]) -> np.ndarray | None:
    given = [part for part in parts if part is not None]
    return np.concatenate(given) if len(given) == len(parts) else None


def as_dates(seconds: np.ndarray) -> np.ndarray:
    """In milliseconds, which is the coarsest unit that Parquet keeps."""
    return seconds.astype("datetime64[s]").astype("datetime64[ms]")
