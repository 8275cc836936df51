"""The canvas as it is, with what its picture and its panels all ask about it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...data.exploring.adjacency import Adjacency, Node, Path
from ...data.exploring.connections import Connection, Way
from ...data.exploring.following import Followed
from ...data.exploring.walks import MetaPath, as_meta_path
from ...data.networks.structures.description import how_linked
from ...data.networks.structures.parsing import parse_path
from ...data.networks.structures.structure import Step
from ...errors import InputError
from ...wording import counted, named
from ..address import Changes
from ..blocks import Link
from .drawn import Drawn, Opening, showing
from .explored import Explored, Painting

IN_A_HISTORY = {"forward": "after it", "backward": "before it"}


@dataclass(frozen=True)
class Scene:
    explored: Explored
    drawn: Drawn

    @property
    def adjacency(self) -> Adjacency:
        return self.explored.adjacency

    @cached_property
    def names(self) -> dict[Node, str]:
        return self.adjacency.names(self.drawn.places)

    def named(self, node: Node, length: int = 60) -> str:
        return named(self.names[node], length)

    def key_of(self, node: Node) -> str:
        return f"{node.kind}:{self.adjacency.id_of(node)}"

    def undrawn(self, opening: Opening) -> int:
        rows, _ = self.adjacency.linked(*opening)
        shown = self.drawn.rows_of(opening.step.target)
        return len(rows) - int(np.isin(rows, shown).sum())

    def how(self, step: Step) -> str:
        """Empty where the two types say it all."""
        if self.explored.is_of_histories and step.source == step.target:
            return IN_A_HISTORY[step.direction]
        return how_linked(step, self.adjacency.network)

    def counted(self, number: int, step: Step) -> str:
        return f"{counted(number, step.target)} {self.how(step)}".strip()

    def showing(self, drawn: Drawn) -> Changes:
        return showing(drawn, self.adjacency)

    def button(self, label: str, key: str, action: Callable[[], Drawn], **more: Any) -> Link:
        """Its key says what it acts on, so that a late click never reaches something else."""
        return Link(label, lambda: self.showing(action()), key=f"explore-{key}", **more)

    def meta_path(self, text: str, start: Node) -> MetaPath | None:
        with suppress(InputError):
            return as_meta_path(parse_path(text, self.adjacency.network, start.kind))
        return None

    @cached_property
    def connection(self) -> Connection | None:
        inquiry = self.drawn.inquiry
        if inquiry is None or inquiry.kind != "connect" or inquiry.other is None:
            return None
        return self.explored.answers.connection(inquiry.node, inquiry.other)

    @cached_property
    def way(self) -> Way | None:
        """The kind of path that is drawn."""
        inquiry = self.drawn.inquiry
        ways = self.connection.ways if self.connection else []
        return next((way for way in ways if inquiry and way.structure == inquiry.which), None)

    @cached_property
    def followed_steps(self) -> MetaPath | None:
        inquiry = self.drawn.inquiry
        if inquiry is None or inquiry.kind != "follow":
            return None
        return self.meta_path(inquiry.which, inquiry.node)

    @cached_property
    def followed(self) -> Followed | None:
        if self.drawn.inquiry is None or self.followed_steps is None:
            return None
        return self.explored.answers.followed(self.drawn.inquiry.node, self.followed_steps)

    @cached_property
    def painting(self) -> Painting | None:
        """None also if the address comes from another run, which could paint."""
        inquiry = self.drawn.inquiry
        if inquiry is None or inquiry.kind != "paint":
            return None
        paint = self.explored.paintings.get(inquiry.which)
        return paint(inquiry.node) if paint and inquiry.node.kind == self.explored.subject else None

    @property
    def paths(self) -> list[Path]:
        """Those that answer the inquiry."""
        if self.painting:
            return [path for one in self.painting.influences for path in one.paths]
        answer = self.way or self.followed
        return answer.paths if answer else []
