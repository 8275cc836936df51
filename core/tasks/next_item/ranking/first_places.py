"""Each user's first items, and which users can have a target among them."""

from collections.abc import Iterator

import numpy as np
from torch import Tensor

from ....learning.products import as_tensor
from ..problem import Cases, NextItemProblem
from ..scorers import Factored, Reranked
from .blocks import Block, tiled
from .tiles import Tiles, filling_lanes
from .top import Top

# Hopeless targets are dropped after so many items, and four times so many, and so on.
FIRST_ROUND = 2048
ROUNDING = 1e-3  # far more than a blend's score can be off by


def first_items(
    scorer: Factored | Reranked, cases: Cases, problem: NextItemProblem, most: int
) -> Top:
    """A row for each user. Of a reranked scorer, no more than its shortlist."""

    def of_block(block: Block) -> Top:
        tiles = block.tiles(scorer.factored)
        if not isinstance(scorer, Reranked):
            return tiles.best(most)
        return scorer.rescored(block.asked, tiles.users, tiles.best(scorer.places)).first(most)

    return Top.stacked(list(tiled(of_block, cases, problem, scorer.factored)))


def best_of_contenders(
    block: Block, scorer: Factored, most: int, of_the_products: int = 0
) -> tuple[Block, Tensor, Top]:
    """The block of the `contenders` alone, their vectors, and their best items."""
    tiles = block.tiles(scorer)
    users = contenders(block, tiles, most, of_the_products)
    tiles = tiles[users]
    return block[users], tiles.users, tiles.best(most, of_the_products)


def contenders(block: Block, tiles: Tiles, most: int, of_the_products: int = 0) -> np.ndarray:
    """The users who may have a target in `tiles.best`, and at least one.

    A small part of the catalogue rules out most of the others.
    """
    places = np.array([[most], [of_the_products]] if of_the_products else [[most]])
    own = tiles.at(block.rows, block.targets)[: len(places)].cpu().numpy()
    firsts = np.flatnonzero(np.diff(block.rows, prepend=-1))
    bars = np.maximum.reduceat(own, firsts, axis=1) + ROUNDING
    left = np.arange(len(tiles))
    for first, last in rounds(len(tiles.scorer.items)):
        if 4 * last > len(tiles.scorer.items):
            break
        lower = tiles[left].lower(as_tensor(bars[:, left], tiles.users.device), first, last)
        places = places - (last - first - lower)
        is_kept = filling_lanes((places > 0).any(axis=0))
        left = left[is_kept]
        places = places[:, is_kept]
    return left


def rounds(items: int) -> Iterator[tuple[int, int]]:
    """Ever longer stretches of the catalogue."""
    first = 0
    while first < items:
        last = min(4 * first or FIRST_ROUND, items)
        yield first, last
        first = last
