"""The nodes at which a structure's two halves meet, and what passes through each."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import sparse

from ....errors import InputError
from ..network import Network
from ..structures.structure import Group, Structure, inner_types, reverse
from .counts import count_matrix, fits, kronecker_entries, paired_columns, product_size
from .semsim import Similarity

ALLOWANCE = 0.25  # of the limits on counts


@dataclass(frozen=True)
class Middles:
    """C = left @ right.T, with a column for each middle: a node, or in a meta-graph several."""

    left: sparse.csr_array
    right: sparse.csr_array
    kinds: tuple[str, ...]
    places: tuple[int, ...]  # of those nodes in an instance, whose first node has place 0
    nodes: np.ndarray  # (middles, len(kinds))


def middles_of(structure: Structure, network: Network) -> Middles | None:
    """None if they are too many to hold. Training may have cut the structure elsewhere."""
    try:
        return _halves(structure, network)
    except InputError:
        return None


def through_each_middle(
    middles: Middles, similarity: Similarity, receiving: np.ndarray, sending: np.ndarray
) -> np.ndarray:
    """The sum of S(i,j) receiving_i · sending_j over i ≠ j, split by middle."""
    receivers = np.flatnonzero(receiving.any(axis=1))
    left = middles.left[receivers]
    used = np.flatnonzero(left.count_nonzero(axis=0))
    left = left[:, used]
    right = middles.right[:, used]
    senders = np.flatnonzero(right.count_nonzero(axis=1))
    gathered = receiving[receivers]
    sent = sending[senders]
    left_transposed = left.T.tocsr()
    right_transposed = right[senders].T.tocsr()
    sums = np.zeros(len(used))
    row_kernel, column_kernel = similarity.kernel
    for by_row, by_column in zip(row_kernel[receivers].T, column_kernel[senders].T, strict=True):
        arriving = _scaled_columns(left_transposed, by_row) @ gathered
        leaving = _scaled_columns(right_transposed, by_column) @ sent
        sums += np.einsum("kd,kd->k", arriving, leaving)
    # The factors also hold each node with itself, and the pairs that are held out.
    ones = receivers
    others = receivers
    if similarity.held_out is not None:
        rows, columns = similarity.held_out[receivers].nonzero()
        ones = np.append(ones, receivers[rows])
        others = np.append(others, columns)
    terms = np.einsum("pr,pr->p", row_kernel[ones], column_kernel[others])
    terms *= np.einsum("pd,pd->p", receiving[ones], sending[others])
    sums -= terms @ middles.left[ones][:, used].multiply(right[others])
    everywhere = np.zeros(middles.left.shape[1])
    everywhere[used] = sums
    return everywhere


def _scaled_columns(matrix: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    values = (matrix.data * factors[matrix.indices]).astype(np.float32)
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def _halves(structure: Structure, network: Network) -> Middles:
    half = len(structure) // 2
    centre = structure[half]
    if len(structure) % 2 and isinstance(centre, Group):
        before = structure[:half]
        after = structure[half + 1 :]
        inner = _of_group(centre, network)
        offset = _last_place(before)
        return Middles(
            _led_to(before, inner.left, network),
            _led_to(reverse(after), inner.right, network),
            inner.kinds,
            tuple(place + offset for place in inner.places),
            inner.nodes,
        )
    # An odd path has a link in its centre, and is cut just after it.
    first = structure[: len(structure) - half]
    second = structure[len(structure) - half :]
    kind = first[-1].target
    size = network.size(kind)
    identity = sparse.eye_array(size, format="csr")
    left = _led_to(first, identity, network)
    right = _led_to(reverse(second), identity, network)
    return Middles(left, right, (kind,), (_last_place(first),), np.arange(size)[:, None])


def _of_group(group: Group, network: Network) -> Middles:
    branches = []
    offset = 0
    for branch in group.branches:
        one = _halves(branch, network)
        end = _last_place(branch)
        # All branches end at the group's last node.
        places = tuple(_last_place((group,)) if p == end else p + offset for p in one.places)
        branches.append(Middles(one.left, one.right, one.kinds, places, one.nodes))
        offset += end - 1
    return reduce(_together, branches)


def _together(one: Middles, other: Middles) -> Middles:
    entries = kronecker_entries([one.left, other.left]) + kronecker_entries(
        [one.right, other.right]
    )
    _check(entries, 0)
    left, right, pairs = paired_columns(one.left, one.right, other.left, other.right)
    firsts, seconds = np.divmod(pairs, other.left.shape[1])
    nodes = np.hstack([one.nodes[firsts], other.nodes[seconds]])
    return Middles(left, right, one.kinds + other.kinds, one.places + other.places, nodes)


def _led_to(way: Structure, side: sparse.csr_array, network: Network) -> sparse.csr_array:
    if not way:
        return side
    counts = count_matrix(way, network, ALLOWANCE)
    _check(*product_size(counts, side))
    return counts @ side


def _last_place(structure: Structure) -> int:
    return len(inner_types(structure)) + 1 if structure else 0


def _check(entries: float, products: float) -> None:
    if not fits(entries, products, ALLOWANCE):
        raise InputError("The structure", "It has too many middle nodes.")
