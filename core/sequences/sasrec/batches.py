"""Batches that hold real tokens only, in one flat tensor. Padding exists only inside attention."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..data.histories import ranges
from ..data.pasts import Indices
from ..evaluation.problem import SequenceProblem


@dataclass(frozen=True)
class Batch:
    items: Tensor  # (tokens,)
    positions: Tensor  # (tokens,), 0 for a window's last item
    lasts: Tensor  # (windows,), each window's last token
    # Windows of like length form a group, padded at the end, where causal attention never looks.
    shapes: list[tuple[int, int]]  # (windows, length) of each group
    padded: Tensor  # (slots,), the token in each slot of all groups
    unpadded: Tensor  # (tokens,), the slot of each token


def pack(items: Indices, lengths: Indices, device: torch.device) -> Batch:
    """A batch from windows that stand one after another in `items`."""
    lasts = np.cumsum(lengths) - 1
    shapes, first_slots = _padded_layout(lengths)
    unpadded = ranges(first_slots, lengths)
    padded = np.zeros(sum(windows * length for windows, length in shapes), dtype=np.int64)
    padded[unpadded] = np.arange(len(items))
    positions = np.repeat(lasts, lengths) - np.arange(len(items))

    def on_device(array: Indices) -> Tensor:
        return torch.from_numpy(array).to(device)

    return Batch(
        items=on_device(items),
        positions=on_device(positions),
        lasts=on_device(lasts),
        shapes=shapes,
        padded=on_device(padded),
        unpadded=on_device(unpadded),
    )


def _padded_layout(lengths: Indices) -> tuple[list[tuple[int, int]], Indices]:
    """Each group's shape, and each window's first slot. A group spans one power of two."""
    tiers = np.ceil(np.log2(np.maximum(lengths, 4))).astype(np.int64)
    order = np.argsort(tiers, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(tiers[order])) + 1)
    shapes = [(len(group), int(lengths[group].max())) for group in groups]
    widths = np.repeat([width for _, width in shapes], [count for count, _ in shapes])
    first_slots = np.empty(len(lengths), dtype=np.int64)
    first_slots[order] = np.cumsum(widths) - widths
    return shapes, first_slots


def training_windows(
    problem: SequenceProblem, rng: np.random.Generator
) -> Iterator[tuple[Indices, Indices]]:
    """The input events and window lengths of each batch. Every event is a target once an epoch."""
    starts, most = problem.histories.starts, problem.settings.max_length
    inputs = np.maximum(problem.train_ends - starts - 1, 0)
    # A long history is cut at other places in each epoch.
    shift = np.where(inputs > most, rng.integers(most, size=len(inputs)), 0)
    counts = (inputs + shift + most - 1) // most
    users = np.repeat(np.arange(len(inputs)), counts)
    cuts = ranges(np.zeros_like(counts), counts) * most - shift[users]
    firsts = np.maximum(cuts, 0)
    lengths = np.minimum(cuts + most, inputs[users]) - firsts
    order = rng.permutation(len(users))
    batches = math.ceil(len(order) / problem.settings.batch_size)
    for windows in np.array_split(order, batches):
        yield ranges((starts[users] + firsts)[windows], lengths[windows]), lengths[windows]
