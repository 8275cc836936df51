"""Which events train the model, and which are held out to judge it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from ..recipes.presets import check_heads, sequence_settings
from ..recipes.recipe import SequenceRecipe
from ..recipes.settings import SequenceSettings
from ..tables.notes import Notes
from ..wording import counted
from .dataset import Histories, ranges

MOST_VALIDATED = 10_000
FEWEST_STEPS = 3
# From this share of repeated events, items that a user has had stay among the candidates.
REPEATS_FROM = 0.01


@dataclass(frozen=True)
class Cases:
    """Held-out events. Each is predicted from the events from `starts` up to `ends`."""

    users: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    targets: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.users)

    def __getitem__(self, rows: slice) -> "Cases":
        return Cases(self.users[rows], self.starts[rows], self.ends[rows], self.targets[rows])


@dataclass(frozen=True)
class SequenceProblem:
    histories: Histories
    settings: SequenceSettings  # with the preset resolved
    # A row a user: the events at which validation and test begin, and whether it is validated.
    split: pd.DataFrame

    @cached_property
    def train_ends(self) -> NDArray[np.int64]:
        return self.split["validation"].to_numpy(np.int64)

    @cached_property
    def allows_repeats(self) -> bool:
        return self.histories.repeats >= REPEATS_FROM * len(self.histories.events)

    def cases(self, part: str) -> Cases:
        histories, test_starts = self.histories, self.split["test"].to_numpy(np.int64)
        if part == "validation":
            firsts, counts = self.train_ends, test_starts - self.train_ends
            counts = counts * self.split["validated"].to_numpy()
        else:
            firsts, counts = test_starts, histories.starts + histories.lengths - test_starts
        users = np.repeat(np.arange(len(counts)), counts)
        targets = histories.item_of[ranges(firsts, counts)]
        return Cases(users, histories.starts[users], firsts[users], targets)

    def as_tables(self) -> dict[str, pd.DataFrame]:
        return self.histories.as_tables() | {"split": self.split}

    @classmethod
    def from_tables(cls, tables: Mapping[str, pd.DataFrame], settings: SequenceSettings) -> Self:
        histories = Histories(tables["users"], tables["items"], tables["events"])
        return cls(histories, settings, tables["split"])


def pose_problem(histories: Histories, recipe: SequenceRecipe, notes: Notes) -> SequenceProblem:
    """Hold out each user's last event or basket for the test, and the one before for validation."""
    settings = sequence_settings(recipe.settings, float(histories.lengths.mean()))
    check_heads(settings)
    steps, ends = histories.events["step"].to_numpy(), histories.starts + histories.lengths
    last = steps[ends - 1]
    judged = last - steps[histories.starts] + 1 >= FEWEST_STEPS
    validation = np.where(judged, np.searchsorted(steps, last - 1), ends)
    unit = "baskets" if recipe.data.basket else "events"
    if not judged.any() or (validation - histories.starts).max() < 2 or len(histories.items) < 2:
        raise InputError(
            recipe.data.events,
            f"There is too little to learn from. It takes two items, and a user with four {unit}: "
            "two to train on, one to validate and one to test.",
            "Check which columns are the user and the item, or add data.",
        )
    if short := int((~judged).sum()):
        notes.add(f"{counted(short, 'user')} with fewer than {FEWEST_STEPS} {unit} only train.")
    validated = np.zeros(len(ends), dtype=bool)
    validated[np.random.default_rng(0).permutation(np.flatnonzero(judged))[:MOST_VALIDATED]] = True
    test = np.where(judged, np.searchsorted(steps, last), ends)
    split = pd.DataFrame({"validation": validation, "test": test, "validated": validated})
    problem = SequenceProblem(histories, settings, split)
    notes.add(
        "Users come back to items, so those that they have had can be recommended again."
        if problem.allows_repeats
        else "Users hardly repeat an item, so those that they have had are not recommended."
    )
    return problem
