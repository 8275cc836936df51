"""The real paths behind a pair's DWPC, strongest first."""

from functools import cache
from itertools import product

import numpy as np

from ...data.networks.structures.structure import Group, Step, Structure, reverse
from .counting import PathCounter

# The nodes between the two ends, in the order of the structure's text, and the path's weight.
Way = tuple[tuple[int, ...], float]


def strongest_paths(
    structure: Structure, counter: PathCounter, source: int, target: int, most: int
) -> list[Way]:
    """The `most` paths with the highest weights between two nodes, by branch and bound."""
    return _Search(counter, most).between(structure, source, target)


class _Search:
    def __init__(self, counter: PathCounter, most: int) -> None:
        self.counter = counter
        self.most = most
        # Every branch of the search arrives at the same end, by the same rest of the structure.
        self.row = cache(lambda parts, node: counter.rows(parts, np.array([node])))

    def between(self, parts: Structure, first: int, last: int) -> list[Way]:
        if len(parts) == 1:
            return self._across(parts[0], first, last)
        leaving = self.row(parts[:1], first)
        arriving = self.row(reverse(parts[1:]), last)
        through = leaving.multiply(arriving).tocoo()
        order = np.argsort(-through.data, kind="stable")
        if len(parts) == 2 and all(isinstance(part, Step) for part in parts):
            # Only one way leads through each node, so its weight is known already.
            best = order[: self.most]
            return [((int(through.col[one]),), float(through.data[one])) for one in best]
        found: list[Way] = []
        for place in order:
            # No way through a node is stronger than all ways through it together.
            if len(found) == self.most and through.data[place] <= found[-1][1]:
                break
            node = int(through.col[place])
            halves = self._across(parts[0], first, node), self.between(parts[1:], node, last)
            more = [((*a, node, *b), one * other) for (a, one), (b, other) in product(*halves)]
            found = self._best(found + more)
        return found

    def _across(self, part: Step | Group, first: int, last: int) -> list[Way]:
        if isinstance(part, Step):
            weight = float(self.counter.weighted_links(part)[first, last])
            return [((), weight)] if weight else []
        found: list[Way] = [((), 1.0)]
        for branch in part.branches:
            pairs = product(found, self.between(branch, first, last))
            found = self._best([(a + b, one * other) for (a, one), (b, other) in pairs])
        return found

    def _best(self, ways: list[Way]) -> list[Way]:
        return sorted(ways, key=lambda way: -way[1])[: self.most]
