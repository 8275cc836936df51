"""Who influences a node through one, two and more attention layers."""

import numpy as np
import pandas as pd
import torch

from .explanations import GraphExplainer
from .neighbourhoods import Neighbourhoods

MOST_DEPTH = 3


def reach(explainer: GraphExplainer, node: int) -> pd.DataFrame:
    """A row for each node that reaches this one through the last attention layers in a row.

    `layers` is how many that takes, and `through` the next node on the way. `influence` is the
    other's share of the gradient of the node's output, taken before the first of these; so it
    counts the gates, and all rows share one scale. `direct` says whether a structure links the two.
    """
    stack = _last_layers(explainer)
    nodes, depths, local = explainer.neighbours.around(np.array([node]), len(stack))
    influence = _gradient_shares(explainer, stack, nodes, local)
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


def _last_layers(explainer: GraphExplainer) -> list[int]:
    first = last = max(explainer.layers)
    while first - 1 in explainer.layers:
        first -= 1
    return list(range(first, last + 1))[-MOST_DEPTH:]


def _gradient_shares(
    explainer: GraphExplainer, stack: list[int], nodes: np.ndarray, local: Neighbourhoods
) -> np.ndarray:
    """Each node's share of the gradient of the first node's output norm."""
    attention = local.attention(torch.device("cpu"))
    states = inputs = explainer.inference.input(stack[0])[nodes].requires_grad_()
    with torch.enable_grad():
        for layer in stack:
            states = explainer.layers[layer].attended(states, attention)
        (gradient,) = torch.autograd.grad(states[0].norm(), inputs)
    sizes = gradient.norm(dim=1).numpy()
    return np.asarray(sizes / max(sizes.sum(), 1e-30))
