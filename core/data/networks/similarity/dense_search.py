"""The exact search for the neighbours of nodes that reach much of the graph, by matrix products."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ....learning.products import ConstantMatrix, as_tensor, on_device
from ....learning.selection import PRIORITY_BITS, best_rows, padded_rows
from .semsim import Similarity

# Scores of a block: within a CPU's cache, or enough to keep a GPU busy.
BLOCK_SCORES = {"cpu": 2**21, "other": 2**26}
FEWEST_AT_ONCE = 16
# A device's product does about this many multiplications while a sparse row does one.
PRODUCT_SPEEDUP = 64
LARGEST_TOTAL = 1e30  # and its inverse the smallest, to stay well within float32


class DenseSearch:
    """Scores have a row for each node, in a random order, and a column for each node of a block."""

    def __init__(
        self,
        similarities: Sequence[Similarity],
        rng: np.random.Generator,
        device: torch.device | None,
    ) -> None:
        size = similarities[0].size
        device = device or torch.device("cpu")
        self.rng = rng
        self.device = device
        # Ties are drawn by groups of rows, which must not follow the nodes' numbers.
        order = rng.permutation(size)
        self.row_of = np.argsort(order)
        self.node_of = np.pad(order, (0, padded_rows(size) - size))
        self.products = [_Product(one, order, device) for one in similarities if _pays(one)]
        self.others = [one for one in similarities if not _pays(one)]
        self.height = max([len(self.node_of), *(one.right.shape[1] for one in self.products)])

    def blocks(self, nodes: np.ndarray) -> list[np.ndarray]:
        scores = BLOCK_SCORES["cpu" if self.device.type == "cpu" else "other"]
        width = max(scores // self.height // FEWEST_AT_ONCE, 1) * FEWEST_AT_ONCE
        return [nodes[first : first + width] for first in range(0, len(nodes), width)]

    def best(self, nodes: np.ndarray, most: int, padding: int) -> np.ndarray:
        """Each node's `most` most similar nodes. One that has fewer gets `padding` among them."""
        scores = self._scores(nodes)
        draws = self.rng.integers(2**PRIORITY_BITS, size=2 * len(nodes))
        rows = best_rows(scores, most, draws=on_device(self.device, draws)[0].view(-1, 2))
        is_similar = (scores.T.gather(1, rows) > 0).cpu().numpy()
        return np.where(is_similar, self.node_of[rows.cpu().numpy()], padding)

    def _scores(self, nodes: np.ndarray) -> Tensor:
        """The sum of the row-normalised similarities, and 0 for a node itself."""
        scores = None
        for product in self.products:
            similarity = product.similarity
            part = product.half_similarities(nodes)
            if similarity.held_out is not None:
                self._clear(part, *similarity.held_out[nodes].nonzero())
            weights = as_tensor(2 / similarity.row_sums[nodes], self.device)
            scores = part.mul_(weights) if scores is None else scores.addcmul_(part, weights)
        if scores is None:
            scores = torch.zeros(len(self.node_of), len(nodes), device=self.device)
        for similarity in self.others:
            found = similarity.rows(nodes).tocoo()
            columns, others = found.coords
            values = as_tensor(found.data / similarity.row_sums[nodes[columns]], self.device)
            scores.view(-1).index_add_(0, self._places(len(nodes), columns, others), values)
        self._clear(scores, np.arange(len(nodes)), nodes)
        return scores

    def _clear(self, scores: Tensor, columns: np.ndarray, others: np.ndarray) -> None:
        scores.view(-1).index_fill_(0, self._places(scores.shape[1], columns, others), 0)

    def _places(self, width: int, columns: np.ndarray, others: np.ndarray) -> Tensor:
        return on_device(self.device, self.row_of[others] * width + columns)[0]


class _Product:
    """One structure's counts, as a product of its two factors."""

    def __init__(self, similarity: Similarity, order: np.ndarray, device: torch.device) -> None:
        self.similarity = similarity
        self.device = device
        rows = padded_rows(len(order))
        right = sparse.csr_array(similarity.counts.right[order])
        right.resize((rows, right.shape[1]))
        self.right = ConstantMatrix(right, device)
        totals = np.pad(similarity.totals[1][order], (0, rows - len(order)))
        # A node whose total is 0 has no instance, so any divisor but 0 will do.
        self.totals = as_tensor(np.where(totals > 0, totals, 1)[:, None], device)

    def half_similarities(self, nodes: np.ndarray) -> Tensor:
        left = self.similarity.counts.left[nodes].astype(np.float32).T.toarray(order="C")
        own_totals = as_tensor(self.similarity.totals[0][nodes], self.device)
        return (self.right @ as_tensor(left, self.device)).div_(self.totals + own_totals)


def _pays(similarity: Similarity) -> bool:
    """Whether the product is quicker than sparse rows, and its numbers fit float32."""
    counts = similarity.counts
    totals = np.concatenate(similarity.totals)
    totals = totals[totals > 0]
    fits = ((totals < LARGEST_TOTAL) & (totals > 1 / LARGEST_TOTAL)).all()
    # The passes over all scores count for several multiplications each.
    work = counts.right.nnz + 8 * (counts.right.shape[1] + similarity.size)
    return bool(fits and work < PRODUCT_SPEEDUP * counts.row_work.mean())
