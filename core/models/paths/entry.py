"""The entry of Paths in the registry."""

from typing import TYPE_CHECKING, Any

from ...learning.trained import Trained
from ...tables.notes import Notes
from ...tasks.links.task import MISSING_LINKS
from ...views.address import Address, Question
from ...views.answers import Attribution
from ...views.blocks import Block, View
from ...views.trained_run import TrainedRun
from ..model import (
    Appraises,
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
from .settings import PathRecipe

if TYPE_CHECKING:
    import torch

    from ...data.exploring.adjacency import Node
    from ...data.networks.network import Network
    from ...data.networks.structures.structure import Structure
    from ...views.explore.explored import Painting
    from .explanations import PathExplainer
    from .problem import PathProblem
    from .training import PathTraining
    from .workbench import PathWorkbench

Run = TrainedRun["PathProblem", "PathExplainer"]


class PathsModel(
    Model["Network", PathRecipe, "PathProblem", "PathExplainer"],
    Appraises[PathRecipe],
    Explains["PathProblem", "PathExplainer"],
    Traces["PathProblem", "PathExplainer"],
    Weighs["PathProblem", "PathExplainer"],
    Paints["PathProblem", "PathExplainer"],
    Predicts["PathExplainer"],
    Refits["PathProblem"],
):
    key = "paths"
    name = "Paths"
    recipe_type = PathRecipe
    tasks = (MISSING_LINKS,)
    samples = (
        SampleRecipe(
            "movies/paths.toml",
            "Which links are missing?",
            "Real MovieLens data. "
            "A model of paths finds films that someone has rated, and shows why.",
        ),
    )
    ablation = "An ablation: no damping, and each structure left out."
    device_check = ("bibliography/paths.toml",)

    def define_problem(
        self, data: "Network", recipe: PathRecipe, notes: Notes, split: Split | None
    ) -> "PathProblem":
        from .problem import define_problem

        return define_problem(data, recipe, notes, split)

    def load_problem(self, tables: Tables, recipe: PathRecipe) -> "PathProblem":
        from .problem import PathProblem

        return PathProblem.from_tables(tables, recipe.settings)

    def make_trainable(self, problem: "PathProblem", device: "torch.device") -> "PathTraining":
        from .training import PathTraining

        return PathTraining(problem, device)

    def make_explainer(self, problem: "PathProblem", trained: Trained) -> "PathExplainer":
        from .explanations import PathExplainer

        return PathExplainer(problem, trained)

    def ablations(self, problem: "PathProblem") -> dict[str, dict[str, Any]]:
        texts = problem.settings.structures
        rows: dict[str, dict[str, Any]] = {"No damping": {"damping": 0.0, "structures": texts}}
        for text in texts if len(texts) > 1 else []:
            rows[f"Without {text}"] = {"structures": [other for other in texts if other != text]}
        return rows

    def search_space(self, recipe: PathRecipe) -> dict[str, list[Any]]:
        settings = recipe.settings
        return {
            "damping": [settings.damping + step for step in (-0.2, -0.1, 0.1, 0.2, 0.3)],
            "weight_decay": [settings.weight_decay * times for times in (0.1, 10, 100)],
        }

    def workbench(self, network: "Network", recipe: PathRecipe) -> "PathWorkbench":
        from .workbench import PathWorkbench

        return PathWorkbench(network, recipe)

    def measure_structure(
        self, network: "Network", recipe: PathRecipe, text: str, pair: tuple[str, str] | None
    ) -> dict[str, Any]:
        from .workbench import measure_structure

        return measure_structure(network, recipe, text, pair)

    def structure_in_words(self, structure: "Structure", network: "Network") -> str:
        from ...data.networks.structures.description import as_a_way

        return as_a_way(structure, network)

    def introduction(self, run: Run) -> list[Block]:
        from ...views.structures import corner

        return corner(run.problem.data, *run.stored_explainer.example)

    def explain(self, run: Run, question: Question) -> Attribution:
        from .views.why import explain

        return explain(run, question)

    def why(self, run: Run, address: Address) -> View:
        from .views.why import why_view

        return why_view(run, address)

    def how_it_works(self, run: Run, address: Address) -> View:
        from .views.why import how_it_works_view

        return how_it_works_view(run, address)

    def weights(self, run: Run, address: Address) -> View:
        from .views.weights import weights_view

        return weights_view(run, address)

    def paintings(self, problem: "PathProblem") -> list[str]:
        return ["reasons"]

    def paint(self, run: Run, which: str, node: "Node") -> "Painting":
        from .views.paintings import painted_reasons

        return painted_reasons(run.explainer, node)
