"""A network, the split of one relation's links, and the structures to predict them by."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from ...data.networks.network import Network
from ...data.networks.relations import find_question, named_relations
from ...data.networks.structures.parsing import parse_between
from ...data.networks.structures.structure import Structure, as_text
from ...fixes import Fix
from ...tables.notes import Notes
from ...tasks.links.links import TEST, Links
from ...wording import counted, listed
from .counting import PathCounter
from .settings import PathRecipe, PathSettings
from .suggestions import repeats_the_relation, suggest, twins_of

MOST_RANKED_SCORES = 200_000_000
FEWEST_RANKED = 2000


@dataclass(frozen=True)
class PathProblem:
    reusable_split: ClassVar[None] = None
    links: Links
    settings: PathSettings

    @property
    def data(self) -> Network:
        return self.links.network

    @cached_property
    def structures(self) -> list[Structure]:
        return [parse_beside(text, self.links) for text in self.settings.structures]

    @cached_property
    def counter(self) -> PathCounter:
        return training_counter(self.links, self.settings)

    @property
    def most_ranked(self) -> int:
        """How many held-out links are ranked among all targets."""
        return max(MOST_RANKED_SCORES // self.links.shape[1], FEWEST_RANKED)

    def on_everything(self) -> Self:
        return replace(self, links=self.links.in_training(self.settings.folds))

    def as_tables(self) -> dict[str, pd.DataFrame]:
        return self.data.as_tables() | {"split": self.links.table}

    @classmethod
    def from_tables(cls, tables: Mapping[str, pd.DataFrame], settings: PathSettings) -> Self:
        network = Network.from_tables(tables)
        return cls(Links(network, find_question(network, settings), tables["split"]), settings)


def parse_beside(text: str, links: Links) -> Structure:
    return parse_between(text, links.network, links.question.source, links.question.target)


def training_counter(links: Links, settings: PathSettings) -> PathCounter:
    return PathCounter(links, links.parts >= 0, settings.damping)


def split_links(network: Network, settings: PathSettings) -> PathCounter:
    """Refuses a relation that cannot be learned."""
    links = Links.split(network, settings)
    links.check_size()
    return training_counter(links, settings)


def define_problem(
    network: Network, recipe: PathRecipe, notes: Notes, split: dict[str, np.ndarray] | None = None
) -> PathProblem:
    settings = recipe.settings
    counter = split_links(network, settings)
    links = counter.links
    texts = settings.structures
    if not texts:
        texts = list(suggest(counter).query("chosen")["structure"])
        notes.add(f"No structure was given, so the suggested ones are used: {listed(texts)}.")
        for twin, _ in sorted(twins_of(counter)):
            notes.add(f"They leave out '{twin}', which mostly repeats the links to predict.")
    structures = {parse_beside(text, links): text for text in texts}
    for structure in structures:
        counter.work(structure)
    _check_repeats(structures, counter, notes)
    name = next(k for k, one in named_relations(network).items() if one is links.question.relation)
    resolved = {"relation": name, "structures": [as_text(one, network) for one in structures]}
    problem = PathProblem(links, PathSettings.model_validate(settings.model_dump() | resolved))
    tested = int((links.parts == TEST).sum())
    if tested > problem.most_ranked:
        notes.add(
            f"{problem.most_ranked:,} of the {counted(tested, 'test link')} are drawn at random, "
            "and ranked among all candidates."
        )
    if links.is_within_a_type and not settings.directed:
        notes.add(f"The links of '{name}' are taken to have no direction.")
    return problem


def _check_repeats(structures: dict[Structure, str], counter: PathCounter, notes: Notes) -> None:
    """A copy of the relation gives held-out links away, also as one step of a longer structure."""
    for structure, text in structures.items():
        if repeats_the_relation(structure, counter):
            notes.warn(
                f"{text} all but repeats the relation or a part of it, or passes through such a "
                "copy. It gives held-out links away, so the test score will be too good to be "
                "true.",
                Fix.of("Leave it out", "settings", "structures", value=text, how="remove"),
            )
