"""The network that is explored, and what a run has to say about its nodes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial

import pandas as pd

from ...data.exploring.adjacency import Adjacency, Node, Path
from ...data.exploring.connections import Connections
from ...data.exploring.following import follow
from ...data.exploring.walks import count_between
from ..figures.drawing import Look, type_looks

MOST_REMEMBERED = 16


@dataclass(frozen=True)
class Influence:
    """What a model takes from one part of the network, for one answer."""

    weight: float  # negative if it counts against the answer
    title: str
    paths: Sequence[Path] = ()  # the real links that carry it
    beyond: Node | None = None  # a node that it comes from, or by way of, without a direct link


@dataclass(frozen=True)
class Painting:
    sentence: str
    how_to_read: str
    influences: Sequence[Influence]
    is_signed: bool = False


@dataclass(frozen=True)
class Tint:
    """Groups to colour the subject's nodes by."""

    groups: pd.Series  # for each node; empty where it has none
    colours: Mapping[str, str]  # the other groups are grey


@dataclass(frozen=True)
class Explored:
    adjacency: Adjacency
    subject: str  # the type of node that models give answers for
    class_names: Mapping[str, str] = field(default_factory=dict)
    structures: Sequence[str] = ()  # those that a model works along
    tints: Mapping[str, Tint] = field(default_factory=dict)
    paintings: Mapping[str, Callable[[Node], Painting]] = field(default_factory=dict)
    has_why: bool = False

    @property
    def is_of_histories(self) -> bool:
        return self.adjacency.is_directed

    @cached_property
    def looks(self) -> dict[str, Look]:
        return type_looks(self.adjacency.network.nodes)

    @cached_property
    def answers(self) -> "Answers":
        return Answers(self.adjacency)


class Answers:
    """Each is asked for again with every click on its picture."""

    def __init__(self, adjacency: Adjacency) -> None:
        self.connection = lru_cache(MOST_REMEMBERED)(Connections(adjacency).between)
        self.followed = lru_cache(MOST_REMEMBERED)(partial(follow, adjacency))
        self.count = lru_cache(MOST_REMEMBERED)(partial(count_between, adjacency))
