"""What the registry asks of HAEGNN."""

from typing import TYPE_CHECKING, Any

from ...data.networks.network import Network
from ...data.networks.structures.parsing import parse_structure
from ...data.networks.structures.structure import is_meta_graph
from ...learning.trained import Trained
from ...recipes.presets import graph_settings
from ...recipes.settings import GraphSettings
from .problem import GraphProblem
from .problem import define_problem as define_problem

if TYPE_CHECKING:
    import torch

    from .explanations import GraphExplainer
    from .training import GraphTraining

load_problem = GraphProblem.from_tables


def resolve_settings(network: Network, settings: GraphSettings) -> GraphSettings:
    return graph_settings(settings)


def make_trainable(problem: GraphProblem, device: "torch.device") -> "GraphTraining":
    from .training import GraphTraining

    return GraphTraining(problem, device)


def make_explainer(problem: GraphProblem, trained: Trained) -> "GraphExplainer":
    from .explanations import GraphExplainer

    return GraphExplainer(problem, trained)


def ablations(problem: GraphProblem) -> dict[str, dict[str, Any]]:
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
    for share in (0.2, 0.4, 0.6, 0.8) if problem.task == "classification" else ():
        rows[f"Training share {share:.0%}"] = {"split": {"train": share, "validation": 0.1}}
    return rows


def search_space(settings: GraphSettings) -> dict[str, list[Any]]:
    """Around the values in use, so the paper's preset still attends to all neighbours."""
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
