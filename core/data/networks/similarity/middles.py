"""The nodes at which a structure's two halves meet."""

from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce

import numpy as np
from scipy import sparse

from ....errors import InputError
from ..network import Network
from ..structures.structure import Group, Structure, inner_types, reverse
from .counts import MAKE_IT_SMALLER, fits, kronecker_entries, paired_columns, product_size
from .in_time import reached

ALLOWANCE = 0.25  # of the limits on counts


@dataclass(frozen=True)
class Middles:
    """C = left @ right.T, with a column for each middle: a node, or in a meta-graph several."""

    left: sparse.csr_array
    right: sparse.csr_array
    kinds: tuple[str, ...]
    places: tuple[int, ...]  # of those nodes in an instance, whose first node has place 0
    nodes: np.ndarray  # (middles, len(kinds))

    @cached_property
    def senders(self) -> sparse.csr_array:
        """`right`, with a row for each middle."""
        return self.right.T.tocsr()

    def only(self, columns: np.ndarray) -> "Middles":
        left = self.left[:, columns]
        return replace(self, left=left, right=self.right[:, columns], nodes=self.nodes[columns])


def middles_of(structure: Structure, network: Network) -> Middles | None:
    """None if they are too many to hold. Training may have cut the structure elsewhere."""
    try:
        return halves(structure, network, ALLOWANCE)
    except InputError:
        return None


def halves(structure: Structure, network: Network, allowance: float) -> Middles:
    """With a timeline, each half is counted as of the moment of the node at its end."""
    half = len(structure) // 2
    centre = structure[half]
    if len(structure) % 2 and isinstance(centre, Group):
        before = structure[:half]
        after = structure[half + 1 :]
        inner = _of_group(centre, network, allowance)
        offset = _last_place(before)
        return Middles(
            _led_to(before, inner.left, network, allowance),
            _led_to(reverse(after), inner.right, network, allowance),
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
    left = _led_to(first, identity, network, allowance)
    right = _led_to(reverse(second), identity, network, allowance)
    return Middles(left, right, (kind,), (_last_place(first),), np.arange(size)[:, None])


def _of_group(group: Group, network: Network, allowance: float) -> Middles:
    branches = []
    offset = 0
    for branch in group.branches:
        one = halves(branch, network, allowance)
        end = _last_place(branch)
        # All branches end at the group's last node.
        places = tuple(_last_place((group,)) if p == end else p + offset for p in one.places)
        branches.append(Middles(one.left, one.right, one.kinds, places, one.nodes))
        offset += end - 1
    return reduce(partial(_together, allowance=allowance), branches)


def _together(one: Middles, other: Middles, allowance: float) -> Middles:
    entries = kronecker_entries([one.left, other.left]) + kronecker_entries(
        [one.right, other.right]
    )
    _check(entries, 0, allowance)
    left, right, pairs = paired_columns(one.left, one.right, other.left, other.right)
    firsts, seconds = np.divmod(pairs, other.left.shape[1])
    nodes = np.hstack([one.nodes[firsts], other.nodes[seconds]])
    return Middles(left, right, one.kinds + other.kinds, one.places + other.places, nodes)


def _led_to(
    way: Structure, side: sparse.csr_array, network: Network, allowance: float
) -> sparse.csr_array:
    if not way:
        return side
    counts = reached(way, network, allowance)
    _check(*product_size(counts, side), allowance)
    return counts @ side


def _last_place(structure: Structure) -> int:
    return len(inner_types(structure)) + 1 if structure else 0


def _check(entries: float, products: float, allowance: float) -> None:
    if not fits(entries, products, allowance):
        raise InputError("The structure", "It has too many middle nodes.", MAKE_IT_SMALLER)
