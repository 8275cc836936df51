"""Dropout whose masks, on a CPU, come from NumPy, which draws them faster than torch."""

import numpy as np
import torch
from torch import Tensor, nn

LEVELS = 2**16


class Dropout(nn.Module):
    def __init__(self, rate: float) -> None:
        super().__init__()
        self.threshold = round(rate * LEVELS)

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.threshold:
            return values
        if not values.is_cpu:  # a GPU draws its own masks faster than they could be copied to it
            return nn.functional.dropout(values, self.threshold / LEVELS)
        seed = int(torch.randint(2**62, ()))
        words = np.random.SFC64(seed).random_raw(values.numel() // 4 + 1)
        draws = np.asarray(words).view(np.uint16)[: values.numel()]  # four from each 64-bit word
        kept = draws >= self.threshold
        mask = kept * np.float32(LEVELS / (LEVELS - self.threshold))
        return values * torch.from_numpy(mask).view(values.shape)
