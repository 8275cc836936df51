"""How long it is since a user had an item, and how long they usually go without it.

Time is in days, and all of a day is one visit. Without dates, each event is a step of its own.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from ....data.histories.sequences import DAY, Sequences

# A mean of a few gaps says little, so it is taken with so many of the usual gap.
USUAL_GAPS = 5


class Repeats(NamedTuple):
    """An entry for each item that a history has had, ordered by history and then by item."""

    rows: np.ndarray
    items: np.ndarray
    visits: np.ndarray  # on which the user had it
    log_gaps: np.ndarray  # the sum over the gaps between those
    since: np.ndarray  # the last of them
    visits_since_first: np.ndarray  # the user's, including that one
    visits_since_last: np.ndarray
    events: np.ndarray  # for each event, its entry

    @classmethod
    def of(cls, sequences: Sequences) -> Self:
        """`sequences` has only the events that count."""
        if sequences.times is None or sequences.days_ago is None:
            ticks = -sequences.ago
            ago = sequences.ago + 1.0
        else:
            ticks = (sequences.times // DAY).astype(np.int64)
            ago = sequences.days_ago
        ticks = ticks - ticks.min(initial=2**31)
        span = ticks.max(initial=0) + 1
        pairs, events = np.unique(sequences.rows << 32 | sequences.items, return_inverse=True)
        rows = pairs >> 32
        entries, days = np.divmod(np.unique(events * span + ticks), span)
        is_repeat = np.diff(entries, prepend=-1) == 0
        gaps = np.diff(days, prepend=0)[is_repeat]
        visits = np.bincount(entries)
        ends = np.cumsum(visits)
        since = np.full(len(pairs), np.inf)
        np.minimum.at(since, events, ago)
        every_visit = np.unique(sequences.rows * span + ticks)

        def visits_since(day: np.ndarray) -> np.ndarray:
            first, last = every_visit.searchsorted([rows * span + day, (rows + 1) * span])
            return np.asarray(last - first)

        return cls(
            rows,
            pairs & (2**32 - 1),
            visits,
            np.bincount(entries[is_repeat], np.log(gaps), len(pairs)),
            since,
            visits_since(days[ends - visits]),
            visits_since(days[ends - 1]),
            events,
        )

    def as_matrix(self, values: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
        starts = self.rows.searchsorted(np.arange(shape[0] + 1))
        return sparse.csr_array((values, self.items, starts), shape)


@dataclass(frozen=True)
class Gaps:
    """Usual gaps are geometric means, since a few long pauses would decide a plain mean."""

    of_items: np.ndarray  # the logarithm of each item's usual gap
    is_known: bool  # whether anyone has had anything on two visits

    @classmethod
    def of(cls, sequences: Sequences, known_items: int) -> Self:
        repeats = Repeats.of(sequences.counting())
        sums = np.bincount(repeats.items, repeats.log_gaps, known_items)
        counts = np.bincount(repeats.items, repeats.visits - 1, known_items)
        overall = sums.sum() / max(counts.sum(), 1)
        return cls((sums + USUAL_GAPS * overall) / (counts + USUAL_GAPS), bool(counts.any()))

    def usual(self, repeats: Repeats) -> np.ndarray:
        """For each entry: the user's own gaps with the item, and one that is expected of them.

        That one is the item's usual gap, times how much longer than others this user takes.
        """
        of_items = self.of_items[repeats.items]
        gaps = repeats.visits - 1
        longer = np.bincount(repeats.rows, repeats.log_gaps - gaps * of_items)
        pace = longer / (np.bincount(repeats.rows, gaps) + USUAL_GAPS)
        return np.asarray(np.exp((repeats.log_gaps + of_items + pace[repeats.rows]) / (gaps + 1)))
