"""What the entries of these models in the registry have in common."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from ...learning.trained import Trained
from ...recipes.settings import filled
from ...tables.notes import Notes
from ...tasks.classification.task import CLASSIFICATION
from ...tasks.embedding.task import EMBEDDING
from ...views.address import Address, Question
from ...views.answers import Attribution
from ...views.blocks import Block, Chart, View
from ...views.trained_run import TrainedRun
from ..model import (
    Appraises,
    Attends,
    Embeds,
    Explains,
    Model,
    Paints,
    Predicts,
    Refits,
    Series,
    Split,
    Tables,
    Weighs,
)
from .settings import NodeModelRecipe, NodeModelSettings

if TYPE_CHECKING:
    import pandas as pd
    import torch

    from ...analysis.projection import Embedded
    from ...data.exploring.adjacency import Node
    from ...data.networks.network import Network
    from ...data.networks.structures.structure import Structure
    from ...views.explore.explored import Painting
    from .explanations import GraphExplainer
    from .problem import GraphProblem
    from .training import GraphTraining
    from .workbench import GraphWorkbench

Run = TrainedRun["GraphProblem", "GraphExplainer"]
OwnRecipe = TypeVar("OwnRecipe", bound=NodeModelRecipe)


class NodeModel(
    Model["Network", OwnRecipe, "GraphProblem", "GraphExplainer"],
    Appraises[OwnRecipe],
    Explains["GraphProblem", "GraphExplainer"],
    Embeds["GraphProblem", "GraphExplainer"],
    Paints["GraphProblem", "GraphExplainer"],
    Predicts["GraphExplainer"],
    Refits["GraphProblem"],
):
    tasks = (CLASSIFICATION, EMBEDDING)
    presets: Mapping[str, dict[str, Any]]  # the settings that each changes
    ablation = "An ablation: each structure left out, and training shares from 20% to 80%."

    def resolve_settings(self, data: "Network", recipe: OwnRecipe) -> NodeModelSettings:
        return filled(recipe.settings, self.presets[recipe.settings.preset])

    def define_problem(
        self, data: "Network", recipe: OwnRecipe, notes: Notes, split: Split | None
    ) -> "GraphProblem":
        from .problem import define_problem

        return define_problem(data, recipe, self.resolve_settings(data, recipe), notes, split)

    def load_problem(self, tables: Tables, recipe: OwnRecipe) -> "GraphProblem":
        from .problem import GraphProblem

        return GraphProblem.from_tables(tables, recipe.settings)

    def make_trainable(self, problem: "GraphProblem", device: "torch.device") -> "GraphTraining":
        from .training import GraphTraining

        return GraphTraining(problem, device)

    def make_explainer(self, problem: "GraphProblem", trained: Trained) -> "GraphExplainer":
        from .explanations import GraphExplainer

        return GraphExplainer(problem, trained)

    def ablations(self, problem: "GraphProblem") -> dict[str, dict[str, Any]]:
        texts = problem.settings.structures
        rows: dict[str, dict[str, Any]] = {}
        for text in texts if len(texts) > 1 else []:
            rows[f"Without {text}"] = {"structures": [other for other in texts if other != text]}
        return rows

    def series(self, problem: "GraphProblem") -> list[Series]:
        # By time, another share would be tested on another period.
        if problem.task != "classification" or problem.settings.split.by:
            return []
        splits = {
            f"{share:.0%}": {"split": {"train": share, "validation": 0.1}}
            for share in (0.2, 0.4, 0.6, 0.8)
        }
        about = (
            "The training share is the part of the labels that a model learns from. Another 10% "
            "validate, and the rest are the test, so these tests differ from the run's own."
        )
        return [Series("Training share", about, splits, changes_the_test=True)]

    def search_space(self, recipe: OwnRecipe) -> dict[str, list[Any]]:
        """Around the values in use."""
        settings = recipe.settings
        space: dict[str, list[Any]] = {
            "dim": [settings.dim / 2, min(settings.dim * 2, max(settings.dim, 256))],
            "dropout": [settings.dropout + step for step in (-0.3, -0.15, 0.1, 0.2)],
            "learning_rate": [settings.learning_rate * times for times in (0.25, 0.5, 2)],
            "weight_decay": [settings.weight_decay * times for times in (0.1, 0.3, 3, 10)],
        }
        if settings.attending:
            most = settings.attending.neighbours
            space["neighbours"] = [(most + 1) // 2, most * 2]
        return space

    def training_charts(self, recipe: OwnRecipe, epochs: "pd.DataFrame") -> list[Block]:
        from ...views.figures.training import structure_curves

        texts = recipe.settings.structures
        column = next((one for one in ("shares", "weights") if one in epochs), None)
        if len(texts) < 2 or column is None:
            return []
        return [Chart(column, structure_curves(epochs, texts, column), revision="training")]

    def workbench(self, network: "Network", recipe: OwnRecipe) -> "GraphWorkbench":
        from .workbench import GraphWorkbench

        return GraphWorkbench(network, recipe)

    def measure_structure(
        self, network: "Network", recipe: OwnRecipe, text: str, pair: tuple[str, str] | None
    ) -> dict[str, Any]:
        from .workbench import measure_structure

        return measure_structure(network, recipe, text, pair)

    def structure_in_words(self, structure: "Structure", network: "Network") -> str:
        from ...data.networks.structures.description import in_words

        return in_words(structure, network)

    def introduction(self, run: Run) -> list[Block]:
        from ...views.structures import corner

        return corner(run.problem.data, *run.stored_explainer.example)

    def explain(self, run: Run, question: Question) -> Attribution:
        from .views.why import explain

        return explain(run, question)

    def embedded(self, problem: "GraphProblem", results: Tables) -> "Embedded":
        return problem.embedded(results)

    def why(self, run: Run, address: Address) -> View:
        from .views.why import why_view

        return why_view(run, address)

    def embeddings(self, run: Run, address: Address) -> View:
        from .views.embeddings import embeddings_view

        return embeddings_view(run, address)

    def paintings(self, problem: "GraphProblem") -> list[str]:
        return ["reasons", "attention"] if problem.settings.attending else ["reasons"]

    def paint(self, run: Run, which: str, node: "Node") -> "Painting":
        from .views.paintings import painted_attention, painted_reasons

        paint = painted_attention if which == "attention" else painted_reasons
        return paint(run.explainer, node)


class NodeAttention(Attends["GraphProblem", "GraphExplainer"]):
    def attention(self, run: Run, address: Address) -> View:
        from .views.attention import attention_view

        return attention_view(run, address)


class NodeWeights(Weighs["GraphProblem", "GraphExplainer"]):
    def weights(self, run: Run, address: Address) -> View:
        from .views.weights import weights_view

        return weights_view(run, address)
