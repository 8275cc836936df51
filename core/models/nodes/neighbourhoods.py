"""Whom each node attends to, in each group of structures."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import torch

from ...data.networks.similarity.neighbours import Neighbours, find_neighbours
from ...data.networks.similarity.semsim import Similarity
from .attention import Attention, attention_over
from .settings import NodeModelSettings


@dataclass(frozen=True)
class Neighbourhoods:
    groups: list[Neighbours]  # none in a model without attention
    heads: int = 1

    @classmethod
    def found(
        cls, similarities: list[Similarity], settings: NodeModelSettings, device: torch.device
    ) -> Self:
        attending = settings.attending
        if attending is None:
            return cls([])
        groups = [
            find_neighbours(group, attending.neighbours, settings.seed, device)
            for group in attending.groups(similarities)
        ]
        return cls(groups, attending.heads)

    @classmethod
    def stored(cls, array: Callable[[str], np.ndarray], settings: NodeModelSettings) -> Self:
        attending = settings.attending
        count = len(attending.groups(settings.structures)) if attending else 0
        return cls([Neighbours.unpacked(array(_name(group))) for group in range(count)])

    def as_arrays(self) -> dict[str, np.ndarray]:
        return {_name(group): one.packed() for group, one in enumerate(self.groups)}

    @property
    def approximate(self) -> bool:
        return any(one.approximate for one in self.groups)

    def attention(self, device: torch.device) -> list[Attention]:
        return [attention_over(one, device, self.heads) for one in self.groups]

    def of(self, node: int) -> np.ndarray:
        """Its neighbours in any group, each once."""
        return np.asarray(pd.unique(np.concatenate([one.of(node) for one in self.groups])))

    def around(
        self, start: np.ndarray, depth: int
    ) -> tuple[np.ndarray, np.ndarray, "Neighbourhoods"]:
        """The nodes within some hops, nearest first, their distances, and their links."""
        rings = [start]
        is_seen = np.zeros(len(self.groups[0].table), bool)
        for _ in range(depth):
            is_seen[rings[-1]] = True
            is_reached = np.any([one.reached_from(rings[-1]) for one in self.groups], axis=0)
            rings.append(np.flatnonzero(is_reached & ~is_seen))
        nodes = np.concatenate(rings).astype(np.int64)
        depths = np.repeat(range(depth + 1), list(map(len, rings)))
        return nodes, depths, Neighbourhoods([one.among(nodes) for one in self.groups])


def _name(group: int) -> str:
    return f"neighbours-{group}" if group else "neighbours"
