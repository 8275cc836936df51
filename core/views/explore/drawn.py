"""What is on the canvas. It lives in the address, by the nodes' ids, so it outlasts a new run."""

import base64
import binascii
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field

from ...data.exploring.adjacency import Adjacency, Hop, Node
from ...data.networks.structures.structure import Direction, Step
from ..address import Changes

KEY = "nodes"
MOST_DRAWN = 250
MOST_OPENED_WITH = 40
MOST_BYTES = 500_000
FURTHEST = 1_000_000
Place = tuple[int, int]
Coordinate = Annotated[int, Field(ge=-FURTHEST, le=FURTHEST)]


class Opening(NamedTuple):
    """A node's links of one relation."""

    node: Node
    step: Step


@dataclass(frozen=True)
class Inquiry:
    """A question whose answer the canvas shows."""

    kind: Literal["connect", "follow", "paint"]
    node: Node
    other: Node | None = None
    which: str = ""  # the structure that is drawn, or the name of the painting


@dataclass(frozen=True)
class Drawn:
    places: Mapping[Node, Place] = field(default_factory=dict)
    opened: Mapping[Opening, Place] = field(default_factory=dict)  # where its "more" node stands
    selected: tuple[Hop, ...] = ()  # each as it is stored
    inquiry: Inquiry | None = None
    focus: Node | None = None  # whose panel is open; without one, the inquiry's
    listed: Step | None = None  # the links of the focus that the panel lists
    earlier: Node | None = None  # the focus before this one

    def rows_of(self, kind: str) -> list[int]:
        return [node.row for node in self.places if node.kind == kind]


class Unpacked(NamedTuple):
    drawn: Drawn
    unplaced: list[Node]
    lost: int  # how many of its nodes the network does not have


class _Stored(BaseModel):
    """A number stands for the node at that place of `nodes`. A step is its relation and way."""

    nodes: list[tuple[str, str]] = Field([], max_length=MOST_DRAWN)
    places: list[tuple[Coordinate, Coordinate]] = []
    opened: list[tuple[int, str, str, Direction, Coordinate, Coordinate]] = []
    selected: list[tuple[int, str, Direction, int]] = []
    inquiry: tuple[Literal["connect", "follow", "paint"], int, int | None, str] | None = None
    focus: int | None = None
    listed: tuple[str, str, Direction] | None = None
    earlier: int | None = None


def opening(kind: str, ids: Sequence[str]) -> Changes:
    """The changes that open Explore on the first of these nodes."""
    return {KEY: _packed(_Stored(nodes=[(kind, one) for one in ids[:MOST_OPENED_WITH]]))}


def showing(drawn: Drawn, adjacency: Adjacency) -> Changes:
    number: dict[Node | None, int] = {node: place for place, node in enumerate(drawn.places)}
    inquiry = drawn.inquiry
    stored = _Stored(
        nodes=[(node.kind, adjacency.id_of(node)) for node in drawn.places],
        places=list(drawn.places.values()),
        opened=[
            (number[node], step.relation, step.target, step.direction, *place)
            for (node, step), place in drawn.opened.items()
        ],
        selected=[
            (number[start], step.relation, step.direction, number[end])
            for start, step, end in drawn.selected
        ],
        focus=number.get(drawn.focus),
        earlier=number.get(drawn.earlier),
    )
    if inquiry:
        ends = number[inquiry.node], number.get(inquiry.other)
        stored.inquiry = (inquiry.kind, *ends, inquiry.which)
    if drawn.listed:
        stored.listed = (drawn.listed.relation, drawn.listed.target, drawn.listed.direction)
    return {KEY: _packed(stored)}


def unpacked(text: str, adjacency: Adjacency) -> Unpacked | None:
    """None if the text is damaged. What the network no longer has is left out."""
    try:
        compressed = base64.urlsafe_b64decode(text + "===")
        stored = _Stored.model_validate_json(
            zlib.decompressobj().decompress(compressed, MOST_BYTES)
        )
    except (binascii.Error, zlib.error, ValueError):
        return None
    nodes = _found(stored.nodes, adjacency)

    def step_of(node: Node | None, relation: str, target: str, way: Direction) -> Step | None:
        step = Step(node.kind, relation, target, way) if node else None
        return step if step and step in adjacency.steps(step.source) else None

    opened = {}
    for number, relation, target, direction, x, y in stored.opened:
        step = step_of(nodes.get(number), relation, target, direction)
        if step:
            opened[Opening(nodes[number], step)] = (x, y)
    selected = []
    for start, relation, direction, end in stored.selected:
        if end in nodes:
            step = step_of(nodes.get(start), relation, nodes[end].kind, direction)
            if step and adjacency.weight(Hop(nodes[start], step, nodes[end])):
                selected.append(Hop(nodes[start], step, nodes[end]).as_stored())
    inquiry = None
    if stored.inquiry:
        kind, first, other, which = stored.inquiry
        if first in nodes and (kind != "connect" or other in nodes):
            inquiry = Inquiry(kind, nodes[first], nodes.get(other), which)
    lost = len(stored.nodes) - len(nodes)
    if len(stored.places) != len(stored.nodes):
        return Unpacked(Drawn(), list(nodes.values()), lost)
    places = {nodes[number]: one for number, one in enumerate(stored.places) if number in nodes}
    focus = nodes.get(stored.focus)
    listed = step_of(focus, *stored.listed) if stored.listed else None
    earlier = nodes.get(stored.earlier)
    drawn = Drawn(places, opened, tuple(selected), inquiry, focus, listed, earlier)
    return Unpacked(drawn, [], lost)


def _found(keys: list[tuple[str, str]], adjacency: Adjacency) -> dict[int | None, Node]:
    by_kind = {
        kind: adjacency.with_ids(kind, [one for own, one in keys if own == kind])
        for kind in {kind for kind, _ in keys}
    }
    return {
        number: by_kind[kind][one]
        for number, (kind, one) in enumerate(keys)
        if one in by_kind[kind]
    }


def _packed(stored: _Stored) -> str:
    compressed = zlib.compress(stored.model_dump_json(exclude_defaults=True).encode())
    return base64.urlsafe_b64encode(compressed).decode().rstrip("=")
