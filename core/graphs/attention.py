"""A CAL's weighted average, without ever holding a value for each link and dimension.

For one head, a_ij = softmax_j LeakyReLU(s_i + t_j) and o_i = sum_j a_ij v_j. Let b be a where
s_i + t_j > 0, and 0 elsewhere. All three gradients are then products of a or b with a thin matrix,
so the backward pass recomputes the attention and stores nothing the size of the links.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from scipy import sparse
from torch import Tensor

from .neighbours import NOBODY, Neighbours
from .products import Bags

SLOPE = 0.2
TILE_ENTRIES = 2**19
# exp() of scores further apart than this leaves float32's range.
WIDEST_SPAN = 60.0


class ListAttention:
    """Attention over padded lists of neighbours."""

    def __init__(self, lists: np.ndarray, device: torch.device) -> None:
        size, width = lists.shape
        real = lists != NOBODY
        self.lists = Bags(np.where(real, lists, 0).ravel(), np.arange(size + 1) * width, device)
        # Padding points at one more score, which is minus infinity.
        self.scored = torch.from_numpy(np.where(real, lists, size).astype(np.int32).ravel()).to(
            device
        )
        places = np.flatnonzero(real)
        back = sparse.csr_array((places, (lists[real], places // width)), shape=(size, size))
        self.transposed = Bags(back.indices, back.indptr, device)
        self.transposed_order = torch.from_numpy(back.data.astype(np.int32)).to(device)

    def average(self, own: Tensor, other: Tensor, values: Tensor) -> Tensor:
        return self.lists.times(_softmax(self._scores(own, other)).view(-1), values)

    def products(
        self, own: Tensor, other: Tensor, values: Tensor, gradients: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """b @ values, a.T @ gradients and b.T @ gradients."""
        scores = self._scores(own, other)
        attention = _softmax(scores).view(-1)
        # The sign says which side of the kink a link is on, so one reordering serves a and b.
        signed = torch.copysign(attention, scores.view(-1))
        back = signed.index_select(0, self.transposed_order)
        return (
            self.lists.times(signed.relu_(), values),
            self.transposed.times(back.abs(), gradients),
            self.transposed.times(back.relu_(), gradients),
        )

    def _scores(self, own: Tensor, other: Tensor) -> Tensor:
        padded = F.pad(other, (0, 1), value=-torch.inf)
        return padded.index_select(0, self.scored).view(len(own), -1).add_(own[:, None])


class MaskAttention:
    """Attention over all neighbours, a tile of rows at a time."""

    def __init__(self, mask: np.ndarray, device: torch.device) -> None:
        self.mask = torch.from_numpy(mask).to(device)

    def average(self, own: Tensor, other: Tensor, values: Tensor) -> Tensor:
        tiles = []
        for _, weights, scale in self._tiles(own, other):
            sums = weights @ (F.pad(values, (0, 1), value=1.0) * scale)
            tiles.append(sums[:, :-1] / sums[:, -1:])
        return torch.cat(tiles)

    def products(
        self, own: Tensor, other: Tensor, values: Tensor, gradients: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """b @ values, a.T @ gradients and b.T @ gradients."""
        tiles, back, rising_back = [], torch.zeros_like(gradients), torch.zeros_like(gradients)
        for rows, weights, scale in self._tiles(own, other):
            totals = weights @ scale
            shared = gradients[rows] / totals
            back += scale * (weights.T @ shared)
            weights *= (own[rows, None] + other).sign_().relu_()
            rising_back += scale * (weights.T @ shared)
            tiles.append(weights @ (values * scale) / totals)
        return torch.cat(tiles), back, rising_back

    def _tiles(self, own: Tensor, other: Tensor) -> Iterator[tuple[slice, Tensor, Tensor]]:
        """Rows, and weights that are proportional to their attention once columns are scaled."""
        top = other.max()
        is_narrow = bool(top - other.min() <= WIDEST_SPAN)
        # exp(LeakyReLU(s + t)) is exp(0.2 t) max(exp(0.8 t), exp(-0.8 s)), up to a row's factor.
        scale = torch.exp(SLOPE * (other - top)) if is_narrow else torch.ones_like(other)
        rising = torch.exp((1 - SLOPE) * (other - top))
        floor = torch.exp((-(1 - SLOPE) * (own + top)).clamp(max=0.0))
        height = max(TILE_ENTRIES // len(own), 16)
        for start in range(0, len(own), height):
            rows = slice(start, start + height)
            if is_narrow:
                weights = torch.maximum(rising, floor[rows, None]).mul_(self.mask[rows])
            else:
                weights = _softmax(
                    (own[rows, None] + other).masked_fill_(~self.mask[rows], -torch.inf)
                )
            yield rows, weights, scale[:, None]


Attention = ListAttention | MaskAttention


def attention_over(neighbours: Neighbours, device: torch.device) -> Attention:
    return (MaskAttention if neighbours.is_mask else ListAttention)(neighbours.table, device)


def attend(own: Tensor, other: Tensor, values: Tensor, attention: Attention) -> Tensor:
    """One head: two scores a node and values (nodes, width) to averages like the values."""
    averages: Tensor = _Attend.apply(own, other, values, attention)  # type: ignore[no-untyped-call]
    return averages


def _softmax(scores: Tensor) -> Tensor:
    return torch.softmax(F.leaky_relu(scores, SLOPE), dim=-1)


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, own: Tensor, other: Tensor, values: Tensor, over: Attention
    ) -> Tensor:
        averages = over.average(own, other, values)
        context.save_for_backward(own, other, values, averages)
        context.over = over
        return averages

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        own, other, values, averages = context.saved_tensors
        # With these extra columns, a row of one dotted with a row of the other is g_i (v_j - o_i).
        values = F.pad(values, (0, 1), value=1.0)
        gradients = torch.cat([gradient, -(gradient * averages).sum(1, keepdim=True)], dim=1)
        rising, back, rising_back = context.over.products(own, other, values, gradients)
        for_own = (1 - SLOPE) * rising.mul_(gradients).sum(1)
        for_other = rising_back.lerp_(back, SLOPE).mul_(values).sum(1)
        return for_own, for_other, back[:, :-1], None
