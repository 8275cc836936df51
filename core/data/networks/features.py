"""What describes a target node to a model: its own columns, and bags of what it reaches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..features import encoding
from .network import Network

# What a node reaches: the type, how ("" where the type says it all), and the counts.
Reached = tuple[str, str, sparse.csr_array]


class Whole(NamedTuple):
    """Columns that say nothing one by one, as those of a text's meaning."""

    name: str
    values: np.ndarray  # (targets, columns)


@dataclass(frozen=True)
class Features:
    network: Network
    target: str
    bags: Sequence[Sequence[Reached]]  # each is scaled to length 1 by itself
    # Those of the network that a model was trained on, if this one has grown out of it.
    trained: "Features | None" = None
    fitted_on: np.ndarray | None = None  # the nodes that set the bags' weights; None for all
    wholes: Sequence[Whole] = ()  # the last columns

    @cached_property
    def matrix(self) -> sparse.csr_array:
        own = [self.network.features[self.target]] if self.target in self.network.features else []
        weights = (self.trained or self)._weights
        blocks = [*own, *map(encoding.bag, self._counts, weights)]
        blocks += [sparse.csr_array(whole.values) for whole in self.wholes]
        joined = sparse.hstack(blocks, format="csr", dtype=np.float32)
        joined.indices = joined.indices.astype(np.int32)
        joined.indptr = joined.indptr.astype(np.int32)
        return joined

    @property
    def sources(self) -> list[slice]:
        """The matrix's columns: the targets' own, each bag's, and each whole's."""
        own = self.network.features.get(self.target)
        widths = [
            0 if own is None else own.shape[1],
            *(np.count_nonzero(weights) for weights in (self.trained or self)._weights),
            *(whole.values.shape[1] for whole in self.wholes),
        ]
        bounds = pairwise(accumulate(widths, initial=0))
        return [slice(start, stop) for start, stop in bounds if stop > start]

    @cached_property
    def names(self) -> pd.Series:
        return (
            self.trained.names
            if self.trained
            else pd.concat(list(self._names()), ignore_index=True)
        )

    def reason(self, column: int) -> tuple[str, range]:
        """The name and the columns of the whole that has this column, or else its own."""
        for name, columns in self._spans:
            if column in columns:
                return name, columns
        return str(self.names[column]), range(column, column + 1)

    def by_reason(self, terms: np.ndarray) -> np.ndarray:
        """A term for each column, with each whole's sum in its first."""
        terms = terms.copy()
        for _, columns in self._spans:
            total = terms[columns].sum()
            terms[columns] = 0
            terms[columns.start] = total
        return terms

    @cached_property
    def _spans(self) -> list[tuple[str, range]]:
        spans = []
        stop = self.matrix.shape[1]
        for name, values in reversed(self.wholes):
            spans.append((name, range(stop - values.shape[1], stop)))
            stop -= values.shape[1]
        return [(name, columns) for name, columns in spans if columns]

    @property
    def _counts(self) -> Iterator[sparse.csr_array]:
        """Each bag's counts, without the nodes that came after training and so have no weight."""
        size = (self.trained or self).network.size
        for bag in self.bags:
            yield sparse.hstack([counts[:, : size(kind)] for kind, _, counts in bag], format="csr")

    @cached_property
    def _weights(self) -> list[np.ndarray]:
        rows = self.fitted_on
        return [encoding.bag_weights(one if rows is None else one[rows]) for one in self._counts]

    def _names(self) -> Iterator[pd.Series]:
        network = self.network
        if self.target in network.features:
            unnamed = (f"column {n + 1}" for n in range(network.features[self.target].shape[1]))
            yield pd.Series(network.feature_names.get(self.target) or list(unnamed), dtype="str")
        for bag, weights in zip(self.bags, self._weights, strict=True):
            names = (
                f"the {kind} '" + network.nodes[kind]["name"] + f"'{how}" for kind, how, _ in bag
            )
            yield pd.concat(names)[weights > 0]
        for name, values in self.wholes:
            places = range(1, values.shape[1] + 1)
            yield pd.Series([f"number {place} of {name}" for place in places], dtype="str")


def linked_nodes(network: Network, target: str) -> list[Reached]:
    return [
        (kind, f" (by '{relation.name}')" * (len(network.between(target, kind)) > 1), links)
        for relation, kind, links in network.links_from(target)
    ]
