"""Meta-paths and meta-graphs as values, with one canonical text each."""

from dataclasses import dataclass, replace
from typing import Literal

from .network import Network

Direction = Literal["forward", "backward", "both"]
FLIPPED: dict[Direction, Direction] = {"forward": "backward", "backward": "forward", "both": "both"}


@dataclass(frozen=True)
class Step:
    """One link of a relation. Only a relation within one type can be walked `both` ways."""

    source: str
    relation: str
    target: str
    direction: Direction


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


def reverse(structure: Structure) -> Structure:
    return tuple(
        parallel([reverse(branch) for branch in part.branches])
        if isinstance(part, Group)
        else replace(
            part, source=part.target, target=part.source, direction=FLIPPED[part.direction]
        )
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


def as_text(structure: Structure, network: Network) -> str:
    letters = network.letters
    return (
        letters[structure[0].source] + _between(structure, network) + letters[structure[-1].target]
    )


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
    if step.source == step.target and step.direction != "both":
        return f"[{step.relation}>]" if step.direction == "forward" else f"[<{step.relation}]"
    is_needed = always or len(network.between(step.source, step.target)) > 1
    return f"[{step.relation}]" if is_needed else ""


def _sort_key(branch: Structure) -> tuple[int, list[str], str]:
    return len(branch), [part.target.casefold() for part in branch], repr(branch)
