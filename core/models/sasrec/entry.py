"""SASRec's entry in the registry."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from ...learning.trained import Trained
from ...recipes.settings import Settings
from ...tables.notes import Notes
from ...tasks.next_item.task import NEXT_ITEM
from ...views.address import Address, Question
from ...views.answers import Attribution, Ranking
from ...views.blocks import Block, View
from ...views.trained_run import TrainedRun
from ..model import (
    Attends,
    Embeds,
    Explains,
    Model,
    Predicts,
    Recommends,
    Refits,
    SampleRecipe,
    Split,
    Tables,
    Traces,
)
from .settings import ALWAYS_STORED, SequenceRecipe, sequence_settings

if TYPE_CHECKING:
    import torch

    from ...analysis.projection import Embedded
    from ...data.histories.histories import Histories
    from .explanations import SequenceExplainer
    from .problem import SequenceProblem
    from .training import SequenceTraining

Run = TrainedRun["SequenceProblem", "SequenceExplainer"]


class SASRecModel(
    Model["Histories", SequenceRecipe, "SequenceProblem", "SequenceExplainer"],
    Explains["SequenceProblem", "SequenceExplainer"],
    Recommends["SequenceProblem", "SequenceExplainer"],
    Traces["SequenceProblem", "SequenceExplainer"],
    Attends["SequenceProblem", "SequenceExplainer"],
    Embeds["SequenceProblem", "SequenceExplainer"],
    Predicts["SequenceExplainer"],
    Refits["SequenceProblem"],
):
    key = "sasrec"
    name = "SASRec"
    recipe_type = SequenceRecipe
    tasks = (NEXT_ITEM,)
    always_stored = ALWAYS_STORED
    samples = (
        SampleRecipe(
            "movies/sasrec.toml",
            "Which film comes next?",
            "Real MovieLens histories. "
            "SASRec reads what someone has rated and guesses the next film.",
        ),
    )
    ablation = (
        "The paper's ablation: no positions, a separate output embedding, no residuals, no "
        "dropout, 0 to 3 blocks, and another number of heads."
    )
    # A GPU draws its own dropout masks, and bfloat16 is not meant to be exact.
    device_check = ("movies/sasrec.toml", "dropout=0", "mixed_precision=false")
    device_variants = MappingProxyType({"bfloat16": ("mixed_precision=true",)})

    def resolve_settings(self, data: "Histories", recipe: SequenceRecipe) -> Settings:
        return sequence_settings(recipe.settings, *data.size)

    def define_problem(
        self, data: "Histories", recipe: SequenceRecipe, notes: Notes, split: Split | None
    ) -> "SequenceProblem":
        from .problem import define_problem

        return define_problem(data, recipe, notes)

    def load_problem(self, tables: Tables, recipe: SequenceRecipe) -> "SequenceProblem":
        from .problem import SequenceProblem

        return SequenceProblem.from_tables(tables, recipe.settings)

    def make_trainable(
        self, problem: "SequenceProblem", device: "torch.device"
    ) -> "SequenceTraining":
        from .training import SequenceTraining

        return SequenceTraining(problem, device)

    def make_explainer(self, problem: "SequenceProblem", trained: Trained) -> "SequenceExplainer":
        from .explanations import SequenceExplainer

        return SequenceExplainer(problem, trained)

    def ablations(self, problem: "SequenceProblem") -> dict[str, dict[str, Any]]:
        """The rows of the paper's table IV."""
        settings = problem.settings
        rows: dict[str, dict[str, Any]] = {
            "No positions": {"positions": "none"},
            "Separate output embedding": {"shared_embedding": False},
            "No residuals": {"residuals": False},
            "No dropout": {"dropout": 0.0},
        }
        rows |= {f"Blocks: {n}": {"blocks": n} for n in range(4) if n != settings.blocks}
        heads = 2 if settings.heads == 1 else 1
        return rows | {f"Heads: {heads}": {"heads": heads}}

    def search_space(self, recipe: SequenceRecipe) -> dict[str, list[Any]]:
        """Around the values in use, so the paper's preset keeps its loss and its lack of decay."""
        settings = recipe.settings
        return {
            "dim": [settings.dim / 2, min(settings.dim * 2, max(settings.dim, 256))],
            "blocks": [1, 2, 3],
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

        return playground_view(run, address)

    def how_it_works(self, run: Run, address: Address) -> View:
        from .views.how_it_works import how_it_works_view

        return how_it_works_view(run, address)

    def attention(self, run: Run, address: Address) -> View:
        from .views.attention import attention_view

        return attention_view(run, address)

    def embeddings(self, run: Run, address: Address) -> View:
        from .views.embeddings import embeddings_view

        return embeddings_view(run, address)
