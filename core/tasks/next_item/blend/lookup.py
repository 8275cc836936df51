"""Reading a few columns of each row from sparse matrices, without sorting their entries."""

from functools import cached_property

import numpy as np
from scipy import sparse

from ....data.histories.sequences import Indices


class Lookup:
    def __init__(self, columns: Indices, width: int) -> None:
        """`columns` has those that are wanted of each row."""
        self.columns = columns
        self.width = width

    def values(self, pattern: sparse.csr_array, *stored: np.ndarray) -> list[np.ndarray]:
        """Each of `stored` has a value for each entry of the pattern. Without one, it is 0."""
        rows = np.repeat(np.arange(len(self.columns)) * self.width, np.diff(pattern.indptr))
        places = self._places.take(rows + pattern.indices)
        entries = np.flatnonzero(places)
        targets = rows[entries] // self.width * self.columns.shape[1] + places[entries] - 1
        found = []
        for values in stored:
            table = np.zeros(self.columns.size, np.float32)
            table[targets] = values[entries]
            found.append(table.take(self._read))
        return found

    @cached_property
    def _cells(self) -> np.ndarray:
        return np.asarray(np.arange(len(self.columns))[:, None] * self.width + self.columns)

    @cached_property
    def _places(self) -> np.ndarray:
        """For each cell of a matrix, one more than its place among its row's columns, or 0."""
        count = self.columns.shape[1]
        places = np.zeros(len(self.columns) * self.width, np.min_scalar_type(count))
        places[self._cells] = np.arange(1, count + 1)
        return places

    @cached_property
    def _read(self) -> np.ndarray:
        """A column that is wanted twice has its value in only one of its places."""
        firsts = np.arange(len(self.columns))[:, None] * self.columns.shape[1]
        return np.asarray(firsts + self._places[self._cells] - 1)
