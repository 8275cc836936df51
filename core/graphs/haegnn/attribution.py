"""A HAEGNN's output as an exact sum of terms, one for each node and feature.

With attention held at its values, and each ELU(z) written as z times the constant ELU(z) / z, the
output is unchanged and linear in the features, so one backward pass gives every term (Ali et al.,
"XAI for Transformers: Better Explanations through Conservative Propagation", 2022).
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor

from .attention import attend, attention_over
from .inference import CPU, Inference
from .model import CAL, SCL, STEP_SCALE


@dataclass(frozen=True)
class AtFirstSCL:
    """What structure m carries is its weight times the sum of S_m(i,j) receiving_i · sending_j."""

    receiving: np.ndarray
    sending: np.ndarray
    weights: np.ndarray
    by_structure: np.ndarray  # without i = j


@dataclass(frozen=True)
class Attribution:
    gradient: np.ndarray  # (nodes, dim), at the features' projection X W
    by_node: np.ndarray
    direct_by_node: np.ndarray  # the part that no structure of the first SCL carries
    scl: AtFirstSCL | None


class Linearised:
    def __init__(self, inference: Inference) -> None:
        self.inference, self.layers = inference, list(inference.model.layers)
        self._scl_slopes = cache(self._slopes_of_scl)

    def attribute(self, nodes: np.ndarray, directions: np.ndarray) -> Attribution:
        """For the sum of each of these nodes' embedding dotted with its direction."""
        projected = self.inference.input(0)
        gradient = torch.zeros_like(projected)
        gradient[nodes] = torch.from_numpy(directions.astype(np.float32))
        first = next((n for n, layer in enumerate(self.layers) if isinstance(layer, SCL)), None)
        direct, scl = gradient, None
        for place in reversed(range(len(self.layers))):
            if isinstance(self.layers[place], CAL):
                gradient = self._back_through_cal(place, gradient)
                direct = self._back_through_cal(place, direct) if scl else gradient
            else:
                gradient, direct, found = self._back_through_scl(place, gradient)
                scl = found if place == first else None
        by_node, direct_by_node = (_row_dots(one, projected) for one in (gradient, direct))
        return Attribution(gradient.numpy(), by_node, direct_by_node, scl)

    def _back_through_cal(self, place: int, gradient: Tensor) -> Tensor:
        """Only the rows that have a gradient, and their neighbours, are looked at."""
        layer = self.layers[place]
        assert isinstance(layer, CAL)
        rows = np.flatnonzero(gradient.any(dim=1).numpy())
        if not len(rows):
            return gradient
        nodes, _, local = self.inference.neighbours.around(rows, 1)
        inputs, attention = self.inference.input(place)[nodes], attention_over(local, CPU)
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

    def _back_through_scl(self, place: int, gradient: Tensor) -> tuple[Tensor, Tensor, AtFirstSCL]:
        """The gradient at its input, the part of that which no structure carries, and the rest."""
        layer, graph = self.layers[place], self.inference.graph
        assert isinstance(layer, SCL)
        weights = self.inference.model.structure_weights(graph)
        scale, before_elu = graph.scale(weights), gradient * self._scl_slopes(place)
        receiving, sending = (
            scale * before_elu,
            scale * (self.inference.input(place) @ layer.weight),
        )
        direct = scale * receiving  # S's diagonal is 1, and the weights sum to 1
        if layer.gate is not None:
            direct += STEP_SCALE * layer.gate * before_elu
        carried, by_structure = torch.zeros_like(gradient), []
        for weight, similarity in zip(weights, graph.similarities, strict=True):
            back = similarity.transposed_times(receiving).sub_(receiving).mul_(weight)
            by_structure.append(_row_dots(back, sending).sum())
            carried += back
        found = AtFirstSCL(
            receiving.numpy(), sending.numpy(), weights.numpy(), np.array(by_structure)
        )
        return (direct + scale * carried) @ layer.weight.T, direct @ layer.weight.T, found

    def _slopes_of_scl(self, place: int) -> Tensor:
        layer, graph = self.layers[place], self.inference.graph
        assert isinstance(layer, SCL)
        weights = self.inference.model.structure_weights(graph)
        return _slopes(layer.preactivations(self.inference.input(place), graph, weights))


def _slopes(preactivations: Tensor) -> Tensor:
    """ELU(z) / z."""
    return torch.where(preactivations < 0, preactivations.expm1() / preactivations, 1.0)


def _row_dots(one: Tensor, other: Tensor) -> np.ndarray:
    return (one * other).sum(dim=1).numpy().astype(np.float64)
