"""Where the true next item lands among all items, and the metrics of those ranks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from .problem import CUTOFF, Cases, SequenceProblem

SAMPLED_NEGATIVES = 100
BLOCK_SCORES = 2**22
Scorer = Callable[[Cases], np.ndarray]  # a new (cases, items) array of floats


@dataclass(frozen=True)
class Ranks:
    whole: np.ndarray  # 1 is best; infinite where the item could not be recommended
    sampled: np.ndarray

    @property
    def gains(self) -> np.ndarray:
        return _gains(self.whole, CUTOFF)

    def metrics(self, cutoffs: Iterable[int] = ()) -> dict[str, float]:
        def at_cutoffs(ranks: np.ndarray, prefix: str) -> dict[str, float]:
            found = {}
            for cutoff in dict.fromkeys([CUTOFF, *sorted(cutoffs)]):
                found[f"{prefix}hit@{cutoff}"] = float((ranks <= cutoff).mean())
                found[f"{prefix}ndcg@{cutoff}"] = float(_gains(ranks, cutoff).mean())
            return found

        mrr = {"mrr": float((1 / self.whole).mean())}
        return at_cutoffs(self.whole, "") | mrr | at_cutoffs(self.sampled, "sampled_")


def rank(scorer: Scorer, cases: Cases, problem: SequenceProblem) -> Ranks:
    """A tie counts against the scorer, and so does a score that is not a number."""
    items = len(problem.histories.items)
    height = int(np.clip(BLOCK_SCORES // items, 1, 512))
    beaten_by, candidates = [], []
    for first in range(0, len(cases), height):
        block = cases[first : first + height]
        scores, rows = scorer(block), np.arange(len(block))
        own = scores[rows, block.targets]
        excluded = np.zeros(len(block), dtype=np.int64)
        if not problem.allows_repeats:
            owners, seen = problem.seen_items(block)
            scores[owners, seen] = -np.inf
            excluded = np.bincount(np.unique(owners * items + seen) // items, minlength=len(block))
            own = np.where(np.isneginf(scores[rows, block.targets]), np.nan, own)
        below = _count(scores < own[:, None])
        beaten_by.append(np.where(np.isnan(own), -1, items - 1 - below))
        candidates.append(items - 1 - excluded)
    better, others = np.concatenate(beaten_by), np.concatenate(candidates)
    possible = better >= 0
    better, others = better * possible, np.maximum(others, 0)
    # How many of 100 distinct random candidates would beat the item is a hypergeometric draw.
    drawn = np.random.default_rng(0).hypergeometric(
        better, others - better, np.minimum(others, SAMPLED_NEGATIVES)
    )
    return Ranks(np.where(possible, better + 1, np.inf), np.where(possible, drawn + 1, np.inf))


def _gains(ranks: np.ndarray, cutoff: int) -> np.ndarray:
    return np.where(ranks <= cutoff, 1 / np.log2(ranks + 1), 0.0)


def _count(marks: np.ndarray) -> np.ndarray:
    """The true values in each row: several times faster than a sum, which widens each one."""
    return np.asarray(np.bitwise_count(np.packbits(marks, axis=1)).sum(axis=1, dtype=np.int64))
