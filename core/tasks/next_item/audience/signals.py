"""What is known of users, items and their pairs at a cut. Each term is a logarithm."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ....data.histories.histories import Histories
from ....data.histories.sequences import Indices
from .horizon import Cut
from .pairs import Pairs

# Half-lives, in horizons.
JUST_NOW = 0.25
LATELY = 1.0
A_WHILE = 4.0
# Ages are in thirtieths of a horizon before their logarithm is taken: usually, in days.
AGE_UNITS = 30
# A history counts as if it also had so much weight on an average item.
SMOOTHING = 3.0
LEAST_LIFT = 0.05
Terms = dict[str, np.ndarray]


@dataclass(frozen=True)
class Block:
    """The terms of some users by some items. They broadcast to that shape."""

    terms: Terms
    is_had: NDArray[np.bool_]
    is_rejected: NDArray[np.bool_]
    terms_if_had: Terms  # further ones, for the pairs of `is_had.nonzero()`

    def values(self, rows: Indices, columns: Indices) -> Terms:
        shape = self.is_had.shape
        return {key: np.broadcast_to(one, shape)[rows, columns] for key, one in self.terms.items()}


@dataclass(frozen=True)
class Signals:
    histories: Histories
    pairs: Pairs
    cut: Cut
    vectors: sparse.csr_array | None  # of the items' features

    def block(self, items: Indices, users: Indices | slice = slice(None)) -> Block:
        met = self._met[users][:, items].toarray() - 1
        is_met = met >= 0
        pairs = met[is_met]

        def spread(values: np.ndarray) -> np.ndarray:
            dense = np.zeros(met.shape, values.dtype)
            dense[is_met] = values[pairs]
            return dense

        terms = {key: one[users, None] for key, one in self.user_terms.items()}
        terms |= {key: one[None, items] for key, one in self._item_terms.items()}
        terms["together"] = _lift(self.tastes[users], self.companions(items))
        terms["follows"] = _lift(self.last_steps[users], self.forerunners(items))
        if self.vectors is not None:
            terms["alike"] = _lift(self.tastes[users], self.look_alikes(items))
        terms["in season"] = self._leanings[users, None] * self._rises[None, items]
        if self.histories.has_goal:
            terms["looked"] = np.log1p(spread(self.looks))
        is_had = spread(self.times > 0)
        return Block(terms, is_had, spread(self._is_rejected), self._terms_if_had(met[is_had]))

    def outcomes(self, items: Indices, values: np.ndarray | None = None) -> sparse.csr_array:
        """Users by items: how often they had it within the horizon, or the sum of `values`."""
        events = np.flatnonzero(self.cut.is_outcome)
        amounts = np.ones(len(events)) if values is None else values[events]
        places = self._user_of[events], self.histories.item_of[events]
        return sparse.csr_array(sparse.csr_array((amounts, places), self.pairs.shape)[:, items])

    @cached_property
    def known_users(self) -> Indices:
        return np.flatnonzero(np.logical_or.reduceat(self.cut.is_known, self.histories.starts))

    @cached_property
    def times(self) -> NDArray[np.float32]:
        """For each pair, its events that count."""
        return self.pairs.sums(self._counts)

    @cached_property
    def times_lately(self) -> NDArray[np.float32]:
        return self.pairs.sums(self._counts * self._faded_lately)

    @cached_property
    def looks(self) -> NDArray[np.float32]:
        """For each pair, its recent events that do not count, such as views."""
        return self.pairs.sums(~self.histories.is_had * self._faded_lately)

    @cached_property
    def items_had(self) -> NDArray[np.float32]:
        return self.pairs.by_user(self.times > 0)

    @cached_property
    def events_lately(self) -> NDArray[np.float32]:
        return self.pairs.by_user(self.times_lately)

    @cached_property
    def popularity_lately(self) -> np.ndarray:
        return self.pairs.by_item(self.times_lately.clip(max=1))

    @cached_property
    def idle(self) -> NDArray[np.float32]:
        """The age of each user's latest event."""
        ages = np.where(self.cut.is_known, self.cut.ages, self.cut.ages.max())
        return np.minimum.reduceat(ages, self.histories.starts).clip(0)

    @cached_property
    def pair_ages(self) -> NDArray[np.float32]:
        """The age of each pair's latest event that counts."""
        ages = np.full(len(self.pairs.items), np.inf, np.float32)
        np.minimum.at(ages, self.pairs.of_events[self._counts], self.cut.ages[self._counts])
        return ages

    @cached_property
    def user_terms(self) -> Terms:
        starts = self.histories.starts
        counted = {
            "items": self.items_had,
            "events": self.pairs.by_user(self.times),
            "new items lately": self._new_items(LATELY),
            "new items in a while": self._new_items(A_WHILE),
            "visits": self._visits,
            "visits lately": np.add.reduceat(self._begins_a_step * self._faded_lately, starts),
            "idle": AGE_UNITS * self.idle,
            "known for": AGE_UNITS * self._known_for,
        }
        return {key: np.log1p(one, dtype=np.float32) for key, one in counted.items()}

    @cached_property
    def tastes(self) -> sparse.csr_array:
        """Users by items: the root of their events, which fade slowly."""
        is_liked = ~self._is_rejected
        return self.pairs.matrix(np.sqrt(self.pairs.sums(self._faded(A_WHILE))) * is_liked)

    def companions(self, items: Indices) -> np.ndarray:
        """Known items by these items: how strongly the same users have both."""
        holders = self.tastes[:, items].T.tocsr()
        holders.data *= (self.pairs.by_user(self.tastes.data)[holders.indices] + 1) ** -0.5
        shared = (holders @ self.tastes).toarray()
        shared[np.arange(len(items)), items] = 0
        totals = self._taste_totals
        # The square lets a few close companions outweigh many loose ones.
        return _around_one((shared**2 / (totals + 2)).T, totals)

    def look_alikes(self, items: Indices) -> np.ndarray:
        """Known items by these items. The cube lets a few close ones outweigh many loose ones."""
        assert self.vectors is not None
        cosines = (self.vectors @ self.vectors[items].T).toarray()
        cosines[items, np.arange(len(items))] = 0
        return _around_one(cosines**3, self._taste_totals)

    @cached_property
    def last_steps(self) -> sparse.csr_array:
        """Users by items: what their latest event or basket held."""
        steps = self.histories.steps
        latest = np.maximum.reduceat(np.where(self.cut.is_known, steps, 0), self.histories.starts)
        return sparse.csr_array(self._steps[latest])

    def forerunners(self, items: Indices) -> np.ndarray:
        """Known items by these items: how often the next step after the one has the other."""
        columns = np.full(self.pairs.shape[1], -1, np.int32)
        columns[items] = np.arange(len(items))
        columns = columns[self.histories.item_of]
        events = np.flatnonzero((columns >= 0) & self._counts)
        steps = self.histories.steps
        events = events[steps[events] > steps[self.histories.starts[self._user_of[events]]]]
        parts = np.ones(len(events), np.float32), (columns[events], steps[events] - 1)
        before = sparse.csr_array(parts, (len(items), self._steps.shape[0])) @ self._steps
        totals = self._step_totals
        return _around_one((before.toarray() / (totals + SMOOTHING)).T, totals)

    @cached_property
    def _item_terms(self) -> Terms:
        just_now = self.pairs.sums(self._counts * self._faded(JUST_NOW)).clip(max=1)
        counted = {
            "users": self.pairs.by_item(self.times > 0),
            "users lately": self.popularity_lately,
            "users just now": self.pairs.by_item(just_now),
        }
        # Per known user, so that a weight still holds when the data has grown.
        users = max(len(self.known_users), 1)
        return {key: np.log((one + 0.3) / users, dtype=np.float32) for key, one in counted.items()}

    @cached_property
    def _rises(self) -> np.ndarray:
        """How much more an item is had just now than it used to be. The average item has 0."""
        rises = self._item_terms["users just now"] - self._item_terms["users"]
        return np.asarray(rises - rises.mean())

    @cached_property
    def _leanings(self) -> np.ndarray:
        """The mean rise of each user's items: some follow the season, and others do not."""
        return np.asarray(self.tastes @ self._rises / (self.tastes.sum(axis=1) + SMOOTHING))

    def _new_items(self, half_life: float) -> NDArray[np.float32]:
        """For each user, the items that they had for the first time, fading."""
        halvings = (self._first_ages / np.float32(half_life)).clip(0, 60)
        return self.pairs.by_user((self.times > 0) * np.exp2(-halvings))

    @cached_property
    def _known_for(self) -> NDArray[np.float32]:
        return np.maximum.reduceat(self.cut.ages, self.histories.starts).clip(0)

    @cached_property
    def _first_ages(self) -> NDArray[np.float32]:
        ages = np.zeros(len(self.pairs.items), np.float32)
        np.maximum.at(ages, self.pairs.of_events[self._counts], self.cut.ages[self._counts])
        return ages

    def _terms_if_had(self, pairs: Indices) -> Terms:
        times = self.times[pairs]
        users = self.pairs.users[pairs]
        ages = self.pair_ages[pairs]
        return {
            "times": np.log(times),
            "times lately": np.log1p(self.times_lately[pairs]),
            "share of visits": np.log(times / self._visits[users]),
            "last had": np.log1p(AGE_UNITS * ages),
            "repeats by all": self._repeat_rates[self.pairs.items[pairs]],
            "repeats missed": _missed(times, self._first_ages[pairs], ages),
            "visits missed": _missed(self._visits[users], self._known_for[users], self.idle[users]),
        }

    @cached_property
    def _repeat_rates(self) -> np.ndarray:
        repeats = self.pairs.by_item((self.times - 1).clip(0))
        return np.asarray(np.log((repeats + 1) / (self.pairs.by_item(self.times > 0) + 3)))

    @cached_property
    def _steps(self) -> sparse.csr_array:
        """Steps by items. A step's entries add up to 1, unless they are not known or rejected."""
        histories = self.histories
        sizes = np.bincount(histories.steps)
        is_read = self.cut.is_known & ~histories.is_rejection
        shares = (is_read / sizes[histories.steps]).astype(np.float32)
        bounds = np.append(0, np.cumsum(sizes)).astype(np.int32)
        parts = shares, histories.item_of.astype(np.int32), bounds
        return sparse.csr_array(parts, (len(sizes), self.pairs.shape[1]))

    @cached_property
    def _step_totals(self) -> np.ndarray:
        return np.asarray(self._steps.sum(axis=0))

    @cached_property
    def _taste_totals(self) -> np.ndarray:
        return np.asarray(self.tastes.sum(axis=0))

    @cached_property
    def _met(self) -> sparse.csr_array:
        """Users by items: one more than the number of their pair."""
        return self.pairs.matrix(np.arange(1, len(self.pairs.items) + 1, dtype=np.int32))

    @cached_property
    def _is_rejected(self) -> NDArray[np.bool_]:
        found = np.zeros(len(self.pairs.items), bool)
        found[self.pairs.of_events[self.cut.is_known & self.histories.is_rejection]] = True
        return found

    @cached_property
    def _counts(self) -> NDArray[np.bool_]:
        return self.cut.is_known & self.histories.is_goal

    @cached_property
    def _begins_a_step(self) -> NDArray[np.bool_]:
        return np.asarray(np.diff(self.histories.steps, prepend=-1) != 0)

    @cached_property
    def _visits(self) -> np.ndarray:
        is_visit = self._begins_a_step & self.cut.is_known
        return np.add.reduceat(is_visit, self.histories.starts, dtype=np.int32).clip(1)

    @property
    def _user_of(self) -> np.ndarray:
        return self.histories.events["user"].to_numpy()

    @cached_property
    def _faded_lately(self) -> NDArray[np.float32]:
        return self._faded(LATELY)

    def _faded(self, half_life: float) -> NDArray[np.float32]:
        """For each event a weight, which is 0 if it is not known yet."""
        halvings = (self.cut.ages / np.float32(half_life)).clip(0, 60)  # less is slow in float32
        return np.asarray(np.exp2(-halvings) * self.cut.is_known)


def _missed(times: np.ndarray, first_ages: np.ndarray, last_ages: np.ndarray) -> np.ndarray:
    """The logarithm of how often it would have happened since the last time, at its earlier pace.

    A long silence says more of someone who used to come daily than of a rare visitor.
    """
    pace = (times - 1) / (first_ages - last_ages + 1)
    return np.asarray(np.log1p(pace * last_ages, dtype=np.float32))


def _around_one(strengths: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Each column over its mean among all events. One that says nothing is 1 throughout."""
    means = totals @ strengths / max(totals.sum(), 1e-9)
    is_told = means > 1e-20
    ratios = np.ones(strengths.shape, np.float32)
    np.divide(strengths, means, out=ratios, where=is_told)
    return ratios


def _lift(histories: sparse.csr_array, strengths: np.ndarray) -> np.ndarray:
    """The logarithm of the mean strength of each history's items."""
    weights = histories.sum(axis=1)[:, None]
    means = (histories @ strengths + SMOOTHING) / (weights + SMOOTHING)
    return np.asarray(np.log(means + LEAST_LIFT))
