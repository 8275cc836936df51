"""What the kinds of event mean, and the views and carts that lead up to an event that counts.

To guess that an item in the cart will be bought is no feat. So such an event is predicted from
what came before its lead-up, in training and in the test alike.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....wording import named

# A model has room for so many, so that it can read a kind that only a later file brings.
MOST_KINDS = 32
# Where the goal's columns have too many values to tell apart.
COUNTS = "counts"
DOES_NOT_COUNT = "does not count"
LEAD_UP_SECONDS = 86_400
LEAD_UP_EVENTS = 20  # where there are no dates


@dataclass(frozen=True)
class Goal:
    """By kind. One that neither counts nor rejects its item is a look, as a view or a cart is."""

    names: list[str]
    is_goal: NDArray[np.bool_]
    is_rejection: NDArray[np.bool_]
    usual: int  # the commonest kind that counts

    @classmethod
    def of(cls, kinds: pd.DataFrame, of_events: NDArray[np.int64]) -> Self:
        is_goal = kinds["is_goal"].to_numpy(bool)
        usual = int((np.bincount(of_events, minlength=len(kinds)) * is_goal).argmax())
        return cls(kinds["name"].tolist(), is_goal, kinds["is_rejection"].to_numpy(bool), usual)

    @property
    def in_words(self) -> str:
        """It follows "having an item"."""
        name = self.names[self.usual]
        if self.is_goal.sum() > 1 or name == COUNTS:
            return "in a way that counts"
        return f"as {named(name)}"


def lead_up_starts(events: pd.DataFrame, is_had: np.ndarray) -> NDArray[np.int64]:
    """For each event, the first of its user and item within a day, and since they last had it."""
    places = np.arange(len(events))
    if is_had.all():
        return places
    times = events["time"].to_numpy()
    has_dates = not np.isnan(times).any()
    clock = (times - times.min()).astype(np.int64) if has_dates else places
    reach = LEAD_UP_SECONDS if has_dates else LEAD_UP_EVENTS
    pairs = events["user"].to_numpy(np.int64) << 32 | events["item"].to_numpy()
    order = np.argsort(pairs, kind="stable")
    opens_run = np.append(True, (np.diff(pairs[order]) != 0) | is_had[order][:-1])
    # One rising clock for all runs, which jumps out of reach between them.
    gaps = np.diff(clock[order], prepend=0).clip(0, reach + 1)
    elapsed = np.cumsum(np.where(opens_run, reach + 1, gaps))
    starts = np.empty_like(places)
    starts[order] = order[np.searchsorted(elapsed, elapsed - reach)]
    return starts
