"""Where the true next item lands among all items, and the metrics of those ranks."""

from collections.abc import Callable, Iterable, Iterator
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
    counts = [
        _count_competitors(scorer(asked), asked, rows, targets, problem)
        for asked, rows, targets in blocks_of(cases, len(problem.histories.items))
    ]
    better, negatives, is_ranked = (np.concatenate(part) for part in zip(*counts, strict=True))
    # How many of 100 distinct random negatives would beat the target is a hypergeometric draw.
    better_sampled = np.random.default_rng(0).hypergeometric(
        better, negatives - better, np.minimum(negatives, SAMPLED_NEGATIVES)
    )
    return Ranks(
        full=np.where(is_ranked, better + 1, np.inf),
        sampled=np.where(is_ranked, better_sampled + 1, np.inf),
    )


def blocks_of(cases: Cases, items: int) -> Iterator[tuple[Cases, np.ndarray, np.ndarray]]:
    """A case for each of some users; and of all their cases, the row among those and the target.

    The items of a basket share their history, which so is scored once.
    """
    _, firsts, rows = np.unique(cases.users, return_index=True, return_inverse=True)
    bounds, height = np.append(firsts, len(cases)), _height(items)
    for first in range(0, len(firsts), height):
        last = min(first + height, len(firsts))
        span = slice(bounds[first], bounds[last])
        yield cases[firsts[first:last]], rows[span] - first, cases.targets[span]


def _height(items: int) -> int:
    return int(np.clip(BLOCK_SCORES // items, 1, 512))


def _count_competitors(
    scores: np.ndarray,
    asked: Cases,
    rows: np.ndarray,
    targets: np.ndarray,
    problem: SequenceProblem,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each target: the negatives that beat it, all negatives, and if it has a rank."""
    items, excluded = scores.shape[1], np.zeros(len(asked), dtype=np.int64)
    is_ranked = ~np.isnan(scores[rows, targets])
    if not problem.allows_repeats:
        (pasts := problem.pasts(asked)).bar_seen(scores)
        is_ranked &= ~np.isneginf(scores[rows, targets])
        distinct_pairs = np.unique(pasts.rows * items + pasts.items)
        excluded = np.bincount(distinct_pairs // items, minlength=len(asked))
    bars = scores[rows, targets][:, None]
    if len(rows) == len(asked):
        worse = _count_true(scores < bars)
    else:
        parts = (slice(n, n + _height(items)) for n in range(0, len(rows), _height(items)))
        worse = np.concatenate([_count_true(scores[rows[part]] < bars[part]) for part in parts])
    better = np.where(is_ranked, items - 1 - worse, 0)
    return better, np.maximum(items - 1 - excluded[rows], 0), is_ranked


def _gains(ranks: np.ndarray, cutoff: int) -> np.ndarray:
    return np.where(ranks <= cutoff, 1 / np.log2(ranks + 1), 0.0)


def _count_true(mask: np.ndarray) -> np.ndarray:
    """The true values in each row: several times faster than a sum, which widens each one."""
    return np.asarray(np.bitwise_count(np.packbits(mask, axis=1)).sum(axis=1, dtype=np.int64))
