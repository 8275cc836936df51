"""HAEGNN's entry in the registry."""

from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from ...views.address import Address
from ...views.blocks import View
from ..model import SampleRecipe, Series, Traces
from ..nodes.entry import NodeAttention, NodeModel, NodeWeights, Run
from .settings import ALWAYS_STORED, PRESETS, GraphRecipe, GraphSettings

if TYPE_CHECKING:
    from ..nodes.explanations import GraphExplainer  # noqa: F401
    from ..nodes.problem import GraphProblem


class HAEGNNModel(
    NodeModel[GraphRecipe], NodeAttention, NodeWeights, Traces["GraphProblem", "GraphExplainer"]
):
    key = "haegnn"
    name = "HAEGNN"
    about = "It learns a weight for each structure, and then which neighbours to listen to."
    recipe_type = GraphRecipe
    presets = PRESETS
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

    def ablations(self, problem: "GraphProblem") -> dict[str, dict[str, Any]]:
        from ...data.networks.structures.parsing import parse_structure
        from ...data.networks.structures.structure import is_meta_graph

        settings = problem.settings
        assert isinstance(settings, GraphSettings)
        texts = settings.structures
        rows: dict[str, dict[str, Any]] = {"CALs alone": {"layers": ["cal"] * len(settings.layers)}}
        paths = [t for t in texts if not is_meta_graph(parse_structure(t, problem.network, None))]
        if paths and paths != texts:
            rows["Meta-paths without meta-graphs"] = {"structures": paths}
        return rows | super().ablations(problem)

    def series(self, problem: "GraphProblem") -> list[Series]:
        stacks = {str(order): {"layers": ["scl"] + ["cal"] * (order - 1)} for order in range(1, 5)}
        about = (
            "The order is the number of layers. With each, a node can see one neighbour further."
        )
        return [Series("Order", about, stacks), *super().series(problem)]

    def search_space(self, recipe: GraphRecipe) -> dict[str, list[Any]]:
        """Around the values in use, so the paper's preset still attends to all neighbours."""
        settings = recipe.settings
        layers = list(settings.layers)
        shared = super().search_space(recipe)
        stacks = [layers[:-2], layers[:-1], layers + layers[-1:]]
        space = {"dim": shared["dim"], "layers": stacks} | shared
        if "cal" not in layers[: max(len(layers) - 2, 1)]:  # some stacks would not use them
            space.pop("neighbours", None)
        return space

    def how_it_works(self, run: Run, address: Address) -> View:
        from .views.how_it_works import how_it_works_view

        return how_it_works_view(run, address)
