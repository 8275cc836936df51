"""GCN: Kipf and Welling, "Semi-Supervised Classification with Graph Convolutional Networks",
ICLR 2017 (arXiv 1609.02907).

    H' = ReLU(D^-1/2 A D^-1/2 H W)

Departures:
- GCN knows one kind of link, so A is the mean of the structures' similarities. Its diagonal is 1,
  which is the paper's added loop.
- Every layer is `dim` wide and a linear classifier follows, so that there are embeddings.
- Dropout acts on H W, since the features are one constant sparse matrix.
"""

import torch
from torch import Tensor, nn

from ...learning.dropout import Dropout
from ...learning.products import ConstantMatrix
from ..nodes.graph import Graph
from ..nodes.network import ConvolutionLayer, NodeNetwork
from .settings import GCNSettings


class GraphConvolution(ConvolutionLayer):
    def __init__(self, inputs: int, settings: GCNSettings) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(inputs, settings.dim)))
        self.dropout = Dropout(settings.dropout)

    def preactivations(
        self, nodes: Tensor | ConstantMatrix, graph: Graph, structure_weights: Tensor
    ) -> Tensor:
        return graph.convolved(self.dropout(nodes @ self.weight), structure_weights)

    def activate(self, preactivations: Tensor) -> Tensor:
        return preactivations.relu()


class GCN(NodeNetwork):
    def __init__(self, features: int, outputs: int, settings: GCNSettings) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            GraphConvolution(settings.dim if place else features, settings)
            for place in range(settings.depth)
        )
        self.dropout = Dropout(settings.dropout)
        self.classifier = nn.Linear(settings.dim, outputs)

    def layer_outputs(self, graph: Graph) -> list[Tensor]:
        return self.stacked(graph, self.structure_weights(graph))  # which are equal
