"""The classes of a network's nodes, as a task."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

from ...analysis.results import MODEL
from ...views.address import Address
from ...views.blocks import Block
from ...views.trained_run import TrainedRun
from ...wording import counted, listed, named, one
from ..examples import GOOD_AND_BAD, draw_examples
from ..task import Example, FilterLabels, PredictionColumns, Task
from .results import ClassificationResults

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from scipy import sparse

    from ...analysis.evaluation import Evaluation
    from ...views.sentences.updates import Backtest
    from .evaluation import Scorer
    from .predictions import LabelledProblem

MOST_NAMED = 5
NODE_COLUMNS = PredictionColumns(
    names=("id", "name", "prediction", "confidence"),
    subject="id",
    subject_name="name",
    has_shares=True,
    may_have_more=True,
)
NODE_FILTERS = FilterLabels(find="Find by id or name", only="Only the ids in a file")


class NodeProblem(Protocol):
    """What both tasks about a network's nodes need of a model's problem."""

    @property
    def nodes(self) -> "pd.DataFrame":
        """The id and name of each."""

    @property
    def features(self) -> "sparse.csr_array": ...

    @property
    def split(self) -> Mapping[str, "np.ndarray"]:
        """By part: its nodes, or without labels its rows of (node, neighbour, negative)."""

    def by_node(self, names: list[str], confidence: "np.ndarray") -> "pd.DataFrame":
        """The table of predictions, as a run stores it."""

    def predictions(self, results: Mapping[str, "pd.DataFrame"]) -> "pd.DataFrame":
        """A row for each node: id, name, prediction, evidence, and with labels a few more."""


class Classification(Task["LabelledProblem"]):
    results = ClassificationResults
    metric = "macro_f1"
    paper_metrics = ("micro_f1", "nmi")
    columns = NODE_COLUMNS
    held_out = "the held-out labels"
    filters = NODE_FILTERS
    examples_drawn = GOOD_AND_BAD

    def evaluate(self, problem: "LabelledProblem", scorers: Mapping[str, "Scorer"]) -> "Evaluation":
        from .evaluation import evaluate

        return evaluate(problem, scorers)

    def renamed(
        self,
        tables: Mapping[str, "pd.DataFrame"],
        problem: "LabelledProblem",
        classes: Mapping[str, str],
    ) -> Mapping[str, "pd.DataFrame"]:
        from .renaming import renamed_tables

        return renamed_tables(tables, problem, classes)

    def question(self, summary: Mapping[str, Any]) -> str:
        sizes = summary["classes"]
        names = [named(name, 40) for name in sorted(sizes, key=lambda name: -sizes[name])]
        if len(names) > MOST_NAMED:
            others = counted(len(names) - MOST_NAMED + 1, "other class")
            names = [*names[: MOST_NAMED - 1], f"one of {others}"]
        return (
            f"From {one(summary['target'])} and what it is linked to, can a model tell whether it "
            f"belongs to {listed(names, 'or')}?"
        )

    def about_predictions(self, table: "pd.DataFrame") -> str:
        said = super().about_predictions(table)
        guesses = int(table["confidence"].isna().sum())
        if guesses:
            said += f" Of those, {guesses:,} have nothing to go on, and so no confidence."
        return said

    def about_backtest(self, backtest: "Backtest") -> str:
        own = backtest[MODEL]
        return (
            f"On {counted(int(own['cases']), 'newly labelled node')}, the earlier run would have "
            f"scored {own['micro_f1']:.2f} (Micro-F1) and {own['macro_f1']:.2f} (Macro-F1)."
        )

    def details(self, run: TrainedRun["LabelledProblem", object], address: Address) -> list[Block]:
        from .views import details

        return details(run, address)

    def examples(self, run: TrainedRun["LabelledProblem", object]) -> list[Example]:
        from .sentences import about_prediction

        tested = run.problem.predictions(run.tables).query("part == 'test'")
        drawn = tested.loc[draw_examples(tested["label"] == tested["prediction"])]
        return [
            Example({"node": own["id"]}, after=about_prediction(own) if own["evidence"] else "")
            for _, own in drawn.iterrows()
        ]

    def score_tallies(self, sums: "np.ndarray") -> "np.ndarray":
        from .metrics import macro_f1

        return macro_f1(sums)


CLASSIFICATION = Classification()
