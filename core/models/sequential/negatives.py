"""Drawing the negatives that a loss compares the next item with."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ...data.histories.sequences import Indices, Sequences
from ...learning.devices import multiplies_bfloat16
from ...learning.products import as_tensor, on_device
from .losses import SharedNegatives
from .problem import SequenceProblem

REDRAWS = 8
NOT_DRAWN = -1
MANY_NEGATIVES = 1000


class NegativeSampler:
    def __init__(self, problem: SequenceProblem, device: torch.device) -> None:
        self.problem = problem
        self.device = device
        self.size = len(problem.histories.items)

    def unseen(self, events: Indices, rng: np.random.Generator) -> Indices:
        """A random item for each event that its user has not had, where a few draws find one."""
        users = self._users[events]
        negatives = np.empty_like(events)
        to_draw = np.arange(len(events))
        for _ in range(REDRAWS):
            negatives[to_draw] = rng.integers(self.size, size=len(to_draw))
            to_draw = to_draw[self._has_seen(users[to_draw], negatives[to_draw])]
            if not len(to_draw):
                break
        return negatives

    def shared(
        self,
        read: Sequences,
        targets: Indices,
        rng: np.random.Generator,
        scored: Indices | None = None,
    ) -> tuple[Tensor, SharedNegatives]:
        """The targets on the device, and one sample of negatives that the whole batch shares.

        `scored` are the tokens that the targets follow, if not all.
        """
        drawn = self._systematic_sample(rng)
        self._column_of[drawn] = np.arange(len(drawn))
        input_columns = self._column_of[read.items]
        # A look leaves its item among the candidates, and a rejected item is a true negative.
        input_columns[~read.is_goal] = NOT_DRAWN
        target_columns = self._column_of[targets]
        self._column_of[drawn] = NOT_DRAWN
        target_columns[target_columns == NOT_DRAWN] = len(drawn)
        seen = () if self.problem.allows_repeats else _seen_stretches(input_columns, read.lengths)
        if seen and scored is not None:
            seen = seen[0][scored], seen[1][scored], seen[2]
        moved, items, columns, *stretches = on_device(
            self.device, targets, drawn, target_columns, *seen
        )
        entries = _seen_entries(np.append(0, np.cumsum(seen[1])), *stretches) if seen else None
        log_probabilities = self._log_probabilities.index_select(0, items)
        return moved, SharedNegatives(items, log_probabilities, columns, entries, self._dtype)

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
        """Systematic sampling: equally spaced points on the cumulative inclusion probabilities."""
        order, cumulative = self._cumulative_probabilities
        points = rng.random() + np.arange(round(cumulative[-1]))
        places = np.searchsorted(cumulative, points).clip(max=self.size - 1)
        return np.unique(order[places])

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
        """The training events as sorted keys user * items + item, for binary search."""
        events = self.problem.counting(self.problem.training_events())
        return np.sort(self._users[events] * self.size + self.problem.histories.item_of[events])

    @cached_property
    def _dtype(self) -> torch.dtype:
        """bfloat16 only with many negatives. With few, the casts cost more than they save."""
        is_wide = self.probabilities.sum() >= MANY_NEGATIVES
        is_fast = self.problem.settings.mixed_precision and multiplies_bfloat16(self.device)
        return torch.bfloat16 if is_wide and is_fast else torch.float32

    @cached_property
    def _column_of(self) -> Indices:
        """Each item's column in the current sample. It is reset and reused, since it is large."""
        return np.full(self.size, NOT_DRAWN)

    @cached_property
    def _log_probabilities(self) -> Tensor:
        return as_tensor(np.log(self.probabilities, dtype=np.float32), self.device)


def _seen_stretches(input_columns: Indices, lengths: Indices) -> tuple[Indices, Indices, Indices]:
    """For each token, which of the drawn negatives its window has had up to that token.

    Returns starts and lengths, by token, into a third array: the batch's inputs that are among
    the negatives, as their columns.
    """
    is_drawn = input_columns != NOT_DRAWN
    ends = np.cumsum(is_drawn)
    starts: Indices = np.repeat((ends - is_drawn)[np.cumsum(lengths) - lengths], lengths)
    return starts, ends - starts, input_columns[is_drawn]


def _seen_entries(
    totals: Indices, starts: Tensor, counts: Tensor, columns: Tensor
) -> Callable[[slice, int], Tensor]:
    """A function from some rows of the logits to the flat places of their seen negatives.

    `totals` are the running sums of `counts`, on the host, so no size is read from the device.
    """

    def entries(rows: slice, width: int) -> Tensor:
        first, last, _ = rows.indices(len(counts))
        size = int(totals[last] - totals[first])
        own = counts[rows]
        tokens = torch.repeat_interleave(own, output_size=size)
        shifts = (starts[rows] - own.cumsum(0) + own).index_select(0, tokens)
        places = shifts.add_(torch.arange(size, device=own.device))
        return columns.index_select(0, places).add_(tokens, alpha=width)

    return entries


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
