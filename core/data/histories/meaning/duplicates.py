"""Rows that an export has written twice."""

import numpy as np
import pandas as pd

from ....fixes import Fix
from ....recipes.data import SequenceData
from ....tables.notes import Notes
from ....wording import counted
from ..histories import count_repeats
from ..log import DAY, Log
from .asking import intended, some_histories

# As many repeats as make a run recommend items again.
NOTABLE = 0.01
# Among many true repeats, a few lines that were rung up twice change nothing.
MANY = 0.05
FEWEST = 5


def without_duplicates(log: Log, data: SequenceData, name: str, notes: Notes) -> Log:
    if not data.drop_duplicates:
        return log
    is_duplicate = _are_duplicates(log.events, log.times is not None)
    if is_duplicate.any():
        notes.add(f"{name}: dropped {counted(int(is_duplicate.sum()), 'doubled row')}.")
    return log.only(~is_duplicate)


def ask_about_duplicates(log: Log, data: SequenceData, name: str, notes: Notes) -> None:
    is_listed = data.layout == "histories" or data.item in data.separators
    if data.drop_duplicates or "duplicates" in data.intended or is_listed:
        return
    is_timed = log.times is not None
    events = some_histories(log.events)
    doubled = int(_are_duplicates(events, is_timed).sum())
    if doubled < max(FEWEST, NOTABLE * len(events)):
        return
    repeats = count_repeats(events["user"].to_numpy(), events["item"].to_numpy(), len(log.item_ids))
    # One may well play a song twice in a day, or twice running, but not twice in a second.
    is_exact = log.has_dates and bool((events["time"] % DAY).any())
    is_exact |= data.basket not in (None, "", data.time)  # nor twice on one invoice
    is_most_repeats = doubled > repeats * (0.5 if is_timed else 0.9)
    if is_most_repeats or (is_exact and doubled >= MANY * len(events)):
        same = "another row's user, item and time" if is_timed else "their user's row before"
        notes.warn(
            f"{name}: about {doubled / len(events):.0%} of the rows repeat {same}. Are they "
            "doubled? A model learns to guess the same again, and its score looks better than it "
            "is.",
            Fix.setting("Count doubled rows once", drop_duplicates=True),
            intended("Each is an event of its own", "duplicates"),
        )


def _are_duplicates(events: pd.DataFrame, is_timed: bool) -> np.ndarray:
    """Events that equal an earlier one in all that is read. Without times, it is the one before."""
    if is_timed or "basket" in events:
        return events.duplicated().to_numpy()
    before = events.shift()
    return ((events == before) | (events.isna() & before.isna())).all(axis=1).to_numpy()
