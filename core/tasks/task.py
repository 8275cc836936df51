"""What a task gives the runs, the commands and the screens. Importing one must be quick."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ..analysis.results import Results
from ..views.address import Address, Changes, about
from ..views.blocks import Block
from ..views.questions import PredictQuestion
from ..views.sentences.glossary import Words
from ..views.trained_run import TrainedRun
from ..wording import counted

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from ..analysis.evaluation import Evaluation
    from ..tables.notes import Notes
    from ..views.sentences.updates import Backtest

Problem_contra = TypeVar("Problem_contra", contravariant=True)


@dataclass(frozen=True)
class PredictionColumns:
    """Of the table that `predict` writes."""

    names: tuple[str, ...]
    subject: str  # the column with the id of whom a row is about
    subject_name: str | None = None
    # If a subject has several answers, ranked: the column with their ids, and the address's key.
    answer: tuple[str, str] | None = None
    earlier_lengths: tuple[int, ...] = ()  # earlier releases wrote only so many of the names
    has_shares: bool = False  # whether its fractions are shown as percentages
    may_have_more: bool = False  # such as one for each class
    sometimes: tuple[str, ...] = ()  # those that an option adds at the end

    def is_header(self, columns: Sequence[str]) -> bool:
        """A table with any further column holds the user's own work."""
        if self.may_have_more:
            return tuple(columns[: len(self.names)]) == self.names
        every = (*self.names, *self.sometimes)
        lengths = (len(every), len(self.names), *self.earlier_lengths)
        return any(tuple(columns) == every[:length] for length in lengths)

    def question_of(self, row: "pd.Series") -> Changes:
        changes = about(row[self.subject]) | {"scorer": None, "view": None}
        if self.answer:
            column, key = self.answer
            changes[key] = row[column]
        return changes


@dataclass(frozen=True)
class FilterLabels:
    """What the Predict screen calls its controls."""

    find: str
    only: str
    count: str | None = None  # None if a subject has one answer
    category: str = "Only those put in"
    not_category: str = "Not those put in"
    new_only: str = "Only the new ones"  # that later files bring


@dataclass(frozen=True)
class Example:
    """A question from the test, for a report."""

    address: Address
    before: str = ""  # what is said before the answer
    after: str = ""


class Task(ABC, Generic[Problem_contra]):
    results: type[Results]
    metric: str  # the main one, by which a run's results are told from another task's
    paper_metrics: Sequence[str] = ()  # those that a comparison of models shows after the main one
    columns: PredictionColumns
    filters: FilterLabels
    words: Words = Words()  # for the metrics and methods that the glossary lacks
    held_out: str = ""  # what a tested model has not learned from, and a refitted one has
    examples_drawn: str = ""  # how `examples` chooses

    @abstractmethod
    def evaluate(self, problem: Problem_contra, scorers: Mapping[str, Any]) -> "Evaluation":
        """Test the scorers and the task's baselines on the problem's held-out cases.

        MODEL is what the run answers with, and ALONE its model if that is a blend. Each task has
        its own type of scorer, and imports its evaluator here, since that is slow to load.
        """

    @abstractmethod
    def question(self, summary: Mapping[str, Any]) -> str:
        """What a run is asked, for someone who knows nothing of models."""

    def about_predictions(self, table: "pd.DataFrame") -> str:
        """The headline of Predict's rows, for a task without `questions`."""
        return f"The table has {counted(len(table), 'answer')}."

    @abstractmethod
    def about_backtest(self, backtest: "Backtest") -> str:
        """How an earlier run would have done on what came later."""

    def details(self, run: TrainedRun[Problem_contra, object], address: Address) -> list[Block]:
        """Its own part of Results."""
        return []

    def questions(self) -> Sequence[PredictQuestion]:
        """Those that Predict offers. Without any, it shows the table of answers."""
        return []

    def examples(self, run: TrainedRun[Problem_contra, object]) -> list[Example]:
        return []

    def renamed(
        self,
        tables: Mapping[str, "pd.DataFrame"],
        problem: Problem_contra,
        classes: Mapping[str, str],
    ) -> Mapping[str, "pd.DataFrame"]:
        """The tables of a stored test that hold names, with the ones that the problem has now.

        `classes` has each class's name by the one that it was trained under.
        """
        return {}

    def score_tallies(self, sums: "np.ndarray") -> "np.ndarray":
        """The main metric from the column sums of a run's tally, with a row for each resample."""
        from ..analysis.intervals import mean_score

        return mean_score(sums)


class Relates(ABC):
    """A task that lists what goes with an item, follows it, or is like it."""

    @abstractmethod
    def related(self, problem: Any, item: str, count: int, notes: "Notes") -> "pd.DataFrame":
        """`item` is an id or a whole name. The `notes` say why a list is empty."""
