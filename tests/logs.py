"""Logs in which not every row is a fresh, positive choice."""

import numpy as np
import pandas as pd

START = pd.Timestamp("2024-01-01 09:00:07")
ITEMS = 200
FLOP = "flop"


def random_log(users=80, length=8, seed=0):
    """Everyone meets items at random, two days apart, and none twice."""
    rng = np.random.default_rng(seed)
    rows = [
        (f"u{user}", f"i{item}", START + pd.Timedelta(days=2 * step, minutes=user))
        for user in range(users)
        for step, item in enumerate(rng.choice(ITEMS, length, replace=False))
    ]
    return pd.DataFrame(rows, columns=["user", "item", "time"])


def rated_log(users=80, column="rating"):
    """All but every tenth user have also met one item, and rated it 1."""
    log = random_log(users)
    rng = np.random.default_rng(1)
    log[column] = rng.choice([2, 3, 4, 5], len(log), p=[0.05, 0.1, 0.4, 0.45])
    flops = log.groupby("user").sample(random_state=0)
    flops = flops[~flops["user"].str.endswith("0")]
    flops = flops.assign(item=FLOP, time=flops["time"] - pd.Timedelta(hours=5), **{column: 1})
    return pd.concat([log, flops]).sort_values("time")


def funnel_log(users=80, kinds=("view", "cart", "purchase"), column="event", gap="20s"):
    """Each random item goes through all the kinds."""
    log = random_log(users, 6)
    steps = [
        log.assign(time=log["time"] + step * pd.Timedelta(gap), **{column: kind})
        for step, kind in enumerate(kinds)
    ]
    return pd.concat(steps).sort_values("time")


def doubled_log(users=80):
    log = random_log(users)
    return pd.concat([log, log.sample(frac=0.2, random_state=0)])


def as_file(log):
    return {"e.csv": log.to_csv(index=False)}
