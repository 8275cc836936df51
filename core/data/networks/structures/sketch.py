"""A structure under construction, and the clicks that are valid at each point."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, Self

from ....errors import InputError
from ....wording import one
from ..network import Network
from .description import how_linked
from .parsing import parse_path
from .structure import (
    Group,
    Step,
    Structure,
    as_text,
    directed,
    is_mirrored,
    parallel,
    reverse,
    shortest_way,
    steps_from,
)


@dataclass(frozen=True)
class Strand:
    """The main path, or an open branch that runs beside the last `beside` parts of its parent."""

    start: str
    parts: Structure = ()
    beside: int = 0

    @property
    def end(self) -> str:
        return self.parts[-1].target if self.parts else self.start


@dataclass(frozen=True)
class Sketch:
    strands: tuple[Strand, ...]  # the main path, then each open branch inside the one before

    @classmethod
    def of(cls, text: str, network: Network, target: str, is_target: bool = True) -> Self:
        is_blank = text.strip().casefold() in ("", network.letters[target].casefold())
        return cls(
            (Strand(target, () if is_blank else parse_path(text, network, target, is_target)),)
        )

    @property
    def here(self) -> str:
        return self.strands[-1].end

    @property
    def goal(self) -> str | None:
        """The type at which the open branch has to arrive, if one is open."""
        return self.strands[-2].end if len(self.strands) > 1 else None

    def path(self, network: Network) -> Structure:
        """What is there so far, with each open branch closed by the shortest way."""
        sketch = self
        while sketch.goal:
            parts = sketch.strands[-1].parts
            if parts and sketch.here != sketch.goal:
                parts += shortest_way(network, sketch.here, sketch.goal)
            sketch = sketch.having(parts).joined()
        return sketch.strands[0].parts

    def text(self, network: Network) -> str:
        path = self.path(network)
        return as_text(path, network) if path else network.letters[self.strands[0].start]

    def completed(self, network: Network) -> Structure:
        """The path, with its mirror image if it has not come back to the target."""
        path = self.path(network)
        return _mirrored(path) if path and path[-1].target != path[0].source else path

    def having(self, parts: Structure) -> Self:
        return replace(self, strands=(*self.strands[:-1], replace(self.strands[-1], parts=parts)))

    def joined(self) -> Self:
        *outer, branch = self.strands
        parts = outer[-1].parts
        if branch.parts:
            parts = (*parts[: -branch.beside], parallel([parts[-branch.beside :], branch.parts]))
        return replace(self, strands=tuple(outer)).having(parts)


@dataclass(frozen=True)
class Offer:
    kind: Literal["step", "mirror", "share", "branch", "join"]
    label: str
    sketch: Sketch  # after the click


def offers(sketch: Sketch, network: Network) -> list[Offer]:
    """Every click after which the structure can still be completed within the limits."""
    return [offer for offer in _possible(sketch, network) if _fits(offer.sketch, network)]


def _possible(sketch: Sketch, network: Network) -> Iterator[Offer]:
    strand = sketch.strands[-1]
    parts = strand.parts
    for step in _steps(network, sketch.here):
        label = f"{step.target} {how_linked(step, network)}".strip()
        yield Offer("step", label, sketch.having((*parts, step)))
    if not parts:
        return
    if sketch.goal == sketch.here:
        yield Offer("join", "Close the branch", sketch.joined())
    if sketch.goal in (None, strand.start) and _mirrored(parts) != parts:
        yield Offer("mirror", "Mirror", sketch.having(_mirrored(parts)))
    yield from _also_shared(sketch, network)
    for place, part in enumerate(parts):
        branch = Strand(part.source, beside=len(parts) - place)
        label = f"from stop {place + 1}, the {part.source}"
        yield Offer("branch", label, Sketch((*sketch.strands, branch)))


def _also_shared(sketch: Sketch, network: Network) -> Iterator[Offer]:
    """Offers to add a parallel branch where the path turns back, as from `APA` to `A{P & C}A`."""
    parts = sketch.strands[-1].parts
    half = (len(parts) - 1) // 2
    count = len(parts)
    spans = [(half, count - half)] if is_mirrored(parts) else []
    spans += [(max(count - width, 0), count) for width in (1, 2)]
    turns = [(first, last) for first, last in spans if is_mirrored(parts[first:last])]
    if not turns:
        return
    first, last = turns[0]
    turn = parts[first:last]
    for step in _steps(network, turn[0].source):
        group = parallel([turn, (step, *reverse((step,)))])
        if len(set(group.branches)) == len(group.branches):
            label = f"{one(step.target)} {how_linked(step, network)}".strip()
            yield Offer("share", label, sketch.having((*parts[:first], group, *parts[last:])))


def _steps(network: Network, kind: str) -> list[Step]:
    return [way for step in steps_from(network, kind) for way in directed(step)]


def _mirrored(parts: Structure) -> Structure:
    """The parts followed by their reverse. A last group that is symmetric is not repeated."""
    turns = isinstance(parts[-1], Group) and is_mirrored(parts[-1:])
    return parts + reverse(parts[:-1] if turns else parts)


def _fits(sketch: Sketch, network: Network) -> bool:
    try:
        parse_path(as_text(sketch.completed(network), network), network, None)
    except InputError:
        return False
    return True
