"""Pairs of neighbours, on which a graph without labels is trained and judged."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ...data.networks.similarity.neighbours import InstanceSampler
from ...data.networks.similarity.semsim import Similarity
from ...errors import InputError
from ...wording import plural

MOST_HELD_OUT = 4000
FEWEST_PAIRS = 10


class PairSampler:
    """Draws rows of (node, neighbour, negative): one for each structure and node it connects."""

    def __init__(self, similarities: Sequence[Similarity]) -> None:
        self.size = similarities[0].size
        self.held_out = similarities[0].held_out
        self.sources = [
            (np.flatnonzero(s.connected), InstanceSampler(s.counts)) for s in similarities
        ]

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        nodes = np.concatenate([nodes for nodes, _ in self.sources])
        neighbours = np.concatenate([sampler.draw(nodes, rng) for nodes, sampler in self.sources])
        offsets = rng.integers(1, max(self.size, 2), len(nodes))  # from 1: never the node itself
        negatives = (nodes + offsets) % self.size
        usable = nodes != neighbours
        if self.held_out is not None and len(nodes):
            usable &= self.held_out[nodes, neighbours] == 0
        return np.column_stack([nodes[usable], neighbours[usable], negatives[usable]])


def hold_out_pairs(
    similarities: Sequence[Similarity], target: str, seed: int
) -> dict[str, np.ndarray]:
    """A fifth of the distinct pairs in a few draws, half for validation and half for the test."""
    rng = np.random.default_rng(seed)
    sampler = PairSampler(similarities)
    rows = rng.permutation(np.vstack([sampler.draw(rng) for _ in range(4)]))
    unordered_pairs = np.sort(rows[:, :2], axis=1)
    _, firsts = np.unique(unordered_pairs, axis=0, return_index=True)
    if len(firsts) < FEWEST_PAIRS:
        what = f"They connect only {len(firsts)} pairs of {plural(target)}; without labels, "
        what += f"training needs {FEWEST_PAIRS}."
        raise InputError("settings.structures", what, "Add links, labels or structures.")
    held_out = rows[np.sort(firsts)[: min(len(firsts) // 5, MOST_HELD_OUT)]]
    return {"validation": held_out[::2], "test": held_out[1::2]}


def as_mask(rows: np.ndarray, size: int) -> sparse.csr_array:
    mask = sparse.csr_array((np.ones(len(rows)), (rows[:, 0], rows[:, 1])), shape=(size, size))
    return sparse.csr_array(mask + mask.T).sign()
