"""Some histories to answer for, whether stored, edited or cut off before a held-out event."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .histories import ranges

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Sequences:
    items: Indices  # of one history after another, each oldest first
    lengths: Indices

    @classmethod
    def of(cls, *histories: Indices) -> Self:
        return cls(np.concatenate(histories), np.array([len(one) for one in histories]))

    @classmethod
    def between(cls, items: Indices, starts: Indices, ends: Indices) -> Self:
        return cls(items[ranges(starts, ends - starts)], ends - starts)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, rows: slice | Indices) -> "Sequences":
        return Sequences.between(self.items, self.starts[rows], self.ends[rows])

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

    def last(self, most: int) -> "Sequences":
        return Sequences.between(self.items, np.maximum(self.starts, self.ends - most), self.ends)

    def as_matrix(self, values: np.ndarray, items: int) -> sparse.csr_array:
        """(histories, items), from a value for each event. An item's entries are not yet summed."""
        parts = values.astype(np.float32), self.items.astype(np.int32), np.append(0, self.ends)
        return sparse.csr_array(parts, (len(self), items))

    def mask_seen(self, scores: np.ndarray) -> None:
        is_scored = self.items < scores.shape[1]
        scores[self.rows[is_scored], self.items[is_scored]] = -np.inf
