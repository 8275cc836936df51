"""The model's settings, and its entry for the registry."""

from typing import Any

import torch

from core.data.histories.histories import Histories
from core.learning.trained import Trained
from core.models.model import Explains, Model, Predicts, Split, Tables
from core.recipes.recipe import HistoriesRecipe
from core.recipes.settings import Epochs, LearningRate, Patience, Settings, WeightDecay
from core.tables.notes import Notes
from core.views.address import Address, Question
from core.views.answers import Attribution
from core.views.blocks import View
from core.views.controls import pick
from core.views.shared import why_view
from core.views.trained_run import TrainedRun

from ..staying.problem import StayingProblem
from ..staying.task import STAYING
from .explanations import FirstItemsExplainer
from .training import FirstItemsTraining

Run = TrainedRun[StayingProblem, FirstItemsExplainer]


class FirstItemsSettings(Settings):
    learning_rate: LearningRate = 0.04
    weight_decay: WeightDecay = 0.0
    epochs: Epochs = 8
    patience: Patience = 8


class FirstItemsRecipe(HistoriesRecipe):
    settings: FirstItemsSettings = FirstItemsSettings()


class FirstItemsModel(
    Model[Histories, FirstItemsRecipe, StayingProblem, FirstItemsExplainer],
    Explains[StayingProblem, FirstItemsExplainer],
    Predicts[FirstItemsExplainer],
):
    key = "first_items"
    name = "First items"
    recipe_type = FirstItemsRecipe
    tasks = (STAYING,)

    def define_problem(
        self, data: Histories, recipe: FirstItemsRecipe, notes: Notes, split: Split | None
    ) -> StayingProblem:
        return StayingProblem.split(data, self.resolve_settings(data, recipe))

    def load_problem(self, tables: Tables, recipe: FirstItemsRecipe) -> StayingProblem:
        return StayingProblem.from_tables(tables, recipe.settings)

    def make_trainable(self, problem: StayingProblem, device: torch.device) -> FirstItemsTraining:
        return FirstItemsTraining(problem)

    def make_explainer(self, problem: StayingProblem, trained: Trained) -> FirstItemsExplainer:
        return FirstItemsExplainer(problem, trained.weights["weight"].numpy()[:, 0])

    def ablations(self, problem: StayingProblem) -> dict[str, dict[str, Any]]:
        return {"One epoch": {"epochs": 1}}

    def search_space(self, recipe: FirstItemsRecipe) -> dict[str, list[Any]]:
        rate = recipe.settings.learning_rate
        return {"learning_rate": [rate * times for times in (0.01, 0.1, 10)]}

    def explain(self, run: Run, question: Question) -> Attribution:
        histories = run.explainer.problem.data
        user = 0 if question.subject is None else histories.find_user(question.subject)
        return run.explainer.attribution(user)

    def why(self, run: Run, address: Address) -> View:
        who = pick(address, "node", "User", run.explainer.choices)
        return why_view(self.explain(run, Question(who.id)), [who], "The bars add up to the score.")
