"""A factored scorer's scores, on their device and a tile of items at a time.

A tile has a row for each item and a column for each user. A CPU writes that much faster than
the transpose, and goes through it while it is still in the cache.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ....analysis.leaders import Leaders
from ....learning.products import as_tensor, on_device
from ..scorers import Factored

# Users and items of a tile: within a CPU's cache, or enough to keep a GPU busy.
TILES = {"cpu": (512, 512), "other": (4096, 2**15)}
# A GPU picks the best items from whole columns. This is how many scores those may have.
MOST_KEPT_SCORES = 2**27
ROUNDING = 1e-3  # far more than a blend's score can be off by


class Best(NamedTuple):
    """Each is (users, places)."""

    items: np.ndarray
    is_allowed: np.ndarray  # not where a user has too few items that can be recommended
    products: np.ndarray  # the scores without the blend


def users_at_once(scorer: Factored, keeps_scores: bool = False) -> int:
    users = TILES[_kind(scorer)][0]
    if not keeps_scores or scorer.items.is_cpu:
        return users
    return int(np.clip(MOST_KEPT_SCORES // len(scorer.items), 1, users))


@dataclass(frozen=True)
class Tiles:
    scorer: Factored
    users: Tensor
    # Both are (users, items). The first is added to the products, and the second to the blend.
    barred: sparse.csr_array
    added: sparse.csr_array

    @classmethod
    def of(
        cls, scorer: Factored, users: Tensor, seen: sparse.csr_array, added: list[sparse.csr_array]
    ) -> Self:
        nothing = sparse.csr_array(seen.shape, dtype=np.float32)
        smallest_first = sorted(added, key=lambda one: one.nnz)  # so the largest is copied once
        return cls(scorer, users, seen * -np.inf, sum(smallest_first, nothing))

    def __getitem__(self, rows: np.ndarray) -> "Tiles":
        users = self.users.index_select(0, *on_device(self.users.device, rows))
        return Tiles(self.scorer, users, self.barred[rows], self.added[rows])

    def spans(self, first: int, last: int) -> list[slice]:
        users, items = TILES[_kind(self.scorer)]
        height = max(users * items // len(self.users), 1)
        return [slice(start, min(start + height, last)) for start in range(first, last, height)]

    def products(self, span: slice) -> Tensor:
        return self._barred.add_to(self.scorer.items[span] @ self.users.T, span)

    def blended(self, span: slice, products: Tensor, in_place: bool = False) -> Tensor:
        overall = self.scorer.overall
        if overall is None:
            return self._added.add_to(products if in_place else products.clone(), span)
        out = products if in_place else None
        scores = torch.add(overall[span, None], products, alpha=self.scorer.weight, out=out)
        return self._added.add_to(scores, span)

    def best(self, most: int, of_the_products: int = 0) -> Best:
        """Each user's best items. So many places go to the best by the products alone."""
        size = len(self.scorer.items)
        find = self._best_by_tiles if self.users.is_cpu else self._best_at_once
        return find(min(most, size), min(of_the_products, size))

    def _best_by_tiles(self, most: int, of_the_products: int) -> Best:
        order, scorer = self.scorer.by_overall
        renumbered = np.empty_like(order)
        renumbered[order] = np.arange(len(order))
        barred, added = (
            sparse.csr_array((one.data, renumbered[one.indices], one.indptr), one.shape)
            for one in (self.barred, self.added)
        )
        leaders = Leaders(len(self.users), most)
        favourites = Leaders(len(self.users), of_the_products)
        assert scorer.overall is not None
        overall = scorer.overall.numpy()
        tiles = Tiles(scorer, self.users, barred, added)
        for places, products, more in tiles._contenders(overall, leaders, favourites):
            scores = scorer.weight * products + overall.take(places // len(self.users)) + more
            leaders.offer(places, scores, products)
            favourites.offer(places, products, products)
        leaders.put_first(favourites)
        items, is_allowed, products = leaders.table()
        return Best(order[items], is_allowed, products)

    def _contenders(
        self, overall: np.ndarray, leaders: Leaders, favourites: Leaders
    ) -> Iterator[tuple[np.ndarray, ...]]:
        """In batches: the places, products and additions of all that may pass a bar.

        `overall` descends, so its first in a tile tells which products are too low for the blend.
        """
        waiting: list[tuple[np.ndarray, ...]] = []
        count = 0
        for span in self.spans(0, len(overall)):
            tile = self.products(span).numpy()
            start = span.start * tile.shape[1]
            places, more = self._added.within(span)
            waiting.append((places, tile.take(places - start), more))
            tile.put(places - start, -np.inf)
            needed = (leaders.bars - (overall[span.start] + ROUNDING)) / self.scorer.weight
            passing = np.flatnonzero(tile > np.minimum(needed, favourites.bars))
            waiting.append(
                (passing + start, tile.take(passing), np.zeros(len(passing), np.float32))
            )
            count += len(places) + len(passing)
            if count > leaders.columns * leaders.most or span.stop == len(overall):
                yield tuple(np.concatenate(part) for part in zip(*waiting, strict=True))
                waiting = []
                count = 0

    def _best_at_once(self, most: int, of_the_products: int) -> Best:
        span = slice(0, len(self.scorer.items))
        products = self.products(span)
        scores = self.blended(span, products)
        if of_the_products:
            highest, favourites = products.topk(of_the_products, dim=0)
            scores.scatter_(0, favourites, highest.masked_fill(highest > -torch.inf, torch.inf))
        highest, items = scores.topk(most, dim=0)
        parts = items, highest > -torch.inf, products.gather(0, items)
        return Best(*(part.T.contiguous().cpu().numpy() for part in parts))

    @cached_property
    def _barred(self) -> "_Changes":
        return _Changes(self.barred, self.users.device)

    @cached_property
    def _added(self) -> "_Changes":
        return _Changes(self.added, self.users.device)


class _Changes:
    """A sparse (users, items) matrix without repeated entries, in the order of the tiles."""

    def __init__(self, matrix: sparse.csr_array, device: torch.device) -> None:
        self.users, items = matrix.shape
        by_item = matrix.tocsc()  # which orders them by counting, far quicker than a sort
        firsts = np.arange(items, dtype=np.int64) * self.users
        self.places = np.repeat(firsts, np.diff(by_item.indptr)) + by_item.indices
        self.values = by_item.data.astype(np.float32, copy=False)
        self.moved = None
        if device.type != "cpu":
            self.moved = *on_device(device, self.places), as_tensor(self.values, device)

    def within(self, span: slice) -> tuple[np.ndarray, np.ndarray]:
        """The places of these items' entries, counted from the first of all items, and values."""
        entries = self._entries(span)
        return self.places[entries], self.values[entries]

    def add_to(self, tile: Tensor, span: slice) -> Tensor:
        entries = self._entries(span)
        start = span.start * self.users
        if entries.start == entries.stop:
            return tile
        if self.moved:
            places, values = self.moved
            tile.view(-1).index_add_(0, places[entries] - start, values[entries])
        else:  # for so few numbers, NumPy's calls are several times quicker
            tile.numpy().reshape(-1)[self.places[entries] - start] += self.values[entries]
        return tile

    def _entries(self, span: slice) -> slice:
        first = self.places.searchsorted(span.start * self.users)
        return slice(first, self.places.searchsorted(span.stop * self.users))


def _kind(scorer: Factored) -> str:
    return "cpu" if scorer.items.is_cpu else "other"
