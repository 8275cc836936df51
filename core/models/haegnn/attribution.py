"""A HAEGNN's output as an exact sum of terms, one for each node and feature.

With attention held at its values, and each ELU(z) written as z times the constant ELU(z) / z, the
output is unchanged and linear in the features, so one backward pass gives every term (Ali et al.,
"XAI for Transformers: Better Explanations through Conservative Propagation", 2022).
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ...tasks.classification.blend.blend import BALLOTS
from .attention import attend, attention_over
from .inference import CPU, Inference
from .network import CAL, SCL, STEP_SCALE


@dataclass(frozen=True)
class Channel:
    """A structure carries `weight` times the sum of S(i,j) receiving_i · sending_j, for i ≠ j."""

    place: int  # of the structure
    weight: float
    receiving: np.ndarray
    sending: np.ndarray
    total: float


@dataclass(frozen=True)
class Attribution:
    gradient: np.ndarray  # (nodes, dim), at the features' projection X W
    by_node: np.ndarray
    direct_by_node: np.ndarray  # the part that no channel carries
    channels: list[Channel]  # of the first SCL, and of a blend's votes
    # A blend's further terms: (nodes, features), followed by a column for each kind of ballot.
    blended: sparse.csr_array | None = None


def with_blend(
    found: Attribution, inference: Inference, nodes: np.ndarray, contrasts: np.ndarray
) -> Attribution:
    """Add the terms of the linear model and of the votes, which are linear already."""
    blend = inference.blend
    problem = inference.problem
    size = len(found.by_node)
    assert blend is not None
    own = problem.features[nodes].tocoo()
    weights = np.einsum("ec,ec->e", blend.linear.weights[own.col], contrasts[own.row])
    linear = sparse.csr_array(
        (own.data * weights, (nodes[own.row], own.col)), problem.features.shape
    )
    by_ballot = np.zeros((size, len(BALLOTS)))
    channels = list(found.channels)
    for vote in inference.votes:
        receiving = np.zeros(vote.ballots.shape, np.float32)
        weight = blend.weights[vote.term]
        receiving[nodes] = contrasts * vote.scale[nodes]
        by_voter = weight * (vote.similarity.rows(nodes).T @ receiving[nodes] * vote.ballots).sum(1)
        by_ballot[:, BALLOTS.index(vote.term[0])] += by_voter
        place = problem.settings.structures.index(vote.term[1])
        channels.append(Channel(place, weight, receiving, vote.ballots, by_voter.sum()))
    return Attribution(
        found.gradient,
        found.by_node + linear.sum(axis=1) + by_ballot.sum(axis=1),
        found.direct_by_node + linear.sum(axis=1),
        channels,
        sparse.csr_array(sparse.hstack([linear, sparse.csr_array(by_ballot)], format="csr")),
    )


class Linearised:
    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self.layers = list(inference.model.layers)
        self._scl_slopes = cache(self._slopes_of_scl)

    def attribute(self, nodes: np.ndarray, directions: np.ndarray) -> Attribution:
        """Split the sum of embedding · direction over these nodes, each with its own direction."""
        projected = self.inference.input(0)
        gradient = torch.zeros_like(projected)
        gradient[nodes] = torch.from_numpy(directions.astype(np.float32))
        first = next((n for n, layer in enumerate(self.layers) if isinstance(layer, SCL)), None)
        direct = gradient
        channels = list[Channel]()
        for place in reversed(range(len(self.layers))):
            if isinstance(self.layers[place], CAL):
                gradient = self._back_through_cal(place, gradient)
                direct = self._back_through_cal(place, direct) if channels else gradient
            else:
                gradient, direct, found = self._back_through_scl(place, gradient)
                channels = found if place == first else []
        by_node, direct_by_node = (_row_dots(one, projected) for one in (gradient, direct))
        return Attribution(gradient.numpy(), by_node, direct_by_node, channels)

    def _back_through_cal(self, place: int, gradient: Tensor) -> Tensor:
        """Pass a gradient back through a CAL, on the nodes that have one and their neighbours."""
        layer = self.layers[place]
        assert isinstance(layer, CAL)
        rows = np.flatnonzero(gradient.any(dim=1).numpy())
        if not len(rows):
            return gradient
        nodes, _, local = self.inference.neighbours.around(rows, 1)
        inputs = self.inference.input(place)[nodes]
        attention = attention_over(local, CPU)
        with torch.enable_grad():
            heads = [
                attend(own.detach(), neighbour.detach(), values, attention)
                for own, neighbour, values in layer.by_head(inputs.requires_grad_())
            ]
            averages = torch.cat(heads, dim=1)
            outputs = averages * _slopes(averages.detach())
            if layer.gate is not None:
                outputs = inputs + layer.gate * outputs
            # As a sum, since passing the gradient in would make torch import SymPy first.
            (back,) = torch.autograd.grad((outputs * gradient[nodes]).sum(), inputs)
        return torch.zeros_like(gradient).index_copy_(0, torch.from_numpy(nodes), back)

    def _back_through_scl(
        self, place: int, gradient: Tensor
    ) -> tuple[Tensor, Tensor, list[Channel]]:
        """Pass a gradient back through an SCL.

        Returns the gradient at the layer's input, the part of it that goes from each node to
        itself, and for each structure a channel with what it carries between different nodes.
        """
        layer = self.layers[place]
        graph = self.inference.graph
        assert isinstance(layer, SCL)
        weights = self.inference.model.structure_weights(graph)
        scale = graph.scale(weights)
        before_elu = gradient * self._scl_slopes(place)
        receiving = scale * before_elu
        sending = scale * (self.inference.input(place) @ layer.weight)
        direct = scale * receiving  # S's diagonal is 1, and the weights sum to 1
        if layer.gate is not None:
            direct += STEP_SCALE * layer.gate * before_elu
        carried = torch.zeros_like(gradient)
        found = list[Channel]()
        for weight, similarity in zip(weights, graph.similarities, strict=True):
            back = similarity.transposed_times(receiving).sub_(receiving).mul_(weight)
            total = _row_dots(back, sending).sum()
            found.append(
                Channel(len(found), float(weight), receiving.numpy(), sending.numpy(), total)
            )
            carried += back
        return (direct + scale * carried) @ layer.weight.T, direct @ layer.weight.T, found

    def _slopes_of_scl(self, place: int) -> Tensor:
        layer = self.layers[place]
        graph = self.inference.graph
        assert isinstance(layer, SCL)
        weights = self.inference.model.structure_weights(graph)
        return _slopes(layer.preactivations(self.inference.input(place), graph, weights))


def _slopes(preactivations: Tensor) -> Tensor:
    """ELU(z) / z."""
    return torch.where(preactivations < 0, preactivations.expm1() / preactivations, 1.0)


def _row_dots(one: Tensor, other: Tensor) -> np.ndarray:
    return (one * other).sum(dim=1).numpy().astype(np.float64)
