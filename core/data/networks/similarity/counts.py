"""Commuting matrices, kept as two sparse factors so that no N x N matrix is needed.

Steps in a row multiply; parallel branches multiply element by element, which for factored
matrices is the row-wise Kronecker product of their factors. Every size is counted before the
matrix is built.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise

import numpy as np
from scipy import sparse

from ....analysis.projection import sampled_rows
from ....errors import InputError
from ..network import Network
from ..structures.structure import Group, Step, Structure, as_text

MOST_ENTRIES = 60_000_000
MOST_PRODUCTS = 2_000_000_000
BLOCK_ENTRIES = 4_000_000
SAMPLED_ENDS = 200
MAKE_IT_SMALLER = (
    "Shorten it, or drop the nodes that link nearly everything: lower their type's “Largest share” "
    "on the Data screen (max_share in a recipe)."
)


@dataclass(frozen=True)
class Counts:
    """C = left @ right.T: the number of instances between each two nodes."""

    left: sparse.csr_array
    right: sparse.csr_array
    middle: str = ""  # the step at which the two factors meet, to name in a refusal

    @cached_property
    def right_transposed(self) -> sparse.csr_array:
        return self.right.T.tocsr()

    @cached_property
    def row_work(self) -> np.ndarray:
        """How many products it takes to compute each row; no row has more entries."""
        return _row_work(self.left, self.right_transposed)

    def rows(self, nodes: np.ndarray) -> sparse.csr_array:
        return self.left[nodes] @ self.right_transposed

    def pairs(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return np.asarray(self.left[sources].multiply(self.right[targets]).sum(axis=1))


@dataclass(frozen=True)
class _Factor:
    matrix: sparse.csr_array
    span: Structure  # the part of the structure that it stands for, to name in a refusal
    scale: float = 1.0  # if it has only a sample of an end's nodes, how many each stands for


def count_instances(structure: Structure, network: Network, allowance: float = 1.0) -> Counts:
    """A structure's commuting matrix. `allowance` is the share of the limits that may be used."""
    factors = _multiplied(structure, network, 2, allowance)
    if len(factors) == 1:
        matrix = factors[0].matrix
        identity = sparse.eye_array(matrix.shape[1], format="csr")
        return Counts(matrix, identity, as_text(structure, network))
    first, second = factors
    middle = _joined_spans(first.span[-1:], second.span[:1])
    # Long paths count past float32's range, unless both factors are of one size.
    sizes = [np.log2(factor.matrix.data.max(initial=1e-300)) for factor in factors]
    balance = 2.0 ** ((sizes[1] - sizes[0]) // 2)
    return Counts(
        first.matrix * balance, second.matrix.T.tocsr() / balance, as_text(middle, network)
    )


def middle_sizes(structure: Structure, network: Network) -> tuple[np.ndarray, np.ndarray, str]:
    """Estimate, from a sample, how many entries each factor has at each middle node.

    Returns the left factor's, the right factor's, and the text of the step at which they meet.
    """
    sample = sampled_rows(network.size(structure[0].source), SAMPLED_ENDS)
    first, second = _multiplied(structure, network, 2, 1.0, sample)
    left = first.scale * first.matrix.count_nonzero(axis=0)
    right = second.scale * second.matrix.count_nonzero(axis=1)
    return left, right, as_text(_joined_spans(first.span[-1:], second.span[:1]), network)


def count_matrix(
    structure: Structure, network: Network, allowance: float = 1.0
) -> sparse.csr_array:
    return _multiplied(structure, network, until=1, allowance=allowance)[0].matrix


def row_blocks(costs: np.ndarray, nodes: np.ndarray | None = None) -> Iterator[np.ndarray]:
    """Split the nodes into consecutive blocks that each cost about BLOCK_ENTRIES."""
    nodes = np.arange(len(costs)) if nodes is None else nodes
    blocks = np.cumsum(costs[nodes], dtype=np.float64) // BLOCK_ENTRIES
    yield from np.split(nodes, np.flatnonzero(np.diff(blocks)) + 1)


def step_links(step: Step, network: Network) -> sparse.csr_array:
    links = next(
        r for r in network.between(step.source, step.target) if r.name == step.relation
    ).links
    if step.direction == "both":
        return links.maximum(links.T).tocsr()
    return links if step.direction == "forward" else links.T.tocsr()


def _multiplied(
    structure: Structure,
    network: Network,
    until: int,
    allowance: float,
    sample: np.ndarray | None = None,
) -> list[_Factor]:
    """Multiply the neighbours with the smallest product, again and again."""
    factors = [
        _Factor(m, (part,)) for part in structure for m in _matrices(part, network, allowance)
    ]
    if sample is not None:
        for end, matrix in ((0, factors[0].matrix[sample]), (-1, factors[-1].matrix[:, sample])):
            factors[end] = _Factor(
                matrix, factors[end].span, factors[end].matrix.shape[end] / len(sample)
            )
    while len(factors) > until:
        sizes = [
            tuple(a.scale * b.scale * size for size in product_size(a.matrix, b.matrix))
            for a, b in pairwise(factors)
        ]
        place = min(range(len(sizes)), key=sizes.__getitem__)
        first, second = factors[place : place + 2]
        span = _joined_spans(first.span, second.span)
        if not fits(sizes[place][0], sizes[place][1], allowance):
            raise _too_large(structure, span, sizes[place][0], network)
        factors[place : place + 2] = [
            _Factor(first.matrix @ second.matrix, span, first.scale * second.scale)
        ]
    return factors


def _joined_spans(first: Structure, second: Structure) -> Structure:
    """Join two factors' parts of a structure. A group that both stand for is named once."""
    is_same_group = first[-1] is second[0]
    return first + (second[1:] if is_same_group else second)


def _matrices(part: Step | Group, network: Network, allowance: float) -> list[sparse.csr_array]:
    if isinstance(part, Step):
        return [step_links(part, network)]
    branches = [count_instances(branch, network, allowance) for branch in part.branches]
    width = branches[0].right.shape[0]
    factored = kronecker_entries([branch.left for branch in branches])
    factored += kronecker_entries([branch.right for branch in branches])
    row_sizes = np.minimum([branch.row_work for branch in branches], width)
    stored = row_sizes.min(axis=0).sum()
    can_store = fits(stored, sum(b.row_work.sum() for b in branches), allowance)
    if fits(factored, 0, allowance) and not (can_store and stored < factored):
        joined = reduce(_hadamard_product, branches)
        return [joined.left, joined.right_transposed]
    if not can_store:
        raise _too_large((part,), (part,), factored, network)
    blocks = (
        reduce(sparse.csr_array.multiply, (branch.rows(nodes) for branch in branches))
        for nodes in row_blocks(row_sizes.sum(axis=0))
    )
    return [sparse.vstack(list(blocks), format="csr")]


def kronecker_entries(matrices: list[sparse.csr_array]) -> float:
    row_sizes = [np.diff(matrix.indptr) for matrix in matrices]
    return float(np.prod(row_sizes, axis=0, dtype=np.float64).sum())


def fits(entries: float, products: float, allowance: float) -> bool:
    return entries <= MOST_ENTRIES * allowance and products <= MOST_PRODUCTS * allowance


def _hadamard_product(one: Counts, other: Counts) -> Counts:
    """The element-wise product of two count matrices, still as two factors."""
    left, right, _ = paired_columns(one.left, one.right, other.left, other.right)
    return Counts(left, right)


def paired_columns(
    left: sparse.csr_array,
    right: sparse.csr_array,
    other_left: sparse.csr_array,
    other_right: sparse.csr_array,
) -> tuple[sparse.csr_array, sparse.csr_array, np.ndarray]:
    """Both sides' row-wise Kronecker products, and which pair of columns each of theirs is."""
    left_values, left_columns, left_starts = _row_kronecker(left, other_left)
    right_values, right_columns, right_starts = _row_kronecker(right, other_right)
    # Few pairs of columns occur, so those that do are numbered anew, alike on both sides.
    used, columns = np.unique(np.concatenate([left_columns, right_columns]), return_inverse=True)
    left_columns, right_columns = np.split(columns, [len(left_columns)])
    left_shape = (left.shape[0], len(used))
    right_shape = (right.shape[0], len(used))
    return (
        sparse.csr_array((left_values, left_columns, left_starts), shape=left_shape),
        sparse.csr_array((right_values, right_columns, right_starts), shape=right_shape),
        used,
    )


def _row_kronecker(
    one: sparse.csr_array, other: sparse.csr_array
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Values, columns and row starts of all products of two entries from the same row."""
    widths = np.diff(other.indptr).astype(np.int64)
    sizes = np.diff(one.indptr) * widths
    starts = np.concatenate([[0], np.cumsum(sizes)])
    rows = np.repeat(np.arange(len(sizes)), sizes)
    first, second = np.divmod(np.arange(starts[-1]) - starts[rows], widths[rows])
    first = first + one.indptr[rows]
    second = second + other.indptr[rows]
    columns = one.indices[first].astype(np.int64) * other.shape[1] + other.indices[second]
    return one.data[first] * other.data[second], columns, starts


def _row_work(first: sparse.csr_array, second: sparse.csr_array) -> np.ndarray:
    work_by_entry = np.diff(second.indptr)[first.indices]
    running = np.concatenate([[0], np.cumsum(work_by_entry, dtype=np.int64)])
    return np.asarray(np.diff(running[first.indptr]))


def product_size(first: sparse.csr_array, second: sparse.csr_array) -> tuple[int, int]:
    """The most entries that a product can have, and the work to compute it."""
    work = _row_work(first, second)
    return int(np.minimum(work, second.shape[1]).sum()), int(work.sum())


def _too_large(whole: Structure, span: Structure, entries: float, network: Network) -> InputError:
    return InputError(
        f"Structure '{as_text(whole, network)}'",
        f"The step {as_text(span, network)} needs up to {entries:,.0f} entries, which is more "
        "than can be held or computed.",
        MAKE_IT_SMALLER,
    )
