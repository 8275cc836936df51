"""Where targets stand under a factored scorer: counted by tiles, so that no whole row is stored."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from torch import Tensor

from ....learning.products import on_device
from ..problem import CUTOFF, Cases
from ..scorers import Factored, Reranked
from .blocks import Block
from .first_places import contenders, rounds
from .standings import Standing
from .tiles import Tiles
from .top import Top


@dataclass(frozen=True)
class _Targets:
    """Everything has a row, or the tiles a column, for each case."""

    asked: Cases
    items: np.ndarray
    tiles: Tiles
    own: Tensor  # the targets' scores, and perhaps a row of their products, as if none were barred

    @classmethod
    def of(cls, block: Block, tiles: Tiles, with_products: bool = False) -> Self:
        own = tiles.at(block.rows, block.targets)[: 1 + with_products]
        by_case = tiles[block.rows] if len(block.rows) > len(tiles) else tiles
        return cls(block.asked[block.rows], block.targets, by_case, own)

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, cases: np.ndarray) -> "_Targets":
        if len(cases) == len(self):
            return self
        own = self.own.index_select(1, *on_device(self.own.device, cases))
        return _Targets(self.asked[cases], self.items[cases], self.tiles[cases], own)

    @property
    def others(self) -> Tiles:
        """In a tile, a target's own score may round lower."""
        return self.tiles.without(self.items)

    def scores(self) -> np.ndarray:
        return np.asarray(self.own.cpu().numpy() + self.among(self.tiles.barred))

    def among(self, matrix: sparse.csr_array) -> np.ndarray:
        return np.asarray(matrix[np.arange(len(self)), self.items])


def quick_standing(scorer: Factored, block: Block, within: int) -> Standing:
    """A target that `within` items have beaten is out. The rest are taken to beat it as often."""
    targets = _Targets.of(block, block.tiles(scorer))
    size = len(scorer.items)
    better = np.zeros(len(targets), np.int64)
    left = np.arange(len(targets))
    for first, last in rounds(size):
        some = targets[left]
        has_target = (first <= some.items) & (some.items < last)
        better[left] += last - first - has_target - some.others.lower(some.own, first, last)[0]
        is_out = better[left] >= within
        better[left[is_out]] = better[left[is_out]] * size // last
        left = left[~is_out]
        if not len(left):
            break
    return Standing(targets.scores()[0], size - 1 - better)


def exact_standings(
    scorer: Factored | Reranked,
    block: Block,
    with_products: bool = False,
    reopened: sparse.csr_array | None = None,
) -> list[Standing]:
    """The scorer's standing, and `with_products` that of its products alone.

    `reopened` has each user's barred items that count for the places `with_seen`.
    """
    tiles = block.tiles(scorer.factored)
    targets = _Targets.of(block, tiles, with_products)
    reopened = None if reopened is None else reopened[block.rows]
    if not isinstance(scorer, Reranked):
        worse = targets.others.lower(targets.own, 0, len(scorer.items))
        return _standings(targets, worse, reopened)
    # Only a target on the shortlist changes its place, and most cannot be on it.
    near = np.flatnonzero(np.isin(block.rows, contenders(block, tiles, scorer.places)))
    return _reranked_standings(scorer, targets, near, reopened)


def _reranked_standings(
    scorer: Reranked, targets: _Targets, near: np.ndarray, reopened: sparse.csr_array | None
) -> list[Standing]:
    size = len(scorer.factored.items)
    worse = np.empty(targets.own.shape, np.int64)
    far = np.setdiff1d(np.arange(len(targets)), near)
    if len(far):
        distant = targets[far]
        worse[:, far] = distant.others.lower(distant.own, 0, size)
    close = targets[near]
    worse[:, near], rivals = close.others.lower_and_best(close.own, scorer.places)
    places = _reranked_places(scorer, close, rivals, close.scores()[0])
    is_listed = np.isfinite(places)
    worse[0, near[is_listed]] = size - places[is_listed]
    standing, *of_products = _standings(targets, worse, reopened)
    if reopened is not None:
        with_seen = np.full(len(targets), np.inf)
        with_seen[near] = _reranked_with_seen(scorer, close, rivals, places, reopened[near])
        standing = replace(standing, with_seen=with_seen)
    return [standing, *of_products]


def _standings(
    targets: _Targets, worse: np.ndarray, reopened: sparse.csr_array | None
) -> list[Standing]:
    scores = targets.scores()
    if reopened is None:
        return list(map(Standing, scores, worse))
    places = len(targets.tiles.scorer.items) - worse.astype(float)
    own = targets.own.cpu().numpy()
    places[np.isnan(own) | (np.isneginf(scores) & ~targets.among(reopened))] = np.inf
    # Seen items only push a target down, so few need another look.
    cases = np.flatnonzero((places <= CUTOFF).any(axis=0))
    rows, _, theirs = _reopened_rivals(targets, reopened, cases)
    for row, of_rivals, of_targets in zip(places, theirs, own, strict=False):
        row += np.bincount(rows, ~(of_rivals < of_targets[rows]), len(targets))
    return list(map(Standing, scores, worse, places))


def _reopened_rivals(
    targets: _Targets, reopened: sparse.csr_array, cases: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of these cases, the rows and items of all but the target, and what `Tiles.at` gives."""
    rows, items = reopened.nonzero()
    is_meant = np.isin(rows, cases) & (items != targets.items[rows])
    rows = rows[is_meant]
    items = items[is_meant]
    if not len(rows):
        return rows, items, np.zeros((2, 0), np.float32)
    return rows, items, targets.tiles.at(rows, items).cpu().numpy()


def _reranked_places(
    scorer: Reranked, targets: _Targets, rivals: Top, scores: np.ndarray
) -> np.ndarray:
    """Infinite for a target whose score does not get it onto the shortlist."""
    shortlists = rivals.joined(np.arange(len(targets)), targets.items, np.fmax(scores, -np.inf))
    places = shortlists.places_of(targets.items)
    cases = np.flatnonzero(np.isfinite(places))
    if len(cases):
        listed = targets[cases]
        rescored = scorer.rescored(listed.asked, listed.tiles.users, shortlists.of_users(cases))
        places[cases] = rescored.places_of(listed.items)
    return places


def _reranked_with_seen(
    scorer: Reranked, targets: _Targets, rivals: Top, places: np.ndarray, reopened: sparse.csr_array
) -> np.ndarray:
    """`places` are those without the seen items."""
    is_open = (places <= CUTOFF) | targets.among(reopened)
    rows, items, (scores, _) = _reopened_rivals(targets, reopened, np.flatnonzero(is_open))
    own = np.where(is_open, targets.own[0].cpu().numpy(), -np.inf)
    return _reranked_places(scorer, targets, rivals.joined(rows, items, scores), own)
