"""The real instances of a structure between two nodes."""

import math
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice, product

import numpy as np
import pandas as pd

from ..network import Network
from ..structures.structure import Group, Step, Structure, inner_types
from .counts import count_instances

# The nodes between the ends, and the product of the links' weights.
Instance = tuple[tuple[int, ...], float]


def instances(
    structure: Structure,
    network: Network,
    source: int,
    target: int,
    most: int,
    through: Mapping[int, int] | None = None,
) -> pd.DataFrame:
    """A row of names for each of the first instances, ends included, and their `weight`."""
    rows, weights = instance_nodes(structure, network, source, target, most, through)
    kinds = [structure[0].source, *inner_types(structure), structure[-1].target]
    names = {
        f"{place + 1}. {kind}": network.shown_names(kind, rows[:, place]).array
        for place, kind in enumerate(kinds)
    }
    return pd.DataFrame(names).assign(weight=weights)


def instance_nodes(
    structure: Structure,
    network: Network,
    source: int,
    target: int,
    most: int,
    through: Mapping[int, int] | None = None,
) -> tuple[np.ndarray, list[float]]:
    """The nodes of each of the first instances, ends included, and their weights.

    `through` fixes the nodes at some places of an instance, whose first node has place 0.
    """
    counts_of = cache(lambda part: count_instances((part,), network))
    fixed = through or {}

    def between(parts: Structure, first: int, last: int, place: int) -> list[Instance]:
        """The instances of `parts` from node `first`, which stands at `place`, to node `last`."""
        starts = place + np.cumsum([0, *(len(inner_types((part,))) + 1 for part in parts[:-1])])
        # Knowing which nodes can still reach the end spares the search every dead end.
        leads_on = [np.arange(network.size(parts[-1].target)) == last]
        for part, start in zip(parts[:0:-1], starts[:0:-1], strict=True):
            counts = counts_of(part)
            reaches = counts.left @ (counts.right_transposed @ leads_on[0]) > 0
            if start in fixed:
                reaches &= np.arange(len(reaches)) == fixed[start]
            leads_on.insert(0, reaches)
        return list(islice(onward(parts, first, leads_on, starts), most))

    def onward(
        parts: Structure, node: int, leads_on: list[np.ndarray], starts: np.ndarray
    ) -> Iterator[Instance]:
        row = counts_of(parts[0]).rows(np.array([node])).sorted_indices()
        useful = leads_on[0][row.indices]
        for reached, link in zip(row.indices[useful], row.data[useful], strict=True):
            for inside, weight in across(parts[0], node, reached, link, starts[0]):
                if len(parts) == 1:
                    yield inside, weight
                    continue
                for rest, more in onward(parts[1:], reached, leads_on[1:], starts[1:]):
                    yield (*inside, reached, *rest), weight * more

    def across(
        part: Step | Group, first: int, last: int, link: float, place: int
    ) -> Iterator[Instance]:
        if isinstance(part, Step):
            yield (), float(link)
            return
        by_branch = []
        for branch in part.branches:
            by_branch.append(between(branch, first, last, place))
            place += len(inner_types(branch))
        for chosen in product(*by_branch):
            yield sum((nodes for nodes, _ in chosen), ()), math.prod(w for _, w in chosen)

    found = between(structure, source, target, 0)
    rows = np.array([(source, *nodes, target) for nodes, _ in found], int)
    return rows.reshape(-1, len(inner_types(structure)) + 2), [weight for _, weight in found]
