"""The similarity S that one structure gives, and a cheap way to multiply by it.

S(i,j) = 2 C(i,j) / (x_i + y_j), and S(i,i) = 1. For a mirrored structure x and y are C's diagonal;
for any other they are its row and column totals.

In a network with a timeline, C(i,j) is 0 if j is later than i, and each counts its half of the
structure as of its own moment. x and y are then the squared lengths of those halves, which no later
node changes. For a mirrored structure that is C's diagonal again.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from ....errors import InputError
from ....learning.devices import DENSE_SPEEDUP
from ..network import Network
from ..structures.structure import Structure, as_text, is_mirrored
from . import counts
from .counts import Counts, count_instances, middle_sizes, row_blocks
from .in_time import ordered
from .middles import halves

TOLERANCE = 1e-5
MOST_DENSE_NODES = 10_000
COLUMNS_AT_ONCE = 64
LEAST_RANK = 4  # of the kernel's factor, once the nodes' totals differ at all much


@dataclass(frozen=True)
class Operator:
    """S = stored + left @ right.T. `stored` may be dense; the factors may have no columns."""

    stored: sparse.csr_array | np.ndarray
    left: sparse.csr_array
    right: sparse.csr_array

    def __matmul__(self, values: np.ndarray) -> np.ndarray:
        """S @ values, a few columns at a time, so that the temporary copies stay small."""
        product = np.empty(values.shape, np.result_type(values, np.float32))
        stored = self.stored
        columns = values.reshape(len(values), -1)
        filled = product.reshape(len(values), -1)
        for first in range(0, columns.shape[1], COLUMNS_AT_ONCE):
            some = columns[:, first : first + COLUMNS_AT_ONCE]
            # Wider values would have NumPy copy all of a dense matrix to their type.
            near = stored @ some.astype(stored.dtype, copy=False)
            filled[:, first : first + COLUMNS_AT_ONCE] = near + self.left @ (self.right.T @ some)
        return product


@dataclass(frozen=True)
class Similarity:
    text: str
    counts: Counts
    mirrored: bool
    held_out: sparse.csr_array | None = None  # marks the pairs that are held out for evaluation
    moments: np.ndarray | None = None  # with these, no node is similar to a later one
    halves: Counts | None = None  # and these are the counts without that rule

    @classmethod
    def of(cls, structure: Structure, network: Network, allowance: float = 1.0) -> Self:
        text = as_text(structure, network)
        mirrored = is_mirrored(structure)
        if network.timeline is None:
            return cls(text, count_instances(structure, network, allowance), mirrored)
        moments = network.timeline.nodes[structure[0].source]
        try:
            middles = halves(structure, network, allowance)
            both = Counts(middles.left, middles.right, text)
            return cls(text, _in_order(both, moments, allowance), mirrored, None, moments, both)
        except InputError as problem:
            raise InputError(f"Structure '{text}'", problem.what, problem.remedy) from problem

    def reordered(self, order: np.ndarray) -> Self:
        """Each node with the links of the one that `order` has in its place."""
        own = self.halves or self.counts
        moved = Counts(own.left[order], own.right[order], own.middle)
        if self.moments is None:
            return replace(self, counts=moved)
        return replace(self, counts=_in_order(moved, self.moments, np.inf), halves=moved)

    def hidden_from(self, node: int) -> np.ndarray:
        """The nodes that it is not similar to, whatever paths lead to them."""
        if self.moments is not None:
            return np.flatnonzero(self.moments > self.moments[node])
        return np.zeros(0, int) if self.held_out is None else self.held_out[[node]].indices

    def holding_out(self, pairs: sparse.csr_array) -> Self:
        return replace(self, held_out=pairs)

    @property
    def size(self) -> int:
        return int(self.counts.left.shape[0])

    @cached_property
    def totals(self) -> tuple[np.ndarray, np.ndarray]:
        if self.halves:
            return self.halves.left.power(2).sum(axis=1), self.halves.right.power(2).sum(axis=1)
        left = self.counts.left
        right = self.counts.right
        if self.mirrored:
            diagonal = np.asarray(left.multiply(right).sum(axis=1))
            return diagonal, diagonal
        return left @ right.sum(axis=0), right @ left.sum(axis=0)

    @cached_property
    def connected(self) -> np.ndarray:
        """Which nodes have an instance that leads to another node."""
        own = self.counts.left.sign().multiply(self.counts.right.sign()).sum(axis=1)
        return np.asarray(self.counts.row_work > own)

    @cached_property
    def row_sums(self) -> np.ndarray:
        return np.where(self.connected, np.maximum(self.operator @ np.ones(self.size), 1), 1.0)

    def rows(self, nodes: np.ndarray) -> sparse.csr_array:
        """Exact rows of S, without the diagonal."""
        rows = self._scaled(self.counts.rows(nodes), nodes)
        return rows if self.held_out is None else rows - rows.multiply(self.held_out[nodes])

    def handful(self, node: int, others: int = 4) -> np.ndarray:
        """The node, and those that are most similar to it."""
        row = self.rows(np.array([node]))
        return np.append(node, row.indices[np.argsort(-row.data, kind="stable")[:others]])

    def among(self, nodes: np.ndarray, others: np.ndarray) -> sparse.csr_array:
        """Rows of S with only these columns filled in, and without the diagonal."""
        found = self.counts.left[nodes] @ self.counts.right[others].T.tocsr()
        wide = (found.data, others[found.indices], found.indptr)
        return self._scaled(sparse.csr_array(wide, shape=(len(nodes), self.size)), nodes)

    def pairs(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Exact entries of S."""
        row_totals, column_totals = self.totals
        instances = self.counts.pairs(sources, targets)
        totals = np.where(instances > 0, row_totals[sources] + column_totals[targets], 1)
        return np.where(sources == targets, 1.0, 2 * instances / totals)

    @cached_property
    def cost(self) -> int:
        """The entries that one multiplication by S touches, counted without building it."""
        entries = self._sparse_entries
        return self.size**2 // DENSE_SPEEDUP if self._goes_dense else entries

    def check_cost(self) -> None:
        if not self._goes_dense and self._sparse_entries > counts.MOST_ENTRIES:
            raise _too_costly(self.text, self.counts.middle, f"{self.cost:,}")

    @cached_property
    def operator(self) -> Operator:
        """Pairs that meet at a small middle node are stored; those at a hub stay factored."""
        self.check_cost()
        hubs = self._hubs & (not self._goes_dense)
        small = Counts(self.counts.left[:, ~hubs], self.counts.right[:, ~hubs])
        left = _expanded(self.counts.left[:, hubs], self.kernel[0])
        right = _expanded(self.counts.right[:, hubs], self.kernel[1])
        costs = np.minimum(small.row_work, self.size)
        blocks = (self._scaled(small.rows(nodes), nodes) for nodes in row_blocks(costs))
        correction = self._correction(left, right)
        if not self._goes_dense:
            return Operator(sparse.vstack(list(blocks), format="csr") + correction, left, right)
        dense = correction.astype(np.float32).toarray()
        for nodes, block in zip(row_blocks(costs), blocks, strict=True):
            dense[nodes] += block.toarray()
        return Operator(dense, left, right)

    def _correction(self, left: sparse.csr_array, right: sparse.csr_array) -> sparse.csr_array:
        """What brings the factors' diagonal to 1, and the held-out pairs to 0."""
        diagonal = left.multiply(right).sum(axis=1)
        correction = sparse.diags_array(1 - diagonal, format="csr", dtype=float)
        if self.held_out is None:
            return correction
        pairs = self.held_out.nonzero()
        return correction - sparse.csr_array((self.pairs(*pairs), pairs), shape=correction.shape)

    def _scaled(self, instances: sparse.csr_array, nodes: np.ndarray) -> sparse.csr_array:
        row_totals, column_totals = self.totals
        sources = np.repeat(nodes, np.diff(instances.indptr))
        instances.data *= 2 / (row_totals[sources] + column_totals[instances.indices])
        instances.data[sources == instances.indices] = 0
        instances.eliminate_zeros()
        return instances

    @cached_property
    def kernel(self) -> tuple[np.ndarray, np.ndarray]:
        """K and K', with S = C * (K K'ᵀ) off the diagonal."""
        columns = cauchy_factor(np.concatenate(self.totals))
        return columns[: self.size], columns[self.size :]

    @cached_property
    def _middle_costs(self) -> tuple[np.ndarray, np.ndarray]:
        """For each middle node, the entries that it takes when stored and when factored."""
        left, right = (
            side.count_nonzero(axis=0).astype(np.int64)
            for side in (self.counts.left, self.counts.right)
        )
        return left * right, (left + right) * self.kernel[0].shape[1]

    @cached_property
    def _hubs(self) -> np.ndarray:
        stored, factored = self._middle_costs
        return np.asarray(factored < stored)

    @cached_property
    def _sparse_entries(self) -> int:
        return int(np.minimum(*self._middle_costs).sum()) + self.size

    @cached_property
    def _goes_dense(self) -> bool:
        fits = self.size <= MOST_DENSE_NODES and self.counts.row_work.sum() <= counts.MOST_PRODUCTS
        return bool(fits and self.size**2 < DENSE_SPEEDUP * self._sparse_entries)


def check_before_building(structure: Structure, network: Network) -> None:
    """Refuses, from an estimate, a long structure that `check_cost` would clearly refuse."""
    if len(structure) <= 4 or network.timeline:  # in time, every step is checked as it is built
        return
    left, right, middle = middle_sizes(structure, network)
    size = network.size(structure[0].source)
    may_go_dense = size <= MOST_DENSE_NODES and left @ right <= 2 * counts.MOST_PRODUCTS
    entries = np.minimum(left * right, (left + right) * LEAST_RANK).sum()
    if entries > 2 * counts.MOST_ENTRIES and not may_go_dense:
        raise _too_costly(as_text(structure, network), middle, f"over {entries / 2:,.0f}")


def _in_order(both: Counts, moments: np.ndarray, allowance: float) -> Counts:
    left, right, _ = ordered(both.left, moments, both.right, moments, allowance)
    return Counts(left, right, both.middle)


def _too_costly(text: str, middle: str, entries: str) -> InputError:
    return InputError(
        f"Structure '{text}'",
        f"The step {middle} joins so many pairs that it needs {entries} entries, and at most "
        f"{counts.MOST_ENTRIES:,} fit.",
        counts.MAKE_IT_SMALLER,
    )


def cauchy_factor(totals: np.ndarray) -> np.ndarray:
    """L with (L Lᵀ)(i,j) = 2 / (t_i + t_j), to a relative error of TOLERANCE; 0 where t is 0.

    This is the pivoted Cholesky factor of a Cauchy matrix, which has a closed form.
    """
    residual = (totals > 0).astype(np.float64)
    columns = []
    while (residual**2).max(initial=0) > TOLERANCE:
        pivot = totals[np.abs(residual).argmax()]
        columns.append(residual * 2 * np.sqrt(pivot) / (totals + pivot))
        residual = residual * (totals - pivot) / (totals + pivot)
    return np.stack(columns, axis=1) if columns else np.zeros((len(totals), 0))


def _expanded(matrix: sparse.csr_array, kernel: np.ndarray) -> sparse.csr_array:
    """Each column once for each column of the kernel's factor, with the rows scaled by it."""
    rank = kernel.shape[1]
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    values = (matrix.data[:, None] * kernel[rows]).astype(np.float32)
    columns = matrix.indices[:, None].astype(np.int32) * rank + np.arange(rank, dtype=np.int32)
    return sparse.csr_array(
        (values.ravel(), columns.ravel(), matrix.indptr.astype(np.int32) * rank),
        shape=(matrix.shape[0], matrix.shape[1] * rank),
    )
