"""HAEGNN: Li, Peng, Cao, Dou, Zhang, Yu and He, "Higher-Order Attribute-Enhancing Heterogeneous
Graph Neural Networks", IEEE TKDE (arXiv 2104.07892).

Without gates and over all neighbours this is the paper's model. docs/models.md has the formulas.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...learning.dropout import Dropout
from ...learning.products import ConstantMatrix
from ..nodes.attention import Attention, attend, attend_with_heads
from ..nodes.graph import Graph
from ..nodes.network import AttentionLayer, ConvolutionLayer, NodeNetwork
from .settings import GraphSettings

# Without this factor, training is over before the structures' weights and an SCL's gate have moved.
STEP_SCALE = 4.0
OPEN_GATE = 0.5


class SCL(ConvolutionLayer):
    """H' = ELU(D^-1/2 A D^-1/2 H W + gate H W), where A is the weighted sum of similarities."""

    def __init__(self, inputs: int, settings: GraphSettings) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(inputs, settings.dim)))
        self.gate = nn.Parameter(torch.zeros(1)) if settings.gates else None
        self.dropout = Dropout(settings.dropout)

    @property
    def skip(self) -> Tensor | None:
        return None if self.gate is None else STEP_SCALE * self.gate

    def preactivations(
        self, nodes: Tensor | ConstantMatrix, graph: Graph, structure_weights: Tensor
    ) -> Tensor:
        projected = self.dropout(nodes @ self.weight)
        aggregated = graph.convolved(projected, structure_weights)
        skip = self.skip
        if skip is None:
            return aggregated
        gated: Tensor = skip * projected
        return aggregated + gated


class CAL(AttentionLayer):
    """h'_i = ELU(sum_j a_ij W h_j) for each head, with a = softmax_j LeakyReLU(a [Wh_i, Wh_j])."""

    def __init__(self, inputs: int, settings: GraphSettings) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(inputs, settings.dim)))
        width = settings.dim // settings.heads
        self.scoring = nn.Parameter(torch.randn(settings.heads, 2, width) / width**0.5)
        self.gate = nn.Parameter(torch.zeros(1)) if settings.gates else None

    def forward(
        self, nodes: Tensor | ConstantMatrix, graph: Graph, structure_weights: Tensor
    ) -> Tensor:
        return self.attended(nodes, graph.attention)

    def attended(self, nodes: Tensor | ConstantMatrix, attention: Sequence[Attention]) -> Tensor:
        (over_all,) = attention
        if self.weight.is_cpu:
            heads = self.by_head(nodes)
            attended = torch.cat([F.elu(attend(*head, over_all)) for head in heads], dim=1)
            projections = [values for _, _, values in heads]
        else:
            projections = [nodes @ self.weight]
            attended = F.elu(attend_with_heads(projections[0], self.scoring, over_all))
        if self.gate is None:
            return attended
        # Raw features are not as wide as the output, so a first layer adds to their projection.
        kept = nodes if isinstance(nodes, Tensor) else torch.cat(projections, dim=1)
        return torch.addcmul(kept, self.gate, attended)


class HAEGNN(NodeNetwork):
    learns_weights = True
    has_shares = True

    def __init__(
        self, features: int, structures: int, outputs: int, settings: GraphSettings
    ) -> None:
        super().__init__()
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

    def open_gates(self) -> None:
        """Behind two closed gates, a signal from three links away has no gradient to open them."""
        for layer in self.layers:
            if isinstance(layer, CAL) and layer.gate is not None:
                nn.init.constant_(layer.gate, OPEN_GATE)

    def layer_outputs(self, graph: Graph) -> list[Tensor]:
        return self.stacked(graph, self.structure_weights(graph))
