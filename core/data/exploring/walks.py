"""The paths of one kind between two nodes, found by walking from both ends to the middle.

Only vectors over the nodes are made. A path passes no node twice, while an instance may.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, product, zip_longest

import numpy as np
from scipy import sparse

from ..networks.similarity.counts import count_instances
from ..networks.structures.structure import Group, Step, Structure, turned
from .adjacency import Adjacency, Hop, Node, Path, nodes_on, reversed_path

# As in Himmelstein et al., "Hetnet connectivity search" (2023).
DAMPING = 0.5
MOST_TRIED = 6  # ways to each side of a middle node
MOST_MIDDLES = 200
MetaPath = tuple[Step, ...]


@dataclass(frozen=True)
class Reach:
    rows: np.ndarray  # ascending
    paths: np.ndarray  # how many lead to each
    dwpc: np.ndarray  # their degree-weighted count


class Walks:
    """From one end, without passing through either."""

    def __init__(self, adjacency: Adjacency, start: Node, other_end: Node) -> None:
        self.adjacency = adjacency
        self.start = start
        self.ends = (start, other_end)
        self.along = cache(self._along)

    def paths_to(self, steps: MetaPath, row: int) -> Iterator[Path]:
        """Strong ones first."""
        if not steps:
            yield ()
            return
        step = steps[-1]
        end = Node(step.target, row)
        before = self.along(steps[:-1])
        rows, weights = self.adjacency.linked(end, turned(step))
        is_reached, places = _found_in(before.rows, rows)
        rows = rows[is_reached]
        strength = before.dwpc[places] * weights[is_reached] * damping(self.adjacency, step, rows)
        for earlier in rows[np.argsort(-strength, kind="stable")[:MOST_TRIED]].tolist():
            for path in self.paths_to(steps[:-1], earlier):
                yield (*path, Hop(Node(step.source, earlier), step, end))

    def _along(self, steps: MetaPath) -> Reach:
        if not steps:
            return Reach(np.array([self.start.row]), np.ones(1), np.ones(1))
        step = steps[-1]
        before = self.along(steps[:-1])
        links = self.adjacency.links_to_others(step)[before.rows]
        paths = before.paths @ links.sign()
        paths[[end.row for end in self.ends if end.kind == step.target]] = 0
        rows = np.flatnonzero(paths)
        dwpc = (before.dwpc * damping(self.adjacency, step, before.rows)) @ links
        return Reach(rows, paths[rows], dwpc[rows] * damping(self.adjacency, turned(step), rows))


class Between:
    """Two different nodes."""

    def __init__(self, adjacency: Adjacency, first: Node, last: Node) -> None:
        self.adjacency = adjacency
        self.first = first
        self.last = last
        self.forward = Walks(adjacency, first, last)
        self.backward = Walks(adjacency, last, first)
        self.middles = cache(self._middles)

    def dwpc(self, steps: MetaPath) -> float:
        """Exact for up to four links."""
        if len(steps) > 1:
            return float(self.middles(steps).dwpc.sum())
        (step,) = steps
        weight = self.adjacency.weight(Hop(self.first, step, self.last))
        leaving = damping(self.adjacency, step, np.array([self.first.row]))
        arriving = damping(self.adjacency, turned(step), np.array([self.last.row]))
        return float(weight * leaving[0] * arriving[0])

    def strongest_paths(self, steps: MetaPath, most: int) -> list[Path]:
        """The strongest through each middle node come before any second through the same."""
        if len(steps) == 1:
            return [(Hop(self.first, steps[0], self.last),)] if self.dwpc(steps) else []
        middles = self.middles(steps)
        # Between its sum, which favours the commonest, and its mean, which favours the rarest.
        strength = middles.dwpc / np.sqrt(middles.paths)
        order = np.argsort(-strength, kind="stable")[:MOST_MIDDLES]
        through_each = (self._through(steps, row) for row in middles.rows[order].tolist())
        by_turns = zip_longest(*islice(filter(None, through_each), most))
        return list(islice(filter(None, chain.from_iterable(by_turns)), most))

    def _through(self, steps: MetaPath, middle: int) -> list[Path]:
        there, back = halves(steps)
        firsts = islice(self.forward.paths_to(there, middle), MOST_TRIED)
        seconds = islice(self.backward.paths_to(back, middle), MOST_TRIED)
        paths = (first + reversed_path(second) for first, second in product(firsts, seconds))
        return [path for path in paths if len(set(nodes_on(path))) > len(path)]

    def _middles(self, steps: MetaPath) -> Reach:
        there, back = halves(steps)
        first = self.forward.along(there)
        second = self.backward.along(back)
        is_shared, places = _found_in(second.rows, first.rows)
        rows = first.rows[is_shared]
        paths = first.paths[is_shared] * second.paths[places]
        dwpc = first.dwpc[is_shared] * second.dwpc[places]
        if len(steps) == 4 and there[0].target == back[0].target and len(rows):
            twice = self._passing_a_node_twice(there, back, rows)
            paths = paths - twice.paths
            dwpc = np.maximum(dwpc - twice.dwpc, np.finfo(float).tiny)
        return Reach(rows[paths > 0], paths[paths > 0], dwpc[paths > 0])

    def _passing_a_node_twice(self, there: MetaPath, back: MetaPath, middles: np.ndarray) -> Reach:
        """The walks of four links whose second node is also their fourth."""
        adjacency = self.adjacency
        first = self.forward.along(there[:1])
        second = self.backward.along(back[:1])
        is_shared, places = _found_in(second.rows, first.rows)
        shared = first.rows[is_shared]
        weights = first.dwpc[is_shared] * second.dwpc[places]
        arriving = np.ones(len(middles))
        sides = []
        for step in (there[1], back[1]):
            sides.append(adjacency.links_to_others(step)[shared])
            weights = weights * damping(adjacency, step, shared)
            arriving = arriving * damping(adjacency, turned(step), middles)
        both = sides[0].multiply(sides[1])
        paths = np.ones(len(shared)) @ both.sign()
        return Reach(middles, paths[middles], (weights @ both)[middles] * arriving)


def halves(steps: MetaPath) -> tuple[MetaPath, MetaPath]:
    """From each end to the middle node."""
    half = (len(steps) + 1) // 2
    return steps[:half], tuple(map(turned, reversed(steps[half:])))


def damping(adjacency: Adjacency, step: Step, rows: np.ndarray) -> np.ndarray:
    return np.asarray(np.maximum(adjacency.degrees_along(step)[rows], 1) ** -DAMPING)


def instances_from(adjacency: Adjacency, steps: MetaPath, start: Node) -> sparse.csr_array:
    """One row, with the number of instances that lead to each node."""
    shape = (1, adjacency.network.size(start.kind))
    counts = sparse.csr_array(([1.0], [start.row], [0, 1]), shape=shape)
    for step in steps:
        counts = counts @ adjacency.links(step)
    return counts


def count_between(adjacency: Adjacency, structure: Structure, first: Node, last: Node) -> float:
    """The number of its instances, as training counts them."""
    steps = as_meta_path(structure)
    if steps:
        there, back = halves(steps)
        leaving = instances_from(adjacency, there, first)
        return float(leaving.multiply(instances_from(adjacency, back, last)).sum())
    if len(structure) == 1 and isinstance(structure[0], Group):
        branches = structure[0].branches
        return math.prod(count_between(adjacency, branch, first, last) for branch in branches)
    counts = count_instances(structure, adjacency.network)
    return float(counts.pairs(np.array([first.row]), np.array([last.row]))[0])


def as_meta_path(structure: Structure) -> MetaPath | None:
    steps = tuple(part for part in structure if isinstance(part, Step))
    return steps if len(steps) == len(structure) else None


def _found_in(ascending: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of the rows are there, and where."""
    places = np.searchsorted(ascending, rows)
    is_found = places < len(ascending)
    is_found[is_found] = ascending[places[is_found]] == rows[is_found]
    return is_found, places[is_found]
