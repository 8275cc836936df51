"""What a model gives the training loop."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd
from torch import Tensor, nn


@dataclass(frozen=True)
class Validation:
    score: float
    tie_break: float = 0.0  # decides between equal scores; higher is better
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    summary: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    embeddings: np.ndarray
    arrays: dict[str, np.ndarray]  # what else the explanations need, and is slow to compute


class Trainable(Protocol):
    """`validate`, `embeddings` and `outcome` are called in evaluation mode, without gradients."""

    @property
    def module(self) -> nn.Module: ...

    @property
    def metric(self) -> str: ...

    @property
    def averaging(self) -> float:
        """The decay of the moving average of weights that is scored; 0 for the weights as such."""

    @property
    def decouples_decay(self) -> bool:
        """Whether weight decay is AdamW's, rather than an L2 penalty on the loss."""

    @property
    def fills_memory(self) -> bool:
        """Whether its tensors are so large that memory counts for more than speed."""

    def losses(self, rng: np.random.Generator) -> Iterator[Tensor]:
        """One epoch: the loop takes a step after each loss."""

    def validate(self) -> Validation: ...

    def baselines(self) -> dict[str, float]:
        """The validation scores to beat."""

    def embeddings(self) -> np.ndarray:
        """A vector for each item or node, as the module stands; no rows if it has none."""

    def outcome(self) -> Outcome: ...


class Refittable(Trainable, Protocol):
    def on_everything(self) -> Self:
        """A new, untrained model with nothing held out."""

    def answering_arrays(self, tested: Self) -> dict[str, np.ndarray]:
        """The arrays that a refitted model stores in place of the tested model's."""
