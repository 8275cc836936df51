"""Where the true next item lands among all items, and the metrics of those ranks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ...analysis.ranks import Ranks
from ...data.histories.histories import ranges
from ...learning.products import as_tensor, on_device
from ...learning.stages import report_scored
from .problem import CUTOFF, Cases, NextItemProblem
from .scorers import Factored, Scorer, Sparse

SAMPLED_NEGATIVES = 100
BLOCK_SCORES = 2**24
MOST_USERS = 512
# Users and items of a tile: within a CPU's cache, or enough to keep a GPU busy.
TILES = {"cpu": (512, 1024), "other": (4096, 2**15)}
# For each target: its score, and how many items score less once seen ones count as -inf.
Standing = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class ItemRanks:
    """A rank is infinite where the item could not be recommended."""

    full: Ranks  # among the whole catalogue
    sampled: Ranks  # among random negatives

    def metrics(self, cutoffs: Iterable[int] = ()) -> dict[str, float]:
        cutoffs = dict.fromkeys([CUTOFF, *sorted(cutoffs)])
        names = [f"{metric}@{cutoff}" for cutoff in cutoffs for metric in ("hit", "ndcg")]
        sampled = {f"sampled_{name}": score for name, score in self.sampled.metrics(names).items()}
        return self.full.metrics([*names, "mrr"]) | sampled


def rank(scorer: Scorer, cases: Cases, problem: NextItemProblem) -> ItemRanks:
    """A tie counts against the scorer, and so does a score that is not a number."""
    items = len(problem.histories.items)
    counts = []
    height, standing = _way_to_rank(scorer, cases)
    for asked, rows, targets in blocks_of(cases, items, height):
        seen = _seen(asked, problem)
        own, worse = standing(asked, seen, rows, targets)
        is_ranked = ~np.isnan(own) & (problem.allows_repeats | ~np.isneginf(own))
        negatives = np.maximum(items - 1 - np.diff(seen.indptr)[rows], 0)
        counts.append((np.where(is_ranked, items - 1 - worse, 0), negatives, is_ranked))
    better, negatives, is_ranked = (np.concatenate(part) for part in zip(*counts, strict=True))
    # How many of 100 distinct random negatives would beat the target is a hypergeometric draw.
    better_sampled = np.random.default_rng(0).hypergeometric(
        better, negatives - better, np.minimum(negatives, SAMPLED_NEGATIVES)
    )
    return ItemRanks(
        full=Ranks.from_places(np.where(is_ranked, better + 1, np.inf)),
        sampled=Ranks.from_places(np.where(is_ranked, better_sampled + 1, np.inf)),
    )


def blocks_of(
    cases: Cases, items: int, height: int = 0
) -> Iterator[tuple[Cases, np.ndarray, np.ndarray]]:
    """Blocks of users: one case for each user, then the row and the target of all their cases.

    The items of a basket share their history, so it is scored once.
    """
    _, firsts, rows = np.unique(cases.users, return_index=True, return_inverse=True)
    bounds = np.append(firsts, len(cases))
    height = height or int(np.clip(BLOCK_SCORES // items, 1, MOST_USERS))
    for first in range(0, len(firsts), height):
        last = min(first + height, len(firsts))
        span = slice(bounds[first], bounds[last])
        yield cases[firsts[first:last]], rows[span] - first, cases.targets[span]
        report_scored(last, len(firsts))


def _way_to_rank(scorer: Scorer, cases: Cases) -> tuple[int, Callable[..., Standing]]:
    """How many users to take at once, or 0 for as many as fit, and what compares their scores."""
    if isinstance(scorer, Sparse):
        return MOST_USERS, partial(_sparse_standing, scorer)
    has_baskets = len(np.unique(cases.users)) < len(cases)
    if isinstance(scorer, Factored) and not (has_baskets and scorer.items.is_cpu):
        return _tile_shape(scorer)[0], partial(_factored_standing, scorer)
    return 0, partial(_dense_standing, scorer)


def _tile_shape(scorer: Factored) -> tuple[int, int]:
    return TILES["cpu" if scorer.items.is_cpu else "other"]


def _seen(asked: Cases, problem: NextItemProblem) -> sparse.csr_array:
    """The items that cannot be recommended, each once."""
    items = len(problem.histories.items)
    if problem.allows_repeats:
        return sparse.csr_array((len(asked), items))
    sequences = problem.sequences(asked)
    seen = sequences.as_matrix(np.ones(len(sequences.items)), len(problem.histories.known_items))
    seen.sum_duplicates()
    return seen[:, :items] if seen.shape[1] > items else seen


def _dense_standing(
    scorer: Scorer, asked: Cases, seen: sparse.csr_array, rows: np.ndarray, targets: np.ndarray
) -> Standing:
    scores = scorer(asked)
    scores[seen.nonzero()] = -np.inf
    own = scores[rows, targets]
    if len(rows) == len(scores):
        return own, _count_true(scores < own[:, None])
    # The items of a basket are looked up in their user's row, sorted once.
    scores.sort(axis=1)
    by_user = np.split(own, np.flatnonzero(np.diff(rows)) + 1)
    return own, np.concatenate(list(map(np.searchsorted, scores, by_user)))


def _factored_standing(
    scorer: Factored, asked: Cases, seen: sparse.csr_array, rows: np.ndarray, targets: np.ndarray
) -> Standing:
    """Count the lower scores a tile of items at a time, so that no whole row is ever stored."""
    users = scorer.users(asked)
    items = scorer.items
    changed = sparse.csc_array(sum(scorer.added(asked), seen * -np.inf), dtype=np.float32)
    height, width = _tile_shape(scorer)
    columns = np.repeat(np.arange(len(items)), np.diff(changed.indptr))
    of_rows, of_targets, changed_rows, changed_columns = on_device(
        items.device, rows, targets, changed.indices, columns % width
    )
    changes = as_tensor(changed.data, items.device)
    own = (users.index_select(0, of_rows) * items.index_select(0, of_targets)).sum(dim=1)
    own += as_tensor(changed[rows, targets], items.device)
    worse = torch.zeros_like(of_rows)
    for first in range(0, len(items), width):
        tile = users @ items[first : first + width].T
        span = slice(changed.indptr[first], changed.indptr[min(first + width, len(items))])
        places = changed_rows[span] * tile.shape[1] + changed_columns[span]
        tile.view(-1).index_add_(0, places, changes[span])
        for start in range(0, len(rows), height):
            some = slice(start, start + height)
            scores = tile if len(rows) == len(tile) else tile.index_select(0, of_rows[some])
            worse[some] += _count_worse(scores, own[some], of_targets[some] - first)
    return own.cpu().numpy(), worse.cpu().numpy()


def _count_worse(scores: Tensor, own: Tensor, columns: Tensor) -> Tensor:
    """How many scores are below `own`. The target's column is left out: it may round lower."""
    within = columns.clamp(0, scores.shape[1] - 1)
    itself = (within == columns) & (scores.gather(1, within[:, None])[:, 0] < own)
    if scores.is_cpu:
        return torch.from_numpy(_count_true(scores.numpy() < own.numpy()[:, None])) - itself.long()
    return (scores < own[:, None]).sum(dim=1) - itself.long()


def _sparse_standing(
    scorer: Sparse, asked: Cases, seen: sparse.csr_array, rows: np.ndarray, targets: np.ndarray
) -> Standing:
    """Count the lower scores among the usual ones, then correct for each item with its own."""
    changed = sparse.csr_array(scorer.own(asked) + seen * -np.inf)
    own = np.asarray(changed[rows, targets])
    own = np.where(own == 0, scorer.usual[targets], own)
    lengths = np.diff(changed.indptr)[rows]
    entries = ranges(changed.indptr[rows], lengths)
    cases = np.repeat(np.arange(len(rows)), lengths)
    now = changed.data[entries]
    before = scorer.usual[changed.indices[entries]]
    correction = np.bincount(cases, 1.0 * (now < own[cases]) - (before < own[cases]), len(rows))
    return own, np.searchsorted(scorer.ascending, own) + correction.astype(np.int64)


def _count_true(mask: np.ndarray) -> np.ndarray:
    """The true values in each row: several times faster than a sum, which widens each one."""
    return np.asarray(np.bitwise_count(np.packbits(mask, axis=1)).sum(axis=1, dtype=np.int64))
