"""What the networks share: a vector for each item, which is read in a history and scored after it.

An item's score is the network's output dotted with the item's vector.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...data.histories.meaning.goal import MOST_KINDS
from ...learning.products import ConstantMatrix
from .batches import Batch
from .problem import SequenceProblem
from .settings import SequenceSettings


class ItemVectors(NamedTuple):
    inputs: Tensor  # (known items, dim)
    outputs: Tensor  # an item's score at a step is the output there dotted with its row


class SequenceNetwork(nn.Module, ABC):
    def __init__(self, items: int, settings: SequenceSettings) -> None:
        super().__init__()
        self.items = embedding(items, settings.dim)
        self.separate_outputs = (
            None if settings.shared_embedding else embedding(items, settings.dim)
        )
        self.kinds: nn.Parameter | None = None

    def add_kinds(self) -> None:
        """They start at 0, so a kind that training never saw changes nothing."""
        self.kinds = nn.Parameter(torch.zeros(MOST_KINDS, self.items.shape[1]))

    def add_features(self, held: ConstantMatrix | None) -> None:
        """`held` is (known items, features); its first rows are the items that can be recommended.

        A network calls this last, so that its other weights start the same with any features.
        """
        self.held = held
        self.features = embedding(held.shape[1], self.items.shape[1]) if held else None

    @abstractmethod
    def forward(self, batch: Batch, items: Tensor | None = None) -> Tensor:
        """(tokens, dim): the output after each token. `items` is for `read`."""

    def last_outputs(self, batch: Batch, vectors: ItemVectors) -> Tensor:
        """(windows, dim): the output at each window's last item."""
        outputs: Tensor = self(batch, vectors.inputs.index_select(0, batch.items))
        return outputs.index_select(0, batch.lasts)

    def read(self, batch: Batch, items: Tensor | None = None) -> Tensor:
        """(tokens, dim): each item's vector, plus its event's kind's. `items` may be at hand."""
        items = self.item_vectors().inputs.index_select(0, batch.items) if items is None else items
        if self.kinds is None or batch.kinds is None:
            return items
        return items + self.kinds.index_select(0, batch.kinds)

    def item_vectors(self, with_features: bool = True) -> ItemVectors:
        """An item's own vector plus its features'. An item without events has only the latter."""
        inputs = self.items
        outputs = self.separate_outputs
        if self.held is None or self.features is None or not with_features:
            return ItemVectors(inputs, inputs if outputs is None else outputs)
        shared = self.held @ self.features
        size = len(inputs)
        read = shared + F.pad(inputs, (0, 0, 0, len(shared) - size))
        return ItemVectors(read, read if outputs is None else outputs + shared[:size])

    def outputs_and_embeddings(self, batch: Batch, wanted: Tensor) -> tuple[Tensor, Tensor]:
        """The outputs, and the output vectors of the wanted items."""
        inputs, outputs = self.item_vectors()
        if outputs is not inputs:
            return self(batch, inputs.index_select(0, batch.items)), outputs.index_select(0, wanted)
        # Each look-up costs a gradient as large as the catalogue, so one serves for both.
        rows = inputs.index_select(0, torch.cat([batch.items, wanted]))
        items, embeddings = rows.split([len(batch.items), len(wanted)])
        return self(batch, items), embeddings


# From the number of items, the model's own settings, and the items' features.
NetworkType = Callable[[int, Any, ConstantMatrix | None], SequenceNetwork]


def make_network(
    network: NetworkType, problem: SequenceProblem, device: torch.device
) -> SequenceNetwork:
    histories = problem.histories
    held = ConstantMatrix(histories.features.scaled, device) if histories.features else None
    made = network(len(histories.items), problem.settings, held)
    if histories.has_goal:
        made.add_kinds()
    return made.to(device)


def embedding(rows: int, dim: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(rows, dim) * 0.02)
