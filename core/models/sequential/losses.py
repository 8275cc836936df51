"""Losses that raise the next item's score above other items'. docs/models.md has the formulas."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from ...learning.devices import without_autocast

# Scores are computed this many at a time: within a CPU's cache, or enough to keep a GPU busy.
CHUNK_SCORES = {"cpu": 2**19, "other": 2**25}
# A CPU compiles its bfloat16 products for each new shape, which costs more than several chunks.
ROWS_ROUNDED = 64
ALIGNMENT = 32
MASKED_LOGIT = -1e4
SMALLEST = torch.finfo(torch.float32).tiny  # a GPU may flush anything smaller to 0
CALIBRATION = 0.75


@dataclass(frozen=True)
class SharedNegatives:
    """The items that a batch's targets are compared with."""

    items: Tensor  # (negatives,), distinct
    log_probabilities: Tensor  # (negatives,), of having been drawn
    target_columns: Tensor  # (tokens,), the target's place among them; `len(items)` if it has none
    # For some rows of so many columns, the flat places of negatives that cannot be recommended.
    seen_entries: Callable[[slice, int], Tensor] | None = None
    dtype: torch.dtype = torch.float32  # of the products with them, which are most of a step's work


def binary_cross_entropy(outputs: Tensor, positives: Tensor, negatives: Tensor) -> Tensor:
    """The paper's loss, with one negative for each step. All three are (tokens, dim)."""
    positive_logits = (outputs * positives).sum(dim=1)
    negative_logits = (outputs * negatives).sum(dim=1)
    return (F.softplus(-positive_logits) + F.softplus(negative_logits)).mean()


def pairwise_ranking(outputs: Tensor, positives: Tensor, negatives: Tensor) -> Tensor:
    """BPR (Rendle et al., UAI 2009), with one negative for each step."""
    return F.softplus((outputs * (negatives - positives)).sum(dim=1)).mean()


def generalised_bce(
    outputs: Tensor, positives: Tensor, negatives: Tensor, sample: SharedNegatives
) -> Tensor:
    """gBCE (Petrov and Macdonald, RecSys 2023): many uniform negatives, and a damped positive."""
    sampling_rate = sample.log_probabilities.mean().exp()
    beta = 1 - CALIBRATION * (1 - sampling_rate)
    columns = torch.arange(len(negatives), device=negatives.device)
    is_target = sample.target_columns[:, None] == columns
    negative_logits = (outputs @ negatives.T).masked_fill(is_target, MASKED_LOGIT)
    negative_losses = F.softplus(negative_logits).sum(dim=1)
    positive_losses = F.softplus(-(outputs * positives).sum(dim=1))
    return (beta * positive_losses + negative_losses).mean() / (len(negatives) + 1)


def softmax(
    outputs: Tensor, positives: Tensor, negatives: Tensor, sample: SharedNegatives
) -> Tensor:
    """Cross-entropy over the whole catalogue, or its estimate from a sample of negatives."""
    positive_logits = (outputs * positives).sum(dim=1)
    loss: Tensor = _ChunkedSoftmax.apply(outputs, positive_logits, negatives, sample)  # type: ignore[no-untyped-call]
    return loss


class _ChunkedSoftmax(torch.autograd.Function):
    """Takes each chunk's gradients while its logits are at hand, so no logits are kept."""

    @staticmethod
    def forward(
        context: Any,
        outputs: Tensor,
        positive_logits: Tensor,
        negatives: Tensor,
        sample: SharedNegatives,
    ) -> Tensor:
        # One spare column holds the logit of a target that is not among the negatives. A few more
        # make the width one that the products are fast at.
        count = len(negatives)
        spare = ALIGNMENT - len(negatives) % ALIGNMENT
        # The logQ correction: a negative that is rarely drawn stands for many others.
        corrections = F.pad(-sample.log_probabilities, (0, spare), value=MASKED_LOGIT)
        negatives = F.pad(negatives, (0, 0, 0, spare))
        # Blank rows round the last chunk's shape, and add nothing to the negatives' gradients.
        tokens = len(outputs)
        blank = -len(outputs) % ROWS_ROUNDED
        outputs = F.pad(outputs, (0, 0, 0, blank))
        positive_logits = F.pad(positive_logits, (0, blank))
        columns = F.pad(sample.target_columns, (0, blank))
        output_gradients = torch.empty_like(outputs)
        negative_gradients = torch.zeros_like(negatives)
        target_probabilities = torch.empty_like(positive_logits)
        outputs, negatives, corrections, positives = (
            one.to(sample.dtype) for one in (outputs, negatives, corrections, positive_logits)
        )
        with without_autocast(outputs.device):
            for rows in _chunks(outputs, len(negatives)):
                logits = torch.addmm(corrections, outputs[rows], negatives.T)
                # By flat places, since `scatter_` takes a bfloat16 matrix through float32 and back.
                flat = logits.view(-1)
                width = len(negatives)
                if sample.seen_entries:
                    flat.index_fill_(0, sample.seen_entries(rows, width), MASKED_LOGIT)
                targets = columns[rows] + torch.arange(0, len(flat), width, device=flat.device)
                flat.index_put_((targets,), positives[rows])
                probabilities = torch.softmax(logits, 1, out=logits)
                target_probabilities[rows] = flat.index_select(0, targets)
                # The target's gradient goes back through `positive_logits` instead.
                flat.index_fill_(0, targets, 0.0)
                output_gradients[rows] = probabilities @ negatives
                negative_gradients += probabilities.T @ outputs[rows]
        target_probabilities = target_probabilities[:tokens]
        context.save_for_backward(
            output_gradients[:tokens], target_probabilities - 1, negative_gradients[:count]
        )
        return -target_probabilities.clamp(min=SMALLEST).log().mean()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        scale = gradient / len(context.saved_tensors[0])
        return *(saved * scale for saved in context.saved_tensors), None


def _chunks(outputs: Tensor, width: int) -> Iterator[slice]:
    scores = CHUNK_SCORES["cpu" if outputs.is_cpu else "other"]
    height = math.ceil(scores / width / ROWS_ROUNDED) * ROWS_ROUNDED
    return (slice(start, start + height) for start in range(0, len(outputs), height))
