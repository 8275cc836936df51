"""Held-out cases as the lists are asked them, and each user's first items."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeVar

import numpy as np
import torch
from scipy import sparse

from ....analysis.leaders import best_by_owner
from ....data.histories.sequences import DAY, Sequences
from ....learning.cores import CPU, on_all_cores
from ....learning.stages import report_scored
from ..problem import Cases, NextItemProblem
from ..ranking.first_places import first_items
from ..ranking.top import Top
from ..scorers import Factored, Reranked, Scorer, best_columns
from .kinds import HORIZON, ListKind, keep_to_list

BLOCK_SCORES = 2**22
MOST_USERS = 1024
SITTING = 3600  # seconds
Result = TypeVar("Result")


@dataclass(frozen=True)
class HeldOut:
    problem: NextItemProblem
    cases: Cases
    asked: Cases  # one for each user
    device: torch.device = CPU  # of the model

    @classmethod
    def of(
        cls, problem: NextItemProblem, part: str, most_users: int, device: torch.device = CPU
    ) -> Self:
        """With dates, a user is asked at a random moment of the 30 days before they came back.

        So is a real list: it is made today, for a visit that is still to come. The moment is never
        before the user's last known event.
        """
        cases = _of_later_visits(problem.cases(part), problem).of_some_users(most_users)
        asked = cases[np.unique(cases.users, return_index=True)[1]]
        times = problem.histories.times
        if times is None:
            return cls(problem, cases, asked, device)
        back = times[asked.ends]
        longest = np.minimum(back - times[asked.ends - 1], HORIZON * DAY)
        before = np.random.default_rng(0).random(len(asked)) * longest
        asked = replace(asked, moments=back - np.maximum(before, 1))
        # In order of time, the users of a block share the days whose trends they need.
        return cls(problem, cases, asked[np.argsort(back, kind="stable")], device)

    @cached_property
    def rows(self) -> np.ndarray:
        """For each case, its user's place in `asked`."""
        return self._places[self.cases.users]

    @cached_property
    def sequences(self) -> Sequences:
        return self.problem.sequences(self.asked)

    def by_blocks(self, work: Callable[[slice], Result]) -> list[Result]:
        """`work` gets some places in `asked`, whose scores of all items fit in memory together."""
        height = int(np.clip(BLOCK_SCORES // len(self.problem.histories.items), 16, MOST_USERS))
        spans = [slice(first, first + height) for first in range(0, len(self.asked), height)]
        # The first goes alone, since it counts what all of them need.
        found = [work(spans[0])]
        with closing(on_all_cores(work, spans[1:], self.device)) as others:
            for span, result in zip(spans[1:], others, strict=True):
                found.append(result)
                report_scored(span.stop, len(self.asked))
        return found

    def top(self, scorer: Scorer, kind: ListKind, most: int) -> Top:
        if kind == "next" and isinstance(scorer, Factored | Reranked):
            return first_items(scorer, self.asked, self.problem, most)

        def of_block(some: slice) -> tuple[np.ndarray, np.ndarray]:
            scores = scorer(self.asked[some])
            sequences = self.sequences[some]
            if kind == "again":
                return _best_of_those_had(scores, sequences, self.problem, most)
            keep_to_list(kind, scores, sequences, self.problem)
            return best_columns(scores, most)

        return Top.stacked(self.by_blocks(of_block))

    def hits(self, top: Top) -> np.ndarray:
        """(users, places): whether the user then had the item."""
        rows = np.repeat(np.arange(len(top.items)), top.items.shape[1])
        hits = self._targets[rows, top.items.ravel()].reshape(top.items.shape)
        return np.asarray((hits > 0) & top.is_filled)

    @cached_property
    def _targets(self) -> sparse.csr_array:
        shape = len(self.asked), len(self.problem.histories.items)
        return sparse.csr_array((np.ones(len(self.cases)), (self.rows, self.cases.targets)), shape)

    @cached_property
    def _places(self) -> np.ndarray:
        places = np.zeros(len(self.problem.histories.users), np.int64)
        places[self.asked.users] = np.arange(len(self.asked))
        return places


def _of_later_visits(cases: Cases, problem: NextItemProblem) -> Cases:
    """Without those that only continue a sitting, unless that is what most of them do."""
    times = problem.histories.times
    if times is None:
        return cases
    later = np.flatnonzero(times[cases.ends] - times[cases.ends - 1] > SITTING)
    return cases[later] if 2 * len(later) >= len(cases) else cases


def _best_of_those_had(
    scores: np.ndarray, sequences: Sequences, problem: NextItemProblem, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """What `keep_to_list` leaves of a row is too little to go through all of it."""
    users, items = scores.shape
    problem.exclude_seen(scores, sequences)
    had = sequences.counting()
    rows, columns = np.divmod(np.unique((had.rows * items + had.items)[had.items < items]), items)
    return best_by_owner(rows, columns, scores[rows, columns], users, min(most, items))
