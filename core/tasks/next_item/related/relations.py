"""Three lists for an item, from counts and features. No model is needed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from ....data.histories.catalogue import Catalogue
from ....data.histories.histories import Histories, ranges
from ....data.histories.sequences import Indices
from ....tables.notes import Notes
from ....wording import counted, named

Relation = Literal["together", "after", "alike"]
RELATIONS: tuple[Relation, ...] = ("together", "after", "alike")
COLUMNS = ["relation", "rank", "id", "name", "score", "reason"]
AROUND = 5  # events on either side, where there are no baskets
SOON = 3  # events after
MOST_OCCASIONS = 20_000  # a sample stands for more
# A partner must beat its popularity by this factor, and by so many standard deviations.
LEAST_LIFT = 1.5
LEAST_DEVIATIONS = 2
FEWEST_MEETINGS = 3  # for rare items, one coincidence would pass both tests
# The overlap of two items' users multiplies their likeness by up to this.
MOST_BOOST = 10


@dataclass(frozen=True)
class Meetings:
    """On how many of an item's occasions each other item was there."""

    occasions: int
    items: Indices
    counts: Indices
    expected: np.ndarray  # by popularity alone
    closeness: np.ndarray  # the mean of 1 over the root of the distance

    @property
    def scores(self) -> np.ndarray:
        """The share of the occasions beyond those expected; 0 if that may be luck."""
        excess = self.counts - self.expected
        is_clear = self.counts >= LEAST_LIFT * self.expected
        is_clear &= self.counts >= FEWEST_MEETINGS
        is_clear &= excess > LEAST_DEVIATIONS * np.sqrt(self.expected)
        return np.where(is_clear, self.closeness * excess / max(self.occasions, 1), 0.0)


@dataclass(frozen=True)
class Relations:
    catalogue: Catalogue

    @cached_property
    def has_baskets(self) -> bool:
        return self.catalogue.histories.has_baskets

    def reach(self, relation: Relation) -> int:
        """In steps. In a small catalogue, a wide window would hold everything."""
        if self.has_baskets:
            return int(relation == "after")
        return int(np.clip(self.catalogue.sold // 10, 1, SOON if relation == "after" else AROUND))

    def lists(self, item: int, count: int) -> pd.DataFrame:
        """All three. `relation` is categorical, so that an empty list is still a group."""
        table = pd.concat([self.table(item, one, count) for one in RELATIONS], ignore_index=True)
        return table.astype({"relation": pd.CategoricalDtype(list(RELATIONS))})

    def why_empty(self, item: int, relation: Relation) -> str:
        name = named(self.catalogue.histories.label(item, 60))
        if relation == "alike":
            return f"No item clearly shares its features or its users with {name}."
        comes = "goes with" if relation == "together" else "follows"
        if not self.catalogue.counts[item]:
            return f"Nobody has had {name} yet, so nothing {comes} it."
        said = f"No item {comes} {name} clearly more often than popularity or luck explains."
        if self.catalogue.histories.has_goal:
            said += " Only the kinds of event that the run predicts are counted here."
        return said

    def table(self, item: int, relation: Relation, count: int) -> pd.DataFrame:
        """COLUMNS, the best first."""
        if relation == "alike":
            items, scores = self.best(item, relation, count)
            reasons = self._likenesses(item, items)
        else:
            met = self.meetings(item, relation)
            places = first_places(met.scores, count)
            items = met.items[places]
            scores = met.scores[places]
            reasons = [self._in_words(met, place, relation) for place in places]
        table = self.catalogue.items.take(items).reset_index(drop=True)
        return table.assign(
            relation=relation,
            rank=np.arange(1, len(items) + 1),
            score=scores.astype(float),
            reason=pd.Series(reasons, dtype="str"),
        )[COLUMNS]

    def best(self, item: int, relation: Relation, count: int) -> tuple[Indices, np.ndarray]:
        if relation == "alike":
            scores = self._alike(item)
            items = np.arange(len(scores))
        else:
            met = self.meetings(item, relation)
            items = met.items
            scores = met.scores
        places = first_places(scores, count)
        return items[places], scores[places]

    def meetings(self, item: int, relation: Relation) -> Meetings:
        catalogue = self.catalogue
        histories = catalogue.histories
        steps = histories.steps
        events, _ = catalogue.events_of(np.array([item]), MOST_OCCASIONS)
        events = events[np.unique(steps[events], return_index=True)[1]]  # one for each basket
        users = catalogue.user_of[events]
        reach = self.reach(relation)
        since = steps[events] + (1 if relation == "after" else -reach)
        firsts = np.maximum(steps.searchsorted(since), histories.starts[users])
        ends = np.minimum(steps.searchsorted(steps[events] + reach, "right"), histories.ends[users])
        near = ranges(firsts, ends - firsts)
        occasions = np.repeat(np.arange(len(events)), ends - firsts)
        # From basket to basket, an old habit would seem to follow everything.
        must_be_new = relation == "after" and self.has_baskets
        is_partner = (self.is_first if must_be_new else histories.is_goal)[near]
        is_partner &= (histories.item_of[near] != item) & (histories.item_of[near] < catalogue.sold)
        near = near[is_partner]
        occasions = occasions[is_partner]
        distances = np.abs(steps[near] - steps[events[occasions]]).clip(min=1)
        partners = histories.item_of[near]
        order = np.argsort(distances, kind="stable")
        keys = (occasions * catalogue.sold + partners)[order]
        nearest = order[np.unique(keys, return_index=True)[1]]
        items, places, counts = np.unique(
            partners[nearest], return_inverse=True, return_counts=True
        )
        total = int((ends > firsts).sum())
        draws = float(len(near))
        if self.has_baskets and not must_be_new:  # small baskets must not make all else look rare
            draws = max(draws, total * self._basket_size)
        shares = self._shares_of_firsts if must_be_new else self._shares
        closeness = np.bincount(places, distances[nearest] ** -0.5, len(items)) / counts
        return Meetings(total, items, counts, np.minimum(draws * shares[items], total), closeness)

    @cached_property
    def is_first(self) -> np.ndarray:
        """Which events count, and are their user's first that does of their item."""
        histories = self.catalogue.histories
        events = np.flatnonzero(histories.is_goal)
        pairs = self.catalogue.user_of * len(histories.items) + histories.item_of
        found = np.zeros(len(pairs), bool)
        found[events[np.unique(pairs[events], return_index=True)[1]]] = True
        return found

    def _in_words(self, met: Meetings, place: int, relation: Relation) -> str:
        reach = self.reach(relation)
        if self.has_baskets:
            where = "New to the user in the next basket" if reach else "In the same basket"
        elif relation == "after":
            where = f"Among the next {reach} items" if reach > 1 else "The next item"
        else:
            where = f"Within {counted(reach, 'item')} of it"
        expected = met.expected[place]
        by_chance = f"{expected:,.0f}" if expected >= 1 else "less than 1"
        return (
            f"{where}, {met.counts[place]:,} of {counted(met.occasions, 'time')}. "
            f"Popularity would explain {by_chance}."
        )

    def _alike(self, item: int) -> np.ndarray:
        """By features, and more so if the same users had both. Without features, by those alone."""
        catalogue = self.catalogue
        both, expected = self._common_users(item)
        sizes = np.maximum(self._users, 1)
        overlap = np.maximum(both - expected, 0) / np.sqrt(sizes[item] * sizes)
        if catalogue.is_described[item]:
            (likeness,) = catalogue.likeness(np.array([item]))
            scores = likeness * (1 + (MOST_BOOST - 1) * overlap) / MOST_BOOST
        else:
            is_clear = both - expected > LEAST_DEVIATIONS * np.sqrt(expected)
            scores = overlap * (is_clear & (both >= FEWEST_MEETINGS))
        scores[item] = 0
        return np.asarray(scores[: catalogue.sold])

    def _likenesses(self, item: int, others: Indices) -> list[str]:
        both, _ = self._common_users(item)
        said = []
        for other in others:
            shared = self.catalogue.shared(item, other)
            parts = [f"Shares {shared}."] if shared else []
            if both[other]:
                users = counted(int(self._users[item]), "user")
                parts.append(f"Of its {users}, {both[other]:,.0f} had this too.")
            said.append(" ".join(parts))
        return said

    def _common_users(self, item: int) -> tuple[np.ndarray, np.ndarray]:
        """How many of its users had each item, and how many would by popularity alone."""
        events, _ = self.catalogue.events_of(np.array([item]), len(self.is_first))
        theirs = self._had[np.unique(self.catalogue.user_of[events])]
        both = np.bincount(theirs.indices, minlength=len(self._users))
        draws = max(theirs.nnz - theirs.shape[0], theirs.shape[0] * self._items_of_a_user)
        return both, draws * self._users / max(self._had.nnz, 1)

    @cached_property
    def _had(self) -> sparse.csr_array:
        histories = self.catalogue.histories
        places = self.catalogue.user_of[self.is_first], histories.item_of[self.is_first]
        shape = len(histories.users), len(histories.items)
        return sparse.csr_array((np.ones(len(places[0]), bool), places), shape)

    @cached_property
    def _users(self) -> Indices:
        """Of each item."""
        return np.bincount(self._had.indices, minlength=self._had.shape[1])

    @property
    def _items_of_a_user(self) -> float:
        return float(self._had.nnz / self._had.shape[0])

    @cached_property
    def _shares(self) -> np.ndarray:
        return np.asarray(self.catalogue.counts / max(self.catalogue.counts.sum(), 1))

    @cached_property
    def _shares_of_firsts(self) -> np.ndarray:
        """A bestseller is soon no longer new to anyone, so its share of all events counts too."""
        return np.asarray(np.maximum(self._users / max(self._had.nnz, 1), self._shares))

    @cached_property
    def _basket_size(self) -> float:
        histories = self.catalogue.histories
        steps = histories.steps[histories.is_goal]
        return len(steps) / (int(np.count_nonzero(np.diff(steps))) + 1)


def related(histories: Histories, word: str, count: int, notes: Notes) -> pd.DataFrame:
    relations = Relations(Catalogue.of(histories))
    (item,) = relations.catalogue.histories.find_items([word])
    table = relations.lists(item, count)
    for relation in RELATIONS:
        if not (table["relation"] == relation).any():
            notes.add(relations.why_empty(item, relation))
    return table


def first_places(scores: np.ndarray, count: int) -> Indices:
    """Of the highest scores above 0."""
    places = np.flatnonzero(scores > 0)
    if len(places) > count:
        places = places[scores[places] >= np.partition(scores[places], -count)[-count]]
    return places[np.argsort(-scores[places], kind="stable")[:count]]
