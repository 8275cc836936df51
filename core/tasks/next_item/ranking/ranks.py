"""Where the true next item lands among all items, and the metrics of those ranks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ....analysis.ranks import Ranks
from ....data.histories.histories import ranges
from ....data.histories.sequences import Sequences
from ....learning.products import as_tensor, on_device
from ....learning.stages import report_scored
from ..problem import CUTOFF, Cases, NextItemProblem
from ..scorers import Factored, Reranked, Scorer, Sparse, factored_part
from .tiles import Tiles, users_at_once

SAMPLED_NEGATIVES = 100
BLOCK_SCORES = 2**24
MOST_USERS = 512
# A search for the first places drops the hopeless targets after so many items, and four times so
# many, and so on.
FIRST_ROUND = 2048
# For each target: its score, and how many items score less once seen ones count as -inf.
# Of several scorers at once, each has a row.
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


def rank(scorer: Scorer, cases: Cases, problem: NextItemProblem, within: int = 0) -> ItemRanks:
    """A tie counts against the scorer, and so does a score that is not a number.

    With `within`, only so many first places are sure to be exact. Later ones may be estimated
    from a part of the catalogue, which saves a CPU most of the work.
    """
    if isinstance(scorer, Sparse):
        return _ranked(partial(_sparse_standing, scorer), MOST_USERS, cases, problem)[0]
    has_baskets = len(np.unique(cases.users)) < len(cases)
    factored = factored_part(scorer)
    if factored is None or (has_baskets and factored.items.is_cpu):
        return _ranked(partial(_dense_standing, scorer), 0, cases, problem)[0]
    if within and isinstance(scorer, Reranked):
        within = max(within, scorer.places)
    standing = partial(_factored_standing, factored, within=within if factored.items.is_cpu else 0)
    return _ranked(_reranking(standing, scorer), users_at_once(factored), cases, problem)[0]


def rank_with_products(blend: Scorer, cases: Cases, problem: NextItemProblem) -> list[ItemRanks]:
    """The ranks by a blend, and by its products alone, which are computed once for both."""
    factored = factored_part(blend)
    assert factored is not None
    standing = partial(_factored_standing, factored, with_products=True)
    return _ranked(_reranking(standing, blend), users_at_once(factored), cases, problem)


def first_items(scorer: Factored | Reranked, cases: Cases, problem: NextItemProblem) -> np.ndarray:
    """Each user's first recommendation."""
    found = []
    factored = scorer.factored if isinstance(scorer, Reranked) else scorer
    height = users_at_once(factored, keeps_scores=True)
    for asked, _, _ in blocks_of(cases, len(factored.items), height):
        seen = seen_items(asked, problem)
        if isinstance(scorer, Reranked):
            items, scores = scorer.shortlisted(asked, seen)
            found.append(np.take_along_axis(items, scores.argmax(axis=1)[:, None], 1))
        else:
            tiles = Tiles.of(scorer, scorer.users(asked), seen, scorer.added(asked))
            found.append(tiles.best(1).items)
    return np.concatenate(found)


def _reranking(standing: Callable[..., Standing], scorer: Scorer) -> Callable[..., Standing]:
    """Only a target on the shortlist changes its place, and most are not on it."""
    if not isinstance(scorer, Reranked):
        return standing
    others = len(scorer.factored.items) - 1

    def reranked(
        asked: Cases, seen: sparse.csr_array, rows: np.ndarray, targets: np.ndarray
    ) -> Standing:
        own, worse = np.atleast_2d(*standing(asked, seen, rows, targets))
        near = np.flatnonzero(others - worse[0] < scorer.places)
        if len(near):
            users, theirs = np.unique(rows[near], return_inverse=True)
            items, scores = (part[theirs] for part in scorer.shortlisted(asked[users], seen[users]))
            new = np.where(items == targets[near, None], scores, -np.inf).max(axis=1)
            is_listed = new > -np.inf
            worse[0, near[is_listed]] = (others + 1 - (scores >= new[:, None]).sum(1))[is_listed]
        return own, worse

    return reranked


def _ranked(
    standing: Callable[..., Standing], height: int, cases: Cases, problem: NextItemProblem
) -> list[ItemRanks]:
    """`height` is how many users to take at once, or 0 for as many as fit."""
    items = len(problem.histories.items)
    counts = []
    for asked, rows, targets in blocks_of(cases, items, height):
        seen = seen_items(asked, problem)
        own, worse = np.atleast_2d(*standing(asked, seen, rows, targets))
        is_ranked = ~np.isnan(own) & ((not problem.bars_any) | ~np.isneginf(own))
        negatives = np.maximum(items - 1 - np.diff(seen.indptr)[rows], 0)
        better = np.minimum(items - 1 - worse, negatives)  # an estimate may be more
        counts.append((np.where(is_ranked, better, 0), negatives, is_ranked))
    better, negatives, is_ranked = (np.hstack(part) for part in zip(*counts, strict=True))
    return [
        _item_ranks(one, negatives, flags) for one, flags in zip(better, is_ranked, strict=True)
    ]


def _item_ranks(better: np.ndarray, negatives: np.ndarray, is_ranked: np.ndarray) -> ItemRanks:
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


def seen_items(asked: Cases, problem: NextItemProblem) -> sparse.csr_array:
    if not problem.bars_any:
        return sparse.csr_array((len(asked), len(problem.histories.items)))
    return barred_items(problem.sequences(asked), problem)


def barred_items(sequences: Sequences, problem: NextItemProblem) -> sparse.csr_array:
    """The items that cannot be recommended, each once."""
    items = len(problem.histories.items)
    sequences = problem.barred(sequences)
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
    scorer: Factored,
    asked: Cases,
    seen: sparse.csr_array,
    rows: np.ndarray,
    targets: np.ndarray,
    within: int = 0,
    with_products: bool = False,
) -> Standing:
    """Count the lower scores a tile of items at a time, so that no whole row is ever stored."""
    tiles = Tiles.of(scorer, scorer.users(asked), seen, scorer.added(asked))
    if len(rows) > len(asked):
        tiles = tiles[rows]
    own = _own_scores(tiles, targets)[: 1 + with_products]
    # In a tile the target's score may round lower, so it is made one that is lower than nothing.
    itself = np.full(len(rows), np.nan), targets, np.arange(len(rows) + 1)
    tiles = replace(tiles, barred=tiles.barred + sparse.csr_array(itself, tiles.barred.shape))
    if within:
        return own.numpy(), _worse_by_rounds(tiles, own, targets, within)
    return own.cpu().numpy(), _worse(tiles, own, 0, len(scorer.items))


def _own_scores(tiles: Tiles, targets: np.ndarray) -> Tensor:
    """Two rows: the targets' scores, and their products alone."""
    scorer = tiles.scorer
    device = scorer.items.device
    entries = np.arange(len(targets)), targets
    (of_targets,) = on_device(device, targets)
    barred, added = as_tensor(np.stack([tiles.barred[entries], tiles.added[entries]]), device)
    products = (tiles.users * scorer.items.index_select(0, of_targets)).sum(dim=1) + barred
    scores = products
    if scorer.overall is not None:
        scores = scorer.overall.index_select(0, of_targets).add(products, alpha=scorer.weight)
    return torch.stack([scores + added, products])


def _worse(tiles: Tiles, own: Tensor, first: int, last: int) -> np.ndarray:
    """How many of these items score less than `own`, whose second row, if any, is of products."""
    bars = own.unbind()
    counts = []
    for span in tiles.spans(first, last):
        products = tiles.products(span)
        scores = tiles.blended(span, products, in_place=len(bars) == 1)
        # In place, which keeps to the cache. A tile is short enough for float32 to count exactly.
        counts += [
            tile.lt_(bar).sum(dim=0) for tile, bar in zip((scores, products), bars, strict=False)
        ]
    return torch.stack(counts).view(-1, *own.shape).long().sum(dim=0).cpu().numpy()


def _worse_by_rounds(tiles: Tiles, own: Tensor, targets: np.ndarray, within: int) -> np.ndarray:
    """A target that `within` items have beaten is out. The rest are taken to beat it as often."""
    items = len(tiles.scorer.items)
    better = np.zeros(len(targets), np.int64)
    left = np.arange(len(targets))
    first = 0
    while first < items and len(left):
        last = min(4 * first or FIRST_ROUND, items)
        has_target = (first <= targets[left]) & (targets[left] < last)
        worse = _worse(tiles[left], own[:, left], first, last)[0]
        better[left] += last - first - has_target - worse
        is_out = better[left] >= within
        better[left[is_out]] = better[left[is_out]] * items // last
        left = left[~is_out]
        first = last
    return items - 1 - better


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
