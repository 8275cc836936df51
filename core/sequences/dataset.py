"""Prepared histories: every user's items in order, as flat arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError, offer


@dataclass(frozen=True)
class Histories:
    users: pd.DataFrame  # id
    items: pd.DataFrame  # id, name, category
    # user and item (positions in the tables above), time (seconds or NaN) and step, sorted by user
    # and then by order. Events of one basket share a step; steps rise through the whole table.
    events: pd.DataFrame

    @cached_property
    def item_of(self) -> NDArray[np.int64]:
        return self.events["item"].to_numpy(np.int64)

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts, append=len(self.events))

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        return (
            self.events["user"].to_numpy().searchsorted(np.arange(len(self.users), dtype=np.int32))
        )

    @cached_property
    def popularity(self) -> NDArray[np.int64]:
        return np.bincount(self.item_of, minlength=len(self.items))

    @cached_property
    def repeats(self) -> int:
        """How many events are of an item that their user has had before."""
        pairs = np.multiply(self.events["user"].to_numpy(), len(self.items), dtype=np.int64)
        pairs += self.events["item"].to_numpy()
        pairs.sort()
        return int((pairs[1:] == pairs[:-1]).sum())

    def find_user(self, user_id: str) -> int:
        found = np.flatnonzero(self.users["id"] == user_id)
        if not found.size:
            raise InputError(f"User '{user_id}'", "No such user.", offer(user_id, self.users["id"]))
        return int(found[0])

    def history(self, user: int) -> NDArray[np.int64]:
        return self.item_of[self.starts[user] : self.starts[user] + self.lengths[user]]

    def as_tables(self) -> dict[str, pd.DataFrame]:
        return {"users": self.users, "items": self.items, "events": self.events}


def ranges(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """`start, start + 1, ...` for each start and length, joined into one array."""
    offsets = np.cumsum(lengths) - lengths
    return np.asarray(np.repeat(starts - offsets, lengths) + np.arange(lengths.sum()))
