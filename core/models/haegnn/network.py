"""HAEGNN: Li, Peng, Cao, Dou, Zhang, Yu and He, "Higher-Order Attribute-Enhancing Heterogeneous
Graph Neural Networks", IEEE TKDE (arXiv 2104.07892).

Without gates and over all neighbours this is the paper's model. docs/models.md has the formulas.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from ...data.networks.similarity.neighbours import Neighbours
from ...data.networks.similarity.semsim import Operator, Similarity
from ...learning.dropout import Dropout
from ...learning.products import ConstantMatrix, as_tensor
from ...learning.zeroing import changed_without
from ..nodes.attention import SLOPE, Attention, attend, attention_over
from .settings import GraphSettings

# Without this factor, training is over before the structures' weights and an SCL's gate have moved.
STEP_SCALE = 4.0
# A layer keeps some five tensors of nodes by dim for its gradients. Past this size of one, it is
# run again in the backward pass instead.
MOST_KEPT_ENTRIES = 2**25


class SimilarityProduct:
    """H -> S H for one structure."""

    def __init__(self, operator: Operator, symmetric: bool, device: torch.device) -> None:
        self.stored = ConstantMatrix(operator.stored, device)
        self.factors: tuple[ConstantMatrix, ConstantMatrix] | None = None
        if operator.left.nnz:
            left = ConstantMatrix(operator.left, device)
            same = symmetric and not (operator.left != operator.right).nnz
            self.factors = left, left if same else ConstantMatrix(operator.right, device)

    def __matmul__(self, values: Tensor) -> Tensor:
        product = self.stored @ values
        if self.factors is None:
            return product
        left, right = self.factors
        return product + left @ right.times(values, transposed=True)

    def transposed_times(self, values: Tensor) -> Tensor:
        product = self.stored.times(values, transposed=True)
        if self.factors is None:
            return product
        left, right = self.factors
        return product.add_(right @ left.times(values, transposed=True))


@dataclass(frozen=True)
class Graph:
    """Everything about the target nodes that training does not change."""

    features: ConstantMatrix | Tensor  # (nodes, features)
    similarities: list[SimilarityProduct]
    row_sums: Tensor  # (structures, nodes)
    attention: Attention | None
    kept: list[int]  # which of the model's structures these are

    @classmethod
    def of(
        cls,
        features: ConstantMatrix | Tensor,
        similarities: list[Similarity],
        neighbours: Neighbours | None,
        device: torch.device,
        heads: int = 1,
    ) -> Self:
        return cls(
            features,
            [SimilarityProduct(one.operator, one.mirrored, device) for one in similarities],
            as_tensor(np.stack([one.row_sums for one in similarities]), device),
            attention_over(neighbours, device, heads) if neighbours else None,
            list(range(len(similarities))),
        )

    def scale(self, structure_weights: Tensor) -> Tensor:
        """D^-1/2, as a column."""
        return (structure_weights[:, None] * self.row_sums).sum(dim=0).rsqrt()[:, None]


class SCL(nn.Module):
    """H' = ELU(D^-1/2 A D^-1/2 H W + gate H W), where A is the weighted sum of similarities."""

    def __init__(self, inputs: int, settings: GraphSettings) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(inputs, settings.dim)))
        self.gate = nn.Parameter(torch.zeros(1)) if settings.gates else None
        self.dropout = Dropout(settings.dropout)

    def forward(
        self, nodes: Tensor | ConstantMatrix, graph: Graph, structure_weights: Tensor
    ) -> Tensor:
        return F.elu(self.preactivations(nodes, graph, structure_weights))

    def preactivations(
        self, nodes: Tensor | ConstantMatrix, graph: Graph, structure_weights: Tensor
    ) -> Tensor:
        projected = self.dropout(nodes @ self.weight)
        scale = graph.scale(structure_weights)
        messages = scale * projected
        by_structure = [
            weight * (similarity @ messages)
            for weight, similarity in zip(structure_weights, graph.similarities, strict=True)
        ]
        aggregated: Tensor = scale * sum(by_structure[1:], by_structure[0])
        if self.gate is None:
            return aggregated
        gated: Tensor = STEP_SCALE * self.gate * projected
        return aggregated + gated


class CAL(nn.Module):
    """h'_i = ELU(sum_j a_ij W h_j) for each head, with a = softmax_j LeakyReLU(a [Wh_i, Wh_j])."""

    def __init__(self, inputs: int, settings: GraphSettings) -> None:
        super().__init__()
        self.heads = settings.heads
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(inputs, settings.dim)))
        width = settings.dim // settings.heads
        self.scoring = nn.Parameter(torch.randn(settings.heads, 2, width) / width**0.5)
        self.gate = nn.Parameter(torch.zeros(1)) if settings.gates else None

    def forward(
        self, nodes: Tensor | ConstantMatrix, graph: Graph, structure_weights: Tensor
    ) -> Tensor:
        assert graph.attention is not None
        return self.attended(nodes, graph.attention)

    def attended(self, nodes: Tensor | ConstantMatrix, attention: Attention) -> Tensor:
        if self.weight.is_cpu:
            heads = self.by_head(nodes)
            attended = torch.cat([F.elu(attend(*head, attention)) for head in heads], dim=1)
            projections = [values for _, _, values in heads]
        else:
            projections = [nodes @ self.weight]
            values = projections[0].unflatten(1, (self.heads, -1)).transpose(0, 1).contiguous()
            own_scores, neighbour_scores = (self.scoring @ values.mT).unbind(1)
            averages = attend(own_scores, neighbour_scores, values, attention)
            attended = F.elu(averages.transpose(0, 1).flatten(1))
        if self.gate is None:
            return attended
        # Raw features are not as wide as the output, so a first layer adds to their projection.
        kept = nodes if isinstance(nodes, Tensor) else torch.cat(projections, dim=1)
        return torch.addcmul(kept, self.gate, attended)

    def weights(self, neighbours: Tensor, node: int) -> Tensor:
        """How one of the neighbours attends to all, (heads, neighbours), by the plain formula."""
        scores = [
            own_scores[node] + neighbour_scores
            for own_scores, neighbour_scores, _ in self.by_head(neighbours)
        ]
        return F.leaky_relu(torch.stack(scores), SLOPE).softmax(dim=1)

    def by_head(self, nodes: Tensor | ConstantMatrix) -> list[tuple[Tensor, Tensor, Tensor]]:
        """Each head's score for a node as i, its score as j, and its values W h."""
        heads = []
        for weight, scoring in zip(self.weight.chunk(self.heads, dim=1), self.scoring, strict=True):
            values = nodes @ weight
            own_scores, neighbour_scores = scoring @ values.T
            heads.append((own_scores, neighbour_scores, values))
        return heads


class HAEGNN(nn.Module):
    def __init__(
        self, features: int, structures: int, outputs: int, settings: GraphSettings
    ) -> None:
        super().__init__()
        self.dim = settings.dim
        self.structure_logits = nn.Parameter(torch.zeros(structures))
        self.layers = nn.ModuleList(
            (SCL if kind == "scl" else CAL)(settings.dim if place else features, settings)
            for place, kind in enumerate(settings.layers)
        )
        self.dropout = Dropout(settings.dropout)
        self.classifier = nn.Linear(settings.dim, outputs)

    def structure_weights(self, graph: Graph) -> Tensor:
        """The weights of the graph's structures, which sum to 1."""
        logits: Tensor = self.structure_logits
        if len(graph.kept) < len(logits):  # a list of places has to be copied to the device
            logits = logits[graph.kept]
        return (STEP_SCALE * logits).softmax(dim=0)

    def fills_memory(self, graph: Graph) -> bool:
        return graph.row_sums.shape[1] * self.dim > MOST_KEPT_ENTRIES

    def layer_outputs(self, graph: Graph) -> list[Tensor]:
        structure_weights = self.structure_weights(graph)
        outputs: list[Tensor] = []
        recomputes = torch.is_grad_enabled() and self.fills_memory(graph)
        for layer in self.layers:
            inputs = outputs[-1] if outputs else graph.features
            apply = partial(checkpoint, layer, use_reentrant=False) if recomputes else layer
            outputs.append(apply(inputs, graph, structure_weights))
        return outputs

    def forward(self, graph: Graph, nodes: Tensor | slice = slice(None)) -> Tensor:
        embeddings = self.layer_outputs(graph)[-1][nodes]
        logits: Tensor = self.classifier(self.dropout(embeddings))
        return logits

    def attention_changes(self, answers: Callable[[], np.ndarray]) -> float | None:
        """The share of the rows of `answers` that change when every CAL attends evenly."""
        scorings = [layer.scoring for layer in self.layers if isinstance(layer, CAL)]
        return changed_without(scorings, answers) if scorings else None
