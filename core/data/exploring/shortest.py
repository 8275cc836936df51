"""A shortest path of any length, by breadth-first search from both ends."""

import numpy as np

from .adjacency import Adjacency, Hop, Node, Path, reversed_path

UNSEEN = -1


def shortest_path(adjacency: Adjacency, first: Node, last: Node) -> Path:
    """Empty if there is none."""
    sides = _Search(adjacency, first), _Search(adjacency, last)
    while all(side.frontier for side in sides):
        nearer, other = sorted(sides, key=_Search.links_ahead)
        nearer.go_on()
        for kind, rows in nearer.frontier.items():
            met = rows[other.depths[kind][rows] != UNSEEN]
            if len(met):
                there, back = (side.way_back(Node(kind, int(met[0]))) for side in sides)
                return reversed_path(there) + back
    return ()


class _Search:
    def __init__(self, adjacency: Adjacency, start: Node) -> None:
        self.adjacency = adjacency
        tables = adjacency.network.nodes
        self.depths = {kind: np.full(len(tables[kind]), UNSEEN, np.int32) for kind in tables}
        self.depths[start.kind][start.row] = 0
        self.depth = 0
        self.frontier = {start.kind: np.array([start.row])}

    def links_ahead(self) -> int:
        degrees = self.adjacency.degrees
        return sum(int(degrees(kind)[rows].sum()) for kind, rows in self.frontier.items())

    def go_on(self) -> None:
        self.depth += 1
        found: dict[str, list[np.ndarray]] = {}
        for kind, rows in self.frontier.items():
            for step in self.adjacency.steps(kind):
                depths = self.depths[step.target]
                reached = self.adjacency.links(step)[rows].indices
                new = np.unique(reached[depths[reached] == UNSEEN])
                depths[new] = self.depth
                if len(new):
                    found.setdefault(step.target, []).append(new)
        self.frontier = {kind: np.concatenate(parts) for kind, parts in found.items()}

    def way_back(self, node: Node) -> Path:
        hops = []
        for depth in reversed(range(self.depths[node.kind][node.row])):
            for step in self.adjacency.steps(node.kind):
                rows, _ = self.adjacency.linked(node, step)
                nearer = rows[self.depths[step.target][rows] == depth]
                if len(nearer):
                    hops.append(Hop(node, step, Node(step.target, int(nearer[0]))))
                    break
            node = hops[-1].end
        return tuple(hops)
