"""A network's times as moments: the targets' distinct times, numbered from 0.

Whatever else has a time gets the first moment at which it is known. A target knows what has its
own moment or an earlier one.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse


@dataclass(frozen=True)
class TimedLinks:
    """A pair may come several times, and its weights then add up."""

    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    moments: np.ndarray
    shape: tuple[int, int]

    def matrix(self, kept: np.ndarray | slice = slice(None)) -> sparse.csr_array:
        ends = self.sources[kept], self.targets[kept]
        matrix = sparse.csr_array((self.weights[kept], ends), self.shape)
        matrix.eliminate_zeros()
        return matrix

    def backwards(self) -> Self:
        shape = self.shape[1], self.shape[0]
        return type(self)(self.targets, self.sources, self.weights, self.moments, shape)

    def both_ways(self) -> Self:
        """At every moment, a pair has the larger of its two directions' weights."""
        pair = ["source", "target"]
        links = pd.DataFrame(
            {
                "source": np.concatenate([self.sources, self.targets]),
                "target": np.concatenate([self.targets, self.sources]),
                "weight": np.tile(self.weights, 2),
                "moment": np.tile(self.moments, 2),
                "way": np.repeat([0, 1], len(self.sources)),
            }
        ).sort_values("moment", kind="stable")
        links["so far"] = links.groupby([*pair, "way"])["weight"].cumsum()
        links["largest"] = links.groupby(pair)["so far"].cummax()
        links["weight"] = links["largest"] - links.groupby(pair)["largest"].shift(fill_value=0)
        links = links[links["weight"] > 0]
        sources, targets, weights, moments = (
            links[name].to_numpy() for name in (*pair, "weight", "moment")
        )
        return type(self)(sources, targets, weights, moments, self.shape)


@dataclass(frozen=True)
class Timeline:
    nodes: dict[str, np.ndarray]  # by type, each node's moment
    links: list[TimedLinks]  # for each relation; none is earlier than either of its ends
    left_out: frozenset[str] = frozenset()  # the targets' columns that are only known afterwards
    late_tables: frozenset[int] = frozenset()  # their rows count as just after their time
