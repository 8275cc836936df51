"""A model's output as an exact sum of terms, one for each node and feature.

With attention held at its values, and each activation f(z) written as z times the constant
f(z) / z, the output is unchanged and linear in the features, so one backward pass gives every term
(Ali et al., "XAI for Transformers: Better Explanations through Conservative Propagation", 2022).
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ....learning.cores import CPU
from ....tasks.classification.blend.blend import BALLOTS
from ..inference import Inference
from ..network import AttentionLayer, ConvolutionLayer, Layer


@dataclass(frozen=True)
class Channel:
    """A structure carries `weight` times the sum of S(i,j) receiving_i · sending_j, for i ≠ j."""

    place: int  # of the structure
    weight: float
    receivers: np.ndarray  # `receiving` is 0 for all other nodes
    receiving: np.ndarray
    sending: np.ndarray
    total: float


@dataclass(frozen=True)
class Attribution:
    gradient: np.ndarray  # (nodes, dim), at the features' projection X W
    by_node: np.ndarray
    direct_by_node: np.ndarray  # the part that no channel carries
    channels: list[Channel]  # of the first convolution, and of a blend's votes
    # By structure, the part of `direct_by_node` that its own attention brings from other nodes.
    attended: dict[int, float]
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
    similarities = {vote.term[1]: vote.similarity for vote in inference.votes}
    rows = {text: similarity.rows(nodes) for text, similarity in similarities.items()}
    for vote in inference.votes:
        receiving = np.zeros(vote.ballots.shape, np.float32)
        weight = blend.weights[vote.term]
        receiving[nodes] = contrasts * vote.scale[nodes]
        received = rows[vote.term[1]].T @ receiving[nodes]
        by_voter = weight * np.einsum("nc,nc->n", received, vote.ballots)
        by_ballot[:, BALLOTS.index(vote.term[0])] += by_voter
        place = problem.settings.structures.index(vote.term[1])
        channels.append(Channel(place, weight, nodes, receiving, vote.ballots, by_voter.sum()))
    by_own_features = linear.sum(axis=1)
    return Attribution(
        found.gradient,
        found.by_node + by_own_features + by_ballot.sum(axis=1),
        found.direct_by_node + by_own_features,
        channels,
        found.attended,
        sparse.csr_array(sparse.hstack([linear, sparse.csr_array(by_ballot)], format="csr")),
    )


@dataclass(frozen=True)
class Gradient:
    """It is 0 for all but some nodes, which in a large network are few."""

    nodes: np.ndarray  # in ascending order
    values: Tensor

    @classmethod
    def of(cls, nodes: np.ndarray, values: Tensor) -> "Gradient":
        places = np.flatnonzero(values.numpy().any(axis=1))
        places = places[np.argsort(nodes[places])]
        return cls(nodes[places], values[places])

    @classmethod
    def total(cls, parts: list["Gradient"]) -> "Gradient":
        if len(parts) == 1:
            return parts[0]
        nodes, places = np.unique(np.concatenate([one.nodes for one in parts]), return_inverse=True)
        values = torch.cat([one.values for one in parts])
        sums = values.new_zeros(len(nodes), values.shape[1])
        return cls(nodes, sums.index_add_(0, torch.from_numpy(places), values))

    def whole(self, size: int) -> Tensor:
        if len(self.nodes) == size:
            return self.values
        whole = np.zeros((size, self.values.shape[1]), np.float32)
        whole[self.nodes] = self.values.numpy()
        return torch.from_numpy(whole)

    def dots(self, vectors: Tensor) -> np.ndarray:
        """With each node's vector."""
        if len(self.nodes) == len(vectors):
            return _row_dots(self.values, vectors)
        dots = np.zeros(len(vectors))
        dots[self.nodes] = _row_dots(self.values, vectors[self.nodes])
        return dots


@dataclass(frozen=True)
class Held:
    """What a convolution had in the forward pass, and is the same for every question."""

    weights: Tensor  # of the structures
    scale: Tensor
    slopes: Tensor
    sending: Tensor


class Linearised:
    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self.layers = list(inference.model.layers)
        self._held = cache(self._held_by_convolution)

    def attribute(self, nodes: np.ndarray, directions: np.ndarray) -> Attribution:
        """Split the sum of embedding · direction over these nodes, each with its own direction."""
        projected = self.inference.input(0)
        gradient = Gradient.of(nodes, torch.from_numpy(directions.astype(np.float32)))
        convolutions = (n for n, one in enumerate(self.layers) if isinstance(one, ConvolutionLayer))
        first = next(convolutions, None)
        direct = gradient
        channels = list[Channel]()
        by_group = list[Gradient]()
        for place in reversed(range(len(self.layers))):
            if isinstance(self.layers[place], AttentionLayer):
                by_group = self._back_through_attention(place, gradient)
                gradient = Gradient.total(by_group)
                if channels:
                    direct = Gradient.total(self._back_through_attention(place, direct))
                else:
                    direct = gradient
            else:
                gradient, direct, found = self._back_through_convolution(place, gradient)
                channels = found if place == first else []
        attended = {}
        attending = self.inference.problem.settings.attending
        if attending and attending.by_structure:
            attended = {
                place: float(np.delete(one.dots(projected), nodes).sum())
                for place, one in enumerate(by_group)
            }
        whole = gradient.whole(len(projected)).numpy()
        by_node = gradient.dots(projected)
        return Attribution(whole, by_node, direct.dots(projected), channels, attended)

    def _back_through_attention(self, place: int, gradient: Gradient) -> list[Gradient]:
        """Pass a gradient back through each group, on the nodes with one and their neighbours."""
        layer = self.layers[place]
        assert isinstance(layer, AttentionLayer)
        if not len(gradient.nodes):
            return [gradient]
        nodes, _, local = self.inference.neighbours.around(gradient.nodes, 1)
        inputs = self.inference.input(place)[nodes]
        first = slice(len(gradient.nodes))  # `around` puts them there
        gated = gradient.values if layer.gate is None else layer.gate * gradient.values
        by_group = []
        for group, attention in enumerate(local.attention(CPU)):
            heads = layer.by_head(inputs, group)
            averages = torch.cat([attention.average(*head)[first] for head in heads], dim=1)
            at_averages = averages.new_zeros(len(nodes), averages.shape[1])
            at_averages[first] = gated * _slopes(layer, averages)
            parts = at_averages.chunk(len(heads), dim=1)
            at_values = [
                attention.spread(own, neighbour, part)
                for (own, neighbour, _), part in zip(heads, parts, strict=True)
            ]
            back = torch.cat(at_values, dim=1) @ layer.weight.T
            if layer.gate is not None:
                back[first] += gradient.values
            by_group.append(Gradient.of(nodes, layer.group_weights[group] * back))
        return by_group

    def _back_through_convolution(
        self, place: int, gradient: Gradient
    ) -> tuple[Gradient, Gradient, list[Channel]]:
        """Pass a gradient back through a convolution.

        Returns the gradient at the layer's input, the part of it that goes from each node to
        itself, and for each structure a channel with what it carries between different nodes.
        """
        layer = self.layers[place]
        assert isinstance(layer, ConvolutionLayer)
        held = self._held(place)
        size = len(held.scale)
        nodes = gradient.nodes
        before_activation = gradient.values * held.slopes[nodes]
        received = held.scale[nodes] * before_activation
        receiving = Gradient(nodes, received).whole(size)
        direct = held.scale[nodes] * received  # S's diagonal is 1, and the weights sum to 1
        if layer.skip is not None:
            direct += layer.skip * before_activation
        rows = torch.from_numpy(nodes)
        carried = None
        found = list[Channel]()
        similarities = self.inference.graph.similarities
        for weight, similarity in zip(held.weights.tolist(), similarities, strict=True):
            back = similarity.transposed_times(receiving).index_add_(0, rows, received, alpha=-1)
            total = weight * _row_dots(back, held.sending).sum()
            found.append(
                Channel(len(found), weight, nodes, receiving.numpy(), held.sending.numpy(), total)
            )
            carried = back.mul_(weight) if carried is None else carried.add_(back, alpha=weight)
        assert carried is not None
        whole = carried.mul_(held.scale).index_add_(0, rows, direct)
        if place:  # the first layer's weight is the identity, since its input is projected already
            whole = whole @ layer.weight.T
            direct = direct @ layer.weight.T
        return Gradient(np.arange(size), whole), Gradient(nodes, direct), found

    def _held_by_convolution(self, place: int) -> Held:
        layer = self.layers[place]
        graph = self.inference.graph
        assert isinstance(layer, ConvolutionLayer)
        inputs = self.inference.input(place)
        weights = self.inference.model.structure_weights(graph)
        scale = graph.scale(weights)
        slopes = _slopes(layer, layer.preactivations(inputs, graph, weights))
        return Held(weights, scale, slopes, scale * (inputs @ layer.weight))


def _slopes(layer: Layer, preactivations: Tensor) -> Tensor:
    """f(z) / z. Every activation leaves a positive z as it is."""
    return torch.where(preactivations < 0, layer.activate(preactivations) / preactivations, 1.0)


def _row_dots(one: Tensor, other: Tensor) -> np.ndarray:
    return np.asarray(np.einsum("nd,nd->n", one.numpy(), other.numpy()), np.float64)
