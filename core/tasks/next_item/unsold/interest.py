"""How much each user would want an item that has no events, or too few to learn from.

An item borrows the events of its look-alikes. Whatever stands near those in people's histories
speaks for it, and so does whatever is like it. docs/questions.md has the formula.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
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

    @cached_property
    def items(self) -> Indices:
        """Those that the run did not learn from, and of which there is anything to go by."""
        catalogue = self.catalogue
        is_scorable = catalogue.is_described | (catalogue.counts > 0)
        return catalogue.sold + np.flatnonzero(is_scorable[catalogue.sold :])

    def interest(self, items: Indices, users: Indices | None = None) -> np.ndarray:
        """(users, items). It is 0 where nothing in a history speaks for the item."""
        profiles = self.profiles if users is None else self.profiles[users]
        return np.hstack([profiles @ self.affinities(some) for some in self.batches(items)])

    def batches(self, items: Indices) -> list[Indices]:
        size = max(CELLS_AT_ONCE // len(self.catalogue.items), 1)
        return [items[first : first + size] for first in range(0, len(items), size)]

    def affinities(self, items: Indices) -> np.ndarray:
        """(all items, items): how much it speaks for each of `items` to have had an item."""
        likeness = self.catalogue.likeness(items)
        weights = self._look_alikes(items, likeness)
        borrowed = np.unique(weights.indices)
        found = (weights[:, borrowed] @ self._companions(borrowed)).toarray()
        found += WEIGHT_OF_LIKENESS * likeness
        return np.ascontiguousarray(found.T)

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
        return self.by_user(weights / np.maximum(np.bincount(users, weights), 1e-9)[users])

    def by_user(self, values: np.ndarray) -> sparse.csr_array:
        """(users, all items): the sums of a value for each event."""
        histories = self.catalogue.histories
        events = np.flatnonzero(values)
        places = self.catalogue.user_of[events], histories.item_of[events]
        shape = len(histories.users), len(histories.items)
        return sparse.csr_array((values[events].astype(np.float32), places), shape)

    def look_alikes(self, item: int) -> tuple[Indices, np.ndarray]:
        """The items whose events it borrows, the likest first, and their weights."""
        items = np.array([item])
        weights = self._look_alikes(items, self.catalogue.likeness(items))
        order = np.argsort(-weights.data, kind="stable")
        return weights.indices[order].astype(np.int64), weights.data[order]

    def reasons(self, item: int, users: Indices) -> list[str]:
        """For each user, the past item that speaks most for this one, and why it does."""
        parts = sparse.csr_array(self.profiles[users] * self.affinities(np.array([item]))[:, 0])
        strongest = np.where(parts.sum(axis=1) > 0, parts.argmax(axis=1), -1)
        said = self._grounds(item, np.unique(strongest[strongest >= 0]))
        return [said.get(past, "Nothing in their history speaks for it.") for past in strongest]

    def _grounds(self, item: int, past_items: Indices) -> dict[int, str]:
        label = self.catalogue.histories.label
        (likeness,) = self.catalogue.likeness(np.array([item]))
        borrowed, weights = self.look_alikes(item)
        through = self._companions(borrowed)[:, past_items].toarray() * weights[:, None]
        said = {}
        for past, parts in zip(past_items.tolist(), through.T, strict=True):
            had = f"They had {named(label(past, NAME_LENGTH))}"
            if past == item:
                said[past] = "They have met it already."
            elif likeness[past] >= CLEAR_LIKENESS or not parts.any():
                said[past] = f"{had}, which shares {self.catalogue.shared(item, past)} with it."
            elif borrowed[parts.argmax()] == item:
                said[past] = f"{had}, which others had at about the same time as it."
            else:
                like = named(label(borrowed[parts.argmax()], NAME_LENGTH))
                said[past] = f"{had}, which goes with its look-alike {like}."
        return said

    def _look_alikes(self, items: Indices, likeness: np.ndarray) -> sparse.csr_array:
        """(items, all items), with rows that sum to 1. An item with events is its own likest."""
        squares = likeness**2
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
