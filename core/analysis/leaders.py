"""Each column's highest scores, from entries that come some at a time and are not all kept."""

from typing import NamedTuple

import numpy as np

NO_CUT = np.iinfo(np.int64).max


class _Entries(NamedTuple):
    places: np.ndarray  # the row times the number of columns, plus the column
    scores: np.ndarray
    values: np.ndarray

    def only(self, mask: np.ndarray) -> "_Entries":
        kept = np.flatnonzero(mask)
        return _Entries(*(part.take(kept) for part in self))

    def joined(self, other: "_Entries") -> "_Entries":
        return _Entries(*map(np.concatenate, zip(self, other, strict=True)))


class Leaders:
    """Only a score above its column's bar can still become a leader, and soon few are."""

    def __init__(self, columns: int, most: int) -> None:
        self.columns = columns
        self.most = most
        self.bars = np.full(columns, -np.inf if most else np.inf, np.float32)
        self._entries = _Entries(np.zeros(0, np.int64), *np.zeros((2, 0), np.float32))

    def offer(self, places: np.ndarray, scores: np.ndarray, values: np.ndarray) -> None:
        """Scores in float32, each with a value to keep. No place may be offered twice."""
        offered = _Entries(places, scores, values)
        passing = offered.only(scores > self.bars.take(self._columns_of(places)))
        if len(passing.places):
            self._keep_the_best(self._entries.joined(passing))

    def put_first(self, others: "Leaders") -> None:
        """The others' leaders lead here too, whatever their scores."""
        rows, is_filled, values = others.table()
        places = (rows * self.columns + np.arange(self.columns)[:, None])[is_filled]
        own = self._entries
        is_new = ~np.isin(own.places, places, assume_unique=True, kind="sort")
        first = _Entries(places, np.full(len(places), np.inf, np.float32), values[is_filled])
        self._entries = first.joined(own.only(is_new))

    def table(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The leaders' rows, which places are filled, and the values: each (columns, most)."""
        entries = self._entries
        rows, columns = np.divmod(entries.places, self.columns)
        order = np.argsort(_keys(columns, entries.scores), kind="stable")
        counts = np.bincount(columns, minlength=self.columns)
        is_filled = np.arange(self.most) < counts[:, None]
        chosen = order[((np.cumsum(counts) - counts)[:, None] + np.arange(self.most))[is_filled]]
        leaders = np.zeros(is_filled.shape, np.int64)
        values = np.zeros(is_filled.shape, np.float32)
        leaders[is_filled] = rows[chosen]
        values[is_filled] = entries.values[chosen]
        return leaders, is_filled, values

    def _columns_of(self, places: np.ndarray) -> np.ndarray:
        rows = places // self.columns  # NumPy's % is much slower
        return np.asarray(places - rows * self.columns)

    def _keep_the_best(self, entries: _Entries) -> None:
        columns = self._columns_of(entries.places)
        keys = _keys(columns, entries.scores)
        counts = np.bincount(columns, minlength=self.columns)
        full = np.flatnonzero(counts >= self.most)
        cuts = np.full(self.columns, NO_CUT)
        cuts[full] = np.sort(keys)[(np.cumsum(counts) - counts)[full] + self.most - 1]
        self.bars[full] = _in_order(((full << 32) - cuts[full]).astype(np.int32)).view(np.float32)
        self._entries = entries.only(keys <= cuts.take(columns))


def _keys(columns: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Integers that sort by column, and within it from the highest score down."""
    return np.asarray((columns << 32) - _in_order(scores.view(np.int32)))


def _in_order(bits: np.ndarray) -> np.ndarray:
    """From floats' bits to integers in the floats' order, and back."""
    return np.asarray(bits ^ ((bits >> 31) & 0x7FFFFFFF))
