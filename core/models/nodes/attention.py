"""Attention's weighted average, without ever holding a value for each link and dimension.

For one head, a_ij = softmax_j LeakyReLU(s_i + t_j) and o_i = sum_j a_ij v_j. Let b be a where
s_i + t_j > 0, and 0 elsewhere. All three gradients are then products of a or b with a thin matrix,
so the backward pass recomputes the attention and stores nothing the size of the links.
In the code, s is `own_scores` and t is `neighbour_scores`. On a CPU the heads take turns, which
keeps each in the cache. On a GPU every tensor has all heads as its first axis.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from scipy import sparse
from torch import Tensor

from ...data.networks.similarity.neighbours import PADDING, Neighbours
from ...learning.products import SparsePattern

SLOPE = 0.2
TILE_ENTRIES = 2**19
DEVICE_TILE_ENTRIES = 2**26  # a CPU's cache; enough to keep a GPU busy
# exp() of scores further apart than this leaves float32's range.
WIDEST_SPAN = 60.0


class ListAttention:
    """Attention over padded lists of neighbours. Each head is one more copy of the graph."""

    def __init__(self, lists: np.ndarray, device: torch.device, heads: int = 1) -> None:
        if heads > 1:
            copies = (
                np.where(lists == PADDING, PADDING, lists + n * len(lists)) for n in range(heads)
            )
            lists = np.concatenate(list(copies))
        size, width = lists.shape
        real = lists != PADDING
        row_starts = np.arange(size + 1) * width
        self.lists = SparsePattern(np.where(real, lists, 0).ravel(), row_starts, device)
        # Padding points at one more score, which is minus infinity.
        indices = np.where(real, lists, size).astype(np.int32).ravel()
        self.score_indices = torch.from_numpy(indices).to(device)
        places = np.flatnonzero(real)
        transposed = sparse.csr_array((places, (lists[real], places // width)), shape=(size, size))
        self.transposed = SparsePattern(transposed.indices, transposed.indptr, device)
        self.transposed_order = torch.from_numpy(transposed.data.astype(np.int32)).to(device)

    def average(self, own_scores: Tensor, neighbour_scores: Tensor, values: Tensor) -> Tensor:
        attention = _softmax(self._scores(own_scores, neighbour_scores))
        return self.lists.times(attention.view(-1), values.flatten(0, -2)).view(values.shape)

    def spread(self, own_scores: Tensor, neighbour_scores: Tensor, gradients: Tensor) -> Tensor:
        """a.T @ gradients, for one head."""
        attention = _softmax(self._scores(own_scores, neighbour_scores)).view(-1)
        return self.transposed.times(attention.index_select(0, self.transposed_order), gradients)

    def products(
        self, own_scores: Tensor, neighbour_scores: Tensor, values: Tensor, gradients: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """b @ values, a.T @ gradients and b.T @ gradients."""
        scores = self._scores(own_scores, neighbour_scores)
        attention = _softmax(scores).view(-1)
        # The sign says which side of the kink a link is on, so one reordering serves a and b.
        signed = torch.copysign(attention, scores.view(-1))
        reordered = signed.index_select(0, self.transposed_order)
        shape = values.shape
        values = values.flatten(0, -2)
        gradients = gradients.flatten(0, -2)
        return (
            self.lists.times(signed.relu_(), values).view(shape),
            self.transposed.times(reordered.abs(), gradients).view(shape),
            self.transposed.times(reordered.relu_(), gradients).view(shape),
        )

    def _scores(self, own_scores: Tensor, neighbour_scores: Tensor) -> Tensor:
        padded = F.pad(neighbour_scores.flatten(), (0, 1), value=-torch.inf)
        scores = padded.index_select(0, self.score_indices).view(own_scores.numel(), -1)
        return scores.add_(own_scores.reshape(-1, 1))


class MaskAttention:
    """Attention over all neighbours, a tile of rows at a time."""

    def __init__(self, mask: np.ndarray, device: torch.device) -> None:
        self.mask = torch.from_numpy(mask).to(device)

    def average(self, own_scores: Tensor, neighbour_scores: Tensor, values: Tensor) -> Tensor:
        tiles = []
        for _, weights, scale in self._tiles(own_scores, neighbour_scores):
            # A column of ones yields the softmax's denominator in the same product.
            sums = weights @ (F.pad(values, (0, 1), value=1.0) * scale)
            tiles.append(sums[..., :-1] / sums[..., -1:])
        return torch.cat(tiles, dim=-2)

    def spread(self, own_scores: Tensor, neighbour_scores: Tensor, gradients: Tensor) -> Tensor:
        """a.T @ gradients, for one head."""
        sums = torch.zeros_like(gradients)
        for rows, weights, scale in self._tiles(own_scores, neighbour_scores):
            sums += scale * (weights.T @ (gradients[rows] / (weights @ scale)))
        return sums

    def products(
        self, own_scores: Tensor, neighbour_scores: Tensor, values: Tensor, gradients: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """b @ values, a.T @ gradients and b.T @ gradients."""
        tiles = []
        a_transposed = torch.zeros_like(gradients)
        b_transposed = torch.zeros_like(gradients)
        for rows, weights, scale in self._tiles(own_scores, neighbour_scores):
            totals = weights @ scale
            scaled_gradients = gradients[..., rows, :] / totals
            a_transposed += scale * (weights.mT @ scaled_gradients)
            # From a to b: a sign of -1 becomes 0.
            weights *= _sums(own_scores, neighbour_scores, rows).sign_().relu_()
            b_transposed += scale * (weights.mT @ scaled_gradients)
            tiles.append(weights @ (values * scale) / totals)
        return torch.cat(tiles, dim=-2), a_transposed, b_transposed

    def _tiles(
        self, own_scores: Tensor, neighbour_scores: Tensor
    ) -> Iterator[tuple[slice, Tensor, Tensor]]:
        """For each tile: its rows, weights and a scale for each column.

        A row's attention is proportional to its weights times the scales.
        """
        entries = TILE_ENTRIES if own_scores.is_cpu else DEVICE_TILE_ENTRIES
        height = max(entries // own_scores.numel(), 16)
        tiles = [slice(start, start + height) for start in range(0, len(self.mask), height)]
        top = neighbour_scores.max()
        # A GPU would have to be waited for to learn the span, and has no need of the short cut.
        if not own_scores.is_cpu or top - neighbour_scores.min() > WIDEST_SPAN:
            for rows in tiles:
                scores = _sums(own_scores, neighbour_scores, rows)
                weights = _softmax(scores.masked_fill_(~self.mask[rows], -torch.inf))
                yield rows, weights, torch.ones_like(neighbour_scores)[..., None]
            return
        # exp(LeakyReLU(s + t)) is exp(0.2 t) max(exp(0.8 t), exp(-0.8 s)), up to a row's factor.
        shifted = neighbour_scores - top
        scale = torch.exp(SLOPE * shifted)
        by_column = torch.exp((1 - SLOPE) * shifted)
        by_row = torch.exp((-(1 - SLOPE) * (own_scores + top)).clamp(max=0.0))
        for rows in tiles:
            weights = torch.maximum(by_column, by_row[rows, None]).mul_(self.mask[rows])
            yield rows, weights, scale[:, None]


Attention = ListAttention | MaskAttention


def attention_over(neighbours: Neighbours, device: torch.device, heads: int = 1) -> Attention:
    if neighbours.is_mask:
        return MaskAttention(neighbours.table, device)
    return ListAttention(neighbours.table, device, 1 if device.type == "cpu" else heads)


def attend(
    own_scores: Tensor, neighbour_scores: Tensor, values: Tensor, attention: Attention
) -> Tensor:
    """Each node's attention-weighted average of its neighbours' values, (nodes, width)."""
    averages: Tensor = _Attend.apply(own_scores, neighbour_scores, values, attention)  # type: ignore[no-untyped-call]
    return averages


def attend_with_heads(projected: Tensor, scoring: Tensor, attention: Attention) -> Tensor:
    """Every head's average, side by side. `scoring` is (heads, 2, width): for i, and for j."""
    values = projected.unflatten(1, (len(scoring), -1)).transpose(0, 1).contiguous()
    own_scores, neighbour_scores = (scoring @ values.mT).unbind(1)
    if projected.is_cpu:
        heads = zip(own_scores, neighbour_scores, values, strict=True)
        return torch.cat([attend(*head, attention) for head in heads], dim=1)
    return attend(own_scores, neighbour_scores, values, attention).transpose(0, 1).flatten(1)


def _sums(own_scores: Tensor, neighbour_scores: Tensor, rows: slice) -> Tensor:
    return own_scores[..., rows, None] + neighbour_scores[..., None, :]


def _softmax(scores: Tensor) -> Tensor:
    return torch.softmax(F.leaky_relu(scores, SLOPE), dim=-1)


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        own_scores: Tensor,
        neighbour_scores: Tensor,
        values: Tensor,
        attention: Attention,
    ) -> Tensor:
        averages = attention.average(own_scores, neighbour_scores, values)
        context.save_for_backward(own_scores, neighbour_scores, values, averages)
        context.attention = attention
        return averages

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        own_scores, neighbour_scores, values, averages = context.saved_tensors
        # With these extra columns, a row of one dotted with a row of the other is g_i (v_j - o_i).
        values = F.pad(values, (0, 1), value=1.0)
        gradients = torch.cat([gradient, -(gradient * averages).sum(-1, keepdim=True)], dim=-1)
        b_product, a_transposed, b_transposed = context.attention.products(
            own_scores, neighbour_scores, values, gradients
        )
        own_gradient = (1 - SLOPE) * b_product.mul_(gradients).sum(-1)
        neighbour_gradient = b_transposed.lerp_(a_transposed, SLOPE).mul_(values).sum(-1)
        return own_gradient, neighbour_gradient, a_transposed[..., :-1], None
