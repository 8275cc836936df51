"""The search through a schema for structures worth suggesting."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ....data.networks.network import Network
from ....data.networks.similarity import counts
from ....data.networks.similarity.semsim import Similarity
from ....data.networks.structures.structure import (
    Step,
    Structure,
    directed,
    parallel,
    reverse,
    steps_from,
)
from ....errors import InputError
from ....tasks.classification.baselines import leave_one_out_vote
from .appraisal import SAMPLE_PRODUCTS, Testbed, neighbour_counts

MOST_KEPT = 40
# Work is counted in sparse products, not seconds, so that every computer suggests the same.
BUDGET = 1_000_000_000
WORK_A_CANDIDATE = 2_000_000
WORK_AN_ENTRY = 40
LEAST_ALLOWANCE = 0.03


@dataclass(frozen=True)
class Candidate:
    structure: Structure
    similarity: Similarity
    score: float
    vote: float | None


def search(testbed: Testbed) -> list[Candidate]:
    """The best candidates, best first. Short ones are tried first, until the budget is spent."""
    network = testbed.network
    links = sum(relation.links.nnz for relation in network.relations)
    allowance = float(np.clip(4 * links / counts.MOST_ENTRIES, LEAST_ALLOWANCE, 1))
    kept: list[Candidate] = []
    scores: dict[Structure, float] = {}
    spent = 0
    for structure in _structures(network, testbed.target, scores):
        if spent > BUDGET and kept:
            break
        try:
            similarity = Similarity.of(structure, network, allowance)
            similarity.check_cost()
        except InputError:
            spent += int(10 * allowance * counts.MOST_ENTRIES)
            continue
        entries = similarity.counts.left.nnz + similarity.counts.right.nnz
        spent += WORK_A_CANDIDATE + WORK_AN_ENTRY * (entries + similarity.size)
        if similarity.connected.any():
            candidate, work = _scored(structure, similarity, testbed)
            scores[structure] = candidate.score
            spent = spent + work
            kept = sorted([*kept, candidate], key=lambda one: -one.score)[:MOST_KEPT]
    return kept


def _scored(
    structure: Structure, similarity: Similarity, testbed: Testbed
) -> tuple[Candidate, int]:
    if testbed.train is None:
        selectivity = 1 - np.log(neighbour_counts(similarity)).mean() / np.log(similarity.size)
        score = float(similarity.connected.mean() * selectivity)
        work = min(int(similarity.counts.row_work.sum()), SAMPLE_PRODUCTS)
        return Candidate(structure, similarity, score, None), work
    # By the bare vote, noise that reaches everyone would outrank a true link that reaches few.
    result = leave_one_out_vote(similarity, testbed.labels, testbed.train)
    candidate = Candidate(structure, similarity, result.score - result.chance_score, result.score)
    return candidate, 2 * result.products


def _structures(
    network: Network, target: str, scores: dict[Structure, float]
) -> Iterator[Structure]:
    """Paths with halves of one and two steps, meta-graphs, then halves of three steps.

    The caller fills in `scores`, so that what is built on good halves comes first.
    """

    def there_and_back(half: Structure) -> Structure:
        return half + reverse(half)

    def merit(*halves: Structure) -> float:
        return -sum(scores.get(there_and_back(half), -1.0) for half in halves)

    def longer(half: Structure) -> list[Structure]:
        kind = half[-1].target if half else target
        return [(*half, way) for step in steps_from(network, kind) for way in directed(step)]

    def through_own_links(half: Structure) -> Iterator[Structure]:
        """Not mirrored, but a link within one type is too plain a candidate to pass over."""
        for *_, step in longer(half):
            if isinstance(step, Step) and step.direction == "both":
                yield (*half, step, *reverse(half))

    ones = longer(())
    yield from through_own_links(())
    yield from map(there_and_back, ones)
    twos = [two for one in sorted(ones, key=merit) for two in longer(one)]
    yield from map(there_and_back, twos)
    yield from (structure for one in ones for structure in through_own_links(one))
    pairs = [pair for half in [(), *ones] for pair in combinations(longer(half), 2)]
    for first, second in sorted(pairs, key=lambda pair: merit(*pair))[: 2 * MOST_KEPT]:
        middle = parallel([there_and_back(first[-1:]), there_and_back(second[-1:])])
        yield (*first[:-1], middle, *reverse(first[:-1]))
    for two in sorted(twos, key=merit):
        onward = [three for three in longer(two) if three[-1:] != reverse(two[-1:])]
        yield from map(there_and_back, onward if two[1:] != reverse(two[:1]) else [])
