"""Who influences a node through one, two and more stacked CALs."""

import numpy as np
import pandas as pd
import torch

from ..similarity.neighbours import PADDING, Neighbours
from .attention import attention_over
from .explanations import GraphExplainer

MOST_DEPTH = 3


def reach(explainer: GraphExplainer, node: int) -> pd.DataFrame:
    """A row for each node that reaches this one through the last CALs in a row.

    `layers` is how many CALs that takes, and `through` the next node on the way. `influence` is the
    share of the gradient of the node's output that falls on the other, that many CALs earlier; so
    it counts the gates. `direct` says whether a structure links the two.
    """
    stack = _last_cals(explainer)
    nodes, depths, local = _surroundings(explainer.neighbours, node, len(stack))
    shares = _gradient_shares(explainer, stack, nodes, local)
    influence = shares[depths, np.arange(len(nodes))]
    through = np.zeros(len(nodes), dtype=np.int64)
    for place in np.argsort(influence, kind="stable"):  # the strongest writes last
        if depths[place] < len(stack):
            onward = local.of(place)
            through[onward[depths[onward] > depths[place]]] = nodes[place]
    direct = np.zeros(len(explainer.predictions), dtype=bool)
    for similarity in explainer.problem.similarities:
        direct[similarity.counts.rows(np.array([node])).indices] = True
    table = explainer.predictions.take(nodes)[["id", "name", "prediction"]].assign(
        layers=depths, influence=influence, direct=direct[nodes], through=through
    )
    return table.iloc[1:].sort_values(["layers", "influence"], ascending=[True, False])


def _last_cals(explainer: GraphExplainer) -> list[int]:
    first = last = max(explainer.layers)
    while first - 1 in explainer.layers:
        first -= 1
    return list(range(first, last + 1))[-MOST_DEPTH:]


def _gradient_shares(
    explainer: GraphExplainer, stack: list[int], nodes: np.ndarray, local: Neighbours
) -> np.ndarray:
    """(CALs back, nodes): each node's share of the gradient of the first node's output norm."""
    attention = attention_over(local, torch.device("cpu"))
    states = [torch.from_numpy(explainer.input(stack[0])[nodes]).requires_grad_()]
    with torch.enable_grad():
        for layer in stack:
            states.append(explainer.layers[layer].attended(states[-1], attention))
        gradients = torch.autograd.grad(states[-1][0].norm(), states[::-1])
    sizes = np.stack([gradient.norm(dim=1).numpy() for gradient in gradients])
    return np.asarray(sizes / np.maximum(sizes.sum(axis=1, keepdims=True), 1e-30))


def _surroundings(
    neighbours: Neighbours, node: int, depth: int
) -> tuple[np.ndarray, np.ndarray, Neighbours]:
    """The nodes within some hops, nearest first, their distances, and their links among them."""
    table = neighbours.table
    rings, place_of = [np.array([node])], np.full(len(table) + 1, PADDING, dtype=np.int32)
    place_of[node] = 0
    for _ in range(depth):
        rows = table[rings[-1]]
        found = (
            np.flatnonzero(rows.any(axis=0)) if neighbours.is_mask else np.unique(rows[rows >= 0])
        )
        found = found[place_of[found] == PADDING]
        place_of[found] = sum(map(len, rings)) + np.arange(len(found))
        rings.append(found)
    nodes = np.concatenate(rings)
    local = table[np.ix_(nodes, nodes)] if neighbours.is_mask else place_of[table[nodes]]
    return nodes, np.repeat(range(depth + 1), list(map(len, rings))), Neighbours(local)
