"""Where the true next item lands among all items, and the metrics of those ranks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ...learning.scoring import report_scored
from ...learning.transfer import on_device
from ..data.histories import ranges
from .problem import CUTOFF, Cases, SequenceProblem

SAMPLED_NEGATIVES = 100
BLOCK_SCORES, MOST_USERS = 2**24, 512
DEVICE_BLOCK_SCORES, DEVICE_USERS = 2**27, 8192
Scorer = Callable[[Cases], np.ndarray]  # a new (cases, items) array of floats
# For each target: its score, and how many items score less once seen ones count as -inf.
Standing = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class OnDevice:
    """Scores that are compared on a GPU, so that only two numbers a target come back."""

    scores: Callable[[Cases], Tensor]


@dataclass(frozen=True)
class Sparse:
    """Everyone has the same scores, but for a few items. Ranking needs no row of all items."""

    usual: np.ndarray
    own: Callable[[Cases], sparse.csr_array]  # in place of the usual scores; all above 0

    def __call__(self, cases: Cases) -> np.ndarray:
        scores, own = np.tile(self.usual, (len(cases), 1)), self.own(cases).tocoo()
        scores[own.coords] = own.data
        return scores

    @cached_property
    def ascending(self) -> np.ndarray:
        return np.sort(self.usual)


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


def rank(scorer: Scorer | OnDevice, cases: Cases, problem: SequenceProblem) -> Ranks:
    """A tie counts against the scorer, and so does a score that is not a number."""
    items, counts = len(problem.histories.items), []
    height = _height(items)
    if isinstance(scorer, OnDevice):
        height = int(np.clip(DEVICE_BLOCK_SCORES // items, 1, DEVICE_USERS))
    elif isinstance(scorer, Sparse):
        height = MOST_USERS
    for asked, rows, targets in blocks_of(cases, items, height):
        seen = _seen(asked, problem)
        if isinstance(scorer, OnDevice):
            own, worse = _standing_on_device(scorer.scores(asked), seen, rows, targets)
        elif isinstance(scorer, Sparse):
            own, worse = _sparse_standing(scorer, asked, seen, rows, targets)
        else:
            own, worse = _standing(scorer(asked), seen, rows, targets)
        is_ranked = ~np.isnan(own) & (problem.allows_repeats | ~np.isneginf(own))
        negatives = np.maximum(items - 1 - np.diff(seen.indptr)[rows], 0)
        counts.append((np.where(is_ranked, items - 1 - worse, 0), negatives, is_ranked))
    better, negatives, is_ranked = (np.concatenate(part) for part in zip(*counts, strict=True))
    # How many of 100 distinct random negatives would beat the target is a hypergeometric draw.
    better_sampled = np.random.default_rng(0).hypergeometric(
        better, negatives - better, np.minimum(negatives, SAMPLED_NEGATIVES)
    )
    return Ranks(
        full=np.where(is_ranked, better + 1, np.inf),
        sampled=np.where(is_ranked, better_sampled + 1, np.inf),
    )


def blocks_of(
    cases: Cases, items: int, height: int = 0
) -> Iterator[tuple[Cases, np.ndarray, np.ndarray]]:
    """A case for each of some users; and of all their cases, the row among those and the target.

    The items of a basket share their history, which so is scored once.
    """
    _, firsts, rows = np.unique(cases.users, return_index=True, return_inverse=True)
    bounds, height = np.append(firsts, len(cases)), height or _height(items)
    for first in range(0, len(firsts), height):
        last = min(first + height, len(firsts))
        span = slice(bounds[first], bounds[last])
        yield cases[firsts[first:last]], rows[span] - first, cases.targets[span]
        report_scored(last, len(firsts))


def _height(items: int) -> int:
    return int(np.clip(BLOCK_SCORES // items, 1, MOST_USERS))


def _seen(asked: Cases, problem: SequenceProblem) -> sparse.csr_array:
    """The items that cannot be recommended, each once."""
    items = len(problem.histories.items)
    if problem.allows_repeats:
        return sparse.csr_array((len(asked), items))
    pasts = problem.pasts(asked)
    seen = pasts.as_matrix(np.ones(len(pasts.items)), len(problem.histories.known_items))
    seen.sum_duplicates()
    return seen[:, :items] if seen.shape[1] > items else seen


def _standing(
    scores: np.ndarray, seen: sparse.csr_array, rows: np.ndarray, targets: np.ndarray
) -> Standing:
    scores[seen.nonzero()] = -np.inf
    own = scores[rows, targets]
    if len(rows) == len(scores):
        return own, _count_true(scores < own[:, None])
    # The items of a basket are looked up in their user's row, sorted once.
    scores.sort(axis=1)
    by_user = np.split(own, np.flatnonzero(np.diff(rows)) + 1)
    return own, np.concatenate(list(map(np.searchsorted, scores, by_user)))


def _standing_on_device(
    scores: Tensor, seen: sparse.csr_array, rows: np.ndarray, targets: np.ndarray
) -> Standing:
    (height, width), (users, items) = scores.shape, seen.nonzero()
    places = users.astype(np.int64) * width + items, rows * width + targets
    barred, wanted, of_rows = on_device(scores.device, *places, rows)
    own = scores.view(-1).index_fill_(0, barred, -torch.inf).index_select(0, wanted)
    worse = [
        ((scores if len(rows) == height else scores.index_select(0, part)) < bars[:, None]).sum(1)
        for part, bars in zip(of_rows.split(height), own.split(height), strict=True)
    ]
    return own.cpu().numpy(), torch.cat(worse).cpu().numpy()


def _sparse_standing(
    scorer: Sparse, asked: Cases, seen: sparse.csr_array, rows: np.ndarray, targets: np.ndarray
) -> Standing:
    """The count among the usual scores, corrected for each item that has another."""
    changed = sparse.csr_array(scorer.own(asked) + seen * -np.inf)
    own = np.asarray(changed[rows, targets])
    own = np.where(own == 0, scorer.usual[targets], own)
    lengths = np.diff(changed.indptr)[rows]
    entries, cases = ranges(changed.indptr[rows], lengths), np.repeat(np.arange(len(rows)), lengths)
    now, before = changed.data[entries], scorer.usual[changed.indices[entries]]
    correction = np.bincount(cases, 1.0 * (now < own[cases]) - (before < own[cases]), len(rows))
    return own, np.searchsorted(scorer.ascending, own) + correction.astype(np.int64)


def _gains(ranks: np.ndarray, cutoff: int) -> np.ndarray:
    return np.where(ranks <= cutoff, 1 / np.log2(ranks + 1), 0.0)


def _count_true(mask: np.ndarray) -> np.ndarray:
    """The true values in each row: several times faster than a sum, which widens each one."""
    return np.asarray(np.bitwise_count(np.packbits(mask, axis=1)).sum(axis=1, dtype=np.int64))
