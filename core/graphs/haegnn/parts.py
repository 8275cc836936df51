"""What the registry asks of HAEGNN."""

from typing import TYPE_CHECKING, Any

from ...learning.trained import Trained
from ...recipes.presets import graph_settings
from ...recipes.settings import GraphSettings
from ..data.network import Network
from ..structures.parsing import parse_structure
from ..structures.structure import is_meta_graph
from .problem import GraphProblem
from .problem import define_problem as define_problem

if TYPE_CHECKING:
    import torch

    from .explanations import GraphExplainer
    from .task import GraphTask

load_problem = GraphProblem.from_tables


def resolve_settings(network: Network, settings: GraphSettings) -> GraphSettings:
    return graph_settings(settings)


def make_task(problem: GraphProblem, device: "torch.device") -> "GraphTask":
    from .task import GraphTask

    return GraphTask(problem, device)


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
