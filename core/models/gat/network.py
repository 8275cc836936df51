"""GAT: Veličković, Cucurull, Casanova, Romero, Liò and Bengio, "Graph Attention Networks",
ICLR 2018 (arXiv 1710.10903). For each head, with the heads' outputs side by side:

    a_ij = softmax_j LeakyReLU(a · [W h_i, W h_j])
    h'_i = ELU(sum_j a_ij W h_j)

Departures:
- GAT knows one kind of link, so j is i itself or a neighbour by any structure. Only the most
  similar ones count, unless `neighbours` is 0.
- Every layer is `dim` wide and a linear classifier follows, so that there are embeddings.
- Dropout acts on W h, and not on the attention, which is never held for all links at once.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ...learning.dropout import Dropout
from ...learning.products import ConstantMatrix
from ..nodes.attention import Attention, attend_with_heads
from ..nodes.graph import Graph
from ..nodes.network import AttentionLayer, NodeNetwork
from .settings import GATSettings


class GraphAttention(AttentionLayer):
    def __init__(self, inputs: int, settings: GATSettings) -> None:
        super().__init__()
        width = settings.dim // settings.heads
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(inputs, settings.dim)))
        self.scoring = nn.Parameter(torch.randn(settings.heads, 2, width) / width**0.5)
        self.gate = None
        self.dropout = Dropout(settings.dropout)

    def forward(self, nodes: Tensor | ConstantMatrix, graph: Graph) -> Tensor:
        return self.attended(nodes, graph.attention)

    def attended(self, nodes: Tensor | ConstantMatrix, attention: Sequence[Attention]) -> Tensor:
        (over_all,) = attention
        projected = self.dropout(nodes @ self.weight)
        return self.activate(attend_with_heads(projected, self.scoring, over_all))


class GAT(NodeNetwork):
    def __init__(self, features: int, outputs: int, settings: GATSettings) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            GraphAttention(settings.dim if place else features, settings)
            for place in range(settings.depth)
        )
        self.dropout = Dropout(settings.dropout)
        self.classifier = nn.Linear(settings.dim, outputs)
