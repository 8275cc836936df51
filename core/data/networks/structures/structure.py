"""Meta-paths and meta-graphs as values, with one canonical text each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from ..network import Network

Direction = Literal["forward", "backward", "both"]
RelationKey = tuple[str, frozenset[str]]  # its name and its types, whichever way it is walked
FLIPPED: dict[Direction, Direction] = {"forward": "backward", "backward": "forward", "both": "both"}


@dataclass(frozen=True)
class Step:
    """One link of a relation. Only a relation within one type can be walked `both` ways."""

    source: str
    relation: str
    target: str
    direction: Direction

    @property
    def relation_key(self) -> RelationKey:
        return self.relation, frozenset((self.source, self.target))


@dataclass(frozen=True)
class Group:
    """Parallel branches between the same two nodes. Make one with `parallel`."""

    branches: tuple["Structure", ...]

    @property
    def source(self) -> str:
        return self.branches[0][0].source

    @property
    def target(self) -> str:
        return self.branches[0][-1].target


Structure = tuple[Step | Group, ...]


def parallel(branches: list[Structure]) -> Group:
    """Branches flattened and sorted, so that equivalent groups are equal."""
    flat: list[Structure] = []
    for branch in branches:
        flat += (
            branch[0].branches if len(branch) == 1 and isinstance(branch[0], Group) else [branch]
        )
    return Group(tuple(sorted(flat, key=_sort_key)))


def turned(step: Step) -> Step:
    return Step(step.target, step.relation, step.source, FLIPPED[step.direction])


def reverse(structure: Structure) -> Structure:
    return tuple(
        parallel([reverse(branch) for branch in part.branches])
        if isinstance(part, Group)
        else turned(part)
        for part in reversed(structure)
    )


def is_mirrored(structure: Structure) -> bool:
    half = len(structure) // 2
    if structure[:half] != reverse(structure[len(structure) - half :]):
        return False
    if len(structure) % 2 == 0:
        return True
    middle = structure[half]
    return isinstance(middle, Group) and all(map(is_mirrored, middle.branches))


def is_meta_graph(structure: Structure) -> bool:
    return any(isinstance(part, Group) for part in structure)


def steps_from(network: Network, kind: str) -> list[Step]:
    """The steps that the schema allows from a type."""
    steps = []
    for r in network.relations:
        if r.source == r.target == kind:
            steps.append(Step(kind, r.name, kind, "both"))
        elif r.source == kind:
            steps.append(Step(kind, r.name, r.target, "forward"))
        elif r.target == kind:
            steps.append(Step(kind, r.name, r.source, "backward"))
    return steps


def directed(step: Step) -> list[Step]:
    """A step, and within one type its two one-way forms too."""
    arrows = FLIPPED if step.direction == "both" else [step.direction]
    return [replace(step, direction=arrow) for arrow in reversed(list(arrows))]


def shortest_way(network: Network, source: str, target: str) -> Structure:
    """At least one step through the schema, or none if there is no way."""
    import networkx  # slow to import, and rarely needed

    steps = {(s.source, s.target): s for kind in network.nodes for s in steps_from(network, kind)}
    schema = networkx.DiGraph(list(steps))
    ways: list[list[str]] = [
        [source, *networkx.shortest_path(schema, first, target)]
        for start, first in steps
        if start == source and target in schema and networkx.has_path(schema, first, target)
    ]
    shortest = min(ways, key=len) if ways else []
    return tuple(steps[pair] for pair in pairwise(shortest))


def as_text(structure: Structure, network: Network) -> str:
    letters = network.letters
    return (
        letters[structure[0].source] + _between(structure, network) + letters[structure[-1].target]
    )


def spelled(relation: str) -> str:
    """A relation's name, without the signs that the notation needs for itself."""
    return relation.translate(str.maketrans("[]{}<>", "()()()")).strip()


def inner_types(structure: Structure) -> list[str]:
    """The type of each node between the two ends, in the order of the text."""
    kinds = []
    for part in structure:
        for branch in part.branches if isinstance(part, Group) else ():
            kinds += inner_types(branch)
        kinds.append(part.target)
    return kinds[:-1]


def steps_in(structure: Structure) -> Iterator[Step]:
    for part in structure:
        if isinstance(part, Step):
            yield part
        else:
            for branch in part.branches:
                yield from steps_in(branch)


def _between(structure: Structure, network: Network) -> str:
    """A structure's text without its two end types."""
    text = ""
    for place, part in enumerate(structure):
        text += network.letters[part.source] if place else ""
        if isinstance(part, Step):
            text += _relation(part, network, always=False)
            continue
        inner = [
            _between(branch, network) or _relation(branch[0], network, always=True)
            for branch in part.branches
        ]
        if all(branch in network.letters.values() for branch in inner):
            text += inner[0] + "".join(f"({letter})" for letter in inner[1:])
        else:
            text += "{" + " & ".join(inner) + "}"
    return text


def _relation(step: Step | Group, network: Network, always: bool) -> str:
    assert isinstance(step, Step)
    name = spelled(step.relation)
    if step.source == step.target and step.direction != "both":
        return f"[{name}>]" if step.direction == "forward" else f"[<{name}]"
    is_needed = always or len(network.between(step.source, step.target)) > 1
    return f"[{name}]" if is_needed else ""


def _sort_key(branch: Structure) -> tuple[int, list[str], str]:
    return len(branch), [part.target.casefold() for part in branch], repr(branch)
