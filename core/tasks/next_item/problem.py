"""Which events train the model, and which are held out to judge it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...analysis.projection import Embedded, sampled_rows
from ...data.histories.histories import Histories, count_repeats, ranges
from ...data.histories.meaning.goal import COUNTS, LEAD_UP_EVENTS
from ...data.histories.sequences import Sequences
from ...data.histories.turnover import about_quick_turnover
from ...errors import InputError
from ...fixes import Fix
from ...recipes.data import SequenceData
from ...tables.notes import Notes
from ...tables.several import name_of
from ...wording import counted
from . import splits
from .results import GoalResults
from .settings import NextItemSettings

CUTOFF = 10
HIT = f"hit@{CUTOFF}"
METRIC = f"ndcg@{CUTOFF}"
FEW_TESTED = 30
# From this share of repeated events, items that a user has had stay among the candidates.
REPEATS_FROM = 0.01
FORESIGHT = (
    "The model also learns from other users' later events, so it can score several times higher "
    "in the test than it will on what really comes next."
)
TEST_BY_TIME = Fix.of("Test on the latest period", "settings", "split", value="time")


@dataclass(frozen=True)
class Cases:
    """Held-out events. Each is predicted from the events from `starts` up to `ends`."""

    users: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    targets: NDArray[np.int64]
    moments: NDArray[np.float64] | None = None  # when each is asked; see `sequences`

    def __len__(self) -> int:
        return len(self.users)

    def __getitem__(self, rows: slice | NDArray[np.int64]) -> "Cases":
        moments = None if self.moments is None else self.moments[rows]
        return Cases(
            self.users[rows], self.starts[rows], self.ends[rows], self.targets[rows], moments
        )

    def tally(self, owners: NDArray[np.int64], earned: np.ndarray) -> np.ndarray:
        """Each user's total of what `owners` earned, and their number of cases.

        A user's basket is resampled as a whole.
        """
        users, counts = np.unique(self.users, return_counts=True)
        totals = np.bincount(users.searchsorted(owners), earned, len(users))
        return np.column_stack([totals, counts])

    def of_some_users(self, most: int) -> "Cases":
        users = np.unique(self.users)
        return self[np.flatnonzero(np.isin(self.users, users[sampled_rows(len(users), most)]))]


@dataclass(frozen=True)
class NextItemProblem:
    given: Histories
    settings: NextItemSettings  # with the preset resolved
    split: pd.DataFrame  # see splits.py

    reusable_split: ClassVar[None] = None  # the split follows from the settings alone

    @property
    def data(self) -> Histories:
        return self.given

    @cached_property
    def histories(self) -> Histories:
        """Without the items' features, if the settings leave those out."""
        return self.given if self.settings.item_features else self.given.without_features()

    @cached_property
    def train_ends(self) -> NDArray[np.int64]:
        return self.split["train_end"].to_numpy(np.int64)

    @cached_property
    def training_counts(self) -> NDArray[np.int64]:
        items = self.histories.item_of[self.counting(self.training_events())]
        return np.bincount(items, minlength=len(self.histories.items))

    @cached_property
    def allows_repeats(self) -> bool:
        if self.settings.repeats != "auto":
            return self.settings.repeats == "allow"
        # Only the first runs store "auto". They counted all events, and must answer as they did.
        return self.histories.repeats >= REPEATS_FROM * len(self.histories.events)

    @property
    def training_repeats(self) -> float:
        """The share of the training events that are of an item which their user has had before."""
        events = self.counting(self.training_events())
        users = self.histories.events["user"].to_numpy()[events]
        repeats = count_repeats(users, self.histories.item_of[events], len(self.histories.items))
        return repeats / max(len(events), 1)

    def training_events(self) -> NDArray[np.int64]:
        return ranges(self.histories.starts, self.train_ends - self.histories.starts)

    def trained_after(self, moments: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each moment, the share of the training events that are later."""
        times = self._training_times
        return 1 - times.searchsorted(moments, "right") / len(times)

    @cached_property
    def _training_times(self) -> NDArray[np.float64]:
        assert self.histories.times is not None
        return np.sort(self.histories.times[self.training_events()])

    def counting(self, events: NDArray[np.int64]) -> NDArray[np.int64]:
        return events[self.histories.is_goal[events]] if self.histories.has_goal else events

    @cached_property
    def is_target(self) -> NDArray[np.bool_] | None:
        """With a goal, the events whose items the model learns to predict."""
        return self.histories.targets_before(self.train_ends) if self.histories.has_goal else None

    def cases(self, part: str) -> Cases:
        histories = self.histories
        is_stored = part in self.split  # earlier releases had no `blending`
        firsts = self.split[part if is_stored else "validation"].to_numpy(np.int64)
        ends = histories.ends if part == "test" else self.split["validation_end"].to_numpy(np.int64)
        events = self.counting(ranges(firsts, ends - firsts))
        users = histories.events["user"].to_numpy()[events].astype(np.int64)
        known_ends = splits.before_lead_up(histories, firsts[users])
        cases = Cases(users, histories.starts[users], known_ends, histories.item_of[events])
        times = histories.times
        if times is None or self.settings.split != "time":
            return cases
        known = self.split["validation_end" if part == "test" else "train_end"].to_numpy(np.int64)
        period_start = times[known[known > histories.starts] - 1].max()
        return replace(cases, moments=np.maximum(times[cases.ends - 1], period_start))

    def whole_cases(self, users: NDArray[np.int64]) -> Cases:
        """These users' whole histories, without a target."""
        histories = self.histories
        return Cases(users, histories.starts[users], histories.ends[users], np.zeros_like(users))

    def on_everything(self, histories: Histories | None = None) -> Self:
        """With nothing held out, of these histories or of later ones."""
        histories = histories or self.given
        repeats = {"repeats": "allow" if self.allows_repeats else "exclude"}
        split = pd.DataFrame(dict.fromkeys(self.split.columns, histories.ends))
        return type(self)(histories, self.settings.model_copy(update=repeats), split)

    def allowing_repeats(self) -> Self:
        return replace(self, settings=self.settings.model_copy(update={"repeats": "allow"}))

    def sequences(self, cases: Cases) -> Sequences:
        """A held-out event's own time is never used, since it gives away a part of the answer.

        Unless the cases have moments, a whole history is asked at the data's last moment, and
        one that is cut off at its last known event.
        """
        whole = self._whole
        now = cases.moments
        if now is None and whole.times is not None and whole.now is not None:
            is_whole = cases.ends == whole.ends[cases.users]
            now = np.where(is_whole, whole.now[cases.users], whole.times[cases.ends - 1])
        return whole.between(cases.starts, cases.ends, now)

    @cached_property
    def _whole(self) -> Sequences:
        return Sequences.whole(self.histories)

    def exclude_seen(self, scores: np.ndarray, sequences: Sequences) -> None:
        """The score of each item that is `barred` in its row becomes -inf."""
        if self.bars_any:
            self.barred(sequences).mask_seen(scores)

    @cached_property
    def bars_any(self) -> bool:
        goal = self.histories.goal
        return not self.allows_repeats or bool(goal and goal.is_rejection.any())

    def barred(self, sequences: Sequences) -> Sequences:
        """The events whose items are not recommended."""
        return sequences.rejected() if self.allows_repeats else sequences.had()

    def embedded(self, results: Mapping[str, pd.DataFrame]) -> Embedded:
        histories = self.histories
        items = histories.known_items
        measures = {"events": np.bincount(histories.item_of, minlength=len(items))}
        return Embedded(
            "item", items, "category", [], histories.traits, measures, measures["events"]
        )

    def as_tables(self) -> dict[str, pd.DataFrame]:
        return self.given.as_tables() | {"split": self.split}

    @classmethod
    def from_tables(cls, tables: Mapping[str, pd.DataFrame], settings: NextItemSettings) -> Self:
        return cls(Histories.from_tables(tables), settings, tables["split"])


def hold_out(
    histories: Histories, data: SequenceData, settings: NextItemSettings, notes: Notes
) -> NextItemProblem:
    """Split the histories, and refuse those that are too few to learn from."""
    if settings.split == "time":
        split = splits.by_time(histories, settings.held_out, notes)
    else:
        split = splits.by_last_events(histories)
    problem = NextItemProblem(histories, settings, split)
    if settings.repeats == "auto":
        repeats = "allow" if problem.training_repeats >= REPEATS_FROM else "exclude"
        problem = replace(problem, settings=settings.model_copy(update={"repeats": repeats}))
    untested = int((split["test"] == histories.ends).sum())
    unit = "baskets" if data.basket else "events"
    if histories.has_goal:
        unit += " that count"
    if untested == len(split) or not _has_a_target(problem) or len(histories.items) < 2:
        raise InputError(
            name_of(data.events),
            f"There is too little to learn from. It takes two items, and a user with four {unit}: "
            "two to train on, one to validate and one to test.",
            "Let more kinds of event count (`data.goal`), or add data."
            if histories.has_goal
            else "Check which columns are the user and the item, or add data.",
        )
    if untested:
        lack = f"fewer than {splits.FEWEST_STEPS} {unit}"
        if settings.split == "time":
            lack = "nothing to predict in the test period"
        notes.add(f"{counted(untested, 'user')} with {lack} cannot be tested.")
    tested = len(split) - untested
    if tested < FEW_TESTED:
        notes.warn(f"Only {counted(tested, 'user')} can be tested, so the scores say little.")
    if len(histories.items) <= 2 * CUTOFF:
        notes.warn(f"With {len(histories.items)} items, {CUTOFF} guesses can hardly miss.")
    turnover = about_quick_turnover(histories) if settings.split == "last" else None
    if turnover:
        notes.warn(f"{turnover} {FORESIGHT}", TEST_BY_TIME)
    notes.add(_about_repeats(problem))
    goal = goal_results(problem)
    if goal and goal.about_lead_ups:
        notes.add(goal.about_lead_ups)
    if histories.features and not settings.item_features:
        notes.add("The items' features are switched off in the settings.")
    return problem


def _has_a_target(problem: NextItemProblem) -> bool:
    histories = problem.histories
    if problem.is_target is None:
        return bool((problem.train_ends - histories.starts).max() >= 2)
    first_steps = np.repeat(histories.steps[histories.starts], histories.lengths)
    return bool((problem.is_target & (histories.steps > first_steps)).any())


def goal_results(problem: NextItemProblem) -> GoalResults | None:
    histories = problem.histories
    if histories.goal is None:
        return None
    events = np.flatnonzero(histories.is_goal)
    kinds = [name for name in histories.kinds["name"][histories.goal.is_goal] if name != COUNTS]
    return GoalResults(
        kinds=sorted(kinds, key=lambda name: (len(name), name)),  # "rating 10" after "rating 9"
        led_up_to=float((histories.lead_up_starts[events] != events).mean()),
        reach=f"{LEAD_UP_EVENTS} events" if histories.times is None else "a day",
    )


def _about_repeats(problem: NextItemProblem) -> str:
    repeats = problem.histories.repeats
    share = problem.training_repeats
    kept = "can be recommended again" if problem.allows_repeats else "are not recommended"
    missed = " A held-out repeat is a miss." if repeats and not problem.allows_repeats else ""
    return (
        f"{share:.1%} of the training events are repeats. Items that a user has had {kept}.{missed}"
    )


def order_within_baskets(
    histories: Histories, events: NDArray[np.int64] | slice, rng: np.random.Generator
) -> NDArray[np.int64]:
    """A new order for these events inside each basket. A view stays before its item's purchase."""
    steps = histories.steps[events]
    if not histories.has_looks:
        return np.argsort(steps + rng.random(len(steps)))
    offsets = rng.random(len(histories.known_items))[histories.item_of[events]]
    return np.argsort(steps + offsets, kind="stable")


def shuffled_within_baskets(
    histories: Histories, rng: np.random.Generator
) -> NDArray[np.int64] | slice:
    """An index of all events."""
    every = slice(None)
    return order_within_baskets(histories, every, rng) if histories.has_baskets else every
