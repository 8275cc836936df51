"""Copies of the predicted relation. They keep the links that are held out, and so give them away.

This checks the data, as a search for duplicates does, so it looks at all links whatever the split.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.special import bdtrc

from ...analysis.projection import sampled_rows
from ...data.networks.structures.structure import (
    Group,
    Step,
    Structure,
    directed,
    reverse,
    steps_from,
    steps_in,
)
from .counting import PathCounter, TooCostly, is_of_the_relation

MOST_SOURCES = 500
# The share of a copy's pairs that are links, beyond chance. A longer structure needs more, since
# joining linked pairs is what a good one is for.
LEAST_SHARE_OF_A_STEP = 0.5
LEAST_SHARE = 0.8
FEWEST_SHARED = 5
SIGNIFICANCE = 0.001


class Copies:
    """Finds structures whose pairs are mostly links, even if they hold only a few of the links."""

    def __init__(self, counter: PathCounter) -> None:
        self.counter = counter
        self.links = counter.links
        linked = self.links.matrix(np.ones(len(self.links.table), bool))
        # Both ways of a pair are held out together, so either gives the other away.
        self.linked = linked + linked.T if self.links.is_within_a_type else linked
        self.source_degrees = self.linked.sum(axis=1)
        self.target_degrees = self.linked.sum(axis=0)
        sources = np.flatnonzero(self.source_degrees)
        self.sources = sources[sampled_rows(len(sources), MOST_SOURCES)]
        self.is_copy = cache(self._is_copy)

    def relations(self) -> list[Step]:
        """The other relations that are copies, each as a step from the source."""
        question = self.links.question
        return [
            step
            for step in steps_from(self.links.network, question.source)
            if step.target == question.target
            and any(self.is_copy((way,)) for way in directed(step))
        ]

    def are_in(self, structure: Structure) -> bool:
        """Whether the structure is a copy, or passes through one in either direction."""
        copied = {step.relation_key for step in self.relations()}
        if any(step.relation_key in copied for step in steps_in(structure)):
            return True
        ends = self.links.question.source, self.links.question.target
        return any(
            (way[0].source, way[-1].target) == ends and self.is_copy(way)
            for stretch in _stretches(structure)
            for way in (stretch, reverse(stretch))
        )

    def _is_copy(self, structure: Structure) -> bool:
        if any(is_of_the_relation(step, self.links) for step in steps_in(structure)):
            return False  # the held-out links are gone from that step
        try:
            self.counter.work(structure)
        except TooCostly:
            return False
        blocks = self.counter.blocks(self.sources, [structure])
        joined, shared, by_chance = np.sum([self._overlap(structure, one) for one in blocks], 0)
        if shared < FEWEST_SHARED:
            return False
        is_a_step = len(structure) == 1 and isinstance(structure[0], Step)
        least = LEAST_SHARE_OF_A_STEP if is_a_step else LEAST_SHARE
        is_mostly_links = shared - by_chance >= least * (joined - by_chance)
        as_many_by_chance = bdtrc(shared - 1, int(joined), by_chance / joined)
        return bool(is_mostly_links and as_many_by_chance < SIGNIFICANCE)

    def _overlap(self, structure: Structure, sources: np.ndarray) -> tuple[int, int, float]:
        """How many pairs a structure joins, how many are links, and how many would be by chance."""
        counts: sparse.csr_array = self.counter.rows(structure, sources)
        shared = counts.multiply(self.linked[sources]).count_nonzero()
        rows, targets = counts.nonzero()
        starts = sources[rows]
        chances = self.source_degrees[starts] * self.target_degrees[targets] / self.linked.nnz
        if self.links.is_within_a_type:
            chances = chances[starts != targets]
        return len(chances), shared, float(chances.clip(max=1).sum())


def _stretches(structure: Structure) -> Iterator[Structure]:
    """Every run of consecutive parts, also within branches."""
    for start, stop in combinations(range(len(structure) + 1), 2):
        yield structure[start:stop]
    for part in structure:
        if isinstance(part, Group):
            for branch in part.branches:
                yield from _stretches(branch)
