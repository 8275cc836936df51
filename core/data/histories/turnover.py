"""Whether items come and go so quickly that a list is soon out of date, as on a news site."""

import numpy as np

from .histories import Histories

LATEST = 0.1  # of the events
FEWEST_EVENTS = 100
# Shops and film sites have up to 0.13, and a news site 0.8.
QUICK = 0.3


def about_quick_turnover(histories: Histories) -> str | None:
    """None unless it is quick."""
    if histories.times is None:
        return None
    is_latest = histories.times > np.quantile(histories.times, 1 - LATEST)
    if is_latest.sum() < FEWEST_EVENTS:
        return None
    counts = np.bincount(histories.item_of)
    latest = np.bincount(histories.item_of[is_latest], minlength=len(counts))
    share = latest[latest == counts].sum() / is_latest.sum()
    # All of a rare item's events can be among the latest by chance.
    by_chance = counts @ is_latest.mean() ** counts / is_latest.sum()
    if share - by_chance < QUICK:
        return None
    return (
        f"Items come and go quickly here: {share:.0%} of the latest tenth of the events are of "
        "items that nobody had before."
    )
