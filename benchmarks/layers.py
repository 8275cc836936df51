"""GCN's, GAT's and HAN's layers against PyTorch Geometric's: `python -m benchmarks.layers`.

It needs torch_geometric. Both sides get the same weights and links, and must give the same outputs
and gradients.
"""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from core.data.networks.similarity.neighbours import Neighbours
from core.learning.cores import CPU
from core.models.gat.settings import GATSettings
from core.models.gcn.settings import GCNSettings
from core.models.han.settings import HANSettings
from core.models.nodes.problem import GraphProblem
from core.models.nodes.settings import NodeModelSettings
from core.models.nodes.training import GraphTraining
from core.preparation import define_problem, prepare
from core.recipes.recipe import load_recipe
from core.tables.notes import Notes
from core.workspace.samples import FOLDER

from .harness import Targets

DIM = 16
HEADS = 4
# Of the largest entry. HAN's semantic gradients are what is left when far larger terms cancel.
OUTPUT_TOLERANCE = 1e-5
GRADIENT_TOLERANCE = 1e-3


def layer_of(name: str, *arguments: Any, **options: Any) -> Any:
    return getattr(import_module("torch_geometric.nn"), name)(*arguments, **options)


def edges_of(neighbours: Neighbours) -> Tensor:
    """A row of senders, and a row of receivers."""
    lists = [neighbours.of(node) for node in range(len(neighbours.table))]
    receivers = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    return torch.from_numpy(np.stack([np.concatenate(lists), receivers]).astype(np.int64))


def gcn_conv(task: GraphTraining, features: Tensor, ours: dict[str, Tensor]) -> Tensor:
    nodes = np.arange(len(features))
    similarities = task.problem.similarities
    each = np.array([one.rows(nodes).toarray() for one in similarities], np.float32)
    mean = each.sum(axis=0) / len(each)
    receivers, senders = mean.nonzero()
    edges = torch.from_numpy(np.stack([senders, receivers]))
    peer = layer_of("GCNConv", features.shape[1], DIM, bias=False)  # it adds the loops itself
    inputs = features, edges, torch.from_numpy(mean[receivers, senders])
    return F.relu(torch.func.functional_call(peer, {"lin.weight": ours["weight"].T}, inputs))


def gat_conv(task: GraphTraining, features: Tensor, ours: dict[str, Tensor]) -> Tensor:
    peer = layer_of("GATConv", features.shape[1], DIM // HEADS, HEADS, bias=False)
    weights = {
        "lin.weight": ours["weight"].T,
        "att_dst": ours["scoring"][None, :, 0],
        "att_src": ours["scoring"][None, :, 1],
    }
    inputs = features, edges_of(task.neighbours.groups[0])
    return F.elu(torch.func.functional_call(peer, weights, inputs))


def han_conv(task: GraphTraining, features: Tensor, ours: dict[str, Tensor]) -> Tensor:
    groups = enumerate(task.neighbours.groups)
    edges = {("node", f"s{place}", "node"): edges_of(one) for place, one in groups}
    peer = layer_of("HANConv", features.shape[1], DIM, (["node"], list(edges)), heads=HEADS)
    weights = {
        "proj.node.weight": ours["weight"].T,
        "proj.node.bias": torch.zeros(DIM),
        "k_lin.weight": ours["semantic.weight"],
        "k_lin.bias": ours["semantic.bias"],
        "q": ours["query"][None],
    }
    for kind, scoring in zip(edges, ours["scoring"], strict=True):
        weights[f"lin_dst.{'__'.join(kind)}"] = scoring[None, :, 0]
        weights[f"lin_src.{'__'.join(kind)}"] = scoring[None, :, 1]
    output: Tensor = torch.func.functional_call(peer, weights, ({"node": features}, edges))["node"]
    return output


def differences(
    problem: GraphProblem, peer: Callable[[GraphTraining, Tensor, dict[str, Tensor]], Tensor]
) -> tuple[float, float]:
    """The largest in the output and in any gradient, each relative to the largest entry."""
    task = GraphTraining(problem, CPU)
    parameters: dict[str, Tensor] = dict(task.module.layers[0].named_parameters())
    ours = task.module.layer_outputs(task.graph)[0]
    theirs = peer(task, torch.tensor(problem.features.toarray(), dtype=torch.float32), parameters)
    direction = torch.randn_like(ours)
    gradients = (
        torch.autograd.grad((output * direction).sum(), list(parameters.values()))
        for output in (ours, theirs)
    )
    return _apart(ours, theirs), max(_apart(*pair) for pair in zip(*gradients, strict=True))


def _apart(ours: Tensor, theirs: Tensor) -> float:
    return float(((ours - theirs).abs().max() / theirs.abs().max()).detach())


def main() -> None:
    targets = Targets()
    problem = define_problem(prepare(load_recipe(FOLDER / "bibliography/haegnn.toml")), Notes())
    assert isinstance(problem, GraphProblem)
    shared = problem.settings.model_dump(include={"target", "structures", "features_from"})
    shared |= {"dim": DIM, "dropout": 0}
    cases: list[tuple[str, NodeModelSettings, Any]] = [("GCNConv", GCNSettings(**shared), gcn_conv)]
    for most in (32, 0):
        attending = shared | {"heads": HEADS, "neighbours": most}
        cases.append((f"GATConv, neighbours={most}", GATSettings(**attending), gat_conv))
        cases.append((f"HANConv, neighbours={most}", HANSettings(**attending), han_conv))
    for name, settings, peer in cases:
        output, gradients = differences(replace(problem, settings=settings), peer)
        targets.at_most(f"{name}: output", output, OUTPUT_TOLERANCE)
        targets.at_most(f"{name}: gradients", gradients, GRADIENT_TOLERANCE)
    targets.finish()


if __name__ == "__main__":
    main()
