"""Where each right answer ranks among the wrong ones, and the metrics of those ranks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy.special import digamma

# Pessimistic: the right answer comes after all that it ties with.
# Random: a metric is its mean over all orders of those that tie.
Ties = Literal["pessimistic", "random"]


@dataclass(frozen=True)
class Ranks:
    above: np.ndarray  # how many negatives score higher; infinite if the answer cannot be given
    tied: np.ndarray  # how many negatives score the same
    ties: Ties

    @classmethod
    def among(cls, own: np.ndarray, scores: np.ndarray, negatives: np.ndarray, ties: Ties) -> Self:
        """The rank of each `own` score in its row of `scores`.

        `negatives` says how many negatives each score stands for: a mask, or a sample's weights.
        A score that is not a number counts against the scorer.
        """
        is_above = ~(scores <= own[:, None])
        is_tied = scores == own[:, None]
        return cls((is_above * negatives).sum(axis=1), (is_tied * negatives).sum(axis=1), ties)

    @classmethod
    def from_places(cls, places: np.ndarray) -> Self:
        """From ranks that start at 1, and in which ties already count against the scorer."""
        return cls(places - 1, np.zeros(len(places)), "pessimistic")

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        above = np.concatenate([part.above for part in parts])
        tied = np.concatenate([part.tied for part in parts])
        return cls(above, tied, parts[0].ties)

    @property
    def places(self) -> np.ndarray:
        """1 is best. In random order, it is the middle of the places that tie."""
        tied_ahead = self.tied if self.ties == "pessimistic" else self.tied / 2
        return np.asarray(1 + self.above + tied_ahead)

    def by_case(self, metric: str) -> np.ndarray:
        """Each case's `mrr`, `hit@K` or `ndcg@K`."""
        if self.ties == "pessimistic":
            return _gain(metric, self.places)
        before = self.above.astype(float)
        last = self.above + self.tied + 1.0
        gains = _cumulative_gain(metric, last) - _cumulative_gain(metric, before)
        return np.asarray(gains / (last - before))

    def metrics(self, names: Iterable[str]) -> dict[str, float]:
        return {name: float(self.by_case(name).mean()) for name in names}


def _gain(metric: str, places: np.ndarray) -> np.ndarray:
    """What a right answer earns at each of these places."""
    match metric.split("@"):
        case ["mrr"]:
            return np.asarray(1 / places)
        case ["hit", cutoff]:
            return (places <= int(cutoff)).astype(float)
        case ["ndcg", cutoff]:
            return np.where(places <= int(cutoff), 1 / np.log2(places + 1), 0.0)
    raise ValueError(f"{metric} is no metric of ranks")


def _cumulative_gain(metric: str, places: np.ndarray) -> np.ndarray:
    """The sum of the gains from place 1 to each of these. Sampled ranks need not be whole."""
    if metric == "mrr":
        return np.asarray(digamma(places + 1))  # the harmonic number, less a constant that cancels
    cutoff = int(metric.partition("@")[2])
    whole = np.arange(cutoff + 1)
    sums = np.append(0, np.cumsum(_gain(metric, whole[1:])))
    return np.asarray(np.interp(places, whole, sums))
