"""HAEGNN's entry in the registry."""

from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from ...learning.trained import Trained
from ...recipes.settings import Settings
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
    SampleRecipe,
    Split,
    Tables,
    Traces,
    Weighs,
)
from .settings import ALWAYS_STORED, GraphRecipe, graph_settings

if TYPE_CHECKING:
    import pandas as pd
    import torch

    from ...analysis.projection import Embedded
    from ...data.exploring.adjacency import Node
    from ...data.networks.network import Network
    from ...data.networks.structures.structure import Structure
    from ...views.explore.explored import Painting
    from ..nodes.explanations import GraphExplainer
    from ..nodes.problem import GraphProblem
    from ..nodes.training import GraphTraining
    from ..nodes.workbench import GraphWorkbench

Run = TrainedRun["GraphProblem", "GraphExplainer"]


class HAEGNNModel(
    Model["Network", GraphRecipe, "GraphProblem", "GraphExplainer"],
    Appraises[GraphRecipe],
    Explains["GraphProblem", "GraphExplainer"],
    Traces["GraphProblem", "GraphExplainer"],
    Attends["GraphProblem", "GraphExplainer"],
    Weighs["GraphProblem", "GraphExplainer"],
    Embeds["GraphProblem", "GraphExplainer"],
    Paints["GraphProblem", "GraphExplainer"],
    Predicts["GraphExplainer"],
    Refits["GraphProblem"],
):
    key = "haegnn"
    name = "HAEGNN"
    recipe_type = GraphRecipe
    tasks = (CLASSIFICATION, EMBEDDING)
    always_stored = ALWAYS_STORED
    samples = (
        SampleRecipe(
            "movies/haegnn.toml",
            "What genre is this film?",
            "Real MovieLens data. "
            "HAEGNN tells a film's genre from who watched it and from its decade.",
        ),
        SampleRecipe(
            "bibliography/haegnn.toml",
            "What does this author study?",
            "Synthetic authors and papers. "
            "One kind of link is pure noise: see if HAEGNN finds which.",
        ),
    )
    ablation = (
        "An ablation: orders 1 to 4, CALs alone, meta-paths without meta-graphs, each structure "
        "left out, and training shares from 20% to 80%."
    )
    device_check = ("bibliography/haegnn.toml", "dropout=0", "gates=false")
    device_variants = MappingProxyType({"all neighbours": ("neighbours=0",)})

    def resolve_settings(self, data: "Network", recipe: GraphRecipe) -> Settings:
        return graph_settings(recipe.settings)

    def define_problem(
        self, data: "Network", recipe: GraphRecipe, notes: Notes, split: Split | None
    ) -> "GraphProblem":
        from ..nodes.problem import define_problem

        return define_problem(data, recipe, notes, split)

    def load_problem(self, tables: Tables, recipe: GraphRecipe) -> "GraphProblem":
        from ..nodes.problem import GraphProblem

        return GraphProblem.from_tables(tables, recipe.settings)

    def make_trainable(self, problem: "GraphProblem", device: "torch.device") -> "GraphTraining":
        from ..nodes.training import GraphTraining

        return GraphTraining(problem, device)

    def make_explainer(self, problem: "GraphProblem", trained: Trained) -> "GraphExplainer":
        from ..nodes.explanations import GraphExplainer

        return GraphExplainer(problem, trained)

    def ablations(self, problem: "GraphProblem") -> dict[str, dict[str, Any]]:
        from ...data.networks.structures.parsing import parse_structure
        from ...data.networks.structures.structure import is_meta_graph

        texts = problem.settings.structures
        rows: dict[str, dict[str, Any]] = {
            f"Order {order}": {"layers": ["scl"] + ["cal"] * (order - 1)} for order in range(1, 5)
        }
        rows["CALs alone"] = {"layers": ["cal"] * len(problem.settings.layers)}
        paths = [t for t in texts if not is_meta_graph(parse_structure(t, problem.network, None))]
        if paths and paths != texts:
            rows["Meta-paths without meta-graphs"] = {"structures": paths}
        for text in texts if len(texts) > 1 else []:
            rows[f"Without {text}"] = {"structures": [other for other in texts if other != text]}
        # By time, another share would be tested on another period.
        has_shares = problem.task == "classification" and not problem.settings.split.by
        for share in (0.2, 0.4, 0.6, 0.8) if has_shares else ():
            rows[f"Training share {share:.0%}"] = {"split": {"train": share, "validation": 0.1}}
        return rows

    def search_space(self, recipe: GraphRecipe) -> dict[str, list[Any]]:
        """Around the values in use, so the paper's preset still attends to all neighbours."""
        settings = recipe.settings
        layers = list(settings.layers)
        space: dict[str, list[Any]] = {
            "dim": [settings.dim / 2, min(settings.dim * 2, max(settings.dim, 256))],
            "layers": [layers[:-2], layers[:-1], layers + layers[-1:]],
            "dropout": [settings.dropout + step for step in (-0.3, -0.15, 0.1, 0.2)],
            "learning_rate": [settings.learning_rate * times for times in (0.25, 0.5, 2)],
            "weight_decay": [settings.weight_decay * times for times in (0.1, 0.3, 3, 10)],
        }
        if "cal" in layers[: max(len(layers) - 2, 1)]:  # else some stacks would not use them
            space["neighbours"] = [(settings.neighbours + 1) // 2, settings.neighbours * 2]
        return space

    def training_charts(self, recipe: GraphRecipe, epochs: "pd.DataFrame") -> list[Block]:
        from ...views.figures.training import structure_curves

        texts = recipe.settings.structures
        if len(texts) < 2:
            return []
        return [Chart("shares", structure_curves(epochs, texts, "shares"), revision="training")]

    def workbench(self, network: "Network", recipe: GraphRecipe) -> "GraphWorkbench":
        from ..nodes.workbench import GraphWorkbench

        return GraphWorkbench(network, recipe)

    def measure_structure(
        self, network: "Network", recipe: GraphRecipe, text: str, pair: tuple[str, str] | None
    ) -> dict[str, Any]:
        from ..nodes.workbench import measure_structure

        return measure_structure(network, recipe, text, pair)

    def structure_in_words(self, structure: "Structure", network: "Network") -> str:
        from ...data.networks.structures.description import in_words

        return in_words(structure, network)

    def introduction(self, run: Run) -> list[Block]:
        from ...views.structures import corner

        return corner(run.problem.data, *run.stored_explainer.example)

    def explain(self, run: Run, question: Question) -> Attribution:
        from ..nodes.views.why import explain

        return explain(run, question)

    def embedded(self, problem: "GraphProblem", results: Tables) -> "Embedded":
        return problem.embedded(results)

    def why(self, run: Run, address: Address) -> View:
        from ..nodes.views.why import why_view

        return why_view(run, address)

    def how_it_works(self, run: Run, address: Address) -> View:
        from .views.how_it_works import how_it_works_view

        return how_it_works_view(run, address)

    def attention(self, run: Run, address: Address) -> View:
        from ..nodes.views.attention import attention_view

        return attention_view(run, address)

    def weights(self, run: Run, address: Address) -> View:
        from ..nodes.views.weights import weights_view

        return weights_view(run, address)

    def embeddings(self, run: Run, address: Address) -> View:
        from ..nodes.views.embeddings import embeddings_view

        return embeddings_view(run, address)

    def paintings(self, problem: "GraphProblem") -> list[str]:
        return ["reasons", "attention"] if "cal" in problem.settings.layers else ["reasons"]

    def paint(self, run: Run, which: str, node: "Node") -> "Painting":
        from ..nodes.views.paintings import painted_attention, painted_reasons

        paint = painted_attention if which == "attention" else painted_reasons
        return paint(run.explainer, node)
