"""score = w₀ · model + Σ w_k · term_k."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ....analysis.results import Signal
from ....data.histories.sequences import History, Indices, Sequences
from .counts import Counts
from .grounds import ground
from .signals import Personal, Term, overall_terms, personal_terms

MODEL_TERM: Term = ("model", "score")


@dataclass(frozen=True)
class Blend:
    weights: dict[Term, float]
    counts: Counts
    allows_repeats: bool

    @property
    def model_weight(self) -> float:
        return self.weights[MODEL_TERM]

    @cached_property
    def overall(self) -> np.ndarray:
        """What each item gets, whatever the history."""
        weighted = [self.weights.get(term, 0) * values for term, values in self._overall.items()]
        return np.asarray(np.sum(weighted, axis=0), np.float32)

    def counted(self, sequences: Sequences) -> Personal:
        """What `personal` and `terms` start from, for a caller that needs both."""
        return personal_terms(self.counts, sequences, self.allows_repeats)

    def personal(
        self, sequences: Sequences, counted: Personal | None = None
    ) -> list[sparse.csr_array]:
        """What the signals add for each history, as matrices without repeated entries."""
        added = []
        for pattern, terms in counted or self.counted(sequences):
            values = sum(self.weights.get(term, 0) * one for term, one in terms.items())
            added.append(_filled(pattern, np.asarray(values)))
        return added

    def add_dense(self, scores: np.ndarray, sequences: Sequences) -> None:
        """Add the terms that differ for every history and item. Only a list's blend has any."""

    def terms(
        self, sequences: Sequences, items: Indices, counted: Personal | None = None
    ) -> dict[Term, np.ndarray]:
        """Each term's unweighted values for `items`, which has a row of items for each history."""
        found = {term: values[items] for term, values in self._overall.items()}
        rows = np.repeat(np.arange(len(sequences)), items.shape[1])
        columns = items.flatten()
        for pattern, terms in counted or self.counted(sequences):
            numbers = np.arange(1, pattern.nnz + 1)
            numbered = sparse.csr_array((numbers, pattern.indices, pattern.indptr), pattern.shape)
            entries = np.reshape(numbered.sorted_indices()[rows, columns], items.shape)
            found |= {term: np.append(0, values)[entries] for term, values in terms.items()}
        return found

    def parts(self, history: History, items: Indices) -> dict[Signal, np.ndarray]:
        """What each signal adds to some items' scores.

        Recent popularity counts under popularity: apart, the two mostly cancel each other.
        """
        parts: dict[Signal, np.ndarray] = {}
        for term, (values,) in self.terms(Sequences.of(history), items[None]).items():
            signal = "popularity" if term[0] == "lately" else term[0]
            parts[signal] = parts.get(signal, 0.0) + self.weights.get(term, 0) * values
        return parts

    def ground(self, signal: Signal, history: History, item: int) -> str:
        return ground(signal, self.counts, history, item)

    def as_table(self) -> pd.DataFrame:
        rows = [(*term, weight) for term, weight in self.weights.items()]
        return pd.DataFrame(rows, columns=["signal", "term", "weight"])

    @classmethod
    def from_table(cls, table: pd.DataFrame, counts: Counts, allows_repeats: bool) -> Self:
        return cls(weights_in(table), counts, allows_repeats)

    @cached_property
    def _overall(self) -> dict[Term, np.ndarray]:
        return overall_terms(self.counts)


def weights_in(table: pd.DataFrame) -> dict[Term, float]:
    rows = table[["signal", "term", "weight"]].itertuples(False)
    return {(signal, term): weight for signal, term, weight in rows}


def _filled(pattern: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    parts = values.astype(np.float32), pattern.indices, pattern.indptr
    return sparse.csr_array(parts, pattern.shape)
