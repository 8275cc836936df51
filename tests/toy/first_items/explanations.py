"""The trained model, with its answers and their reasons."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from core.analysis.results import MODEL
from core.data.histories.later.update import Update
from core.learning.predict_options import PredictOptions
from core.tables.later.changes import Changes
from core.views.answers import Attribution
from core.views.sentences.updates import Backtest
from core.wording import named

from ..staying.problem import StayingProblem
from ..staying.task import scored


@dataclass(frozen=True)
class FirstItemsExplainer:
    problem: StayingProblem
    weights: np.ndarray  # of each item

    def scores(self, users: np.ndarray) -> np.ndarray:
        return np.asarray(self.weights[self.problem.first_items[users]].sum(axis=1))

    def answers(self) -> pd.DataFrame:
        ids = self.choices["id"]
        scores = self.scores(np.arange(len(ids)))
        predictions = np.where(scores > 0, "staying", "leaving")
        return pd.DataFrame({"user": ids, "prediction": predictions, "score": scores})

    def attribution(self, user: int) -> Attribution:
        own = self.answers().iloc[user]
        items = self.problem.first_items[user]
        names = self.problem.data.known_items["name"].to_numpy()[items]
        reasons = pd.DataFrame({"reason": names, "contribution": self.weights[items]})
        sentence = f"User {named(own['user'])} is {named(own['prediction'])} ({own['score']:+.2f})."
        return Attribution(sentence, reasons, "The score", lambda: {"score": float(own["score"])})

    def check(self) -> None:
        if len(self.weights) != len(self.problem.data.known_items):
            raise ValueError("its weights are of other items")

    @property
    def choices(self) -> pd.DataFrame:
        users = self.problem.data.users
        return users.assign(name=users["id"])

    @property
    def categories(self) -> list[str]:
        return []

    def predict(self, options: PredictOptions) -> pd.DataFrame:
        return self.answers()[options.allows(self.choices)]

    def with_later_files(self, update: Update) -> tuple[Self, Changes]:
        histories, changes = update.for_answers(uses_features=False)
        return replace(self, problem=replace(self.problem, data=histories)), changes

    def backtest(self, update: Update) -> Backtest:
        later, _ = self.with_later_files(update)
        newcomers = np.arange(len(self.choices), len(later.choices))
        if not len(newcomers):
            return {}
        accuracy = scored(later.problem, later.scores, newcomers).metrics["accuracy"]
        return {MODEL: {"cases": len(newcomers), "accuracy": accuracy or 0.0}}
