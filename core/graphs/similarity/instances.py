"""The real instances of a structure between two nodes."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import islice, product

import numpy as np
import pandas as pd

from ..data.network import Network
from ..structures.structure import Group, Step, Structure, inner_types
from .counts import count_instances

# The nodes between the ends, and the product of the links' weights.
Instance = tuple[tuple[int, ...], float]


def instances(
    structure: Structure, network: Network, source: int, target: int, most: int
) -> pd.DataFrame:
    """A row of names for each of the first instances, ends included, and their `weight`."""
    counts_of = cache(lambda part: count_instances((part,), network))

    def between(parts: Structure, first: int, last: int) -> list[Instance]:
        # Knowing which nodes can still reach the end spares the search every dead end.
        leads_on = [np.arange(network.size(parts[-1].target)) == last]
        for part in parts[:0:-1]:
            counts = counts_of(part)
            leads_on.insert(0, counts.left @ (counts.right_transposed @ leads_on[0]) > 0)
        return list(islice(onward(parts, first, leads_on), most))

    def onward(parts: Structure, node: int, leads_on: list[np.ndarray]) -> Iterator[Instance]:
        row = counts_of(parts[0]).rows(np.array([node])).sorted_indices()
        useful = leads_on[0][row.indices]
        for reached, link in zip(row.indices[useful], row.data[useful], strict=True):
            for inside, weight in across(parts[0], node, reached, link):
                if len(parts) == 1:
                    yield inside, weight
                    continue
                for rest, more in onward(parts[1:], reached, leads_on[1:]):
                    yield (*inside, reached, *rest), weight * more

    def across(part: Step | Group, first: int, last: int, link: float) -> Iterator[Instance]:
        if isinstance(part, Step):
            yield (), float(link)
            return
        for chosen in product(*(between(branch, first, last) for branch in part.branches)):
            yield sum((nodes for nodes, _ in chosen), ()), math.prod(w for _, w in chosen)

    found = between(structure, source, target)
    kinds = [structure[0].source, *inner_types(structure), structure[-1].target]
    rows = np.array([(source, *nodes, target) for nodes, _ in found], int).reshape(-1, len(kinds))
    names = {
        f"{place + 1}. {kind}": network.nodes[kind]["name"].iloc[rows[:, place]].array
        for place, kind in enumerate(kinds)
    }
    return pd.DataFrame(names).assign(weight=[weight for _, weight in found])
