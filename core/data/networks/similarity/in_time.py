"""Counts in which each node sees only what was there at its own moment.

"No later than" is a matrix with two thin factors. As in a Fenwick tree, the moments up to any one
are a few aligned blocks, and each moment lies in a few blocks. So a count that obeys it is still
two sparse factors, with a column for each middle node and block.
"""

from functools import reduce
from itertools import pairwise

import numpy as np
from scipy import sparse

from ....errors import InputError
from ..network import Network
from ..structures.structure import Group, Step, Structure
from ..time.timeline import TimedLinks
from .counts import (
    MAKE_IT_SMALLER,
    count_matrix,
    fits,
    kronecker_entries,
    paired_columns,
    product_size,
)


def reached(way: Structure, network: Network, allowance: float = 1.0) -> sparse.csr_array:
    """As `count_matrix`. With a timeline, by the links known at each first node's moment.

    Parallel branches are followed as of the moment of the node that they start at.
    """
    timeline = network.timeline
    if timeline is None:
        return count_matrix(way, network, allowance)
    now = timeline.nodes[way[0].source]
    factors: list[sparse.csr_array] = []
    for part in way:
        if isinstance(part, Group):
            branches = (reached(branch, network, allowance) for branch in part.branches)
            factors.append(reduce(sparse.csr_array.multiply, branches))
            continue
        links = _timed_links(part, network)
        # Whoever knows a node also knows the links that came with it.
        with_its_node = links.moments <= timeline.nodes[part.source][links.sources]
        if not factors or with_its_node.all():
            factors.append(links.matrix(with_its_node))
            continue
        sources = _one_a_row(links.sources, np.ones(len(links.sources)), links.shape[0])
        targets = _one_a_row(links.targets, links.weights, links.shape[1])
        so_far = _product(factors, allowance)
        left, right, _ = ordered(so_far, now, sources, links.moments, allowance)
        factors = [left, right.T.tocsr() @ targets]
    return _product(factors, allowance)


def ordered(
    left: sparse.csr_array,
    left_moments: np.ndarray,
    right: sparse.csr_array,
    right_moments: np.ndarray,
    allowance: float = 1.0,
) -> tuple[sparse.csr_array, sparse.csr_array, np.ndarray]:
    """Factors of left @ right.T, without the entries whose column is later than their row.

    Also returns, for each of their columns, the column of `left` and `right` that it is a part of.
    """
    width = int(left_moments.max(initial=0)) + 2
    up_to = _blocks(left_moments, width, -1)
    holding = _blocks(right_moments, width, +1)
    _check(kronecker_entries([left, up_to]) + kronecker_entries([right, holding]), 0, allowance)
    left, right, pairs = paired_columns(left, right, up_to, holding)
    meets = (left.count_nonzero(axis=0) > 0) & (right.count_nonzero(axis=0) > 0)
    return left[:, meets], right[:, meets], pairs[meets] // width


def _blocks(moments: np.ndarray, width: int, direction: int) -> sparse.csr_array:
    """Going down, the blocks that make up the time until each moment. Going up, those around it."""
    rows = np.arange(len(moments))
    blocks = moments.astype(np.int64) + 1
    found = []
    while True:
        is_inside = (blocks > 0) & (blocks < width)
        rows = rows[is_inside]
        blocks = blocks[is_inside]
        found.append(np.stack([rows, blocks]))
        if not len(rows):
            break
        blocks = blocks + direction * (blocks & -blocks)
    rows, blocks = np.hstack(found)
    return sparse.csr_array((np.ones(len(rows)), (rows, blocks)), (len(moments), width))


def _timed_links(step: Step, network: Network) -> TimedLinks:
    assert network.timeline is not None
    links = next(
        links
        for one, links in zip(network.relations, network.timeline.links, strict=True)
        if (one.name, frozenset((one.source, one.target))) == step.relation_key
    )
    if step.direction == "both":
        return links.both_ways()
    return links if step.direction == "forward" else links.backwards()


def _one_a_row(columns: np.ndarray, values: np.ndarray, width: int) -> sparse.csr_array:
    return sparse.csr_array((values, columns, np.arange(len(columns) + 1)), (len(columns), width))


def _product(factors: list[sparse.csr_array], allowance: float) -> sparse.csr_array:
    """The neighbours with the smallest product first."""
    factors = list(factors)
    while len(factors) > 1:
        sizes = [product_size(first, second) for first, second in pairwise(factors)]
        place = min(range(len(sizes)), key=sizes.__getitem__)
        _check(*sizes[place], allowance)
        factors[place : place + 2] = [factors[place] @ factors[place + 1]]
    return factors[0]


def _check(entries: float, products: float, allowance: float) -> None:
    if not fits(entries, products, allowance):
        what = f"In the order of time it needs up to {entries:,.0f} entries, which is too many."
        raise InputError("The structure", what, MAKE_IT_SMALLER)
