"""Audiences that were made before the last period, beside who had the items in it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ....analysis.calibration import reliability
from ....analysis.results import MODEL
from ....data.histories.sequences import Indices
from .fitting import ChanceModel
from .signals import Signals

MOST_ITEMS = 100
FEWEST_ITEMS = 10
CELLS = 5_000_000  # tested items times users
RANDOM = "random"
# The simple methods, as a sentence names them.
RULES = {
    "busiest": "the busiest users",
    "busy_lately": "the users who were busiest lately",
    "had_it": "those who had it lately, then the busiest",
    "looked": "those who showed interest in it lately, then the busiest",
}


@dataclass(frozen=True)
class Backtest:
    items: Indices
    eligible: Indices  # for each item, how many users could be told
    # By method, a row for each user who had an item: its `column` among the items, the user's
    # `place` in its audience, from 1, and the `revenue`.
    hits: dict[str, pd.DataFrame]
    expected: np.ndarray  # by the size of an audience, from 0: its chances' sum, for a mean item
    calibration: pd.DataFrame
    has_revenue: bool

    @property
    def most_told(self) -> int:
        return int(self.eligible.max(initial=0))

    @property
    def is_empty(self) -> bool:
        return self.hits[MODEL].empty

    def by_item(self, method: str, told: int) -> np.ndarray:
        hits = self.hits[method]
        return np.bincount(hits["column"][hits["place"] <= told], minlength=len(self.items))

    def best_rule(self, told: int) -> str:
        """Chosen with hindsight, which favours the rule."""
        rules = [name for name in self.hits if name != MODEL]
        return max(rules, key=lambda name: self.by_item(name, told).sum())

    def curve(self, sizes: Indices) -> pd.DataFrame:
        """For the mean item, and each `method` and number `told`: the `users` who had it."""
        columns = ["users", "revenue"] if self.has_revenue else ["users"]
        parts = []
        for method, hits in self.hits.items():
            ordered = hits.assign(users=1.0).sort_values("place")
            sums = np.vstack([np.zeros(len(columns)), ordered[columns].cumsum().to_numpy()])
            parts.append((method, sums[np.searchsorted(ordered["place"], sizes, "right")]))
        hits = self.hits[MODEL].assign(users=1.0)
        totals = hits.groupby("column")[columns].sum()
        shares = np.minimum(sizes[:, None] / self.eligible[totals.index.to_numpy(int)], 1)
        parts.append((RANDOM, shares @ totals.to_numpy(float)))
        tables = [
            pd.DataFrame(sums / max(len(self.items), 1), columns=columns).assign(
                method=method, told=sizes
            )
            for method, sums in parts
        ]
        return pd.concat(tables, ignore_index=True)[["method", "told", *columns]]


def most_popular(signals: Signals) -> Indices:
    """By what was known at the cut."""
    popularity = signals.popularity_lately
    most = np.clip(CELLS // len(signals.histories.users), FEWEST_ITEMS, MOST_ITEMS)
    return np.argsort(-popularity, kind="stable")[: min(most, np.count_nonzero(popularity))]


def backtest(signals: Signals, model: ChanceModel, items: Indices, new_only: bool) -> Backtest:
    """The model must have been fitted on periods before the signals' cut."""
    users = signals.known_users
    revenue = signals.histories.revenue
    block = signals.block(items, users)
    chances = model.chances(block)
    is_eligible = ~(block.is_rejected | (block.is_had & new_only))
    is_hit = (signals.outcomes(items)[users].toarray() > 0) & is_eligible
    rows, columns = is_hit.nonzero()
    revenues = signals.outcomes(items, revenue)[users].toarray()[rows, columns]

    busiest = signals.items_had[users, None]
    scores = {MODEL: chances, "busiest": busiest, "busy_lately": signals.events_lately[users, None]}
    if not new_only:
        had = np.zeros(chances.shape)
        had[block.is_had] = block.terms_if_had["times lately"]
        scores["had_it"] = _first(had, busiest)
    if "looked" in block.terms:
        scores["looked"] = _first(block.terms["looked"], busiest)
    hits = {}
    for method, values in scores.items():
        places = _places(np.where(is_eligible, values, -np.inf), rows, columns)
        hits[method] = pd.DataFrame({"column": columns, "place": places, "revenue": revenues})

    said = -np.sort(-(chances * is_eligible).T).sum(axis=0, dtype=float) / max(len(items), 1)
    return Backtest(
        items,
        is_eligible.sum(axis=0),
        hits,
        np.append(0, said.cumsum()),
        reliability(chances[is_eligible], is_hit[is_eligible]),
        revenue is not None,
    )


def _first(values: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    """Scores that put the users with a value first, by that value."""
    return np.where(values > 0, values.astype(float), -1 / (1 + otherwise))


def _places(scores: np.ndarray, rows: Indices, columns: Indices) -> Indices:
    """Of some cells, each within its column, from 1. Ties are in a random order."""
    users = len(scores)
    shuffle = np.random.default_rng(0).permutation(users)
    order = shuffle[np.argsort(-scores[shuffle].T, kind="stable")]
    places = np.empty(order.shape, np.int64)
    np.put_along_axis(places, order, np.arange(1, users + 1), axis=1)
    return places[columns, rows]
