"""Losses that raise the next item's score above other items'. docs/models.md has the formulas."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

# Scores are computed this many at a time: within a CPU's cache, or enough to keep a GPU busy.
CHUNK_SCORES = {"cpu": 2**19, "other": 2**25}
FEWEST_ROWS = 64
FAR_BELOW = -1e4
CALIBRATION = 0.75


@dataclass(frozen=True)
class Rivals:
    """The items that a batch's targets are compared with."""

    items: Tensor  # (rivals,), distinct
    log_chances: Tensor  # (rivals,), of having been drawn
    own: Tensor  # (tokens,), the target's place among them, or `len(items)` if it has none
    # For some tokens, the rows and columns of the rivals that could not be recommended there.
    barred: Callable[[slice], tuple[Tensor, Tensor]] | None = None


def binary_cross_entropy(outputs: Tensor, targets: Tensor, negatives: Tensor) -> Tensor:
    """The paper's loss, with one negative for each step. All three are (tokens, dim)."""
    right, wrong = (outputs * targets).sum(dim=1), (outputs * negatives).sum(dim=1)
    return (F.softplus(-right) + F.softplus(wrong)).mean()


def generalised_bce(outputs: Tensor, targets: Tensor, others: Tensor, rivals: Rivals) -> Tensor:
    """gBCE (Petrov and Macdonald, RecSys 2023): many uniform negatives, and a damped positive."""
    power = 1 - CALIBRATION * (1 - rivals.log_chances.mean().exp())
    is_target = rivals.own[:, None] == torch.arange(len(others), device=others.device)
    wrong = F.softplus((outputs @ others.T).masked_fill(is_target, FAR_BELOW)).sum(dim=1)
    return (power * F.softplus(-(outputs * targets).sum(dim=1)) + wrong).mean() / (len(others) + 1)


def softmax(outputs: Tensor, targets: Tensor, others: Tensor, rivals: Rivals) -> Tensor:
    """Cross-entropy over the whole catalogue, or its estimate from a sample of rivals."""
    right = (outputs * targets).sum(dim=1)
    loss: Tensor = _ChunkedSoftmax.apply(outputs, right, others, rivals)  # type: ignore[no-untyped-call]
    return loss


class _ChunkedSoftmax(torch.autograd.Function):
    """Takes each chunk's gradients while its scores are at hand, so no scores are kept."""

    @staticmethod
    def forward(
        context: Any, outputs: Tensor, right: Tensor, others: Tensor, rivals: Rivals
    ) -> Tensor:
        # One spare column holds the score of a target that is not among the rivals.
        others = F.pad(others, (0, 0, 0, 1))
        shifts = F.pad(-rivals.log_chances, (0, 1), value=FAR_BELOW)
        for_outputs, for_others = torch.empty_like(outputs), torch.zeros_like(others)
        hits = torch.empty_like(right)
        for rows in _chunks(outputs, len(others)):
            scores, own = torch.addmm(shifts, outputs[rows], others.T), rivals.own[rows, None]
            if rivals.barred:
                scores[rivals.barred(rows)] = FAR_BELOW
            chances = scores.float().scatter_(1, own, right[rows, None]).softmax(dim=1)
            hits[rows] = chances.gather(1, own)[:, 0]
            chances.scatter_(1, own, 0.0)
            for_outputs[rows] = chances @ others
            for_others += chances.T @ outputs[rows]
        context.save_for_backward(for_outputs, hits - 1, for_others[:-1])
        return -hits.clamp(min=1e-38).log().mean()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        scale = gradient / len(context.saved_tensors[0])
        return *(saved * scale for saved in context.saved_tensors), None


def _chunks(outputs: Tensor, width: int) -> Iterator[slice]:
    height = max(CHUNK_SCORES["cpu" if outputs.is_cpu else "other"] // width, FEWEST_ROWS)
    return (slice(start, start + height) for start in range(0, len(outputs), height))
