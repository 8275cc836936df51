"""What the entries of all models of sequences share."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ...learning.trained import Trained
from ...tables.notes import Notes
from ...tasks.next_item.task import NEXT_ITEM
from ...views.address import Address, Question
from ...views.answers import Attribution, Ranking
from ...views.blocks import Block, View
from ...views.trained_run import TrainedRun
from ..model import (
    Embeds,
    Explains,
    Model,
    Predicts,
    Recommends,
    Refits,
    Split,
    Tables,
)
from .settings import SequenceRecipe, SequenceSettings

if TYPE_CHECKING:
    import torch

    from ...analysis.projection import Embedded
    from ...data.histories.histories import Histories
    from .explanations import SequenceExplainer
    from .network import NetworkType
    from .problem import SequenceProblem
    from .training import SequenceTraining

Run = TrainedRun["SequenceProblem", "SequenceExplainer"]


class SequenceModel(
    Model["Histories", SequenceRecipe, "SequenceProblem", "SequenceExplainer"],
    Explains["SequenceProblem", "SequenceExplainer"],
    Recommends["SequenceProblem", "SequenceExplainer"],
    Embeds["SequenceProblem", "SequenceExplainer"],
    Predicts["SequenceExplainer"],
    Refits["SequenceProblem"],
):
    tasks = (NEXT_ITEM,)
    # A GPU draws its own dropout masks, and bfloat16 is not meant to be exact.
    device_check = ("movies/sasrec.toml", "dropout=0", "mixed_precision=false")

    @abstractmethod
    def network(self) -> "NetworkType": ...

    @abstractmethod
    def resolve_settings(self, data: "Histories", recipe: SequenceRecipe) -> SequenceSettings: ...

    def define_problem(
        self, data: "Histories", recipe: SequenceRecipe, notes: Notes, split: Split | None
    ) -> "SequenceProblem":
        from .problem import define_problem

        return define_problem(data, recipe.data, self.resolve_settings(data, recipe), notes)

    def load_problem(self, tables: Tables, recipe: SequenceRecipe) -> "SequenceProblem":
        from .problem import SequenceProblem

        return SequenceProblem.from_tables(tables, recipe.settings)

    def make_trainable(
        self, problem: "SequenceProblem", device: "torch.device"
    ) -> "SequenceTraining":
        from .training import SequenceTraining

        return SequenceTraining(self.network(), problem, device)

    def make_explainer(self, problem: "SequenceProblem", trained: Trained) -> "SequenceExplainer":
        from .explanations import SequenceExplainer

        return SequenceExplainer(self.network(), problem, trained)

    def search_space(self, recipe: SequenceRecipe) -> dict[str, list[Any]]:
        """Around the values in use, so the paper's preset keeps its loss and its lack of decay."""
        settings = recipe.settings
        return {
            "dim": [settings.dim / 2, min(settings.dim * 2, max(settings.dim, 256))],
            "dropout": [settings.dropout + step for step in (-0.2, -0.1, 0.1, 0.2)],
            "learning_rate": [settings.learning_rate * times for times in (0.25, 0.5, 2, 4)],
            "weight_decay": [settings.weight_decay * times for times in (0.25, 4)],
        }

    def introduction(self, run: Run) -> list[Block]:
        from .views.introduction import introduction

        return introduction(run)

    def explain(self, run: Run, question: Question) -> Attribution:
        from .views.why import explain

        return explain(run, question)

    def recommend(
        self, run: Run, question: Question, further_items: Sequence[str], count: int
    ) -> Ranking:
        from .views.case import ranking

        return ranking(run, question, further_items, count)

    def embedded(self, problem: "SequenceProblem", results: Tables) -> "Embedded":
        return problem.embedded(results)

    def why(self, run: Run, address: Address) -> View:
        from .views.why import why_view

        return why_view(run, address)

    def playground(self, run: Run, address: Address) -> View:
        from .views.playground import playground_view

        return playground_view(run, address, "how_it_works" in self.screens)

    def embeddings(self, run: Run, address: Address) -> View:
        from .views.embeddings import embeddings_view

        return embeddings_view(run, address)
