"""The counted signals. Each is a few terms, and the blend has a weight for each term.

A stored run names its weights by these terms, so a term must keep its meaning for good.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ....analysis.results import Signal
from ....data.histories.sequences import Sequences
from .counts import Counts

LATEST = 5
RECENT = 20
HALF_LIFE = 60  # days
Term = tuple[Signal, str]
Personal = list[tuple[sparse.csr_array, dict[Term, np.ndarray]]]


def overall_terms(counts: Counts) -> dict[Term, np.ndarray]:
    """A value for each item, the same for everyone. The average item has 0."""
    found: dict[Term, np.ndarray | None] = {
        ("popularity", "count"): counts.popularity,
        ("lately", "in histories"): counts.latest,
        ("lately", "in time"): counts.recent,
    }
    logs = {term: np.log1p(values) for term, values in found.items() if values is not None}
    return {term: (values - values.mean()).astype(np.float32) for term, values in logs.items()}


def personal_terms(counts: Counts, sequences: Sequences, allows_repeats: bool) -> Personal:
    """Sparse (histories, items) matrices, each with its terms' values for its stored entries."""
    latest = weighted_last(counts, sequences, LATEST, lambda ago: 1 / (1 + ago))
    recent = weighted_last(counts, sequences, RECENT, lambda ago: (1 + ago) ** -0.5)
    followers = sparse.csr_array(counts.followers[sequences.items[sequences.ends - 1]])
    after_pair = counts.pair_followers(sequences)
    soon = latest @ counts.soon_after
    companions = recent @ counts.companions
    found: Personal = [
        (followers, _about_followers(followers, "the last item")),
        (after_pair, _about_followers(after_pair, "the last two")),
        (soon, {("near", "soon after"): np.log1p(soon.data)}),
        (companions, {("near", "together"): np.sqrt(companions.data)}),
    ]
    if counts.histories.features:
        features, holders = counts.rare_features
        alike = latest @ features @ holders
        found.append((alike, {("alike", "features"): alike.data}))
    if counts.histories.has_looks:
        found.append(_about_looks(counts, sequences))
    return [*found, _about_repeats(counts, sequences.counting())] if allows_repeats else found


def weighted_last(
    counts: Counts, sequences: Sequences, most: int, weight: Callable[[np.ndarray], np.ndarray]
) -> sparse.csr_array:
    """What a user has rejected speaks for nothing."""
    last = sequences.last(most)
    return last.as_matrix(weight(last.ago) * ~last.is_rejection, counts.shape[0])


def _about_looks(
    counts: Counts, sequences: Sequences
) -> tuple[sparse.csr_array, dict[Term, np.ndarray]]:
    looks = sequences.looked_at()
    looks = looks.only(looks.items < counts.shape[1])
    times = looks.as_matrix(np.ones(len(looks.items)), counts.shape[1])
    recency = looks.as_matrix(1 / (1 + looks.ago), counts.shape[1])
    times.sum_duplicates()
    recency.sum_duplicates()
    return times, {
        ("looked", "ever"): np.ones(times.nnz),
        ("looked", "count"): np.log(times.data),
        ("looked", "recency"): np.sqrt(recency.data),
    }


def _about_followers(followers: sparse.csr_array, of: str) -> dict[Term, np.ndarray]:
    totals = np.repeat(followers.sum(axis=1), np.diff(followers.indptr))
    return {
        ("follows", f"{of}, ever"): np.ones_like(followers.data),
        ("follows", f"{of}, count"): np.log1p(followers.data),
        ("follows", f"{of}, share"): np.sqrt(followers.data / (totals + 1)),
    }


def _about_repeats(
    counts: Counts, sequences: Sequences
) -> tuple[sparse.csr_array, dict[Term, np.ndarray]]:
    catalogue = counts.shape[1]
    events = np.flatnonzero(sequences.items < catalogue)
    pairs, entries = np.unique(
        sequences.rows[events] * catalogue + sequences.items[events], return_inverse=True
    )
    rows, items = np.divmod(pairs, catalogue)
    ago = sequences.ago[events]

    def total(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(entries, values, len(pairs))

    times = total(None)
    starts = np.searchsorted(rows, np.arange(len(sequences) + 1))
    terms: dict[Term, np.ndarray] = {
        ("again", "ever"): np.ones(len(pairs)),
        ("again", "count"): np.log(times),
        ("again", "share"): np.sqrt(times / sequences.lengths[rows]),
        ("again", "recency"): np.sqrt(total(1 / (1 + ago))),
        ("again", "late"): np.log1p(
            total(0.5 ** (3 * ago / sequences.lengths[sequences.rows[events]]))
        ),
        ("again", "last"): total(ago == 0),
        ("again", "last but one"): total(ago == 1),
        ("again", "by others"): counts.repeat_rates[items],
    }
    # Not from today: the test cannot say when a user will be asked.
    days = sequences.days_before_last
    if days is not None:
        terms["again", "in days"] = np.log(0.05 + total(0.5 ** (days[events] / HALF_LIFE)))
    return sparse.csr_array((times, items, starts), (len(sequences), catalogue)), terms
