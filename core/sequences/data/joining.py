"""A later log joined to an earlier one, so that an event in both counts once."""

import numpy as np
import pandas as pd

from ...errors import InputError
from .log import STEPS_BELOW, Log, appended
from .ordering import event_order

# Without times, a history that is exported again is told by how many of the users overlap.
MOST_USERS, SURE_OVERLAP = 0.5, 3


def joined(old: Log, later: Log, name: str) -> tuple[Log, np.ndarray]:
    """Both logs, and each event's place in the old one, or -1 if it is new."""
    user_ids, users = appended(old.user_ids, later.user_ids)
    item_ids, items = appended(old.item_ids, later.item_ids)
    new = later.events.assign(user=users[later.events["user"]], item=items[later.events["item"]])
    if old.times is None:  # also in the first runs, if their times were mere positions
        new = new.assign(time=np.nan)
    elif ("order" in old.events) != ("order" in new):
        dates, numbers = ("the run's", "its") if "order" in new else ("its", "the run's")
        what = f"{dates.capitalize()} times are dates, while {numbers} times are plain numbers."
        raise InputError(name, what, "Write the times as they were written for the run.")
    new = new[old.events.columns]
    theirs = old.events[np.isin(old.events["user"], users, kind="table")]
    events = pd.concat([old.events, new[~_are_known(theirs, new, old.times is not None)]])
    both = Log(user_ids, item_ids, events.reset_index(drop=True))
    users, baskets = both.events["user"].to_numpy(), None
    if "basket" in events:
        baskets = pd.factorize(events["basket"].to_numpy() ^ (users.astype(np.uint64) << 32))[0]
    order = event_order(users, both.times, baskets, None)
    places = np.where(order < len(old.events), order, -1)
    return Log(user_ids, item_ids, events.take(order).reset_index(drop=True)), places


def _are_known(old: pd.DataFrame, new: pd.DataFrame, has_times: bool) -> np.ndarray:
    keys = [name for name in ("time", "order") if has_times and name in old][-1:]
    if "basket" in old and (old["basket"] >= STEPS_BELOW).all():
        keys.append("basket")
    if not keys:
        return _overlap_in_order(old, new)
    if "time" in keys:
        unit = max(_unit_of(one["time"]) for one in (old, new))
        old, new = (one.assign(time=_milliseconds(one["time"]) // unit) for one in (old, new))
    # The second of two equal lines of an invoice is new unless the old log has two as well.
    old, new = (one[["user", "item", *keys]] for one in (old, new))
    old, new = (one.assign(n=one.groupby(list(one.columns)).cumcount()) for one in (old, new))
    return np.asarray(new.merge(old, "left", indicator=True)["_merge"] == "both")


def _unit_of(seconds: pd.Series) -> int:
    """In milliseconds. A spreadsheet may have cut times off at the minute, or at the day."""
    ticks = _milliseconds(seconds)
    return next(unit for unit in (86_400_000, 60_000, 1000, 1) if not (ticks % unit).any())


def _milliseconds(seconds: pd.Series) -> pd.Series:
    return (seconds * 1000).round()


def _overlap_in_order(old: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """Where a user's new items begin with what the old ones end with, or lie within them."""
    old_rows, new_rows = (one.groupby("user").indices for one in (old, new))
    old_items, new_items = old["item"].to_numpy(), new["item"].to_numpy()
    overlaps = {
        user: _overlap(old_items[rows], new_items[new_rows[user]])
        for user, rows in old_rows.items()
    }
    # One item in common may be a repeat, and two a coincidence.
    longest = np.array(list(overlaps.values()))
    is_export = len(longest) and np.mean(longest > 0) > MOST_USERS and longest.max() > 1
    is_known = np.zeros(len(new), bool)
    for user, length in overlaps.items():
        if is_export or length >= max(SURE_OVERLAP, len(old_rows[user])):
            is_known[new_rows[user][:length]] = True
    return is_known


def _overlap(old: np.ndarray, new: np.ndarray) -> int:
    for start in map(int, np.flatnonzero(old == new[0])):
        length = min(len(old) - start, len(new))
        reaches_the_end = start + length == len(old)
        is_sure = reaches_the_end or not start or length >= SURE_OVERLAP
        if is_sure and np.array_equal(old[start : start + length], new[:length]):
            return length
    return 0
