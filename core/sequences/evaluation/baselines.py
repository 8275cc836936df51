"""Recommenders that only count, on the events that the model trains on."""

import numpy as np
from scipy import sparse

from ..data.histories import ranges
from .problem import Cases, SequenceProblem, shuffled_within_baskets
from .ranking import Scorer


def baseline_scorers(problem: SequenceProblem) -> dict[str, Scorer]:
    histories, size = problem.histories, len(problem.histories.items)
    items = shuffled_within_baskets(problem, np.random.default_rng(0))
    counts = problem.training_counts
    # Below 1, so that it only breaks the ties of the other two.
    popular = counts / (counts.max() + 1)
    sources = ranges(histories.starts, np.maximum(problem.train_ends - histories.starts - 1, 0))
    transition_counts = sparse.csr_array(
        (np.ones(len(sources)), (items[sources], items[sources + 1])), shape=(size, size)
    )

    def popularity(cases: Cases) -> np.ndarray:
        return np.tile(popular, (len(cases), 1))

    def transitions(cases: Cases) -> np.ndarray:
        scores, followers = popularity(cases), transition_counts[items[cases.ends - 1]].tocoo()
        scores[followers.coords] += followers.data
        return scores

    def same_again(cases: Cases) -> np.ndarray:
        """The user's own items, most frequent first and then most recent."""
        scores, pasts = popularity(cases), problem.pasts(cases)
        rows, seen = pasts.rows, pasts.items
        # Recency stays below 1, so that it only breaks ties; an item's last write counts.
        scores[rows, seen] = np.arange(len(seen)) / len(seen)
        np.add.at(scores, (rows, seen), 1)
        return scores

    scorers: dict[str, Scorer] = {"popularity": popularity, "transitions": transitions}
    return scorers | ({"same_again": same_again} if problem.allows_repeats else {})
