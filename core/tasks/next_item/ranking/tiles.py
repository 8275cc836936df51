"""A factored scorer's scores, on their device and a tile of items at a time.

A tile has a row for each item and a column for each user. A CPU writes that much faster than
the transpose, and goes through it while it is still in the cache.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ....analysis.leaders import Leaders
from ....learning.products import as_tensor, on_device
from ..scorers import Factored
from .top import Top

# Users and items of a tile: within a CPU's cache, or enough to keep a GPU busy.
TILES = {"cpu": (1024, 512), "other": (4096, 2**15)}
# A GPU picks the best items from whole columns. This is how many scores those may have.
MOST_KEPT_SCORES = 2**27
# A CPU multiplies a sixth faster for a multiple of so many users.
LANES = 16


def users_at_once(scorer: Factored) -> int:
    return TILES[_kind(scorer)][0]


def filling_lanes(is_needed: np.ndarray) -> np.ndarray:
    """With a few more, where a tile would otherwise have an awkward width, or none."""
    spare = -is_needed.sum() % LANES if is_needed.any() else LANES
    return np.asarray(is_needed | (np.cumsum(~is_needed) <= spare))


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

    def __len__(self) -> int:
        return len(self.users)

    def __getitem__(self, rows: np.ndarray) -> "Tiles":
        users = self.users.index_select(0, *on_device(self.users.device, rows))
        return Tiles(self.scorer, users, self.barred[rows], self.added[rows])

    def at(self, rows: np.ndarray, items: np.ndarray) -> Tensor:
        """Two rows: these entries' scores, and their products alone. Nothing is barred."""
        scorer = self.scorer
        device = self.users.device
        of_users, of_items = on_device(device, rows, items)
        vectors = self.users.index_select(0, of_users), scorer.items.index_select(0, of_items)
        products = (vectors[0] * vectors[1]).sum(dim=1)
        scores = products
        if scorer.overall is not None:
            scores = scorer.overall.index_select(0, of_items).add(products, alpha=scorer.weight)
        return torch.stack([scores + as_tensor(self.added[rows, items], device), products])

    def products_of(self, items: np.ndarray) -> np.ndarray:
        """`items` has a row for each user."""
        vectors = self.scorer.items.index_select(0, *on_device(self.users.device, items.ravel()))
        return (vectors.view(*items.shape, -1) @ self.users[:, :, None])[:, :, 0].cpu().numpy()

    def without(self, items: np.ndarray) -> "Tiles":
        """One item of each user gets a score that is neither lower nor higher than any other."""
        parts = np.full(len(self), np.nan, np.float32), items, np.arange(len(self) + 1)
        return replace(self, barred=self.barred + sparse.csr_array(parts, self.barred.shape))

    def lower(self, bars: Tensor, first: int, last: int) -> np.ndarray:
        """How many of these items score less than `bars`. A second row of bars is for products."""
        return self._lower(bars, first, last, None)

    def lower_and_best(self, bars: Tensor, most: int) -> tuple[np.ndarray, Top]:
        """Of the whole catalogue. A CPU gets both from one product."""
        size = len(self.scorer.items)
        if not self.users.is_cpu:
            return self.lower(bars, 0, size), self.best(most)
        leaders = Leaders(len(self), min(most, size))
        return self._lower(bars, 0, size, leaders), Top(*leaders.table())

    def best(self, most: int, of_the_products: int = 0) -> Top:
        """Each user's best items. So many places go to the best by the products, as if infinite."""
        size = len(self.scorer.items)
        find = self._best_by_tiles if self.users.is_cpu else self._best_by_columns
        return find(min(most, size), min(of_the_products, size))

    def _lower(self, bars: Tensor, first: int, last: int, leaders: Leaders | None) -> np.ndarray:
        counts = []
        for span in self._spans(first, last):
            tiles = self._tiles(span, with_products=len(bars) > 1)
            if leaders:
                leaders.offer(tiles[0].numpy())
            # In place, which keeps to the cache. A tile is short enough for float32 to count it.
            counts += [tile.lt_(bar).sum(dim=0) for tile, bar in zip(tiles, bars, strict=True)]
        return torch.stack(counts).view(-1, *bars.shape).long().sum(dim=0).cpu().numpy()

    def _best_by_tiles(self, most: int, of_the_products: int) -> Top:
        all_leaders = [Leaders(len(self), places) for places in (most, of_the_products) if places]
        for span in self._spans(0, len(self.scorer.items)):
            for leaders, tile in zip(
                all_leaders, self._tiles(span, of_the_products > 0), strict=True
            ):
                leaders.offer(tile.numpy())
        best, *favourites = (Top(*leaders.table()) for leaders in all_leaders)
        return best.after(*favourites) if favourites else best

    def _best_by_columns(self, most: int, of_the_products: int) -> Top:
        span = slice(0, len(self.scorer.items))
        parts = -(-len(self) * span.stop // MOST_KEPT_SCORES)
        found = []
        for rows in np.array_split(np.arange(len(self)), min(parts, len(self))):
            scores, products = self[rows]._tiles(span, with_products=True)
            scores.nan_to_num_(-torch.inf, torch.inf, -torch.inf)
            if of_the_products:
                highest, favourites = products.topk(of_the_products, dim=0)
                scores.scatter_(0, favourites, highest.masked_fill(highest > -torch.inf, torch.inf))
            highest, items = scores.topk(most, dim=0)
            found.append(Top(*(part.T.contiguous().cpu().numpy() for part in (items, highest))))
        return Top.stacked(found)

    def _spans(self, first: int, last: int) -> list[slice]:
        users, items = TILES[_kind(self.scorer)]
        height = max(users * items // len(self), 1)
        return [slice(start, min(start + height, last)) for start in range(first, last, height)]

    def _tiles(self, span: slice, with_products: bool) -> list[Tensor]:
        """The scores, and perhaps the products alone."""
        scorer = self.scorer
        if not with_products:
            scores = self._barred.add_to(scorer.weighted_items[span] @ self._extended.T, span)
            return [self._added.add_to(scores, span)]
        products = self._barred.add_to(scorer.items[span] @ self.users.T, span)
        if scorer.overall is None:
            scores = products.clone()
        else:
            scores = torch.add(scorer.overall[span, None], products, alpha=scorer.weight)
        return [self._added.add_to(scores, span), products]

    @cached_property
    def _extended(self) -> Tensor:
        return self.scorer.extended(self.users)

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
        self.starts = by_item.indptr
        self.places = np.repeat(firsts, np.diff(self.starts)) + by_item.indices
        self.values = by_item.data.astype(np.float32, copy=False)
        self.moved = None
        if device.type != "cpu":
            self.moved = *on_device(device, self.places), as_tensor(self.values, device)

    def add_to(self, tile: Tensor, span: slice) -> Tensor:
        entries = slice(self.starts[span.start], self.starts[span.stop])
        start = span.start * self.users
        if entries.start == entries.stop:
            return tile
        if self.moved:
            places, values = self.moved
            tile.view(-1).index_add_(0, places[entries] - start, values[entries])
        else:  # for so few numbers, NumPy's calls are several times quicker
            tile.numpy().reshape(-1)[self.places[entries] - start] += self.values[entries]
        return tile


def _kind(scorer: Factored) -> str:
    return "cpu" if scorer.items.is_cpu else "other"
