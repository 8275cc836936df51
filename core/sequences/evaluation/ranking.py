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
    # 1 is best; infinite where the item could not be recommended.
    full: np.ndarray  # among the whole catalogue
    sampled: np.ndarray  # among random negatives

    @property
    def gains(self) -> np.ndarray:
        return _gains(self.full, CUTOFF)

    def metrics(self, cutoffs: Iterable[int] = ()) -> dict[str, float]:
        def at_cutoffs(ranks: np.ndarray, prefix: str) -> dict[str, float]:
            found = {}
            for cutoff in dict.fromkeys([CUTOFF, *sorted(cutoffs)]):
                found[f"{prefix}hit@{cutoff}"] = float((ranks <= cutoff).mean())
                found[f"{prefix}ndcg@{cutoff}"] = float(_gains(ranks, cutoff).mean())
            return found

        mrr = {"mrr": float((1 / self.full).mean())}
        return at_cutoffs(self.full, "") | mrr | at_cutoffs(self.sampled, "sampled_")


def rank(scorer: Scorer, cases: Cases, problem: SequenceProblem) -> Ranks:
    """A tie counts against the scorer, and so does a score that is not a number."""
    height = int(np.clip(BLOCK_SCORES // len(problem.histories.items), 1, 512))
    blocks = [cases[first : first + height] for first in range(0, len(cases), height)]
    counts = [_count_competitors(scorer(block), block, problem) for block in blocks]
    better, negatives, is_ranked = (np.concatenate(part) for part in zip(*counts, strict=True))
    # How many of 100 distinct random negatives would beat the target is a hypergeometric draw.
    better_sampled = np.random.default_rng(0).hypergeometric(
        better, negatives - better, np.minimum(negatives, SAMPLED_NEGATIVES)
    )
    return Ranks(
        full=np.where(is_ranked, better + 1, np.inf),
        sampled=np.where(is_ranked, better_sampled + 1, np.inf),
    )


def _count_competitors(
    scores: np.ndarray, cases: Cases, problem: SequenceProblem
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each case: the negatives that beat its target, all negatives, and if it has a rank."""
    items, targets = scores.shape[1], (np.arange(len(cases)), cases.targets)
    is_ranked = ~np.isnan(scores[targets])
    excluded = np.zeros(len(cases), dtype=np.int64)
    if not problem.allows_repeats:
        rows, seen = problem.seen_items(cases)
        problem.exclude_seen(scores, rows, seen)
        is_ranked &= ~np.isneginf(scores[targets])
        distinct_pairs = np.unique(rows * items + seen)
        excluded = np.bincount(distinct_pairs // items, minlength=len(cases))
    worse = _count_true(scores < scores[targets][:, None])
    better = np.where(is_ranked, items - 1 - worse, 0)
    return better, np.maximum(items - 1 - excluded, 0), is_ranked


def _gains(ranks: np.ndarray, cutoff: int) -> np.ndarray:
    return np.where(ranks <= cutoff, 1 / np.log2(ranks + 1), 0.0)


def _count_true(mask: np.ndarray) -> np.ndarray:
    """The true values in each row: several times faster than a sum, which widens each one."""
    return np.asarray(np.bitwise_count(np.packbits(mask, axis=1)).sum(axis=1, dtype=np.int64))
