"""Batches that hold real tokens only, in one flat tensor. Padding exists only inside a layer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ...data.histories.histories import ranges
from ...data.histories.sequences import Indices, Sequences
from ...learning.products import on_device
from ...learning.stages import tracked
from .problem import SequenceProblem


@dataclass(frozen=True)
class Batch:
    # Windows of like length form a group, padded at the end, which no earlier step sees.
    shapes: list[tuple[int, int]]  # (windows, length) of each group
    items: Tensor  # (tokens,)
    positions: Tensor  # (tokens,), 0 for a window's last item
    lasts: Tensor  # (windows,), each window's last token
    padded: Tensor  # (slots,), the token in each slot of all groups
    unpadded: Tensor  # (tokens,), the slot of each token
    kinds: Tensor | None = None  # (tokens,), if the events have kinds

    def windows_of(self, tokens: Tensor) -> list[Tensor]:
        """From (tokens, width) to a (windows, length, width) for each group."""
        sizes = [windows * length for windows, length in self.shapes]
        groups = tokens.index_select(0, self.padded).split(sizes)
        return [one.unflatten(0, shape) for one, shape in zip(groups, self.shapes, strict=True)]

    def tokens_of(self, groups: list[Tensor]) -> Tensor:
        """The way back from `windows_of`."""
        return torch.cat([one.flatten(0, 1) for one in groups]).index_select(0, self.unpadded)


def packed(windows: Sequences, device: torch.device) -> Batch:
    return pack(windows.items, windows.lengths, device, windows.kinds)


def pack(
    items: Indices, lengths: Indices, device: torch.device, kinds: Indices | None = None
) -> Batch:
    """A batch from windows that stand one after another in `items`."""
    lasts = np.cumsum(lengths) - 1
    shapes, first_slots = _padded_layout(lengths, is_rounded=device.type != "cpu")
    unpadded = ranges(first_slots, lengths)
    padded = np.zeros(sum(windows * length for windows, length in shapes), dtype=np.int64)
    padded[unpadded] = np.arange(len(items))
    positions = np.repeat(lasts, lengths) - np.arange(len(items))
    if_any = [] if kinds is None else [kinds]
    return Batch(shapes, *on_device(device, items, positions, lasts, padded, unpadded, *if_any))


def _padded_layout(lengths: Indices, is_rounded: bool) -> tuple[list[tuple[int, int]], Indices]:
    """Each group's shape, and each window's first slot. A group spans one power of two.

    A GPU plans each new shape, which costs more than some padding. So there, a group spans a
    power of four, and its shape is rounded up to powers of two.
    """
    tiers = np.ceil(np.log2(np.maximum(lengths, 4))).astype(np.int64)
    tiers = np.maximum(tiers + tiers % 2, 4) if is_rounded else tiers
    order = np.argsort(tiers, kind="stable")
    shapes = []
    first_slots = np.empty(len(lengths), dtype=np.int64)
    start = 0
    for group in np.split(order, np.flatnonzero(np.diff(tiers[order])) + 1):
        windows = len(group)
        length = int(lengths[group].max())
        if is_rounded:
            windows, length = (max(1 << (size - 1).bit_length(), 16) for size in (windows, length))
        first_slots[group] = start + length * np.arange(len(group))
        shapes.append((windows, length))
        start += windows * length
    return shapes, first_slots


def training_windows(
    problem: SequenceProblem, rng: np.random.Generator, is_target: np.ndarray | None = None
) -> Iterator[tuple[Indices, Indices]]:
    """The input events and window lengths of each batch.

    Every event is a target once an epoch, or else those that `is_target` marks.
    """
    starts = problem.histories.starts
    most = problem.settings.max_length
    inputs = np.maximum(problem.train_ends - starts - 1, 0)
    # A long history is cut at other places in each epoch.
    shift = np.where(inputs > most, rng.integers(most, size=len(inputs)), 0)
    counts = (inputs + shift + most - 1) // most
    users = np.repeat(np.arange(len(inputs)), counts)
    cuts = ranges(np.zeros_like(counts), counts) * most - shift[users]
    firsts = np.maximum(cuts, 0)
    lengths = np.minimum(cuts + most, inputs[users]) - firsts
    order = rng.permutation(len(users))
    if is_target is not None:
        so_far = np.cumsum(is_target)
        opening = starts[users] + firsts
        order = order[(so_far[opening + lengths] > so_far[opening])[order]]
    batches = math.ceil(len(order) / problem.settings.batch_size)
    for windows in tracked(np.array_split(order, batches)):
        yield ranges((starts[users] + firsts)[windows], lengths[windows]), lengths[windows]
