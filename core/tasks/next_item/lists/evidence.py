"""What the lists count beyond the blend's signals, and the terms that they make of it.

A stored run names its weights by these terms, so a term must keep its meaning for good.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ....analysis.projection import sampled_rows
from ....data.histories.histories import Histories
from ....data.histories.sequences import DAY, Indices, Sequences, as_dates
from ..blend.signals import HALF_LIFE, Term
from .gaps import Gaps, Repeats
from .tastes import MOST_USERS, Tastes
from .trends import Trends

# In days. Their differences tell what is rising from what is merely popular.
TREND_HALF_LIVES = (3, 10, 30)
TASTES_TERM: Term = ("tastes", "similar users")


@dataclass(frozen=True)
class Evidence:
    """Tastes and gaps are of each user's events up to `ends`. Each is counted on first use."""

    histories: Histories
    ends: Indices

    @cached_property
    def trends(self) -> Trends:
        return Trends(self.histories)

    @cached_property
    def tastes(self) -> Tastes:
        users = sampled_rows(len(self.ends), MOST_USERS)
        return Tastes.of(self._of_users(users), len(self.histories.items))

    @cached_property
    def gaps(self) -> Gaps:
        return Gaps.of(self._of_users(slice(None)), len(self.histories.known_items))

    def repeats(self, sequences: Sequences) -> Repeats:
        return Repeats.of(self._had(sequences))

    def faded_counts(self, sequences: Sequences) -> sparse.csr_array:
        """(histories, items): the user's own counts, which with dates halve in 60 days."""
        had = self._had(sequences)
        counts = had.as_matrix(_fading(had), len(self.histories.items))
        counts.sum_duplicates()
        return counts

    def due_in(self, sequences: Sequences, rows: Indices, items: Indices) -> np.ndarray:
        """The days or steps until each item is due in the history of its row; below 0 if late.

        NaN for an item that the user has not had, and if nobody has ever come back for anything.
        """
        repeats = self.repeats(sequences)
        waits = self.gaps.usual(repeats) - repeats.since if self.gaps.is_known else np.nan
        by_pair = pd.Series(waits, repeats.rows << 32 | repeats.items, dtype=float)
        return by_pair.reindex(rows << 32 | items).to_numpy()

    def due_dates(self, users: Indices, items: Indices) -> np.ndarray:
        """The day on which each user's item is due. Empty where that is not known."""
        seconds = np.full(len(users), np.nan)
        today = self.histories.last_moment
        if today is not None:
            distinct, rows = np.unique(users, return_inverse=True)
            sequences = Sequences.whole(self.histories)[distinct]
            seconds = np.floor(today / DAY + self.due_in(sequences, rows, items)) * DAY
        return as_dates(seconds)

    def trend_terms(self, sequences: Sequences) -> dict[Term, np.ndarray]:
        """Each is (histories, items), or one row for all. The average item has 0."""
        if sequences.now is None:
            return {}
        terms: dict[Term, np.ndarray] = {}
        for days in TREND_HALF_LIVES:
            logs = np.log(0.3 + self.trends.fading(sequences.now, days))
            terms["lately", f"{days} days"] = logs - logs.mean(axis=1, keepdims=True)
        return terms

    def taste_terms(self, sequences: Sequences) -> dict[Term, np.ndarray]:
        return {TASTES_TERM: _arcsinh(self.tastes.scores(sequences))}

    def due_terms(self, sequences: Sequences) -> tuple[sparse.csr_array, dict[Term, np.ndarray]]:
        had = self._had(sequences)
        repeats = Repeats.of(had)
        usual = self.gaps.usual(repeats)
        lateness = np.log((repeats.since + 1) / (usual + 1))
        shape = len(sequences), len(self.histories.items)
        return repeats.as_matrix(usual, shape), {
            ("again", "visits"): np.log(repeats.visits),
            ("again", "of the visits"): np.log(
                (repeats.visits + 0.2) / (repeats.visits_since_first + 1)
            ),
            ("again", "faded"): np.log(0.05 + np.bincount(repeats.events, _fading(had))),
            ("due", "early"): lateness.clip(max=0),
            ("due", "late"): lateness.clip(min=0),
            ("due", "usual gap"): np.log(usual) - self.gaps.of_items.mean(),
            ("due", "visits without"): np.log(repeats.visits_since_last),
        }

    def _had(self, sequences: Sequences) -> Sequences:
        counted = sequences.counting()
        return counted.only(counted.items < len(self.histories.items))

    def _of_users(self, users: Indices | slice) -> Sequences:
        whole = Sequences.whole(self.histories)
        now = None if whole.now is None else whole.now[users]
        return whole.between(self.histories.starts[users], self.ends[users], now)


def _fading(sequences: Sequences) -> np.ndarray:
    days = sequences.days_ago
    return np.ones(len(sequences.items)) if days is None else 0.5 ** (days / HALF_LIFE)


def _arcsinh(values: np.ndarray) -> np.ndarray:
    """NumPy's own takes seven times as long on most CPUs."""
    logs = values * values
    logs += 1
    np.sqrt(logs, out=logs)
    logs += np.abs(values)
    return np.asarray(np.copysign(np.log(logs, out=logs), values, out=logs))
