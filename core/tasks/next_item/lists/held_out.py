"""Held-out cases as the lists are asked them, and each user's first items."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ....data.histories.sequences import DAY, Sequences
from ....learning.products import on_device
from ..problem import Cases, NextItemProblem
from ..scorers import Factored, Scorer, best_columns
from .kinds import HORIZON, ListKind, keep_to_list

BLOCK_SCORES = 2**22
MOST_USERS = 1024


class Top(NamedTuple):
    """Each is (users, places), best first. A place with the score -inf is empty."""

    items: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True)
class HeldOut:
    problem: NextItemProblem
    cases: Cases
    asked: Cases  # one for each user

    @classmethod
    def of(cls, problem: NextItemProblem, part: str, most_users: int) -> Self:
        """With dates, a user is asked at a random moment of the 30 days before they came back.

        So is a real list: it is made today, for a visit that is still to come. The moment is never
        before the user's last known event.
        """
        cases = problem.cases(part).of_some_users(most_users)
        asked = cases[np.unique(cases.users, return_index=True)[1]]
        times = problem.histories.times
        if times is None:
            return cls(problem, cases, asked)
        back = times[asked.ends]
        longest = np.minimum(back - times[asked.ends - 1], HORIZON * DAY)
        before = np.random.default_rng(0).random(len(asked)) * longest
        asked = replace(asked, moments=back - np.maximum(before, 1))
        # In order of time, the users of a block share the days whose trends they need.
        return cls(problem, cases, asked[np.argsort(back, kind="stable")])

    @cached_property
    def rows(self) -> np.ndarray:
        """For each case, its user's place in `asked`."""
        return self._places[self.cases.users]

    @cached_property
    def sequences(self) -> Sequences:
        return self.problem.sequences(self.asked)

    def blocks(self) -> Iterator[slice]:
        height = int(np.clip(BLOCK_SCORES // len(self.problem.histories.items), 16, MOST_USERS))
        return (slice(first, first + height) for first in range(0, len(self.asked), height))

    def remembering(self, model: Factored) -> Factored:
        """The same model, which reads each of these histories only once."""
        vectors = torch.cat([model.users(self.asked[some]) for some in self.blocks()])

        def users(asked: Cases) -> Tensor:
            return vectors.index_select(0, *on_device(vectors.device, self._places[asked.users]))

        return replace(model, users=users)

    def top(self, scorer: Scorer, kind: ListKind, most: int) -> Top:
        found = []
        for some in self.blocks():
            scores = scorer(self.asked[some])
            keep_to_list(kind, scores, self.sequences[some], self.problem)
            found.append(best_columns(scores, most))
        return Top(*(np.concatenate(part) for part in zip(*found, strict=True)))

    def hits(self, top: Top) -> np.ndarray:
        """(users, places): whether the user then had the item."""
        rows = np.repeat(np.arange(len(top.items)), top.items.shape[1])
        hits = self._targets[rows, top.items.ravel()].reshape(top.items.shape)
        return np.asarray((hits > 0) & (top.scores > -np.inf))

    @cached_property
    def _targets(self) -> sparse.csr_array:
        shape = len(self.asked), len(self.problem.histories.items)
        return sparse.csr_array((np.ones(len(self.cases)), (self.rows, self.cases.targets)), shape)

    @cached_property
    def _places(self) -> np.ndarray:
        places = np.zeros(len(self.problem.histories.users), np.int64)
        places[self.asked.users] = np.arange(len(self.asked))
        return places
