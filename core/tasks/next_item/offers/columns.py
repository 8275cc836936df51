"""The table of lists that `predict` writes."""

import numpy as np
import pandas as pd

from ....data.histories.histories import Histories, ranges
from ....data.histories.sequences import as_dates

EVENTS_AT_ONCE = 1_000_000


def user_ids(histories: Histories) -> pd.Series:
    """The users with a history, then those of later files of whom no item is known."""
    strangers = pd.Series(histories.strangers, dtype="str")
    return pd.concat([histories.users["id"], strangers], ignore_index=True)


def table_of_lists(
    histories: Histories,
    users: np.ndarray,
    items: np.ndarray,
    scores: np.ndarray,
    chances: np.ndarray,
    has_repeats: bool,
) -> pd.DataFrame:
    """The arrays have a row for each of `users`. A place with the score -inf is empty."""
    rows, places = (scores != -np.inf).nonzero()
    listed = histories.items.take(items[rows, places])
    last = np.full(items.shape, -1)
    if has_repeats:
        last = last_events(histories, users, items)
    last = last[rows, places]
    table = {
        "user": user_ids(histories).array.take(users[rows]),
        "rank": places + 1,
        "item": listed["id"].array,
        "name": listed["name"].array,
        "score": scores[rows, places],
        "category": listed["category"].mask(listed["category"] == "").array,
        "had_before": last >= 0,
        "last_had": _dates(histories, last),
        "chance": chances[rows, places],
    }
    return pd.DataFrame(table, copy=False)


def last_events(histories: Histories, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    """For each user's row of items, the event in which they last had each, or -1."""
    last = np.full(items.shape, -1)
    known = np.flatnonzero(users < len(histories.users))
    events = int(histories.lengths[users[known]].sum())
    for rows in np.array_split(known, events // EVENTS_AT_ONCE + 1):
        lengths = histories.lengths[users[rows]]
        own = ranges(histories.starts[users[rows]], lengths)
        owners = np.repeat(rows, lengths)
        is_had = histories.is_had[own]
        size = len(histories.known_items)
        pairs = pd.Series(own[is_had], owners[is_had] * size + histories.item_of[own[is_had]])
        pairs = pairs[~pairs.index.duplicated(keep="last")]
        wanted = rows[:, None] * size + items[rows]
        last[rows] = pairs.reindex(wanted.ravel(), fill_value=-1).to_numpy().reshape(wanted.shape)
    return last


def _dates(histories: Histories, events: np.ndarray) -> np.ndarray:
    """Empty where there is no such event, or where the times are no dates."""
    seconds = np.full(len(events), np.nan)
    if histories.has_dates:
        seconds[events >= 0] = histories.events["time"].to_numpy()[events[events >= 0]]
    return as_dates(seconds)
