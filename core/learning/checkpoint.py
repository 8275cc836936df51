"""Everything that training needs in order to go on, as one safetensors file."""

import json
from dataclasses import dataclass, field

import safetensors.torch
import torch
from torch import Tensor

Weights = dict[str, Tensor]


@dataclass
class Checkpoint:
    epoch: int = 0
    steps: int = 0
    best_epoch: int = 0
    best_scores: tuple[float, float] = (-1e30, 0.0)  # the validation score and its tie-break
    weights: Weights = field(default_factory=dict)
    averaged: Weights = field(default_factory=dict)
    best: Weights = field(default_factory=dict)
    optimiser: Weights = field(default_factory=dict)  # keyed "<parameter's number>.<name>"

    def as_bytes(self) -> bytes:
        parts = ("weights", "averaged", "best", "optimiser")
        tensors = {f"{p}/{key}": value for p in parts for key, value in getattr(self, p).items()}
        counters = json.dumps([self.epoch, self.steps, self.best_epoch, *self.best_scores])
        tensors["counters/"] = torch.tensor(list(counters.encode()), dtype=torch.uint8)
        return weights_as_bytes(tensors)

    @classmethod
    def from_bytes(cls, content: bytes) -> "Checkpoint":
        tensors = safetensors.torch.load(content)
        epoch, steps, best_epoch, *scores = json.loads(bytes(tensors.pop("counters/").tolist()))
        checkpoint = cls(epoch, steps, best_epoch, (scores[0], scores[1]))
        for name, tensor in tensors.items():
            part, key = name.split("/", 1)
            getattr(checkpoint, part)[key] = tensor
        return checkpoint


def weights_as_bytes(weights: Weights) -> bytes:
    return safetensors.torch.save({k: v.detach().cpu().contiguous() for k, v in weights.items()})
