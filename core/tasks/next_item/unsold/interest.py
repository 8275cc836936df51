"""How much each user would want an item that has no events, or too few to learn from.

An item borrows the events of its look-alikes. Whatever stands near those in people's histories
speaks for it, and so does whatever is like it. docs/questions.md has the formula.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ....data.histories.catalogue import Catalogue
from ....data.histories.sequences import Indices
from ....wording import named

LOOK_ALIKES = 20
AROUND = 5  # events on either side
MOST_EVENTS = 1000  # of a look-alike; a sample stands for more
SHRINKAGE = 2  # events, so that one chance meeting of two rare items says little
WEIGHT_OF_LIKENESS = 0.05
CLEAR_LIKENESS = 0.2
CELLS_AT_ONCE = 2**23
NAME_LENGTH = 44


@dataclass(frozen=True)
class Unsold:
    catalogue: Catalogue
    _latest: dict[bytes, tuple[sparse.csr_array, sparse.csr_array]] = field(default_factory=dict)

    @cached_property
    def items(self) -> Indices:
        """Those that the run did not learn from, and of which there is anything to go by."""
        catalogue = self.catalogue
        is_scorable = catalogue.is_described | (catalogue.counts > 0)
        return catalogue.sold + np.flatnonzero(is_scorable[catalogue.sold :])

    def why_none(self) -> str:
        """What to add, where there are no `items`."""
        catalogue = self.catalogue
        if catalogue.features is None:
            return (
                "Nothing describes the items, so a new one cannot be matched to anyone. On Data, "
                "add a table about the items, choose columns such as a title, a category or a "
                "brand as their features, and train again."
            )
        if len(catalogue.items) > catalogue.sold:
            return (
                "The items without events share no feature with the others. Give them a fuller "
                "description in a later table about the items."
            )
        return (
            "Every item of this run has events. Add a later file with a new item: its first "
            "events, or its row for the run's table about the items."
        )

    def rows_of(self, ids: pd.Index) -> Indices:
        """Of these users."""
        return np.asarray(self._user_ids.get_indexer(ids), np.int64)

    def interest(self, items: Indices, users: Indices) -> np.ndarray:
        """(users, items). It is 0 where nothing in a history speaks for the item."""
        profiles = self.profiles[users]
        weights, companions = self._borrowed(items)
        vectors = self.catalogue.vectors
        found = (weights @ (profiles @ companions).toarray().T).T
        found += WEIGHT_OF_LIKENESS * (profiles @ vectors @ vectors[items].T).toarray()
        return np.asarray(found)

    def best(self, items: Indices, users: Indices, count: int) -> tuple[Indices, np.ndarray]:
        """Each user's best of the `items`, and their scores: -inf for one that they have had."""
        count = min(count, len(items))
        best = np.empty((len(users), count), np.int64)
        scores = np.empty(best.shape, np.float32)
        had = self._by_user(self.catalogue.histories.is_had)[:, items]
        width = max(len(items), self._borrowed(items)[0].shape[1])
        for some in _blocks(len(users), width):
            found = self.interest(items, users[some])
            found[had[users[some]].nonzero()] = -np.inf
            first = np.sort(np.argpartition(-found, count - 1, axis=1)[:, :count], axis=1)
            own = np.take_along_axis(found, first, axis=1)
            order = np.argsort(-own, axis=1, kind="stable")
            best[some] = items[np.take_along_axis(first, order, axis=1)]
            scores[some] = np.take_along_axis(own, order, axis=1)
        return best, scores

    def met(self, item: int) -> tuple[np.ndarray, np.ndarray]:
        """For each user, whether they have had it, and whether they turned it down."""
        histories = self.catalogue.histories
        users = np.arange(len(histories.users))
        is_of_it = histories.item_of == item
        return (
            np.isin(users, self.catalogue.user_of[is_of_it & histories.is_had]),
            np.isin(users, self.catalogue.user_of[is_of_it & histories.is_rejection]),
        )

    def affinities(self, item: int) -> np.ndarray:
        """For each item, how much it speaks for this one. A profile times these is `interest`."""
        borrowed, weights = self.look_alikes(item)
        (likeness,) = self.catalogue.likeness(np.array([item]))
        return np.asarray(weights @ self._companions(borrowed) + WEIGHT_OF_LIKENESS * likeness)

    @cached_property
    def profiles(self) -> sparse.csr_array:
        """(users, all items). A row sums to 1, and an event n steps ago weighs 1 / (n + 1)."""
        histories = self.catalogue.histories
        last_steps = histories.steps[histories.ends[self.catalogue.user_of] - 1]
        return self.profiles_of(1 / (1 + last_steps - histories.steps))

    def profiles_of(self, weights: np.ndarray) -> sparse.csr_array:
        """From a weight for each event. A rejection is no sign of interest."""
        weights = np.where(self.catalogue.histories.is_rejection, 0, weights)
        users = self.catalogue.user_of
        return self._by_user(weights / np.maximum(np.bincount(users, weights), 1e-9)[users])

    def _by_user(self, values: np.ndarray) -> sparse.csr_array:
        """(users, all items): the sums of a value for each event."""
        histories = self.catalogue.histories
        events = np.flatnonzero(values)
        places = self.catalogue.user_of[events], histories.item_of[events]
        shape = len(histories.users), len(histories.items)
        return sparse.csr_array((values[events].astype(np.float32), places), shape)

    def look_alikes(self, item: int) -> tuple[Indices, np.ndarray]:
        """The items whose events it borrows, the likest first, and their weights."""
        weights = self._look_alikes(np.array([item]))
        order = np.argsort(-weights.data, kind="stable")
        return weights.indices[order].astype(np.int64), weights.data[order]

    def reasons(self, item: int, users: Indices) -> list[str]:
        """For each user, the past item that speaks most for this one, and why it does."""
        parts = sparse.csr_array(self.profiles[users] * self.affinities(item))
        strongest = np.where(parts.sum(axis=1) > 0, parts.argmax(axis=1), -1)
        said = self._grounds(item, np.unique(strongest[strongest >= 0]))
        return [said.get(past, "Nothing in their history speaks for it.") for past in strongest]

    def _grounds(self, item: int, past_items: Indices) -> dict[int, str]:
        label = self.catalogue.histories.label
        (likeness,) = self.catalogue.likeness(np.array([item]))
        borrowed, weights = self.look_alikes(item)
        through = self._companions(borrowed)[:, past_items].toarray() * weights[:, None]
        # It may only have been viewed.
        verb = "met" if self.catalogue.histories.has_looks else "had"
        said = {}
        for past, parts in zip(past_items.tolist(), through.T, strict=True):
            had = f"They {verb} {named(label(past, NAME_LENGTH))}"
            if past == item:
                said[past] = "They have met it already."
            elif likeness[past] >= CLEAR_LIKENESS or not parts.any():
                said[past] = f"{had}, which shares {self.catalogue.shared(item, past)} with it."
            elif borrowed[parts.argmax()] == item:
                said[past] = f"{had}, which others had at about the same time."
            else:
                like = named(label(borrowed[parts.argmax()], NAME_LENGTH))
                said[past] = f"{had}, which goes with its look-alike {like}."
        return said

    def _borrowed(self, items: Indices) -> tuple[sparse.csr_array, sparse.csr_array]:
        """(items, look-alikes) and (all items, look-alikes). The latest are kept."""
        key = items.tobytes()
        found = self._latest.get(key)
        if found is None:
            blocks = _blocks(len(items), len(self.catalogue.items))
            weights = sparse.vstack([self._look_alikes(items[some]) for some in blocks], "csr")
            borrowed = np.unique(weights.indices).astype(np.int64)
            found = weights[:, borrowed], self._companions(borrowed).T.tocsr()
            self._latest.clear()
            self._latest[key] = found
        return found

    def _look_alikes(self, items: Indices) -> sparse.csr_array:
        """(items, all items), with rows that sum to 1. An item with events is its own likest."""
        squares = self.catalogue.likeness(items) ** 2
        squares[np.arange(len(items)), items] = 1
        squares *= self.catalogue.counts > 0
        most = min(LOOK_ALIKES, squares.shape[1])
        likest = np.argpartition(-squares, most - 1, axis=1)[:, :most]
        weights = np.take_along_axis(squares, likest, axis=1)
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)
        starts = most * np.arange(len(items) + 1)
        found = sparse.csr_array((weights.ravel(), likest.ravel(), starts), squares.shape)
        found.eliminate_zeros()
        return found

    def _companions(self, items: Indices) -> sparse.csr_array:
        """(items, all items): how often two stand near each other, for their popularity."""
        catalogue = self.catalogue
        histories = catalogue.histories
        events, taken = catalogue.events_of(items, MOST_EVENTS)
        rows = np.repeat(np.arange(len(items)), taken)
        starts = histories.starts[catalogue.user_of[events]]
        ends = histories.ends[catalogue.user_of[events]]
        scales = (self._occurrences + SHRINKAGE) ** -0.5
        own = (scales[items] * catalogue.counts[items] / np.maximum(taken, 1))[rows]
        found = sparse.csr_array((len(items), len(scales)), dtype=np.float32)
        for distance in (*range(-AROUND, 0), *range(1, AROUND + 1)):
            near = events + distance
            kept = np.flatnonzero((near >= starts) & (near < ends))
            partners = histories.item_of[near[kept]]
            is_partner = (partners != items[rows[kept]]) & ~histories.is_rejection[near[kept]]
            values = is_partner * own[kept] * scales[partners] / abs(distance) ** 0.5
            found += sparse.csr_array(
                (values.astype(np.float32), (rows[kept], partners)), found.shape
            )
        return found

    @cached_property
    def _occurrences(self) -> Indices:
        return np.bincount(self.catalogue.histories.item_of, minlength=len(self.catalogue.items))

    @cached_property
    def _user_ids(self) -> pd.Index:
        ids: pd.Index = pd.Index(self.catalogue.histories.users["id"].array)
        return ids


def _blocks(rows: int, width: int) -> list[slice]:
    size = max(CELLS_AT_ONCE // width, 1)
    return [slice(first, first + size) for first in range(0, rows, size)]
