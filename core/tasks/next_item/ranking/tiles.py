"""A factored scorer's scores, on their device and a tile of items at a time.

A tile has a row for each item and a column for each user. A CPU writes that much faster than
the transpose, and goes through it while it is still in the cache.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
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
TILES = {"cpu": (512, 1024), "other": (4096, 2**15)}
ITEMS_FOR_A_USER = 40
MOST_USERS = 4096  # on all cores together, since their signals fill memory
# A GPU picks the best items from whole columns. This is how many scores those may have.
MOST_KEPT_SCORES = 2**27
# A CPU goes a sixth faster through a tile whose sides are multiples of this.
LANES = 16


def users_at_once(scorer: Factored, cores: int) -> int:
    """For each core. More users share the cost of ordering a large catalogue's sparse entries."""
    usual = TILES[_kind(scorer)][0]
    return max(usual, min(len(scorer.items) // ITEMS_FOR_A_USER, MOST_USERS // max(cores, 2)))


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
        if np.array_equal(rows, np.arange(len(self))):
            return self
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
        """Each user's best items.

        The first `of_the_products` are the best by the products alone, and their score is infinite.
        """
        size = len(self.scorer.items)
        find = self._best_by_tiles if self.users.is_cpu else self._best_by_columns
        return find(min(most, size), min(of_the_products, size))

    def _lower(self, bars: Tensor, first: int, last: int, leaders: Leaders | None) -> np.ndarray:
        rows = bars.unbind()
        counts = [torch.zeros_like(row) for row in rows]
        for tiles in self._tiles(first, last, with_products=len(rows) > 1):
            if leaders:
                leaders.offer(tiles[0].numpy())
            ones = bars.new_ones(len(tiles[0]))
            # In place, which keeps to the cache. Float32 counts up to 16 million exactly.
            for count, tile, row in zip(counts, tiles, rows, strict=True):
                count.addmv_(tile.lt_(row).T, ones)
        return torch.stack(counts).cpu().numpy().astype(np.int64)

    def _best_by_tiles(self, most: int, of_the_products: int) -> Top:
        all_leaders = [Leaders(len(self), places) for places in (most, of_the_products) if places]
        for tiles in self._tiles(0, len(self.scorer.items), with_products=of_the_products > 0):
            for leaders, tile in zip(all_leaders, tiles, strict=True):
                leaders.offer(tile.numpy())
        best, *favourites = (Top(*leaders.table()) for leaders in all_leaders)
        return best.after(*favourites) if favourites else best

    def _best_by_columns(self, most: int, of_the_products: int) -> Top:
        size = len(self.scorer.items)
        parts = math.ceil(len(self) * size / MOST_KEPT_SCORES)
        found = []
        for rows in np.array_split(np.arange(len(self)), min(parts, len(self))):
            (tiles,) = self[rows]._tiles(0, size, with_products=of_the_products > 0, height=size)
            scores = tiles[0].nan_to_num_(-torch.inf, torch.inf, -torch.inf)
            if of_the_products:
                highest, favourites = tiles[1].topk(of_the_products, dim=0)
                scores.scatter_(0, favourites, highest.masked_fill(highest > -torch.inf, torch.inf))
            highest, items = scores.topk(most, dim=0)
            found.append(Top(*(part.T.contiguous().cpu().numpy() for part in (items, highest))))
        return Top.stacked(found)

    def _tiles(
        self, first: int, last: int, with_products: bool, height: int = 0
    ) -> Iterator[list[Tensor]]:
        """The scores, and perhaps the products alone. Each tile overwrites the one before."""
        scorer = self.scorer
        height = height or math.ceil(math.prod(TILES[_kind(scorer)]) / (len(self) * LANES)) * LANES
        items = scorer.items if with_products else scorer.weighted_items
        users = (self.users if with_products else scorer.extended(self.users)).T.contiguous()
        tiles = [
            users.new_empty((min(height, last - first), len(self)))
            for _ in range(1 + with_products)
        ]
        barred, added = (
            _Changes(one, first, last, users.device) for one in (self.barred, self.added)
        )
        for start in range(first, last, height):
            span = slice(start, min(start + height, last))
            if span.stop - start < len(tiles[0]):
                tiles = [tile[: span.stop - start] for tile in tiles]
            scores, products = tiles[0], tiles[-1]
            barred.add_to(torch.mm(items[span], users, out=products), span)
            if with_products and scorer.overall is not None:
                torch.add(scorer.overall[span, None], products, alpha=scorer.weight, out=scores)
            elif with_products:
                scores.copy_(products)
            added.add_to(scores, span)
            yield tiles


class _Changes:
    """A stretch of a sparse (users, items) matrix without repeated entries, ordered by item."""

    def __init__(
        self, matrix: sparse.csr_array, first: int, last: int, device: torch.device
    ) -> None:
        self.users, size = matrix.shape
        self.first = first
        if last - first < size:
            matrix = matrix[:, first:last]
        by_item = matrix.tocsc()  # which orders them by counting, far quicker than a sort
        self.starts = by_item.indptr
        users, items = by_item.tocoo(copy=False).coords
        self.places = items.astype(np.int64) * self.users + users
        self.values = by_item.data.astype(np.float32, copy=False)
        self.moved = None
        if device.type != "cpu":
            self.moved = *on_device(device, self.places), as_tensor(self.values, device)

    def add_to(self, tile: Tensor, span: slice) -> None:
        entries = slice(self.starts[span.start - self.first], self.starts[span.stop - self.first])
        start = (span.start - self.first) * self.users
        if entries.start == entries.stop:
            return
        if self.moved:
            places, values = self.moved
            tile.view(-1).index_add_(0, places[entries] - start, values[entries])
        else:  # for so few numbers, NumPy's calls are several times quicker
            np.add.at(tile.numpy().ravel(), self.places[entries] - start, self.values[entries])


def _kind(scorer: Factored) -> str:
    return "cpu" if scorer.items.is_cpu else "other"
