"""SASRec: Kang and McAuley, "Self-Attentive Sequential Recommendation", ICDM 2018.

Tokens of all histories lie in one flat tensor (see sequential/batches.py).
docs/models.md has the formulas.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...learning.devices import attention_backends
from ...learning.dropout import Dropout
from ...learning.products import ConstantMatrix
from ..sequential.batches import Batch
from ..sequential.network import ItemVectors, SequenceNetwork, embedding
from .settings import SASRecSettings


class SelfAttention(nn.Module):
    def __init__(self, settings: SASRecSettings) -> None:
        super().__init__()
        self.heads = settings.heads
        self.projections = nn.Linear(settings.dim, 3 * settings.dim)

    def forward(self, tokens: Tensor, batch: Batch) -> Tensor:
        attended = []
        for group in batch.windows_of(self.projections(tokens)):
            query, key, value = self._by_head(group)
            with attention_backends(tokens.device):
                heads = F.scaled_dot_product_attention(query, key, value, is_causal=True)
            attended.append(heads.transpose(1, 2).flatten(2))
        return batch.tokens_of(attended)

    def at_lasts(self, tokens: Tensor, batch: Batch) -> Tensor:
        """(windows, dim): what `forward` gives for each window's last token.

        With one query a window, no token needs a key or a value: q·(K x) is (Kᵀq)·x, the keys'
        bias changes no softmax, and the mean of V x is V times the mean of x.
        """
        windows = len(batch.lasts)
        to_query, to_key, to_value = self.projections.weight.unflatten(0, (3, self.heads, -1))
        query_bias, _, value_bias = self.projections.bias.unflatten(0, (3, self.heads, -1))
        lasts = tokens.index_select(0, batch.lasts)
        firsts = F.pad(batch.lasts[:-1] + 1, (1, 0))
        window_of = torch.repeat_interleave(batch.lasts + 1 - firsts, output_size=len(tokens))
        longest = max(length for _, length in batch.shapes)
        slots = window_of * longest + batch.positions
        every = torch.arange(len(tokens), device=tokens.device)
        heads = []
        for head in range(self.heads):
            query = F.linear(lasts, to_query[head], query_bias[head])
            probes = query @ to_key[head] / query.shape[1] ** 0.5
            scores = (probes.index_select(0, window_of) * tokens).sum(dim=1)
            padded = scores.new_full((windows * longest,), -torch.inf).index_copy(0, slots, scores)
            weights = padded.view(windows, longest).softmax(dim=1).view(-1).index_select(0, slots)
            means = F.embedding_bag(every, tokens, firsts, mode="sum", per_sample_weights=weights)
            heads.append(F.linear(means, to_value[head], value_bias[head]))
        return torch.cat(heads, dim=1)

    def weights(self, tokens: Tensor) -> Tensor:
        """One history's attention, (heads, length, length), by the plain formula."""
        query, key, _ = self._by_head(self.projections(tokens)[None])
        scores = (query @ key.transpose(-1, -2))[0] / query.shape[-1] ** 0.5
        later = torch.ones_like(scores[0], dtype=torch.bool).triu(1)
        return torch.softmax(scores.masked_fill(later, -torch.inf), dim=-1)

    def query_weights(self) -> list[Tensor]:
        """The weights and bias of the queries. With these at 0, every step attends evenly."""
        dim = self.projections.in_features
        return [self.projections.weight[:dim], self.projections.bias[:dim]]

    def _by_head(self, projected: Tensor) -> tuple[Tensor, ...]:
        """(windows, length, 3 dim) to three of (windows, heads, length, dim / heads)."""
        parts = torch.unflatten(projected, -1, (3, self.heads, -1)).unbind(2)
        return tuple(part.transpose(1, 2) for part in parts)


class Block(nn.Module):
    def __init__(self, settings: SASRecSettings) -> None:
        super().__init__()
        dim = settings.dim
        self.attention_norm = nn.LayerNorm(dim)
        self.attention = SelfAttention(settings)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(dim), nn.Linear(dim, dim), nn.ReLU(), nn.Linear(dim, dim)
        )
        self.dropout = Dropout(settings.dropout)
        self.residuals = settings.residuals

    def forward(self, tokens: Tensor, batch: Batch) -> Tensor:
        tokens = self._with_residual(tokens, self.attention(self.attention_norm(tokens), batch))
        return self._with_residual(tokens, self.feed_forward(tokens))

    def at_lasts(self, tokens: Tensor, batch: Batch) -> Tensor:
        """(windows, dim): what `forward` gives for each window's last token."""
        attended = self.attention.at_lasts(self.attention_norm(tokens), batch)
        lasts = self._with_residual(tokens.index_select(0, batch.lasts), attended)
        return self._with_residual(lasts, self.feed_forward(lasts))

    def attention_weights(self, tokens: Tensor) -> Tensor:
        return self.attention.weights(self.attention_norm(tokens))

    def _with_residual(self, tokens: Tensor, change: Tensor) -> Tensor:
        update: Tensor = self.dropout(change)
        return tokens + update if self.residuals else update


class SASRec(SequenceNetwork):
    def __init__(
        self, items: int, settings: SASRecSettings, held: ConstantMatrix | None = None
    ) -> None:
        super().__init__(items, settings)
        self.settings = settings
        dim = settings.dim
        length = settings.max_length
        self.positions: Tensor
        if settings.positions == "learned":
            self.positions = embedding(length, dim)
        else:
            fixed = _sinusoids(length, dim) * (settings.positions == "sinusoidal")
            self.register_buffer("positions", fixed, persistent=False)
        self.dropout = Dropout(settings.dropout)
        self.blocks = nn.ModuleList(Block(settings) for _ in range(settings.blocks))
        self.norm = nn.LayerNorm(dim)
        self.add_features(held)

    def embed(self, batch: Batch, items: Tensor | None = None) -> Tensor:
        items = self.read(batch, items)
        positions = self.positions.index_select(0, batch.positions)
        tokens: Tensor = self.dropout(positions.add(items, alpha=items.shape[1] ** 0.5))
        return tokens

    def forward(self, batch: Batch, items: Tensor | None = None) -> Tensor:
        """(tokens, dim)."""
        tokens = self.embed(batch, items)
        for block in self.blocks:
            tokens = block(tokens, batch)
        outputs: Tensor = self.norm(tokens)
        return outputs

    def last_outputs(self, batch: Batch, vectors: ItemVectors) -> Tensor:
        """(windows, dim): the output at each window's last item."""
        tokens = self.embed(batch, vectors.inputs.index_select(0, batch.items))
        blocks = [block for block in self.blocks if isinstance(block, Block)]
        for block in blocks[:-1]:
            tokens = block(tokens, batch)
        lasts = (
            blocks[-1].at_lasts(tokens, batch) if blocks else tokens.index_select(0, batch.lasts)
        )
        outputs: Tensor = self.norm(lasts)
        return outputs


def _sinusoids(length: int, dim: int) -> Tensor:
    """The Transformer's fixed positions: sines in the even columns, cosines in the odd ones."""
    columns = torch.arange(dim)
    angles = torch.arange(length)[:, None] / 10_000 ** (columns // 2 * 2 / dim)
    return torch.where(columns % 2 == 0, angles.sin(), angles.cos())
