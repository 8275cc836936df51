"""Cases in blocks of users. The items of a basket share their history, so it is scored once."""

import math
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from typing import Self, TypeVar

import numpy as np
from scipy import sparse

from ....data.histories.sequences import Indices, Sequences
from ....learning.cores import cores_for, on_all_cores
from ....learning.stages import report_scored
from ..problem import Cases, NextItemProblem
from ..scorers import Factored
from .tiles import LANES, Tiles, users_at_once
from .top import Top

# So few users are not worth a core of their own.
FEWEST_USERS = 128
Result = TypeVar("Result")


@dataclass(frozen=True)
class Block:
    asked: Cases  # one for each user
    seen: sparse.csr_array  # (users, items): those that cannot be recommended
    rows: Indices  # for each case, its user's place in `asked`
    targets: Indices

    @classmethod
    def of(cls, cases: Cases, problem: NextItemProblem) -> Self:
        is_first = _is_first(cases)
        asked = cases[np.flatnonzero(is_first)]
        return cls(asked, seen_items(asked, problem), np.cumsum(is_first) - 1, cases.targets)

    def __getitem__(self, users: Indices) -> "Block":
        """`users` ascend."""
        is_kept = np.isin(self.rows, users)
        rows = users.searchsorted(self.rows[is_kept])
        return Block(self.asked[users], self.seen[users], rows, self.targets[is_kept])

    def tiles(self, scorer: Factored) -> Tiles:
        return Tiles.of(scorer, scorer.users(self.asked), self.seen, scorer.added(self.asked))

    def hits(self, top: Top) -> np.ndarray:
        """(users, places): how many of the user's cases have the item as their target."""
        is_hit = (top.items[self.rows] == self.targets[:, None]) & top.is_filled[self.rows]
        cases, places = is_hit.nonzero()
        hits = np.zeros(top.items.shape, np.float32)
        np.add.at(hits, (self.rows[cases], places), 1)
        return hits


def in_turn(
    work: Callable[[Block], Result], cases: Cases, problem: NextItemProblem, height: int
) -> Generator[Result, None, None]:
    """The results for blocks of at most `height` users."""
    parts = _parts(cases, height, cores=1)
    return _reported((work(Block.of(part, problem)) for part in parts), parts)


def tiled(
    work: Callable[[Block], Result], cases: Cases, problem: NextItemProblem, scorer: Factored
) -> Generator[Result, None, None]:
    """The results for blocks of a tile's width. On a CPU, each core takes a block."""
    device = scorer.items.device
    cores = cores_for(device)
    parts = _parts(cases, users_at_once(scorer, cores), cores)
    if len(parts) > 1:
        scorer.added(cases[:1])  # it counts on first use, which would keep the other cores waiting
    results = on_all_cores(lambda part: work(Block.of(part, problem)), parts, device)
    return _reported(results, parts)


def seen_items(asked: Cases, problem: NextItemProblem) -> sparse.csr_array:
    if not problem.bars_any:
        return sparse.csr_array((len(asked), len(problem.histories.items)), dtype=np.float32)
    return barred_items(problem.sequences(asked), problem)


def barred_items(sequences: Sequences, problem: NextItemProblem) -> sparse.csr_array:
    """The items that cannot be recommended, each once."""
    items = len(problem.histories.items)
    sequences = problem.barred(sequences)
    seen = sequences.as_matrix(np.ones(len(sequences.items)), len(problem.histories.known_items))
    seen.sum_duplicates()
    return seen[:, :items] if seen.shape[1] > items else seen


def _is_first(cases: Cases) -> np.ndarray:
    """A user's cases follow each other."""
    return np.asarray(np.diff(cases.users, prepend=-1) != 0)


def _parts(cases: Cases, height: int, cores: int) -> list[Cases]:
    """Of nearly equal size, and as many for each core."""
    bounds = np.append(np.flatnonzero(_is_first(cases)), len(cases))
    users = len(bounds) - 1
    cores = int(np.clip(users // FEWEST_USERS, 1, cores))
    count = math.ceil(users / (height * cores)) * cores
    even = min(math.ceil(users / (count * LANES)) * LANES, height)
    cuts = [*range(0, users, even), users]
    return [cases[first:last] for first, last in pairwise(bounds[cuts])]


def _reported(
    results: Generator[Result, None, None], parts: list[Cases]
) -> Generator[Result, None, None]:
    done = np.cumsum([_is_first(part).sum() for part in parts]).tolist()
    with closing(results):
        for users, result in zip(done, results, strict=True):
            yield result
            report_scored(users, done[-1])
