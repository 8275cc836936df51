"""Drawing the negatives that a loss compares the next item with."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from .batches import Indices
from .dataset import ranges
from .losses import SharedNegatives
from .problem import SequenceProblem

REDRAWS = 8


class NegativeSampler:
    def __init__(self, problem: SequenceProblem, device: torch.device) -> None:
        self.problem, self.device, self.size = problem, device, len(problem.histories.items)

    def unseen(self, events: Indices, rng: np.random.Generator) -> Tensor:
        """A random item for each event that its user has not had, where a few draws find one."""
        negatives, open_rows = np.empty_like(events), np.arange(len(events))
        offsets = self._users[events] * self.size
        for _ in range(REDRAWS):
            negatives[open_rows] = rng.integers(self.size, size=len(open_rows))
            keys = offsets[open_rows] + negatives[open_rows]
            places = np.searchsorted(self._seen, keys).clip(max=len(self._seen) - 1)
            if not len(open_rows := open_rows[self._seen[places] == keys]):
                break
        return self._on_device(negatives)

    def shared(
        self, inputs: Indices, targets: Indices, lengths: Indices, rng: np.random.Generator
    ) -> SharedNegatives:
        """One set of negatives for a whole batch, whose windows have these lengths."""
        # Evenly spaced points on a line of the items' probabilities hit each with its own.
        order, line = self._line
        points = rng.random() + np.arange(round(line[-1]))
        drawn = np.unique(order[np.searchsorted(line, points).clip(max=self.size - 1)])
        place_of = np.full(self.size, len(drawn))
        place_of[drawn] = np.arange(len(drawn))
        is_drawn = place_of[inputs] < len(drawn)
        columns, running = place_of[inputs][is_drawn], np.cumsum(is_drawn)
        firsts: Indices = np.repeat((running - is_drawn)[np.cumsum(lengths) - lengths], lengths)

        def seen_entries(rows: slice) -> tuple[Tensor, Tensor]:
            counts = running[rows] - firsts[rows]
            tokens = np.repeat(np.arange(len(counts)), counts)
            return self._on_device(tokens), self._on_device(columns[ranges(firsts[rows], counts)])

        return SharedNegatives(
            self._on_device(drawn),
            self._on_device(np.log(self.probabilities[drawn], dtype=np.float32)),
            self._on_device(place_of[targets]),
            None if self.problem.allows_repeats else seen_entries,
        )

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Each item's probability of being drawn. They add up to the number of negatives."""
        settings = self.problem.settings
        count = self.size if settings.loss == "softmax" else min(settings.negatives, self.size)
        weights = np.ones(self.size)
        if settings.loss == "sampled_softmax":  # popular items make up most of the softmax's sum
            weights = np.sqrt(weights + self.problem.training_counts)
        descending = np.sort(weights)[::-1]
        scales = (count - np.arange(count)) / np.cumsum(descending[::-1])[::-1][:count]
        certain = np.argmax(scales * descending[:count] <= 1 + 1e-9)
        return np.asarray(np.minimum(weights * scales[certain], 1))

    @cached_property
    def _line(self) -> tuple[Indices, np.ndarray]:
        order = np.random.default_rng(self.problem.settings.seed).permutation(self.size)
        return order, np.cumsum(self.probabilities[order])

    @cached_property
    def _users(self) -> Indices:
        return self.problem.histories.events["user"].to_numpy(np.int64)

    @cached_property
    def _seen(self) -> Indices:
        """Each training event as one sorted number, to look pairs of user and item up."""
        events = self.problem.training_events()
        return np.sort(self._users[events] * self.size + self.problem.histories.item_of[events])

    def _on_device(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)
