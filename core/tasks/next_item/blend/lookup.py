"""Reading a few columns of each row from sparse matrices, without sorting their entries."""

import numpy as np
from scipy import sparse

from ....data.histories.sequences import Indices

# A row has about so many slots for each wanted column, so few other columns share a slot with one.
SLOTS_A_COLUMN = 32


class Lookup:
    def __init__(self, columns: Indices, width: int) -> None:
        """`columns` has those that are wanted of each row."""
        self.rows = np.arange(len(columns))
        self.width = width
        self._slots = 1 << (SLOTS_A_COLUMN * columns.shape[1]).bit_length()
        self._is_taken = np.zeros(len(columns) * self._slots, bool)
        self._is_taken[self._slot_of(self.rows[:, None], columns)] = True
        cells = self.rows[:, None] * width + columns
        self._cells, self._read = np.unique(cells, return_inverse=True)

    def values(self, pattern: sparse.csr_array, *stored: np.ndarray) -> list[np.ndarray]:
        """Each of `stored` has a value for each entry of the pattern. Without one, it is 0."""
        rows = np.repeat(self.rows, np.diff(pattern.indptr))
        entries = np.flatnonzero(self._is_taken.take(self._slot_of(rows, pattern.indices)))
        cells = rows[entries] * self.width + pattern.indices[entries]
        places = self._cells.searchsorted(cells).clip(max=len(self._cells) - 1)
        is_wanted = self._cells[places] == cells
        found = []
        for values in stored:
            table = np.zeros(len(self._cells), np.float32)
            table[places[is_wanted]] = values[entries[is_wanted]]
            found.append(table.take(self._read))
        return found

    def _slot_of(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return np.asarray(rows * self._slots + (columns & (self._slots - 1)))
