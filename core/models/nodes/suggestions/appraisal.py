"""What a structure is worth before any training."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ....data.networks.labels import Labels
from ....data.networks.network import Network
from ....data.networks.pitfalls import LEAK_THRESHOLD
from ....data.networks.similarity.semsim import Similarity
from ....data.networks.structures.description import in_words
from ....data.networks.structures.structure import Structure
from ....data.networks.time.periods import known_with, until
from ....data.networks.time.split import split_network
from ....tables.notes import Notes
from ....tasks.classification.baselines import vote_score
from ..settings import NodeModelRecipe

SAMPLED_NODES = 200
FEWEST_SAMPLED = 15
SAMPLE_PRODUCTS = 10_000_000


@dataclass(frozen=True)
class Testbed:
    """What structures are judged on. It holds no label but those of the training nodes."""

    network: Network
    target: str
    labels: Labels
    train: np.ndarray | None  # None in a graph without labels

    @classmethod
    def of(
        cls, network: Network, target: str, labels: Labels, split: dict[str, np.ndarray]
    ) -> "Testbed":
        known = np.zeros_like(labels.truth)
        train = split.get("train")
        if train is not None:
            known[train] = labels.truth[train]
        return cls(network, target, Labels(labels.classes, known), train)

    def of_the_past(self) -> "Testbed":
        """With a split by time, only what is there at the end of the training period."""
        if self.network.timeline is None or self.train is None:
            return self
        nodes = known_with(self.network, self.target, self.train)
        labels = Labels(self.labels.classes, self.labels.truth[nodes])
        earlier = until(self.network, self.target, nodes)
        return Testbed(earlier, self.target, labels, nodes.searchsorted(self.train))


def measure(similarity: Similarity, structure: Structure, network: Network) -> dict[str, Any]:
    similarity.check_cost()
    neighbours = neighbour_counts(similarity)
    return {
        "structure": similarity.text,
        "sentence": in_words(structure, network),
        "mirrored": similarity.mirrored,
        "coverage": float(similarity.connected.mean()),
        "neighbours": int(np.median(neighbours)),
        "neighbours_sampled": bool(len(neighbours) < similarity.connected.sum()),
        "cost": similarity.cost,
    }


def appraise(similarity: Similarity, structure: Structure, testbed: Testbed) -> dict[str, Any]:
    """What `measure` finds, and the vote of the training nodes if there are any."""
    found = measure(similarity, structure, testbed.network)
    vote = None if testbed.train is None else vote_score(similarity, testbed.labels, testbed.train)
    return found | {"vote": vote, "leak": vote is not None and vote >= LEAK_THRESHOLD}


def neighbour_counts(similarity: Similarity) -> np.ndarray:
    """How many neighbours each of some random nodes has, among those that have any."""
    sample = np.random.default_rng(0).permutation(np.flatnonzero(similarity.connected))
    work = np.cumsum(similarity.counts.row_work[sample[:SAMPLED_NODES]])
    sample = sample[: max(int(work.searchsorted(SAMPLE_PRODUCTS)), FEWEST_SAMPLED)]
    return np.diff(similarity.rows(sample).indptr) if len(sample) else np.zeros(1)


def testbed_of(network: Network, recipe: NodeModelRecipe) -> Testbed:
    return Testbed.of(*split_network(network, recipe, Notes()))
