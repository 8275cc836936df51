"""HAEGNN: Li, Peng, Cao, Dou, Zhang, Yu and He, "Higher-Order Attribute-Enhancing Heterogeneous
Graph Neural Networks", IEEE TKDE (arXiv 2104.07892).

Without gates and over all neighbours this is the paper's model. docs/models.md has the formulas.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..learning.dropout import Dropout
from ..recipes.settings import GraphSettings
from .attention import SLOPE, Attention, attend
from .products import Constant, SimilarityProduct

# Without this factor, training is over before the structures' weights and an SCL's gate have moved.
PACE = 4.0


@dataclass(frozen=True)
class Graph:
    """Everything about the target nodes that training does not change."""

    features: Constant  # (nodes, features)
    similarities: list[SimilarityProduct]
    row_sums: Tensor  # (structures, nodes)
    attention: Attention | None
    kept: list[int]  # which of the model's structures these are


class SCL(nn.Module):
    """H' = ELU(D^-1/2 A D^-1/2 H W + gate H W), where A is the weighted sum of similarities."""

    def __init__(self, inputs: int, settings: GraphSettings) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(inputs, settings.dim)))
        self.gate = nn.Parameter(torch.zeros(1)) if settings.gates else None
        self.dropout = Dropout(settings.dropout)

    def forward(self, nodes: Tensor | Constant, graph: Graph, mixture: Tensor) -> Tensor:
        own = self.dropout(nodes @ self.weight)
        scale = (mixture[:, None] * graph.row_sums).sum(dim=0).rsqrt()[:, None]
        sent = scale * own
        parts = [share * (s @ sent) for share, s in zip(mixture, graph.similarities, strict=True)]
        received = scale * sum(parts[1:], parts[0])
        return F.elu(received if self.gate is None else received + PACE * self.gate * own)


class CAL(nn.Module):
    """h'_i = ELU(sum_j a_ij W h_j) for each head, with a = softmax_j LeakyReLU(a [Wh_i, Wh_j])."""

    def __init__(self, inputs: int, settings: GraphSettings) -> None:
        super().__init__()
        self.heads = settings.heads
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(inputs, settings.dim)))
        width = settings.dim // settings.heads
        self.scoring = nn.Parameter(torch.randn(settings.heads, 2, width) / width**0.5)
        self.gate = nn.Parameter(torch.zeros(1)) if settings.gates else None

    def forward(self, nodes: Tensor | Constant, graph: Graph, mixture: Tensor) -> Tensor:
        assert graph.attention is not None
        return self.attended(nodes, graph.attention)

    def attended(self, nodes: Tensor | Constant, attention: Attention) -> Tensor:
        heads = self._heads(nodes)
        attended = torch.cat([F.elu(attend(*head, attention)) for head in heads], dim=1)
        if self.gate is None:
            return attended
        # Raw features are not as wide as the output, so as a first layer it adds to their image.
        before = nodes if isinstance(nodes, Tensor) else torch.cat([h[2] for h in heads], dim=1)
        return torch.addcmul(before, self.gate, attended)

    def weights(self, neighbours: Tensor, node: int) -> Tensor:
        """How one of the neighbours attends to all, (heads, neighbours), by the plain formula."""
        scores = [own[node] + other for own, other, _ in self._heads(neighbours)]
        return F.leaky_relu(torch.stack(scores), SLOPE).softmax(dim=1)

    def _heads(self, nodes: Tensor | Constant) -> list[tuple[Tensor, Tensor, Tensor]]:
        """Each head's score for a node as i, its score as j, and its values W h."""
        heads = []
        for weight, scoring in zip(self.weight.chunk(self.heads, dim=1), self.scoring, strict=True):
            values = nodes @ weight
            own, other = scoring @ values.T
            heads.append((own, other, values))
        return heads


class HAEGNN(nn.Module):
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

    def mixture(self, graph: Graph) -> Tensor:
        """The weights of the graph's structures, which sum to 1."""
        return (PACE * self.structure_logits[graph.kept]).softmax(dim=0)

    def layer_outputs(self, graph: Graph) -> list[Tensor]:
        mixture = self.mixture(graph)
        outputs: list[Tensor] = []
        for layer in self.layers:
            outputs.append(layer(outputs[-1] if outputs else graph.features, graph, mixture))
        return outputs

    def forward(self, graph: Graph, nodes: Tensor | slice = slice(None)) -> Tensor:
        scores: Tensor = self.classifier(self.dropout(self.layer_outputs(graph)[-1][nodes]))
        return scores
