"""Losses that raise the next item's score above other items'."""

import torch
import torch.nn.functional as F
from torch import Tensor


def binary_cross_entropy(
    outputs: Tensor, items: Tensor, targets: Tensor, negatives: Tensor
) -> Tensor:
    """The paper's loss, with one negative for each step."""
    right, wrong = ((outputs * items.index_select(0, c)).sum(dim=1) for c in (targets, negatives))
    return (F.softplus(-right) + F.softplus(wrong)).mean()


def sampled_softmax(outputs: Tensor, items: Tensor, targets: Tensor, negatives: Tensor) -> Tensor:
    """Cross-entropy against negatives that the whole batch shares."""
    right = (outputs * items.index_select(0, targets)).sum(dim=1)
    wrong = outputs @ items.index_select(0, negatives).T  # (tokens, negatives)
    wrong = wrong.masked_fill_(targets[:, None] == negatives, -1e9)
    return F.softplus(torch.logsumexp(wrong, dim=1) - right).mean()
