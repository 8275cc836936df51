"""What a weighted sum cannot say, such as "a title counts only if nothing follows the last item".

One hidden layer of ReLUs reads an item's terms, and its output is added to the weighted sum.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import torch

from ....learning.products import as_tensor
from .signals import Term

BIAS = "bias"
OUTPUT = "output"


@dataclass(frozen=True)
class Interactions:
    terms: Sequence[Term]
    weights: np.ndarray  # (terms, units)
    biases: np.ndarray
    outputs: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """The last axis of `values` is that of the terms."""
        # By torch, as the model is. After a product, NumPy's threads would spin on the same cores.
        inputs, weights, biases, outputs = (
            as_tensor(one, torch.device("cpu"))
            for one in (values, self.weights, self.biases, self.outputs)
        )
        hidden = torch.addmm(biases, inputs.view(-1, len(self.terms)), weights)
        return (hidden.relu_() @ outputs).numpy().reshape(values.shape[:-1])

    def shares(self, values: np.ndarray, usual: np.ndarray) -> np.ndarray:
        """(cases, terms): parts that add up to the output for `values`, less that for `usual`.

        Each unit's change is split as the change of its input is (Shrikumar et al., 2017).
        """
        after = values.astype(float) @ self.weights + self.biases
        before = usual.astype(float) @ self.weights + self.biases
        slopes = (after > 0).astype(float)
        np.divide(after.clip(0) - before.clip(0), after - before, slopes, where=after != before)
        return np.asarray((values - usual) * ((slopes * self.outputs) @ self.weights.T))

    def as_table(self) -> pd.DataFrame:
        """A row for each unit."""
        table = pd.DataFrame(self.weights.T, columns=[": ".join(term) for term in self.terms])
        return table.assign(**{BIAS: self.biases, OUTPUT: self.outputs})

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        weights = table.drop(columns=[BIAS, OUTPUT])
        return cls(
            [tuple(name.split(": ")) for name in weights.columns],  # type: ignore[misc]
            weights.to_numpy(np.float32).T,
            table[BIAS].to_numpy(np.float32),
            table[OUTPUT].to_numpy(np.float32),
        )
