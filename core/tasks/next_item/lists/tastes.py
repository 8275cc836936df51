"""What users with a similar history have had: EASE (Steck, 2019) in a form for any catalogue.

EASE inverts a matrix of items by items. With the singular values s and vectors V of the users'
counts, its weights are V diag(s² / (s² + λ)) Vᵀ, each column divided by 1 minus its diagonal entry.
Here only the largest singular values are kept, so that no such matrix is ever formed.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ....data.histories.sequences import Sequences
from ..blend.signals import HALF_LIFE

RANK = 128
# A small table has few dimensions that are more than noise.
ROWS_FOR_A_DIMENSION = 4
MOST_USERS = 20_000
MOST_ITEMS = 50_000
RIDGE = 2  # λ, in units of the smallest s² that is kept


@dataclass(frozen=True)
class Tastes:
    catalogue: int
    items: np.ndarray  # the most had; the others score 0
    inputs: np.ndarray  # (items, rank)
    outputs: np.ndarray  # (rank, items)

    @classmethod
    def of(cls, sequences: Sequences, catalogue: int) -> Self:
        from sklearn.utils.extmath import randomized_svd

        counts = _faded_counts(sequences, catalogue)
        holders = np.bincount(counts.indices, minlength=catalogue)
        items = np.sort(np.argsort(-holders, kind="stable")[:MOST_ITEMS])
        counts = counts[:, items]
        rank = int(np.clip(min(counts.shape) // ROWS_FOR_A_DIMENSION, 1, RANK))
        _, values, vectors = randomized_svd(counts, rank, n_iter=3, random_state=0)
        squares = values**2
        inputs = vectors.T * (squares / (squares + RIDGE * squares[-1] + 1e-3))
        diagonal = (inputs * vectors.T).sum(axis=1)
        return cls(catalogue, items, inputs, vectors / (1 - diagonal))

    def scores(self, sequences: Sequences) -> np.ndarray:
        """(histories, items), in units of each history's typical score."""
        found = self._counts(sequences) @ self.inputs @ self.outputs
        found /= np.linalg.norm(found, axis=1, keepdims=True) / len(self.items) ** 0.5 + 1e-9
        if len(self.items) == self.catalogue:
            return np.asarray(found)
        scores = np.zeros((len(sequences), self.catalogue), np.float32)
        scores[:, self.items] = found
        return scores

    def strongest_cause(self, history: Sequences, item: int) -> int | None:
        """The item of one history that adds most to this one's score, if that is above 0."""
        counts = self._counts(history)
        outputs = self.outputs[:, self.items == item].sum(axis=1)
        parts = counts.data * (self.inputs[counts.indices] @ outputs)
        return int(self.items[counts.indices[parts.argmax()]]) if parts.sum() > 0 else None

    def _counts(self, sequences: Sequences) -> sparse.csr_array:
        return _faded_counts(sequences, self.catalogue)[:, self.items]


def _faded_counts(sequences: Sequences, catalogue: int) -> sparse.csr_array:
    """(histories, items), with rows of length 1, so that the busiest users do not decide alone."""
    counted = sequences.counting()
    counted = counted.only(counted.items < catalogue)
    days = counted.days_before_last
    weights = np.ones(len(counted.items)) if days is None else 0.5 ** (days / HALF_LIFE)
    counts = counted.as_matrix(weights, catalogue)
    counts.sum_duplicates()
    counts.data = np.log1p(counts.data)
    lengths = np.sqrt(counts.power(2).sum(axis=1))
    counts.data /= np.repeat(lengths, np.diff(counts.indptr))
    return counts
