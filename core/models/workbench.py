"""Trying structures before any training. A model that `Appraises` has a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import pandas as pd

from ..data.networks.network import Network
from ..data.networks.similarity.semsim import Similarity, check_before_building
from ..data.networks.structures.parsing import parse_structure
from ..data.networks.structures.structure import Structure
from ..views.blocks import Number, Text
from ..wording import plural

# By name, the figures of one structure, as the command line prints them.
Figures = Mapping[Any, Any]


@dataclass(frozen=True)
class Worth:
    """What a structure is worth, as a screen says it."""

    summary: str  # for a list of structures
    numbers: Sequence[Number] = ()
    remarks: Sequence[Text] = ()


@dataclass(frozen=True)
class Suggestion:
    structure: str
    summary: str
    is_chosen: bool
    score: Number | None = None


class Workbench(ABC):
    """For the structures that lead from one type of node to another. It keeps what it works out."""

    def __init__(self, graph: Network, start: str, end: str) -> None:
        self.graph = graph
        self.start = start
        self.end = end
        self.worth = lru_cache(256)(self._worth)

    @property
    @abstractmethod
    def purpose(self) -> str:
        """A sentence on what a structure is to this model."""

    @property
    @abstractmethod
    def how_to_finish(self) -> str:
        """A sentence for a structure that has not reached the end."""

    @abstractmethod
    def parse(self, text: str) -> Structure: ...

    @abstractmethod
    def suggest(self) -> pd.DataFrame:
        """A row of figures for each `structure`. Those that are `chosen` form the set."""

    @cached_property
    def suggestions(self) -> list[Suggestion]:
        return [self._suggestion(row) for row in self.suggest().to_dict("records")]

    @abstractmethod
    def _worth(self, structure: Structure) -> Worth: ...

    @abstractmethod
    def _suggestion(self, figures: Figures) -> Suggestion:
        """From a row of `suggest`."""


class SimilarityWorkbench(Workbench):
    """For structures that lead from a type back to it, and so say how alike two nodes are."""

    def __init__(self, graph: Network, target: str) -> None:
        super().__init__(graph, target, target)
        self.similarity = lru_cache(4)(self._similarity)

    @property
    def purpose(self) -> str:
        return f"A structure says when two {plural(self.start)} count as neighbours."

    @property
    def how_to_finish(self) -> str:
        return "Go on, or mirror it to come back."

    def parse(self, text: str) -> Structure:
        return parse_structure(text, self.graph, self.start)

    def _similarity(self, structure: Structure) -> Similarity:
        check_before_building(structure, self.graph)
        return Similarity.of(structure, self.graph)
