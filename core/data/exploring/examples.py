"""The structure of which some links are an example."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ..networks.structures.structure import Step, Structure, inner_types, parallel, reverse
from .adjacency import Hop, Node, Path


class Example(NamedTuple):
    first: Node
    structure: Structure
    last: Node

    def starting_at(self, node: Node) -> "Example":
        if self.first == node:
            return self
        return Example(self.last, reverse(self.structure), self.first)


def loose_ends(links: Collection[Hop]) -> list[Node]:
    """The nodes that only one of the links touches."""
    touches = Counter(node for hop in links for node in (hop.start, hop.end))
    return [node for node, count in touches.items() if count == 1]


def example_of(links: Collection[Hop], first: Node, last: Node) -> Example | None:
    """One path gives a meta-path, and several between the same ends a meta-graph.

    None if the links do not all lie on paths between the two, or if the paths cross so that no
    structure can say it.
    """
    parts = [Example(hop.start, (hop.step,), hop.end) for hop in links]
    while len(parts) > 1:
        fewer = _with_branches_joined(parts) or _with_a_chain_joined(parts, {first, last})
        if not fewer:
            return None
        parts = fewer
    if not parts or first == last or {parts[0].first, parts[0].last} != {first, last}:
        return None
    return parts[0].starting_at(first)


def _with_branches_joined(parts: list[Example]) -> list[Example] | None:
    by_ends: dict[frozenset[Node], list[Example]] = {}
    for part in parts:
        by_ends.setdefault(frozenset((part.first, part.last)), []).append(part)
    for beside in by_ends.values():
        if len(beside) > 1:
            one = beside[0]
            group = parallel([part.starting_at(one.first).structure for part in beside])
            others = [part for part in parts if part not in beside]
            return [*others, Example(one.first, (group,), one.last)]
    return None


def _with_a_chain_joined(parts: list[Example], ends: set[Node]) -> list[Example] | None:
    touches = Counter(node for part in parts for node in (part.first, part.last))
    for node, count in touches.items():
        touching = [part for part in parts if node in (part.first, part.last)]
        if count == len(touching) == 2 and node not in ends:
            before, after = (part.starting_at(node) for part in touching)
            joined = Example(before.last, reverse(before.structure) + after.structure, after.last)
            return [*(part for part in parts if part not in touching), joined]
    return None


def paths_of(structure: Structure, instance: Iterable[int]) -> list[Path]:
    """One for each branch. `instance` has the rows of its nodes, in the order of the text."""
    rows = list(map(int, instance))
    paths: list[Path] = [()]
    for part in structure:
        start, *inside, end = rows[: len(inner_types((part,))) + 2]
        del rows[: len(inside) + 1]
        across: list[Path] = []
        if isinstance(part, Step):
            across.append((Hop(Node(part.source, start), part, Node(part.target, end)),))
        else:
            for branch in part.branches:
                count = len(inner_types(branch))
                across += paths_of(branch, [start, *inside[:count], end])
                del inside[:count]
        paths = [path + more for path in paths for more in across]
    return paths
