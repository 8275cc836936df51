"""The structures that a recipe without any is trained on."""

from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np

from ..errors import InputError
from .baselines import vote_score
from .labels import Labels
from .network import Network
from .semsim import Similarity
from .structure import Structure, parallel, reverse, steps_from

MOST_CANDIDATES = 40
MOST_SUGGESTED = 4


def suggest(network: Network, target: str, labels: Labels, train: np.ndarray | None) -> list[str]:
    """The best short mirrored structures: by their vote, or without labels by their reach."""
    scores: dict[str, float] = {}
    for structure in islice(_candidates(network, target), MOST_CANDIDATES):
        try:
            similarity = Similarity.of(structure, network)
            similarity.check_cost()
        except InputError:
            continue
        if not similarity.connected.any():
            continue
        if train is not None:
            scores[similarity.text] = vote_score(similarity, labels, train)
        else:
            crowding = np.minimum(similarity.counts.row_work / similarity.size, 1).mean()
            scores[similarity.text] = float(similarity.connected.mean() * (1 - crowding / 2))
    if not scores:
        raise InputError(
            "settings.structures",
            f"No short path connects one {target} to another.",
            "Add a table of links, or choose another target.",
        )
    return sorted(scores, key=lambda text: -scores[text])[:MOST_SUGGESTED]


def _candidates(network: Network, target: str) -> Iterator[Structure]:
    """Paths out and back over one step, then over two, then meta-graphs of two such branches."""
    firsts = steps_from(network, target)
    yield from ((step,) for step in firsts if step.target == target)
    yield from ((step, *reverse((step,))) for step in firsts)
    halves: list[Structure] = [(step,) for step in firsts if step.target != target]
    for half in halves:
        for step in steps_from(network, half[-1].target):
            if (step,) != reverse(half):
                yield (*half, step, *reverse((*half, step)))
    for half in [(), *halves]:
        onward = steps_from(network, half[-1].target if half else target)
        for pair in combinations(onward, 2):
            yield (*half, parallel([(step, *reverse((step,))) for step in pair]), *reverse(half))
