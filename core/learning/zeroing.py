"""How much a trained model's answers depend on some of its weights."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from .stages import part


@torch.no_grad()
def changed_without(weights: Sequence[Tensor], answers: Callable[[], np.ndarray]) -> float:
    """The share of the rows of `answers` that change while these weights are 0."""
    with part(0, 2):
        before = answers()
    kept = [weight.clone() for weight in weights]
    try:
        for weight in weights:
            weight.zero_()
        with part(1, 2):
            after = answers()
        return float((after != before).reshape(len(before), -1).any(axis=1).mean())
    finally:
        for weight, value in zip(weights, kept, strict=True):
            weight.copy_(value)
