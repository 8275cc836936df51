"""What describes a target node to a model: its own columns, and bags of what it reaches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ...features import encoding
from .network import Network

# What a node reaches: the type, how ("" where the type says it all), and the counts.
Reached = tuple[str, str, sparse.csr_array]


@dataclass(frozen=True)
class Features:
    network: Network
    target: str
    bags: Sequence[Sequence[Reached]]  # each is scaled to length 1 by itself

    @cached_property
    def matrix(self) -> sparse.csr_array:
        own = [self.network.features[self.target]] if self.target in self.network.features else []
        blocks = [*own, *(matrix for matrix, _ in self._encoded_bags)]
        joined = sparse.hstack(blocks, format="csr", dtype=np.float32)
        joined.indices = joined.indices.astype(np.int32)
        joined.indptr = joined.indptr.astype(np.int32)
        return joined

    @cached_property
    def names(self) -> pd.Series:
        return pd.concat(list(self._names()), ignore_index=True)

    @cached_property
    def _encoded_bags(self) -> list[tuple[sparse.csr_array, np.ndarray]]:
        joined = (sparse.hstack([counts for *_, counts in bag], format="csr") for bag in self.bags)
        return [encoding.bag(counts) for counts in joined]

    def _names(self) -> Iterator[pd.Series]:
        network = self.network
        if self.target in network.features:
            unnamed = (f"column {n + 1}" for n in range(network.features[self.target].shape[1]))
            yield pd.Series(network.feature_names.get(self.target) or list(unnamed), dtype="str")
        for bag, (_, kept) in zip(self.bags, self._encoded_bags, strict=True):
            names = (
                f"the {kind} '" + network.nodes[kind]["name"] + f"'{how}" for kind, how, _ in bag
            )
            yield pd.concat(names)[kept]


def linked_nodes(network: Network, target: str) -> list[Reached]:
    return [
        (kind, f" (by '{relation.name}')" * (len(network.between(target, kind)) > 1), links)
        for relation, kind, links in network.links_from(target)
    ]
