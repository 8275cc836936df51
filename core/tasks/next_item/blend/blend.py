"""score = w₀ · model + Σ w_k · term_k."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ....analysis.results import Signal
from ....data.histories.sequences import History, Indices, Sequences
from .counts import Counts
from .grounds import ground
from .interactions import Interactions
from .lookup import Lookup
from .signals import Personal, Term, overall_terms, personal_terms

POPULAR_SHARE = 0.25
MODEL_TERM: Term = ("model", "score")


@dataclass(frozen=True)
class Blend:
    weights: dict[Term, float]
    counts: Counts
    allows_repeats: bool
    interactions: Interactions | None = field(default=None, kw_only=True)  # see shortlist.py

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
        wanted = Lookup(items, self.counts.shape[1])
        for pattern, terms in counted or self.counted(sequences):
            found |= dict(zip(terms, wanted.values(pattern, *terms.values()), strict=True))
        return found

    def parts(self, history: History, items: Indices) -> dict[Signal, np.ndarray]:
        """What each signal adds to some items' weighted sums."""
        terms = self.terms(Sequences.of(history), items[None]).items()
        return by_signal((term[0], self.weights.get(term, 0) * one) for term, (one,) in terms)

    def ground(self, signal: Signal, history: History, item: int) -> str:
        return ground(signal, self.counts, history, item)

    def is_popular(self, history: History, item: int) -> bool:
        """Otherwise its popularity is no reason to name, though a weight may make it a gain."""
        lately = self.popularity_at(history)
        return bool(lately[item] and (lately > lately[item]).mean() < POPULAR_SHARE)

    def popularity_at(self, history: History) -> np.ndarray:
        """What the ground of popularity ranks the items by."""
        return self.counts.latest if self.counts.recent is None else self.counts.recent

    def as_table(self) -> pd.DataFrame:
        rows = [(*term, weight) for term, weight in self.weights.items()]
        return pd.DataFrame(rows, columns=["signal", "term", "weight"])

    def as_tables(self) -> dict[str, pd.DataFrame]:
        tables = {"blend": self.as_table()}
        if self.interactions:
            tables["interactions"] = self.interactions.as_table()
        return tables

    @classmethod
    def from_tables(
        cls, tables: Mapping[str, pd.DataFrame], counts: Counts, allows_repeats: bool
    ) -> Self:
        interactions = None
        if "interactions" in tables:
            interactions = Interactions.from_table(tables["interactions"])
        return cls(weights_in(tables["blend"]), counts, allows_repeats, interactions=interactions)

    @cached_property
    def _overall(self) -> dict[Term, np.ndarray]:
        return overall_terms(self.counts)


def by_signal(parts: Iterable[tuple[Signal, np.ndarray]]) -> dict[Signal, np.ndarray]:
    """Recent popularity counts under popularity: apart, the two mostly cancel each other."""
    sums: dict[Signal, np.ndarray] = {}
    for signal, values in parts:
        shown = "popularity" if signal == "lately" else signal
        sums[shown] = sums.get(shown, 0.0) + values
    return sums


def weights_in(table: pd.DataFrame) -> dict[Term, float]:
    rows = table[["signal", "term", "weight"]].itertuples(False)
    return {(signal, term): weight for signal, term, weight in rows}


def _filled(pattern: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    parts = values.astype(np.float32), pattern.indices, pattern.indptr
    return sparse.csr_array(parts, pattern.shape)
