"""A recommendation's score as an exact sum over the items of the history.

With the attention and each LayerNorm's spread held at their values, SASRec is linear in the items'
vectors (Ali et al., "XAI for Transformers", 2022). Positions and biases make up the rest.
"""

import numpy as np
import torch
from torch import Tensor, nn

from .batches import Batch
from .model import Block, SASRec


def split_score(model: SASRec, batch: Batch, direction: Tensor) -> tuple[np.ndarray, float]:
    """For one history's last output dotted with `direction`: each item's term, and the constant."""
    items = model.items.index_select(0, batch.items).requires_grad_()
    with torch.enable_grad():
        tokens = model.embed(batch, items)
        for block in model.blocks:
            assert isinstance(block, Block)
            normed = _held_norm(block.attention_norm, tokens)
            heads = block.attention.weights(normed).detach() @ block.attention.values(normed)
            tokens = block.with_residual(tokens, heads.transpose(0, 1).reshape(len(tokens), -1))
            norm, layers = block.feed_forward[0], block.feed_forward[1:]
            tokens = block.with_residual(tokens, layers(_held_norm(norm, tokens)))
        score = _held_norm(model.norm, tokens)[-1] @ direction
        (gradient,) = torch.autograd.grad(score, items)
    terms = (gradient * items.detach()).sum(dim=1).numpy().astype(np.float64)
    return terms, float(score.detach()) - float(terms.sum())


def _held_norm(norm: nn.Module, tokens: Tensor) -> Tensor:
    assert isinstance(norm, nn.LayerNorm)
    centred = tokens - tokens.mean(dim=1, keepdim=True)
    spread = (centred.square().mean(dim=1, keepdim=True) + norm.eps).sqrt().detach()
    return centred / spread * norm.weight + norm.bias
