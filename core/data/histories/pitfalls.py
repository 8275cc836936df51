"""Warnings about data on which a score would mislead."""

from typing import Any

import numpy as np
import pandas as pd

from ...fixes import Fix
from ...recipes.data import ABOUT_THE_ITEMS, SequenceData
from ...tables import vocabulary
from ...tables.guessing.columns import describe_columns, overlap
from ...tables.guessing.histories.events import counters_of
from ...tables.ids import as_ids, is_among
from ...tables.notes import Notes
from ...tables.table import Table
from ...wording import counted, quoted
from .histories import Histories

MANY_TIES = 0.3
FEWEST_PAIRS = 20
WITH_THE_ITEMS = ("items", "items_read", *ABOUT_THE_ITEMS)
MOSTLY = 0.8
NEARLY_ALL = 0.95
SINCE = frozenset({"since", "from", "after", "to"})
GAP = frozenset({"prior", "previous", "prev", "last"})
TIES_WERE = {
    "file": "keep their order in the file",
    "reverse": "take the reverse of their order in the file",
    "shuffle": "were shuffled",
}


def check_order(
    histories: Histories, times: np.ndarray | None, data: SequenceData, table: Table, notes: Notes
) -> None:
    """Look for events whose order is an accident of how the file was written."""
    tied = np.diff(histories.events["user"].to_numpy()) == 0
    if times is not None:
        tied &= times[1:] == times[:-1]
    ties = int(tied.sum())
    total = len(histories.events)
    shuffled = times is not None and data.ties == "shuffle"
    if times is not None and ties:
        notes.add(
            f"{counted(ties, 'event')} ({ties / total:.0%}) had the same time as the user's "
            f"event before; they {TIES_WERE[data.ties]}."
        )
    if ties >= FEWEST_PAIRS and not shuffled and _in_id_order(histories, np.flatnonzero(tied)):
        if times is not None:
            notes.warn(
                "Events with the same time stand in id order, which a model learns as if it were "
                "behaviour.",
                Fix.setting("Shuffle events with the same time", ties="shuffle"),
            )
        else:
            dated = [column.name for column in describe_columns(table) if column.dates]
            notes.warn(
                "Each user's items stand in id order, so the file's order is hardly the order "
                "of events.",
                *(Fix.setting(f"Order them by {quoted([name])}", time=name) for name in dated[:3]),
            )
    taken = (data.user, data.item, data.time)
    invoices = [name for name in table.columns if vocabulary.says_only(name, vocabulary.BASKET)]
    invoices = [name for name in invoices if name not in taken and _groups_rows(table[name])]
    if not invoices and times is not None and FEWEST_PAIRS <= ties == total - len(histories.users):
        # As baskets, every history would be a single one, with nothing to come next.
        notes.warn(
            f"Within each history, {quoted([data.time])} never changes, so it orders nothing.",
            Fix.setting("Order the events as the file does", time=""),
        )
    elif invoices or (
        times is not None
        and ties >= FEWEST_PAIRS
        and ties > MANY_TIES * (total - len(histories.users))
    ):
        column = invoices[0] if invoices else data.time
        notes.warn(
            "Many events seem to come in baskets. Guessing the rest of a basket is far easier "
            "than guessing the next one, so the scores will look better than they are.",
            Fix.setting(f"Take each {quoted([column])} as one basket", basket=column),
        )


def check_gaps(table: Table, user: str, time: str | None, notes: Notes) -> None:
    """`days_since_prior_order` starts anew with each order, so it cannot order them."""
    if time and vocabulary.says(time, GAP) and vocabulary.says(time, SINCE):
        counters = [column.name for column in counters_of(table, describe_columns(table), user)]
        notes.warn(
            f"'{time}' seems to count from each event to the next, which does not order them.",
            *(Fix.setting(f"Order them by {quoted([name])}", time=name) for name in counters),
            Fix.setting("Order the events as the file does", time=""),
        )


def _groups_rows(values: pd.Series) -> bool:
    """Blanks are no basket, and to name such a column would drop their rows."""
    return bool((values != "").mean() > NEARLY_ALL) and not values.head(999).is_unique


def check_match(ids: pd.Index, items: Table, data: SequenceData, notes: Notes) -> None:
    key = str(data.item_id)
    listed = as_ids(items[key])
    repeated = int(listed.duplicated().sum())
    if repeated:
        notes.add(f"{items.name}: {counted(repeated, 'row')} repeated an id, and counted once.")
    unlisted = ids[~is_among(ids, listed)]
    if not unlisted.size:
        notes.add(f"{items.name} lists all {counted(len(ids), 'item')} in '{key}'.")
        return
    matched = len(ids) - len(unlisted)
    message = (
        f"{items.name} lists {matched:,} of {counted(len(ids), 'item')} in '{key}'; the others "
        f"keep their id as their name, such as '{unlisted[0]}'."
    )
    if matched < len(ids) / 2:
        without = dict.fromkeys(WITH_THE_ITEMS) | _joins_without_items(data)
        wanted = ids.to_series()
        better = [name for name in items.columns[:20] if overlap(wanted, items[name]) > 0.5]
        notes.warn(
            f"The ids hardly match: {message} Its own look like '{listed.iloc[0]}'.",
            *(Fix.setting(f"Take its ids from {quoted([name])}", item_id=name) for name in better),
            Fix.setting("Do without this table", **without),
        )
    else:
        notes.add(message)


def _joins_without_items(data: SequenceData) -> dict[str, Any]:
    rest = [join.model_dump(exclude_defaults=True) for join in data.joins if join.to != "items"]
    return {"joins": rest or None} if len(rest) < len(data.joins) else {}


def _in_id_order(histories: Histories, pairs: np.ndarray) -> bool:
    ids = histories.items["id"]
    items = histories.events["item"].to_numpy()
    orders = [ids.rank().to_numpy(), pd.to_numeric(ids, errors="coerce").to_numpy(float)]
    for place in orders:
        change = place[items[pairs + 1]] - place[items[pairs]]
        rising = int((change > 0).sum())
        falling = int((change < 0).sum())
        if rising + falling >= FEWEST_PAIRS and max(rising, falling) > MOSTLY * (rising + falling):
            return True
    return False
