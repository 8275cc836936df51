"""What these networks have in common: layers over a graph, and then a linear classifier."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from ...learning.dropout import Dropout
from ...learning.products import ConstantMatrix
from ...learning.zeroing import changed_without
from .attention import SLOPE, Attention
from .graph import Graph

# A layer keeps some five tensors of nodes by dim for its gradients. Past this size of one, it is
# run again in the backward pass instead.
MOST_KEPT_ENTRIES = 2**25


class Layer(nn.Module):
    """It has no bias, so that the reasons can split its output among its inputs."""

    weight: Tensor  # (inputs, dim)

    def activate(self, preactivations: Tensor) -> Tensor:
        return F.elu(preactivations)


class ConvolutionLayer(Layer):
    """activate(D^-1/2 A D^-1/2 H W + skip H W), where A is a weighted sum of the similarities."""

    @property
    def skip(self) -> Tensor | None:
        return None

    def preactivations(
        self, nodes: Tensor | ConstantMatrix, graph: Graph, structure_weights: Tensor
    ) -> Tensor:
        raise NotImplementedError

    def forward(
        self, nodes: Tensor | ConstantMatrix, graph: Graph, structure_weights: Tensor
    ) -> Tensor:
        return self.activate(self.preactivations(nodes, graph, structure_weights))


class AttentionLayer(Layer):
    """Each head averages over a node's neighbours, and is activated.

    With several groups of structures, the output is a weighted sum of what each group gives.
    """

    scoring: Tensor  # (heads, 2, width), or that for each group; while it is 0, attention is even
    gate: Tensor | None  # with one, the layer adds to its input

    @property
    def group_weights(self) -> list[float]:
        return [1.0]

    def attended(self, nodes: Tensor | ConstantMatrix, attention: Sequence[Attention]) -> Tensor:
        """The layer's output, given the attention of every group."""
        raise NotImplementedError

    def by_head(
        self, nodes: Tensor | ConstantMatrix, group: int = 0
    ) -> list[tuple[Tensor, Tensor, Tensor]]:
        """Each head's score for a node as i, its score as j, and its values W h."""
        scorings = self.scoring if self.scoring.dim() == 3 else self.scoring[group]
        heads = []
        for weight, scoring in zip(self.weight.chunk(len(scorings), dim=1), scorings, strict=True):
            values = nodes @ weight
            own_scores, neighbour_scores = scoring @ values.T
            heads.append((own_scores, neighbour_scores, values))
        return heads

    def weights(self, neighbours: Tensor, node: int, group: int = 0) -> Tensor:
        """How one of the neighbours attends to all, (heads, neighbours), by the plain formula."""
        scores = [
            own_scores[node] + neighbour_scores
            for own_scores, neighbour_scores, _ in self.by_head(neighbours, group)
        ]
        return F.leaky_relu(torch.stack(scores), SLOPE).softmax(dim=1)


class NodeNetwork(nn.Module):
    """Its first layer reads the features only through its `weight`."""

    learns_weights: ClassVar[bool] = False  # of the structures
    # Whether those multiply the similarities, and so say how much a node receives by each.
    has_shares: ClassVar[bool] = False
    layers: nn.ModuleList
    dropout: Dropout
    classifier: nn.Linear

    def structure_weights(self, graph: Graph) -> Tensor:
        """The weights of the graph's structures, which sum to 1."""
        return graph.row_sums.new_full((len(graph.kept),), 1 / len(graph.kept))

    def open_gates(self) -> None:
        """Let every layer count from the first step on, if the model starts without some."""

    def layer_outputs(self, graph: Graph) -> list[Tensor]:
        return self.stacked(graph)

    def stacked(self, graph: Graph, *further: Tensor) -> list[Tensor]:
        """Each layer's output. A layer is called with the one before, the graph and `further`."""
        outputs: list[Tensor] = []
        recomputes = torch.is_grad_enabled() and self.fills_memory(graph)
        for layer in self.layers:
            inputs = outputs[-1] if outputs else graph.features
            apply = partial(checkpoint, layer, use_reentrant=False) if recomputes else layer
            outputs.append(apply(inputs, graph, *further))
        return outputs

    def forward(self, graph: Graph, nodes: Tensor | slice = slice(None)) -> Tensor:
        embeddings = self.layer_outputs(graph)[-1][nodes]
        logits: Tensor = self.classifier(self.dropout(embeddings))
        return logits

    def fills_memory(self, graph: Graph) -> bool:
        dim = self.get_parameter("layers.0.weight").shape[1]
        return graph.row_sums.shape[1] * dim > MOST_KEPT_ENTRIES

    def attention_changes(self, answers: Callable[[], np.ndarray]) -> float | None:
        """The share of the rows of `answers` that change when every layer attends evenly."""
        scorings = [one for name, one in self.named_parameters() if name.endswith(".scoring")]
        return changed_without(scorings, answers) if scorings else None
