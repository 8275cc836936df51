"""HAN: Wang, Ji, Shi, Wang, Cui, Yu and Ye, "Heterogeneous Graph Attention Network", WWW 2019
(arXiv 1903.07293). Nodes attend within each structure s, and then the structures are weighed:

    a_sij = softmax_j LeakyReLU(a_s · [W x_i, W x_j])    for each head
    z_si  = ReLU(sum_j a_sij W x_j)                      the heads side by side
    w_s   = mean_i q · tanh(M z_si + b)
    z_i   = sum_s softmax(w)_s z_si

Departures:
- Only a structure's most similar neighbours count, unless `neighbours` is 0.
- Answers use the w of the last training step. A mean over the nodes at hand would let a later node
  change an earlier one's answer.
- The activation is ReLU and q is `dim` wide, as in PyTorch Geometric's HANConv.
- Dropout acts on W x, and not on the attention, which is never held for all links at once.
"""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

from ...learning.dropout import Dropout
from ...learning.products import ConstantMatrix
from ..nodes.attention import Attention, attend_with_heads
from ..nodes.graph import Graph
from ..nodes.network import AttentionLayer, NodeNetwork
from .settings import HANSettings


class HierarchicalAttention(AttentionLayer):
    importance: Tensor  # w

    def __init__(self, inputs: int, settings: HANSettings) -> None:
        super().__init__()
        structures = len(settings.structures)
        dim = settings.dim
        width = dim // settings.heads
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(inputs, dim)))
        self.scoring = nn.Parameter(torch.randn(structures, settings.heads, 2, width) / width**0.5)
        self.gate = None
        self.semantic = nn.Linear(dim, dim)  # M and b
        self.query = nn.Parameter(torch.randn(dim) / dim**0.5)
        self.register_buffer("importance", torch.zeros(structures))
        self.dropout = Dropout(settings.dropout)

    def forward(self, nodes: Tensor | ConstantMatrix, graph: Graph) -> Tensor:
        return self._over(nodes, graph.kept, graph.attention)

    def attended(self, nodes: Tensor | ConstantMatrix, attention: Sequence[Attention]) -> Tensor:
        return self._over(nodes, range(len(attention)), attention)

    def _over(
        self, nodes: Tensor | ConstantMatrix, kept: Sequence[int], attention: Sequence[Attention]
    ) -> Tensor:
        projected = self.dropout(nodes @ self.weight)
        by_structure = [
            self.activate(attend_with_heads(projected, self.scoring[place], its_attention))
            for place, its_attention in zip(kept, attention, strict=True)
        ]
        if self.training:
            keys = [self.semantic(one).tanh().mean(dim=0) for one in by_structure]
            importance = torch.stack(keys) @ self.query
            self.importance.copy_(importance.detach())
            weights = importance.softmax(dim=0)
        else:
            weights = self.structure_weights(kept)
        parts = [weight * one for weight, one in zip(weights, by_structure, strict=True)]
        joined: Tensor = sum(parts[1:], parts[0])
        return joined

    def activate(self, preactivations: Tensor) -> Tensor:
        return preactivations.relu()

    def structure_weights(self, kept: Iterable[int]) -> Tensor:
        return torch.stack([self.importance[place] for place in kept]).softmax(dim=0)

    @property
    def group_weights(self) -> list[float]:
        return self.importance.softmax(dim=0).tolist()


class HAN(NodeNetwork):
    learns_weights = True

    def __init__(self, features: int, outputs: int, settings: HANSettings) -> None:
        super().__init__()
        self.layers = nn.ModuleList([HierarchicalAttention(features, settings)])
        self.dropout = Dropout(settings.dropout)
        self.classifier = nn.Linear(settings.dim, outputs)

    def structure_weights(self, graph: Graph) -> Tensor:
        (layer,) = self.layers
        assert isinstance(layer, HierarchicalAttention)
        return layer.structure_weights(graph.kept)
