"""Where the true next item lands among all items, and the metrics of those ranks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ....analysis.ranks import Ranks
from ..problem import CUTOFF, Cases, NextItemProblem
from ..scorers import Factored, Reranked, Scorer, Sparse
from .blocks import Block, in_turn, seen_items, tiled
from .factored import exact_standings, quick_standing
from .standings import Standing, dense_standing, sparse_standing

SAMPLED_NEGATIVES = 100
BLOCK_SCORES = 2**24
MOST_USERS = 512
# Of a block: each scorer's standing, and how many items each case has to be ranked among.
_Counted = tuple[list[Standing], np.ndarray]


@dataclass(frozen=True)
class ItemRanks:
    """A rank is infinite where the item could not be recommended."""

    full: Ranks  # among the whole catalogue
    sampled: Ranks  # among random negatives
    # If seen items stay in the ranking, as in many papers. Only the first ten places are exact.
    with_seen: Ranks | None = None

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
    if _is_tiled(scorer, cases):
        assert isinstance(scorer, Factored | Reranked)
        return _tiled_ranks(scorer, cases, problem, within)
    if isinstance(scorer, Sparse):
        standing = partial(sparse_standing, scorer)
        height = MOST_USERS
    else:
        standing = partial(dense_standing, scorer)
        height = int(np.clip(BLOCK_SCORES // len(problem.histories.items), 1, MOST_USERS))
    blocks = in_turn(lambda block: _counted(block, [standing(block)]), cases, problem, height)
    return _ranked(blocks, problem)[0]


def rank_for_the_test(
    scorer: Factored | Reranked, cases: Cases, problem: NextItemProblem, with_products: bool
) -> list[ItemRanks]:
    """In one pass: the scorer's ranks, those by its products alone, and both `with_seen`."""
    allowing = problem.allowing_repeats()

    def of_block(block: Block) -> _Counted:
        reopened = None
        if not problem.allows_repeats:
            reopened = (block.seen > 0) > (seen_items(block.asked, allowing) > 0)
        return _counted(block, exact_standings(scorer, block, with_products, reopened))

    return _ranked(tiled(of_block, cases, problem, scorer.factored), problem)


def _is_tiled(scorer: Scorer, cases: Cases) -> bool:
    """A CPU ranks a basket's many items sooner in one sorted row."""
    if not isinstance(scorer, Factored | Reranked):
        return False
    return len(np.unique(cases.users)) == len(cases) or not scorer.factored.items.is_cpu


def _tiled_ranks(
    scorer: Factored | Reranked, cases: Cases, problem: NextItemProblem, within: int
) -> ItemRanks:
    def of_block(block: Block) -> _Counted:
        if within and isinstance(scorer, Factored) and scorer.items.is_cpu:
            return _counted(block, [quick_standing(scorer, block, within)])
        return _counted(block, exact_standings(scorer, block))

    return _ranked(tiled(of_block, cases, problem, scorer.factored), problem)[0]


def _counted(block: Block, standings: list[Standing]) -> _Counted:
    return standings, block.seen.shape[1] - np.diff(block.seen.indptr)[block.rows]


def _ranked(blocks: Iterable[_Counted], problem: NextItemProblem) -> list[ItemRanks]:
    standings, allowed = zip(*blocks, strict=True)
    negatives = np.maximum(np.concatenate(allowed) - 1, 0)
    return [
        _item_ranks(Standing.joined(parts), negatives, problem)
        for parts in zip(*standings, strict=True)
    ]


def _item_ranks(standing: Standing, negatives: np.ndarray, problem: NextItemProblem) -> ItemRanks:
    is_ranked = ~np.isnan(standing.own) & ((not problem.bars_any) | ~np.isneginf(standing.own))
    others = len(problem.histories.items) - 1
    better = np.minimum(others - standing.worse, negatives) * is_ranked  # an estimate may be more
    # How many of 100 distinct random negatives would beat the target is a hypergeometric draw.
    better_sampled = np.random.default_rng(0).hypergeometric(
        better, negatives - better, np.minimum(negatives, SAMPLED_NEGATIVES)
    )
    return ItemRanks(
        full=Ranks.from_places(np.where(is_ranked, better + 1, np.inf)),
        sampled=Ranks.from_places(np.where(is_ranked, better_sampled + 1, np.inf)),
        with_seen=None if standing.with_seen is None else Ranks.from_places(standing.with_seen),
    )
