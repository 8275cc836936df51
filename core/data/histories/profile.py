"""What prepared histories look like, in counts and small tables."""

from typing import Any

import numpy as np
import pandas as pd

from .histories import Histories

MOST_BARS = 60


def summarise_histories(histories: Histories) -> dict[str, Any]:
    times = histories.events["time"]
    span = (
        [_moment(t).isoformat() for t in (times.min(), times.max())]
        if times.notna().all()
        else None
    )
    return {
        "users": len(histories.users),
        "items": len(histories.items),
        "events": len(histories.events),
        "median_history": float(np.median(histories.lengths)),
        "repeats": histories.repeats,
        "span": span,
    }


def ties(histories: Histories) -> int:
    events = histories.events
    return int(((events["user"].diff() == 0) & (events["time"].diff() == 0)).sum())


def history_lengths(histories: Histories) -> pd.DataFrame:
    """How many users have 1, 2, 3-4, 5-8, ... events."""
    tiers = np.bincount(np.ceil(np.log2(histories.lengths)).astype(np.int64))
    labels = [str(2**t) if t < 2 else f"{2 ** (t - 1) + 1}-{2**t}" for t in range(len(tiers))]
    table = pd.DataFrame({"events in the history": labels, "users": tiers})
    return table.iloc[int(np.flatnonzero(tiers)[0]) :]


def top_items(histories: Histories, most: int = 15) -> pd.DataFrame:
    return histories.items.assign(events=histories.popularity).nlargest(most, "events")


def events_over_time(histories: Histories) -> pd.DataFrame | None:
    times = histories.events["time"].to_numpy()
    if np.isnan(times).any() or times.min() == times.max():
        return None
    counts, edges = np.histogram(times, MOST_BARS)
    return pd.DataFrame({"from": [_moment(edge) for edge in edges[:-1]], "events": counts})


def _moment(seconds: float) -> pd.Timestamp:
    return pd.Timestamp(np.datetime64(round(seconds), "s"))


def user_table(histories: Histories) -> pd.DataFrame:
    """Each user's number of events, and the category of the last item."""
    last = histories.items["category"].take(histories.item_of[histories.ends - 1]).array
    ids = histories.users["id"]
    return pd.DataFrame(
        {"id": ids, "name": ids, "last category": last, "events": histories.lengths}
    )
