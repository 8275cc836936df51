"""What is counted once, over everyone's events."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from ....data.histories.features import unit_rows
from ....data.histories.histories import Histories, ranges
from ....data.histories.sequences import Indices, Sequences
from ....learning.cores import on_all_cores
from ..problem import order_within_baskets

# An item keeps only its strongest partners, so that a history's signals stay sparse.
MOST_FOLLOWERS = 100
MOST_COMPANIONS = 30
SOON = 4
AROUND = 10
# A feature that more items have says little, and would make the signal dense.
MOST_HOLDERS = 500
RECENT_SHARE = 0.05
PAIRS_AT_ONCE = 2**19


@dataclass(frozen=True)
class Counts:
    """Counts over each user's events up to `ends`: known items by the catalogue's items.

    With a goal, an item is counted only for the events that count, whatever came before them.
    """

    histories: Histories
    ends: Indices

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.histories.known_items), len(self.histories.items)

    @cached_property
    def popularity(self) -> np.ndarray:
        return self._by_item(None)

    @cached_property
    def latest(self) -> np.ndarray:
        """Popularity in which an event's weight halves with every two later steps of its user."""
        steps = self.histories.steps[self._events]
        return self._by_item(
            0.5 ** ((steps[self._sequences.ends[self._sequences.rows] - 1] - steps) / 2)
        )

    @cached_property
    def recent(self) -> np.ndarray | None:
        """Popularity in which an event's weight halves with every 5% of all events after it."""
        times = self.histories.events["time"].to_numpy()[self._events]
        if np.isnan(times).any():
            return None
        later = 1 - np.searchsorted(np.sort(times), times, "right") / len(times)
        return self._by_item(0.5 ** (later / RECENT_SHARE))

    @cached_property
    def repeat_rates(self) -> np.ndarray:
        """The logarithm of an item's repeats for each user who had it."""
        counting = self._sequences.only(self.histories.is_goal[self._shuffled])
        had = counting.as_matrix(np.ones(len(counting.items)), self.shape[0])
        had.sum_duplicates()
        users = np.bincount(had.indices, minlength=self.shape[0])[: self.shape[1]]
        return np.asarray(np.log((self.popularity - users + 1) / (users + 3)))

    @cached_property
    def followers(self) -> sparse.csr_array:
        return self._partners(self._sequences.items, self.shape[0], {1: 1.0}, MOST_FOLLOWERS)

    @cached_property
    def soon_after(self) -> sparse.csr_array:
        weights = {step: 1 / step for step in range(1, SOON + 1)}
        return self._partners(self._sequences.items, self.shape[0], weights, MOST_FOLLOWERS)

    @cached_property
    def soon_before(self) -> sparse.csr_array:
        weights = {-step: 1 / step for step in range(1, SOON + 1)}
        return self._partners(self._sequences.items, self.shape[0], weights, MOST_FOLLOWERS)

    @cached_property
    def companions(self) -> sparse.csr_array:
        """How often two items stand near each other, over what their popularity would explain."""
        weights = dict.fromkeys([*range(-AROUND, 0), *range(1, AROUND + 1)], 1.0)
        scales = (np.bincount(self._sequences.items, minlength=self.shape[0]) + 5.0) ** -0.5
        found = self._partners(
            self._sequences.items, self.shape[0], weights, MOST_COMPANIONS, scales
        )
        return sparse.csr_array(sparse.diags_array(scales.astype(np.float32)) @ found)

    @cached_property
    def feature_vectors(self) -> sparse.csr_array:
        """The known items' features, weighted by IDF, in rows of length 1."""
        features = self.histories.features
        known, catalogue = self.shape
        return unit_rows(features.held if features else sparse.csr_array((known, 1)), catalogue)

    @cached_property
    def rare_features(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Two matrices whose product is the items' cosine over their rare features."""
        catalogue = self.shape[1]
        holders = self.feature_vectors[:catalogue].count_nonzero(axis=0)
        rare = sparse.csr_array(self.feature_vectors * (holders <= MOST_HOLDERS), dtype=np.float32)
        rare.eliminate_zeros()
        return rare, rare[:catalogue].T.tocsr()

    def pair_followers(self, sequences: Sequences) -> sparse.csr_array:
        """For each history, what has followed its last two items."""
        pairs, followers = self._pairs
        wanted = self._pair_codes(sequences)[sequences.ends - 1]
        places = np.searchsorted(pairs, wanted).clip(max=len(pairs) - 1)
        return sparse.csr_array(followers[np.where(pairs[places] == wanted, places, 0)])

    @cached_property
    def _pairs(self) -> tuple[Indices, sparse.csr_array]:
        """The sorted codes of pairs of consecutive items, and their followers. Row 0 is empty."""
        pairs, codes = np.unique(self._pair_codes(self._sequences), return_inverse=True)
        followers = self._partners(codes, len(pairs), {1: 1.0}, MOST_FOLLOWERS)
        followers.data[: followers.indptr[1]] = 0
        followers.eliminate_zeros()
        return pairs, followers

    def _pair_codes(self, sequences: Sequences) -> Indices:
        codes = np.roll(sequences.items, 1) * self.shape[0] + sequences.items
        codes[sequences.starts[sequences.lengths > 0]] = -1
        return codes

    @cached_property
    def _events(self) -> Indices:
        return ranges(self.histories.starts, self.ends - self.histories.starts)

    @cached_property
    def _shuffled(self) -> Indices:
        """The events. Their order within a basket is an accident of the file."""
        if not self.histories.has_baskets:
            return self._events
        rng = np.random.default_rng(0)
        return self._events[order_within_baskets(self.histories, self._events, rng)]

    @cached_property
    def _sequences(self) -> Sequences:
        return Sequences(self.histories.item_of[self._shuffled], self.ends - self.histories.starts)

    @cached_property
    def _is_target(self) -> np.ndarray:
        return self.histories.targets_before(self.ends)[self._shuffled]

    def _by_item(self, weights: np.ndarray | None) -> np.ndarray:
        items = self.histories.item_of[self._events]
        if self.histories.has_goal:
            is_goal = self.histories.is_goal[self._events]
            items = items[is_goal]
            weights = None if weights is None else weights[is_goal]
        return np.bincount(items, weights, self.shape[0])[: self.shape[1]]

    def _partners(
        self,
        contexts: Indices,
        rows: int,
        weights: dict[int, float],
        most: int,
        scales: np.ndarray | None = None,
    ) -> sparse.csr_array:
        """Co-occurrence counts of contexts and items. `weights` has a weight for each distance."""
        sequences = self._sequences
        distances = np.array(list(weights))
        order = np.argsort(contexts, kind="stable")
        bounds = np.append(0, np.cumsum(np.bincount(contexts, minlength=rows)))
        cuts = np.flatnonzero(np.diff(bounds * len(weights) // PAIRS_AT_ONCE)) + 1

        def of_block(span: tuple[int, int]) -> sparse.csr_array:
            first, last = span
            events = order[bounds[first] : bounds[last], None]
            places = (events + distances).clip(0, len(sequences.items) - 1)
            is_near = (sequences.rows[places] == sequences.rows[events]) & (
                places - events == distances
            )
            partners = sequences.items[places]
            values = (
                is_near * np.array(list(weights.values()), np.float32) * (partners < self.shape[1])
            )
            if self.histories.has_goal:
                values *= self._is_target[places]
            if scales is not None:
                values *= scales[partners]
            starts = (bounds[first : last + 1] - bounds[first]) * len(weights)
            parts = values.ravel(), partners.ravel().clip(max=self.shape[1] - 1), starts
            listed = sparse.csr_array(parts, (last - first, self.shape[1]))
            return _strongest(_summed(listed), most)

        blocks = list(on_all_cores(of_block, list(pairwise([0, *cuts, rows]))))
        return sparse.csr_array(sparse.vstack(blocks, format="csr"))


def _summed(matrix: sparse.csr_array) -> sparse.csr_array:
    """Sum repeated entries and drop zeros. A product does so without sorting them."""
    return sparse.eye_array(matrix.shape[0], dtype=np.float32, format="csr") @ matrix


def _strongest(matrix: sparse.csr_array, most: int) -> sparse.csr_array:
    """Keep each row's `most` largest entries, and none of those that tie with the next one."""
    sizes = np.diff(matrix.indptr)
    if sizes.max(initial=0) > most:
        rows = np.repeat(np.arange(len(sizes)), sizes)
        # Positive floats order as their bits do, so one sort of integers orders every row.
        keys = (rows << 32) - matrix.data.view(np.int32)
        cuts = np.sort(keys)[(matrix.indptr[:-1] + most).clip(max=len(keys) - 1)]
        matrix.data[(sizes > most)[rows] & (keys >= cuts[rows])] = 0
        matrix.eliminate_zeros()
    return matrix
