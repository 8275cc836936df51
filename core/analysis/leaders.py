"""Each column's highest scores, from rows that come some at a time and are not all kept."""

import math

import numpy as np

# With so many groups for each place, about a seventh more scores reach a bar than there are places.
GROUPS_A_PLACE = 4
JOINED_ROWS = 16
# So many rows for each place set the first bars together. Nearly all would pass those of a few.
FIRST_ROWS_A_PLACE = 24
# Once so many scores are kept for each place, those that the bars have overtaken are dropped.
KEPT_A_PLACE = 16


class Leaders:
    """Only a score above its column's bar can still become a leader, and soon few are.

    Row r is in group r % groups. If `most` groups have a score that high, so have `most` rows.
    """

    def __init__(self, columns: int, most: int) -> None:
        self.columns = columns
        self.most = most
        self._groups = GROUPS_A_PLACE * most
        self._maxima = np.full((columns, self._groups), -np.inf, np.float32)
        self._bars = np.full(columns, -np.inf, np.float32)
        self._passed: list[tuple[np.ndarray, np.ndarray]] = []  # places in all rows, and scores
        self._noted = 0  # how many of those the maxima know
        self._waiting = 0  # the scores in the others
        self._offered = 0
        self._first: list[np.ndarray] = []

    def offer(self, scores: np.ndarray) -> None:
        """The next rows, in float32."""
        if self._offered:
            self._sift(scores)
            return
        self._first.append(scores.copy())
        if sum(map(len, self._first)) >= FIRST_ROWS_A_PLACE * self.most:
            self._start()

    def _sift(self, scores: np.ndarray) -> None:
        # NumPy compares long rows nearly twice as fast, so some are joined.
        bars = np.tile(self._bars, math.gcd(len(scores), JOINED_ROWS))
        passing = np.flatnonzero(scores.reshape(-1, len(bars)) > bars)
        self._passed.append((passing + self._offered, scores.take(passing)))
        self._offered += scores.size
        self._waiting += len(passing)
        if self._waiting > self.columns * self.most:
            self._raise_the_bars()
            if sum(len(one) for one, _ in self._passed) > KEPT_A_PLACE * self.columns * self.most:
                self._drop_the_overtaken()

    def table(self) -> tuple[np.ndarray, np.ndarray]:
        """The leaders' rows and scores, as `best_by_owner` gives them."""
        if not self._offered:
            self._start()
        self._raise_the_bars()
        self._drop_the_overtaken()
        rows, columns, scores = self._entries(self._passed)
        return best_by_owner(columns, rows, scores, self.columns, self.most)

    def _start(self) -> None:
        scores = np.concatenate(self._first)
        self._first = []
        whole = scores[: len(scores) // self._groups * self._groups]
        by_group = whole.reshape(-1, self._groups, self.columns)
        self._maxima[:] = np.fmax.reduce(by_group, axis=0, initial=-np.inf).T
        self._raise_the_bars()
        # The scores that have set the bars are still to pass them.
        self._bars = np.nextafter(self._bars, np.float32(-np.inf))
        self._sift(scores)

    def _raise_the_bars(self) -> None:
        if self._waiting:
            rows, columns, scores = self._entries(self._passed[self._noted :])
            np.maximum.at(
                self._maxima.ravel(), columns * self._groups + rows % self._groups, scores
            )
        self._bars = np.partition(self._maxima, -self.most)[:, -self.most].copy()
        self._noted = len(self._passed)
        self._waiting = 0

    def _drop_the_overtaken(self) -> None:
        rows, columns, scores = self._entries(self._passed)
        kept = np.flatnonzero(scores >= self._bars[columns])
        self._passed = [(rows[kept] * self.columns + columns[kept], scores[kept])]
        self._noted = 1

    def _entries(self, passed: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, ...]:
        places, scores = map(np.concatenate, zip(*passed, strict=True))
        rows = places // self.columns  # NumPy's % is much slower
        return rows, places - rows * self.columns, scores


def best_by_owner(
    owners: np.ndarray, entries: np.ndarray, scores: np.ndarray, count: int, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each of `count` owners, its `most` best entries and their scores, the best first.

    Of those that tie, the earlier comes first. An empty place has the score -inf.
    """
    # Integers that order as the floats do, so that one sort orders every owner's.
    bits = scores.astype(np.float32, copy=False).view(np.int32)
    keys = (owners.astype(np.int64) << 32) - (bits ^ ((bits >> 31) & 0x7FFFFFFF))
    order = np.argsort(keys, kind="stable")
    counts = np.bincount(owners, minlength=count)
    is_filled = np.arange(most) < counts[:, None]
    chosen = order[((np.cumsum(counts) - counts)[:, None] + np.arange(most))[is_filled]]
    best = np.zeros(is_filled.shape, np.int64)
    highest = np.full(is_filled.shape, -np.inf, np.float32)
    best[is_filled] = entries[chosen]
    highest[is_filled] = scores[chosen]
    return best, highest
