"""Where the true next item lands among all items, and the metrics of those ranks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .dataset import ranges
from .problem import Cases, SequenceProblem

CUTOFF = 10
SAMPLED_NEGATIVES = 100
BLOCK_SCORES = 2**22
Scorer = Callable[[Cases], np.ndarray]  # a new (cases, items) array of floats


@dataclass(frozen=True)
class Ranks:
    whole: np.ndarray  # 1 is best; infinite where the item could not be recommended
    sampled: np.ndarray

    @property
    def gains(self) -> np.ndarray:
        return _gains(self.whole)

    def metrics(self) -> dict[str, float]:
        return {
            f"hit@{CUTOFF}": float((self.whole <= CUTOFF).mean()),
            f"ndcg@{CUTOFF}": float(self.gains.mean()),
            "mrr": float((1 / self.whole).mean()),
            f"sampled_hit@{CUTOFF}": float((self.sampled <= CUTOFF).mean()),
            f"sampled_ndcg@{CUTOFF}": float(_gains(self.sampled).mean()),
        }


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
            owners, seen = seen_items(block, problem)
            scores[owners, seen] = -np.inf
            excluded = np.bincount(np.unique(owners * items + seen) // items, minlength=len(block))
            own = np.where(np.isneginf(scores[rows, block.targets]), np.nan, own)
        below = np.count_nonzero(scores < own[:, None], axis=1)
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


def seen_items(cases: Cases, problem: SequenceProblem) -> tuple[np.ndarray, np.ndarray]:
    """The case and the item of every event in the cases' histories, oldest first."""
    lengths = cases.ends - cases.starts
    items = problem.histories.item_of[ranges(cases.starts, lengths)]
    return np.repeat(np.arange(len(cases)), lengths), items


def _gains(ranks: np.ndarray) -> np.ndarray:
    return np.where(ranks <= CUTOFF, 1 / np.log2(ranks + 1), 0.0)
