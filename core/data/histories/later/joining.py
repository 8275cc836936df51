"""A later log joined to an earlier one, so that an event in both counts once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ....errors import InputError
from ....recipes.data import ROW
from ....tables.identity.leading_zeros import spelled_as_known, without_zeros
from ....tables.identity.overlap import NEW, find_repeats, milliseconds, precisions_of
from ....tables.ids import as_ids
from ....tables.later.letter_case import LetterCase
from ....tables.notes import Notes
from ....tables.table import Table
from ....tables.values.written_dates import span
from ....wording import counted
from ..log import DAY, STEPS_BELOW, Log, Roles, appended, basket_digests
from ..ordering import event_order

# Without times, a history that is exported again is told by how many of the users overlap.
MOST_USERS = 0.5
SURE_OVERLAP = 3
WIDEST_NUMBER = 20
FEWEST_NEAR_REPEATS = 10


@dataclass(frozen=True)
class Joined:
    log: Log
    places: np.ndarray  # of each event in the old log, or NEW


def joined(old: Log, later: Log, name: str, notes: Notes) -> Joined:
    user_ids, users = appended(old.user_ids, later.user_ids)
    item_ids, items = appended(old.item_ids, later.item_ids)
    new = later.events.assign(user=users[later.events["user"]], item=items[later.events["item"]])
    if old.times is None:  # also in the first runs, if their times were mere positions
        new = new.assign(time=np.nan)
    elif ("order" in old.events) != ("order" in new):
        dates, numbers = ("the run's", "its") if "order" in new else ("its", "the run's")
        what = f"{dates.capitalize()} times are dates, while {numbers} times are plain numbers."
        raise InputError(name, what, "Write the times as they were written for the run.")
    if old.has_dates:
        events = _joined_by_dates(old.events, new, name, notes)
    else:
        new = new[old.events.columns]
        theirs = old.events[np.isin(old.events["user"], users, kind="table")]
        events = pd.concat([old.events, new[~_are_known(theirs, new)]])
    if old.has_dates and events["precision"].nunique() == 1:
        events = events.drop(columns="precision")  # the times themselves show it
    both = Log(user_ids, item_ids, events.reset_index(drop=True))
    users = both.events["user"].to_numpy()
    baskets = None
    if "basket" in events:
        baskets = pd.factorize(events["basket"].to_numpy() ^ (users.astype(np.uint64) << 32))[0]
    order = event_order(users, both.times, baskets, None)
    log = Log(user_ids, item_ids, events.take(order).reset_index(drop=True))
    return Joined(log, np.where(order < len(old.events), order, NEW))


def with_known_spellings(
    table: Table, roles: Roles, earlier: Log, case: LetterCase, notes: Notes
) -> Table:
    """Users and items get their stored case back. They and baskets get their leading zeros."""
    known = {roles.user: earlier.user_ids.to_series(), roles.item: earlier.item_ids.to_series()}
    known.pop(ROW, None)
    table = case.as_known(table, known)
    if roles.basket:
        known[roles.basket] = _stored_baskets_like(table[roles.basket], earlier)
    spelled = {
        column: spelled_as_known(table[column], ids, f"{table.name}, column '{column}'", notes)
        for column, ids in known.items()
    }
    return table.with_cells(table.cells.assign(**spelled))


def _stored_baskets_like(ids: pd.Series, earlier: Log) -> pd.Series:
    """The spellings of these ids, with or without leading zeros, that stored baskets have.

    Only digests of the stored baskets are kept, so each number is tried at each width.
    """
    ids = as_ids(ids.drop_duplicates())
    numbers = without_zeros(ids[ids.str.isdecimal()])
    spellings = pd.concat([numbers.str.zfill(width) for width in range(WIDEST_NUMBER)])
    spellings = spellings.drop_duplicates()
    return spellings[np.isin(basket_digests(spellings), earlier.events["basket"].unique())]


def _joined_by_dates(old: pd.DataFrame, new: pd.DataFrame, name: str, notes: Notes) -> pd.DataFrame:
    """Join dated events. One that both logs have keeps the more precise of its two times."""
    old = _with_precisions(old)
    new = _with_precisions(new)[old.columns]
    keys = ["user", "item", "time", "precision", *_basket_key(old), *_kind_key(old)]
    places = find_repeats(
        old[keys].assign(time=milliseconds(old["time"].to_numpy())),
        new[keys].assign(time=milliseconds(new["time"].to_numpy())),
    )
    is_new = places == NEW
    _check_times(old.drop(index=places[~is_new]), new[is_new], old["time"].to_numpy(), name, notes)
    is_finer = ~is_new & (new["precision"].to_numpy() < old["precision"].to_numpy()[places])
    for column in ("time", "precision"):
        old.loc[places[is_finer], column] = new[column].to_numpy()[is_finer]
    return pd.concat([old, new[is_new]])


def _with_precisions(events: pd.DataFrame) -> pd.DataFrame:
    if "precision" in events:
        return events.copy()
    return events.assign(precision=precisions_of(milliseconds(events["time"].to_numpy())))


def _check_times(
    unmatched: pd.DataFrame, new: pd.DataFrame, stored: np.ndarray, name: str, notes: Notes
) -> None:
    """Warn of times that do not go with the stored ones, whatever the cause."""
    if new.empty:
        return
    times = new["time"].to_numpy()
    if times.max() < stored.min():
        notes.warn(
            f"{name}: its events run {span(times)}, and so all lie before the earlier ones, which "
            f"run {span(stored)}. Check how its times are written."
        )
    inside = new.loc[times <= stored.max(), ["user", "item", "time"]].sort_values("time")
    if len(inside) < FEWEST_NEAR_REPEATS:
        return
    nearby = unmatched.loc[unmatched["time"] >= times.min() - DAY, ["user", "item", "time"]]
    pairs = pd.merge_asof(
        inside,
        nearby.assign(is_near=True).sort_values("time"),
        on="time",
        by=["user", "item"],
        tolerance=DAY / 2,  # type: ignore[arg-type]
        direction="nearest",
    )
    near = int(pairs["is_near"].notna().sum())
    if near >= max(FEWEST_NEAR_REPEATS, len(inside) / 2):
        notes.warn(
            f"{name}: {counted(near, 'event')} count as new, though the same user had the same "
            "item within hours of each in the earlier files. If these are the same events, with "
            "another time zone or basket, export the file as the earlier ones were."
        )


def _basket_key(old: pd.DataFrame) -> list[str]:
    return ["basket"] if "basket" in old and (old["basket"] >= STEPS_BELOW).all() else []


def _kind_key(old: pd.DataFrame) -> list[str]:
    return ["kind"] if "kind" in old else []


def _are_known(old: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """Which of the new events the old log has too, for events without dates."""
    keys = ["order"] if "order" in old else []
    keys += _basket_key(old)
    if not keys:
        return _overlap_in_order(old, new)
    columns = ["user", "item", *keys, *_kind_key(old)]
    return np.asarray(find_repeats(old[columns], new[columns]) != NEW)


def _overlap_in_order(old: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """Which new events repeat old ones, judged by the order of each user's items alone.

    They do if the new items begin with what the old ones end with, or lie within them.
    """
    old_rows, new_rows = (one.groupby("user").indices for one in (old, new))
    old_items = old["item"].to_numpy()
    new_items = new["item"].to_numpy()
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
