"""Whom each node attends to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from ....errors import InputError
from ....learning.stages import tracked
from .counts import BLOCK_ENTRIES, Counts, row_blocks
from .semsim import Similarity

if TYPE_CHECKING:
    import torch

MOST_EXACT_PRODUCTS = 600_000_000
MOST_PAIRS = 15_000**2
MOST_LIST_ENTRIES = 40_000_000
PADDING = -1
# A node with this share of all nodes as candidates is quicker to compare with all of them.
DENSE_SHARE = 1 / 16
FEWEST_DENSE_CANDIDATES = 2**20  # of all such nodes together


@dataclass(frozen=True)
class Neighbours:
    """Either lists padded with PADDING, each led by the node itself, or an N x N mask."""

    table: np.ndarray
    approximate: bool = False

    @property
    def is_mask(self) -> bool:
        return bool(self.table.dtype == np.bool_)

    def packed(self) -> np.ndarray:
        return np.packbits(self.table, axis=1) if self.is_mask else self.table

    @classmethod
    def unpacked(cls, packed: np.ndarray) -> "Neighbours":
        is_mask = packed.dtype == np.uint8
        return cls(np.unpackbits(packed, 1, len(packed)).view(np.bool_) if is_mask else packed)

    def of(self, node: int) -> np.ndarray:
        row = self.table[node]
        return np.flatnonzero(row) if self.is_mask else np.asarray(row[row != PADDING])

    def reached_from(self, nodes: np.ndarray) -> np.ndarray:
        """For every node, whether it is a neighbour of one of these."""
        rows = self.table[nodes]
        if self.is_mask:
            return np.asarray(rows.any(axis=0))
        return np.bincount(rows[rows != PADDING], minlength=len(self.table)) > 0

    def among(self, nodes: np.ndarray) -> "Neighbours":
        """The links between these nodes, by their places."""
        if self.is_mask:
            return Neighbours(self.table[np.ix_(nodes, nodes)])
        place_of = np.full(len(self.table) + 1, PADDING, dtype=np.int32)
        place_of[nodes] = np.arange(len(nodes))
        return Neighbours(place_of[self.table[nodes]])


def find_neighbours(
    similarities: Sequence[Similarity], most: int, seed: int, device: "torch.device | None" = None
) -> Neighbours:
    """Each node's `most` most similar nodes, or for 0 all that it is connected to."""
    size = similarities[0].size
    work = np.sum([s.counts.row_work for s in similarities], axis=0)
    costs = np.minimum(work, size)
    if most == 0:
        check_all_neighbours(similarities)
        if costs.max() * 16 > size and size**2 <= MOST_PAIRS:
            return Neighbours(_mask(similarities, costs))
    most = int(min(most or size, costs.max(), size - 1))
    return _most_similar(similarities, most, np.random.default_rng(seed), device)


def _most_similar(
    similarities: Sequence[Similarity],
    most: int,
    rng: np.random.Generator,
    device: "torch.device | None",
) -> Neighbours:
    """By the sum of the row-normalised similarities. Those too costly to compute are sampled."""
    size = similarities[0].size
    sampled = _over_budget(similarities, most)
    draws = max(2 * most // max(sum(sampled), 1), 16)
    samplers: list[InstanceSampler | None] = []
    candidates = np.zeros(size, dtype=np.int64)
    for similarity, is_sampled in zip(similarities, sampled, strict=True):
        samplers.append(InstanceSampler(similarity.counts) if is_sampled else None)
        candidates += draws if is_sampled else similarity.counts.row_work
    lists = np.full((size, most + 1), PADDING, dtype=np.int32)
    lists[:, 0] = np.arange(size)
    candidates = np.minimum(candidates, size)
    is_dense = candidates >= DENSE_SHARE * size
    moments = similarities[0].moments
    is_few = candidates[is_dense].sum() < FEWEST_DENSE_CANDIDATES
    if any(sampled) or is_few or moments is not None:
        is_dense[:] = False
    # Of equally similar nodes, the latest are taken. The seed orders those of one moment.
    recency = None if moments is None else moments + rng.random(size)

    def by_sparse_rows(nodes: np.ndarray) -> np.ndarray:
        scores = sparse.csr_array((len(nodes), size))
        for similarity, sampler in zip(similarities, samplers, strict=True):
            if sampler:
                rows = _drawn(similarity, sampler, nodes, draws, rng)
            else:
                rows = similarity.rows(nodes)
            rows.data /= np.repeat(similarity.row_sums[nodes], np.diff(rows.indptr))
            scores = scores + rows
        return _largest(scores, most, rng, recency)

    blocks: list[tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]] = [
        (nodes, by_sparse_rows) for nodes in _even_blocks(candidates, np.flatnonzero(~is_dense))
    ]
    if is_dense.any():
        from .dense_search import DenseSearch  # it needs torch

        search = DenseSearch(similarities, rng, device)
        by_products = partial(search.best, most=most, padding=PADDING)
        blocks += [(nodes, by_products) for nodes in search.blocks(np.flatnonzero(is_dense))]
    for nodes, find in tracked(blocks):
        best = find(nodes)
        lists[nodes, 1 : 1 + best.shape[1]] = best
    return Neighbours(lists, approximate=any(sampled))


def check_all_neighbours(similarities: Sequence[Similarity]) -> None:
    size = similarities[0].size
    widest = min(int(np.sum([s.counts.row_work for s in similarities], axis=0).max()), size)
    if size**2 > MOST_PAIRS and size * widest > MOST_LIST_ENTRIES:
        raise InputError(
            "settings.neighbours",
            f"Attention over all neighbours would compare up to {size * widest:,} pairs a layer.",
            "Set neighbours to a number such as 32.",
        )


class InstanceSampler:
    """Draws the far end of a random instance that starts at a given node."""

    def __init__(self, counts: Counts) -> None:
        first = sparse.csr_array(counts.left * counts.right.sum(axis=0))
        first.eliminate_zeros()
        self.hops = [(hop, _running_shares(hop)) for hop in (first, counts.right_transposed)]

    def draw(self, nodes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Each of `nodes` must have an instance."""
        for matrix, running in self.hops:
            places = np.searchsorted(running, nodes + rng.random(len(nodes)))
            nodes = matrix.indices[places.clip(matrix.indptr[nodes], matrix.indptr[nodes + 1] - 1)]
        return nodes


def _running_shares(matrix: sparse.csr_array) -> np.ndarray:
    """For each entry, its row's number plus the share of the row's total up to it."""
    lengths = np.diff(matrix.indptr)
    shares = matrix.data / np.repeat(matrix.sum(axis=1), lengths)
    # Each earlier row has added 1 to the running sum, except the empty ones.
    empty_rows_before = np.repeat(np.cumsum(lengths == 0), lengths)
    return np.asarray(np.cumsum(shares) + empty_rows_before)


def _over_budget(similarities: Sequence[Similarity], most: int) -> list[bool]:
    budget = MOST_EXACT_PRODUCTS / len(similarities)
    return [s.counts.row_work.sum() > max(budget, 4 * most * s.size) for s in similarities]


def _drawn(
    similarity: Similarity,
    sampler: InstanceSampler,
    nodes: np.ndarray,
    draws: int,
    rng: np.random.Generator,
) -> sparse.csr_array:
    """Rows of S that hold only the entries found by sampling instances."""
    places = np.repeat(np.flatnonzero(similarity.connected[nodes]), draws)
    found = (places, sampler.draw(nodes[places], rng))
    rows = sparse.csr_array((np.ones(len(places)), found), shape=(len(nodes), similarity.size))
    sources = np.repeat(nodes, np.diff(rows.indptr))
    rows.data = similarity.pairs(sources, rows.indices) * (sources != rows.indices)
    if similarity.held_out is not None:
        rows = rows - rows.multiply(similarity.held_out[nodes])
    rows.eliminate_zeros()
    return rows


def _even_blocks(costs: np.ndarray, nodes: np.ndarray) -> list[np.ndarray]:
    """Blocks of nodes with like numbers of candidates, so that padding them wastes little."""
    order = nodes[np.argsort(-costs[nodes], kind="stable")]
    blocks = []
    while len(order):
        count = max(BLOCK_ENTRIES // 4 // max(int(costs[order[0]]), 1), 1)
        blocks.append(order[:count])
        order = order[count:]
    return blocks


def _largest(
    scores: sparse.csr_array, most: int, rng: np.random.Generator, recency: np.ndarray | None
) -> np.ndarray:
    lengths = np.diff(scores.indptr)
    real = np.arange(lengths.max()) < lengths[:, None]
    columns = np.full(real.shape, PADDING, dtype=np.int32)
    columns[real] = scores.indices
    if real.shape[1] <= most:
        return columns
    padded = np.zeros(real.shape)
    # Without an order in time, the seed breaks ties.
    ties = rng.random(scores.nnz) if recency is None else recency[scores.indices] / recency.max()
    padded[real] = -scores.data * (1 + 1e-9 * ties)
    return np.take_along_axis(columns, np.argpartition(padded, most, axis=1)[:, :most], axis=1)


def _mask(similarities: Sequence[Similarity], costs: np.ndarray) -> np.ndarray:
    mask = np.eye(len(costs), dtype=np.bool_)
    for nodes in tracked(list(row_blocks(costs))):
        for similarity in similarities:
            places, others = similarity.rows(nodes).nonzero()
            mask[nodes[places], others] = True
    return mask
