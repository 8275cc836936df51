"""The task's results, evaluator and words."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from core.analysis.evaluation import Evaluation, Scored, compare_methods
from core.analysis.results import MODEL, Results
from core.tasks.task import FilterLabels, PredictionColumns, Task
from core.views.sentences.glossary import Words
from core.views.sentences.updates import Backtest
from core.wording import counted, times_in_100

from .problem import TEST, TRAIN, VALIDATION, StayingProblem

Scorer = Callable[[np.ndarray], np.ndarray]  # from users to scores; above 0 means staying


class StayingResults(Results):
    case = "user"
    methods = frozenset({"commonest"})
    metrics = "accuracy"

    @property
    def score_in_words(self) -> str:
        return f"The model tells who stays {times_in_100(self.test['accuracy'])}."

    @property
    def hidden_cases(self) -> str:
        return "users"


def scored(problem: StayingProblem, scorer: Scorer, users: np.ndarray) -> Scored:
    is_right = (scorer(users) > 0) == problem.stays[users]
    return Scored.from_cases({"accuracy": is_right}, "accuracy")


class Staying(Task[StayingProblem]):
    results = StayingResults
    metric = "accuracy"
    columns = PredictionColumns(names=("user", "prediction", "score"), subject="user")
    filters = FilterLabels(find="Find a user", only="Only the users in a file")
    words = Words(
        metrics={"accuracy": ("Accuracy", "The share of the answers that are right.")},
        in_everyday_words={"accuracy": "How often the answer is right"},
        successes={"accuracy": "Right answers in 100"},
        method_names={"commonest": "Always giving the commonest answer"},
    )

    def evaluate(self, problem: StayingProblem, scorers: Mapping[str, Scorer]) -> Evaluation:
        lead = problem.stays[problem.users(TRAIN)].mean() - 0.5
        methods = {**scorers, "commonest": lambda users: np.full(len(users), lead)}
        tested = problem.users(TEST)
        return compare_methods(
            test={name: scored(problem, scorer, tested) for name, scorer in methods.items()},
            validation=scored(problem, scorers[MODEL], problem.users(VALIDATION)),
            questions=problem.data.users.take(tested),
        )

    def question(self, summary: Mapping[str, Any]) -> str:
        return "From their first items, can a model tell which users will stay?"

    def about_predictions(self, table: pd.DataFrame) -> str:
        return f"There are answers for {counted(len(table), 'user')}."

    def about_backtest(self, backtest: Backtest) -> str:
        return f"The earlier run was right for {backtest[MODEL]['accuracy']:.0%} of the new users."


STAYING = Staying()
