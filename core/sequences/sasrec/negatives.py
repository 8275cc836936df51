"""Drawing the negatives that a loss compares the next item with."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ..data.histories import ranges
from ..data.pasts import Indices
from ..evaluation.problem import SequenceProblem
from .losses import SharedNegatives

REDRAWS = 8


class NegativeSampler:
    def __init__(self, problem: SequenceProblem, device: torch.device) -> None:
        self.problem, self.device, self.size = problem, device, len(problem.histories.items)

    def unseen(self, events: Indices, rng: np.random.Generator) -> Tensor:
        """A random item for each event that its user has not had, where a few draws find one."""
        users, negatives = self._users[events], np.empty_like(events)
        to_draw = np.arange(len(events))
        for _ in range(REDRAWS):
            negatives[to_draw] = rng.integers(self.size, size=len(to_draw))
            to_draw = to_draw[self._has_seen(users[to_draw], negatives[to_draw])]
            if not len(to_draw):
                break
        return self._on_device(negatives)

    def shared(
        self, inputs: Indices, targets: Indices, lengths: Indices, rng: np.random.Generator
    ) -> SharedNegatives:
        """One set of negatives for a whole batch, whose windows have these lengths."""
        drawn = self._systematic_sample(rng)
        column_of = np.full(self.size, len(drawn))
        column_of[drawn] = np.arange(len(drawn))
        seen_entries = self._seen_entries(column_of[inputs], lengths, len(drawn))
        return SharedNegatives(
            items=self._on_device(drawn),
            log_probabilities=self._on_device(np.log(self.probabilities[drawn], dtype=np.float32)),
            target_columns=self._on_device(column_of[targets]),
            seen_entries=None if self.problem.allows_repeats else seen_entries,
        )

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Each item's probability of being drawn. They add up to the number of negatives."""
        settings = self.problem.settings
        count = self.size if settings.loss == "softmax" else min(settings.negatives, self.size)
        weights = np.ones(self.size)
        if settings.loss == "sampled_softmax":  # popular items make up most of the softmax's sum
            weights = np.sqrt(1 + self.problem.training_counts)
        return inclusion_probabilities(weights, count)

    def _systematic_sample(self, rng: np.random.Generator) -> Indices:
        """Laid end to end, the items' probabilities are hit by points one apart."""
        order, cumulative = self._cumulative_probabilities
        points = rng.random() + np.arange(round(cumulative[-1]))
        places = np.searchsorted(cumulative, points).clip(max=self.size - 1)
        return np.unique(order[places])

    def _seen_entries(
        self, input_columns: Indices, lengths: Indices, width: int
    ) -> Callable[[slice], tuple[Tensor, Tensor]]:
        """For any rows of the logits, the negatives that each token's window has shown so far."""
        is_drawn = input_columns < width
        seen_columns = input_columns[is_drawn]
        # A token has seen one stretch of these: from its window's first token up to itself.
        ends = np.cumsum(is_drawn)
        drawn_before: Indices = ends - is_drawn
        first_tokens = np.cumsum(lengths) - lengths
        starts: Indices = np.repeat(drawn_before[first_tokens], lengths)

        def entries(rows: slice) -> tuple[Tensor, Tensor]:
            counts = ends[rows] - starts[rows]
            tokens = np.repeat(np.arange(len(counts)), counts)
            columns = seen_columns[ranges(starts[rows], counts)]
            return self._on_device(tokens), self._on_device(columns)

        return entries

    def _has_seen(self, users: Indices, items: Indices) -> np.ndarray:
        keys = users * self.size + items
        places = np.searchsorted(self._seen, keys).clip(max=len(self._seen) - 1)
        return np.asarray(self._seen[places] == keys)

    @cached_property
    def _cumulative_probabilities(self) -> tuple[Indices, np.ndarray]:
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


def inclusion_probabilities(weights: np.ndarray, count: int) -> np.ndarray:
    """Proportional to the weights but at most 1, and adding up to `count`."""
    ascending = np.sort(weights)
    largest = ascending[::-1][:count]
    # If the k heaviest items are always drawn, the others share the count - k draws that are left.
    draws_left = count - np.arange(count)
    weight_left = np.cumsum(ascending)[::-1][:count]
    scales = draws_left / weight_left
    # The smallest k at which the heaviest of the others no longer passes 1.
    always_drawn = np.argmax(scales * largest <= 1 + 1e-9)
    return np.asarray(np.minimum(weights * scales[always_drawn], 1))
