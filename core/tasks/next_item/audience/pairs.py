"""Each user and item that have met, and sums over them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ....data.histories.histories import Histories


@dataclass(frozen=True)
class Pairs:
    """In the order of the users. They are the same at every cut, so they are found only once."""

    shape: tuple[int, int]  # users by known items
    users: NDArray[np.int32]
    items: NDArray[np.int32]
    starts: NDArray[np.int32]  # of each user's pairs, and the end of the last
    of_events: NDArray[np.int32]

    @classmethod
    def of(cls, histories: Histories) -> Self:
        size = len(histories.events)
        bounds = np.append(histories.starts, size).astype(np.int32)
        places = np.arange(size, dtype=np.int32)
        # Sorting within each history is far quicker than sorting all events.
        events = sparse.csr_array((places, histories.item_of.astype(np.int32), bounds))
        events.sort_indices()
        is_first = np.diff(events.indices, prepend=-1) != 0
        is_first[histories.starts] = True
        numbers = np.cumsum(is_first, dtype=np.int32) - 1
        of_events = np.empty_like(numbers)
        of_events[events.data] = numbers
        users = histories.events["user"].to_numpy(np.int32)[is_first]
        starts = np.append(numbers[histories.starts], numbers[-1] + 1)
        shape = len(histories.users), len(histories.known_items)
        return cls(shape, users, events.indices[is_first], starts, of_events)

    def sums(self, of_events: np.ndarray) -> NDArray[np.float32]:
        sums = np.zeros(len(self.items), np.float32)
        np.add.at(sums, self.of_events, of_events.astype(np.float32, copy=False))
        return sums

    def by_user(self, values: np.ndarray) -> NDArray[np.float32]:
        return np.add.reduceat(values, self.starts[:-1], dtype=np.float32)

    def by_item(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(self.matrix(values.astype(np.float32, copy=False)).sum(axis=0))

    def matrix(self, values: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((values, self.items, self.starts), self.shape)
