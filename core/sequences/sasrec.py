"""SASRec: Kang and McAuley, "Self-Attentive Sequential Recommendation", ICDM 2018.

Tokens of all histories lie in one flat tensor (see batches.py). docs/models.md has the formulas.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..learning.dropout import Dropout
from ..recipes.settings import SequenceSettings
from .batches import Batch


class SelfAttention(nn.Module):
    def __init__(self, settings: SequenceSettings) -> None:
        super().__init__()
        self.heads = settings.heads
        self.projections = nn.Linear(settings.dim, 3 * settings.dim)

    def forward(self, tokens: Tensor, batch: Batch) -> Tensor:
        slots = self.projections(tokens).index_select(0, batch.padded)
        groups = slots.split([windows * length for windows, length in batch.shapes])
        attended = []
        for group, shape in zip(groups, batch.shapes, strict=True):
            query, key, value = self._by_head(group.unflatten(0, shape))
            heads = F.scaled_dot_product_attention(query, key, value, is_causal=True)
            attended.append(heads.transpose(1, 2).reshape(len(group), -1))
        return torch.cat(attended).index_select(0, batch.unpadded)

    def weights(self, tokens: Tensor) -> Tensor:
        """One history's attention, (heads, length, length), by the plain formula."""
        query, key, _ = self._by_head(self.projections(tokens)[None])
        scores = (query @ key.transpose(-1, -2))[0] / query.shape[-1] ** 0.5
        later = torch.ones_like(scores[0], dtype=torch.bool).triu(1)
        return torch.softmax(scores.masked_fill(later, -torch.inf), dim=-1)

    def _by_head(self, projected: Tensor) -> tuple[Tensor, ...]:
        """(windows, length, 3 dim) to three of (windows, heads, length, dim / heads)."""
        parts = torch.unflatten(projected, -1, (3, self.heads, -1)).unbind(2)
        return tuple(part.transpose(1, 2) for part in parts)


class Block(nn.Module):
    def __init__(self, settings: SequenceSettings) -> None:
        super().__init__()
        dim = settings.dim
        self.attention_norm, self.attention = nn.LayerNorm(dim), SelfAttention(settings)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(dim), nn.Linear(dim, dim), nn.ReLU(), nn.Linear(dim, dim)
        )
        self.dropout = Dropout(settings.dropout)

    def forward(self, tokens: Tensor, batch: Batch) -> Tensor:
        tokens = tokens + self.dropout(self.attention(self.attention_norm(tokens), batch))
        return torch.add(tokens, self.dropout(self.feed_forward(tokens)))


class SASRec(nn.Module):
    def __init__(self, items: int, settings: SequenceSettings) -> None:
        super().__init__()
        self.scale = settings.dim**0.5
        self.items = nn.Parameter(torch.randn(items, settings.dim) * 0.02)
        self.positions = nn.Parameter(torch.randn(settings.max_length, settings.dim) * 0.02)
        self.dropout = Dropout(settings.dropout)
        self.blocks = nn.ModuleList(Block(settings) for _ in range(settings.blocks))
        self.norm = nn.LayerNorm(settings.dim)

    def embed(self, batch: Batch) -> Tensor:
        items = self.items.index_select(0, batch.items) * self.scale
        tokens: Tensor = self.dropout(items + self.positions.index_select(0, batch.positions))
        return tokens

    def forward(self, batch: Batch) -> Tensor:
        """(tokens, dim). An item's score at a step is the output there dotted with its row."""
        tokens = self.embed(batch)
        for block in self.blocks:
            tokens = block(tokens, batch)
        outputs: Tensor = self.norm(tokens)
        return outputs

    def next_item_scores(self, batch: Batch) -> Tensor:
        """(windows, items)."""
        outputs: Tensor = self(batch)
        return outputs.index_select(0, batch.lasts) @ self.items.T
