"""Places for linked boxes: each has a cell of its own, and few links cross or pass behind one."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Cell = tuple[float, int]  # across and down. Every other row is one shorter, and so is shifted.
Pairs = tuple[tuple[int, int], ...]
Indices = NDArray[np.intp]

SPARE_CELLS = 1.2
CROSSING = 1.2
BEHIND_A_BOX = 5.0
SIDE_BY_SIDE = 0.5  # such a link has little room for its label
OFF_CENTRE = 0.05
ROW_HEIGHT = 0.62  # in widths of a cell
MOST_ARRANGED = 48
MOST_STARTS = 8
MOST_SWEEPS = 5
# The size of the search for one start, in boxes x cells x links x links, that all starts share.
EFFORT = 1_000_000


def arrange(
    keys: Sequence[str],
    links: Sequence[tuple[str, str]],
    columns: int,
    earlier: Mapping[str, Cell] | None = None,
) -> dict[str, Cell]:
    """If most boxes have an `earlier` cell, they keep it, so that an edit moves nothing else."""
    number = {key: place for place, key in enumerate(keys)}
    ends = ((number[start], number[end]) for start, end in links if start != end)
    pairs = tuple(sorted({(min(pair), max(pair)) for pair in ends}))
    kept = {number[key]: cell for key, cell in (earlier or {}).items() if key in number}
    is_kept = 2 * len(kept) > len(keys) and all(x <= columns - 1 for x, _ in kept.values())
    cells = _arranged(len(keys), pairs, columns, tuple(kept.items()) if is_kept else ())
    return dict(zip(keys, cells, strict=True))


@lru_cache(maxsize=64)
def _arranged(
    boxes: int, pairs: Pairs, columns: int, kept: tuple[tuple[int, Cell], ...]
) -> list[Cell]:
    fixed = dict(kept)
    if len(fixed) == boxes:
        return [fixed[box] for box in range(boxes)]
    least_rows = max((y + 1 for _, y in fixed.values()), default=3 if boxes > 3 else 1)
    cells = _cells(boxes if fixed else math.ceil(SPARE_CELLS * boxes), columns, least_rows)
    taken = {box: cells.index(cell) for box, cell in fixed.items()}
    free = [cell for cell in range(len(cells)) if cell not in taken.values()]
    moving = [box for box in _linked_together(boxes, pairs) if box not in fixed]
    places = np.zeros(boxes, np.intp)
    places[list(taken)] = list(taken.values())
    places[moving] = free[: len(moving)]
    if pairs and len(cells) <= SPARE_CELLS * MOST_ARRANGED + columns:
        places = _Search(cells, pairs).best(places, moving, np.array(free))
    return [cells[place] for place in places]


def _cells(least: int, columns: int, least_rows: int) -> list[Cell]:
    cells: list[Cell] = []
    row = 0
    while len(cells) < least or row < least_rows:
        cells += [(x + row % 2 / 2, row) for x in range(columns - row % 2)]
        row += 1
    return cells


def _linked_together(boxes: int, pairs: Pairs) -> list[int]:
    """Each box soon after one that it is linked to."""
    neighbours: list[list[int]] = [[] for _ in range(boxes)]
    for start, end in pairs:
        neighbours[start].append(end)
        neighbours[end].append(start)
    order: dict[int, None] = {}
    for first in range(boxes):
        waiting = [first]
        for box in waiting:
            if box not in order:
                order[box] = None
                waiting += neighbours[box]
    return list(order)


class _Search:
    """Moves one box at a time to its best cell, from several starts."""

    def __init__(self, cells: list[Cell], pairs: Pairs) -> None:
        self.starts, self.ends = np.array(pairs).T
        points = np.array(cells)
        steps = points[None] - points[:, None]  # from a cell to a cell
        across = steps[..., 0]
        down = steps[..., 1]
        self.length = np.hypot(across, ROW_HEIGHT * down) + SIDE_BY_SIDE * (down == 0)
        self.off_centre = np.hypot(*(points - points.mean(axis=0)).T)
        # For the line from a cell to a cell: on which side a third lies, and whether it is passed.
        turn = across[:, :, None] * down[:, None, :] - down[:, :, None] * across[:, None, :]
        self.side = np.sign(turn).astype(np.int8)
        self.passes = np.zeros(turn.shape, bool)
        for share in np.linspace(0.1, 0.9, 17):
            is_near = np.abs(share * across[:, :, None] - across[:, None, :]) < 0.42
            self.passes |= is_near & (np.abs(share * down[:, :, None] - down[:, None, :]) < 0.36)
        own = np.arange(len(cells))
        self.passes[own, :, own] = False
        self.passes[:, own, own] = False

    def best(self, first: Indices, moving: list[int], free: Indices) -> Indices:
        size = len(moving) * len(free) * len(self.starts) ** 2
        generator = np.random.default_rng(0)
        found = [self._improved(first, moving, free, MOST_SWEEPS if size < 10 * EFFORT else 1)]
        for _ in range(min(MOST_STARTS, EFFORT // size)):
            places = first.copy()
            places[moving] = generator.choice(free, len(moving), replace=False)
            found.append(self._improved(places, moving, free, MOST_SWEEPS))
        return found[int(self._costs(np.array(found)).argmin())]

    def _improved(self, places: Indices, moving: list[int], free: Indices, sweeps: int) -> Indices:
        for _ in range(sweeps):
            before = places
            for box in moving:
                # A box that has the cell gets this one's.
                tried = np.where(places == free[:, None], places[box], places)
                tried[:, box] = free
                places = tried[self._costs(tried).argmin()]
            if (places == before).all():
                break
        return places

    def _costs(self, tried: Indices) -> NDArray[np.float64]:
        starts = tried[:, self.starts]
        ends = tried[:, self.ends]
        triples = starts[:, :, None], ends[:, :, None], tried[:, None, :]
        sides = self.side[triples]
        parts = sides[:, :, self.starts] * sides[:, :, self.ends] < 0
        crossings = (parts & parts.transpose(0, 2, 1)).sum(axis=(1, 2)) / 2
        costs: NDArray[np.float64] = self.length[starts, ends].sum(axis=1) + CROSSING * crossings
        costs += BEHIND_A_BOX * self.passes[triples].sum(axis=(1, 2))
        costs += OFF_CENTRE * self.off_centre[tried].sum(axis=1)
        return costs
