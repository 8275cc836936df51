"""Recommenders that only count, on the events that the model trains on."""

import numpy as np
from scipy import sparse

from ...data.histories.histories import ranges
from ...data.histories.sequences import Sequences
from .problem import Cases, NextItemProblem, shuffled_within_baskets
from .scorers import Scorer, Sparse


def baseline_scorers(problem: NextItemProblem) -> dict[str, Scorer]:
    histories = problem.histories
    size = len(problem.histories.items)
    order = shuffled_within_baskets(histories, np.random.default_rng(0))
    items = histories.item_of[order]
    counts = problem.training_counts
    # Below 1, so that it only breaks the ties of the other two.
    popular = counts / (counts.max() + 1)
    sources = ranges(histories.starts, np.maximum(problem.train_ends - histories.starts - 1, 0))
    if problem.is_target is not None:
        sources = sources[problem.is_target[order][sources + 1]]
    transition_counts = sparse.csr_array(
        (np.ones(len(sources)), (items[sources], items[sources + 1])), shape=(size, size)
    )

    def popularity(cases: Cases) -> sparse.csr_array:
        return sparse.csr_array((len(cases), size))

    def transitions(cases: Cases) -> sparse.csr_array:
        followers = sparse.csr_array(transition_counts[items[cases.ends - 1]])
        followers.data += popular[followers.indices]
        return followers

    def same_again(cases: Cases) -> sparse.csr_array:
        return by_habit(problem.sequences(cases).counting())

    def looked_at(cases: Cases) -> sparse.csr_array:
        return by_habit(problem.sequences(cases).looked_at())

    def by_habit(sequences: Sequences) -> sparse.csr_array:
        """The user's own items, most frequent first and then most recent."""
        pairs, last, times = np.unique(
            (sequences.rows * size + sequences.items)[::-1], return_index=True, return_counts=True
        )
        # Recency stays below 1, so that it only breaks ties.
        recency = (len(sequences.items) - 1 - last) / max(len(sequences.items), 1)
        return sparse.csr_array((times + recency, np.divmod(pairs, size)), (len(sequences), size))

    methods = [popularity, transitions]
    if problem.allows_repeats:
        methods.append(same_again)
    if histories.has_looks:
        methods.append(looked_at)
    return {method.__name__: Sparse(popular, method) for method in methods}
