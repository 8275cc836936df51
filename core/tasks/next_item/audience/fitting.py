"""The chance that a user has an item soon: a logistic regression on earlier periods' outcomes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from ....analysis.calibration import fit_logistic
from ....data.histories.sequences import Indices
from .signals import Block, Signals, Terms

# Of one period, the sample has at most so many of each.
ITEMS = 300
CELLS = 3_000_000  # sampled items times known items
FEWEST_ITEMS = 30
USERS = 2500  # with an outcome, and again without
PAIRS = 12_000  # of each of the four kinds: had or not, with an outcome or not
# Earlier periods are added until so many users have had an outcome. They even out a season.
ENOUGH_USERS = 5000
PENALTY = 3.0
# What holds where there are too few outcomes to tell.
USUAL_WEIGHTS = {"together": 0.5, "follows": 0.5, "users lately": 1, "looked": 1, "times": 0.5}
HIT = "is hit"
COUNT = "stands for"


@dataclass(frozen=True)
class Weights:
    by_term: dict[str, float]
    intercept: float

    def logits(self, terms: Terms) -> np.ndarray:
        total: np.ndarray = np.array(self.intercept, np.float32)
        for key in sorted(terms, key=lambda key: terms[key].size):  # the full ones last
            total = total + np.float32(self.by_term[key]) * terms[key]
        return total


@dataclass(frozen=True)
class ChanceModel:
    new: Weights  # for users who have not had the item
    again: Weights

    def chances(self, block: Block) -> np.ndarray:
        logits = self.new.logits(block.terms)
        rows, columns = block.is_had.nonzero()
        logits[rows, columns] = self.again.logits(block.values(rows, columns) | block.terms_if_had)
        return np.asarray(expit(logits))


def fit_chances(periods: Iterable[Signals]) -> ChanceModel:
    """`periods` are the latest first. Those that are not needed are not made."""
    rng = np.random.default_rng(0)
    samples = []
    returning = 0
    for signals in periods:
        samples.append(_sample(signals, rng))
        returning += np.logical_or.reduceat(signals.cut.is_outcome, signals.histories.starts).sum()
        if returning >= ENOUGH_USERS:
            break
    return ChanceModel(*(_weights(pd.concat(kind)) for kind in zip(*samples, strict=True)))


def _weights(sample: pd.DataFrame) -> Weights:
    terms = sample.columns.drop([HIT, COUNT])
    usual = np.array([USUAL_WEIGHTS.get(term, 0) for term in terms], float)
    hits = sample[HIT].to_numpy()
    counts = sample[COUNT].to_numpy()
    fitted = fit_logistic(sample[terms].to_numpy(float), hits, counts, PENALTY, usual)
    return Weights(dict(zip(terms, fitted.weights.tolist(), strict=True)), fitted.intercept)


def _sample(signals: Signals, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Pairs that were new to each other at the cut, and pairs that were not."""
    items = _some_items(signals, rng)
    outcomes = signals.outcomes(items)
    known = signals.known_users
    drawn, user_counts = _stratified(np.diff(outcomes.indptr)[known] > 0, USERS, rng)
    users = known[drawn]
    block = signals.block(items, users)
    hits = outcomes[users].toarray() > 0

    def some_of(is_eligible: np.ndarray, further: Terms) -> pd.DataFrame:
        rows, columns = is_eligible.nonzero()
        kept, counts = _stratified(hits[rows, columns], PAIRS, rng)
        rows = rows[kept]
        columns = columns[kept]
        terms = block.values(rows, columns) | {key: one[kept] for key, one in further.items()}
        return pd.DataFrame(terms | {HIT: hits[rows, columns], COUNT: counts * user_counts[rows]})

    new = some_of(~block.is_had & ~block.is_rejected, {})
    return new, some_of(block.is_had, block.terms_if_had)


def _some_items(signals: Signals, rng: np.random.Generator) -> Indices:
    """Mostly popular ones, which have most of the outcomes."""
    popularity = signals.popularity_lately.astype(float)
    sold = np.flatnonzero(popularity)
    most = int(np.clip(CELLS // len(popularity), FEWEST_ITEMS, ITEMS))
    if len(sold) <= most:
        return sold
    shares = popularity[sold] + 0.2 * popularity[sold].mean()
    return rng.choice(sold, most, replace=False, p=shares / shares.sum())


def _stratified(
    is_hit: np.ndarray, most: int, rng: np.random.Generator
) -> tuple[Indices, np.ndarray]:
    """The places of some hits and some misses, and for how many each of them stands."""
    places = []
    counts = []
    for group in (np.flatnonzero(is_hit), np.flatnonzero(~is_hit)):
        drawn = rng.choice(group, most, replace=False) if len(group) > most else group
        places.append(drawn)
        counts.append(np.full(len(drawn), len(group) / max(len(drawn), 1)))
    return np.concatenate(places), np.concatenate(counts)
