"""Metrics of a link's rank among its negatives. A tie scores as a random order would."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import digamma

CUTOFF = 10
PLACES = np.arange(CUTOFF + 1)
# What the first so many places are worth together.
WORTH = {
    "hit@10": PLACES.astype(float),
    "ndcg@10": np.append(0, np.cumsum(1 / np.log2(PLACES[1:] + 1))),
}


@dataclass(frozen=True)
class Ranks:
    above: np.ndarray  # how many negatives score higher than each link
    level: np.ndarray  # and how many the same

    @classmethod
    def among(cls, own: np.ndarray, scores: np.ndarray, standing_for: np.ndarray) -> Self:
        """Each of a row's `scores` stands for so many negatives, which may be 0 or 1."""
        above = scores > own[:, None]
        level = scores == own[:, None]
        return cls((above * standing_for).sum(axis=1), (level * standing_for).sum(axis=1))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        above, level = zip(*((one.above, one.level) for one in parts), strict=True)
        return cls(np.concatenate(above), np.concatenate(level))

    def by_link(self, metric: str) -> np.ndarray:
        first = self.above.astype(float)
        last = self.above + self.level + 1.0
        if metric == "mrr":
            return np.asarray((digamma(last + 1) - digamma(first + 1)) / (last - first))
        before, after = (np.interp(place, PLACES, WORTH[metric]) for place in (first, last))
        return np.asarray((after - before) / (last - first))

    def metrics(self) -> dict[str, float]:
        return {metric: float(self.by_link(metric).mean()) for metric in ("mrr", *WORTH)}
