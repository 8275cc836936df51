"""Holding events out: each user's last ones, or everything after a moment in time.

A split has a row a user, of places in the events: training ends at `train_end`, validation runs
from `validation` to `validation_end`, and the test from `test` to the history's end. With a goal,
only the events that count are cases. `blending` is `validation` for more users, whom the blend's
interactions need.
"""

import numpy as np
import pandas as pd

from ...data.histories.histories import Histories
from ...errors import InputError
from ...tables.notes import Notes

MOST_VALIDATED = 10_000
MOST_BLENDED = 25_000
FEWEST_STEPS = 3


def by_last_events(histories: Histories) -> pd.DataFrame:
    """The last event or basket is the test, and the one before it the validation."""
    starts = histories.starts
    ends = histories.ends
    test = _last_step(histories, ends)
    validation = _last_step(histories, test)
    train_ends = np.minimum(before_lead_up(histories, validation), before_lead_up(histories, test))
    is_evaluated = (_last_step(histories, validation) >= starts) & (train_ends > starts)
    places = (train_ends, validation, test, test)
    return _split(*(np.where(is_evaluated, one, ends) for one in places))


def before_lead_up(histories: Histories, firsts: np.ndarray) -> np.ndarray:
    """For the steps that begin at these events, where the history ends that they are asked of."""
    if not histories.has_looks:
        return firsts
    steps = histories.steps
    earliest = np.full(steps[-1] + 1, steps[-1])
    counting = np.flatnonzero(histories.is_goal)
    np.minimum.at(earliest, steps[counting], steps[histories.lead_up_starts[counting]])
    return np.asarray(np.minimum(steps.searchsorted(earliest[steps[firsts]]), firsts))


def _last_step(histories: Histories, until: np.ndarray) -> np.ndarray:
    """Where the last step that counts before each place begins. It may be another user's, or -1."""
    events = until - 1
    if histories.has_goal:
        counting = np.append(-1, np.flatnonzero(histories.is_goal))
        events = counting[np.maximum(counting.searchsorted(until) - 1, 0)]
    steps = histories.steps
    return np.where(events >= 0, steps.searchsorted(steps[events.clip(min=0)]), -1)


def by_time(histories: Histories, share: float, notes: Notes) -> pd.DataFrame:
    """The latest events are the test period, and those before them the validation period.

    In each period, a user's last event or basket is predicted from all that the user had before it.
    """
    steps = histories.steps
    starts = histories.starts
    ends = histories.ends
    times = histories.events["time"]
    if times.isna().any():
        what = "A split by time needs a column of dates or timestamps."
        raise InputError("settings.split", what, "Name one as the time, or use split = 'last'.")
    if histories.has_baskets:
        # A basket belongs to the period in which it, and all before it, ended.
        times = times.groupby(steps).transform("max").groupby(histories.events["user"]).cummax()
    boundaries = np.quantile(times, [1 - 2 * share, 1 - share], method="higher")
    if not times.min() < boundaries[0] < boundaries[1]:
        what = "Too many events share a time to form three periods."
        raise InputError("settings.split", what, "Raise held_out, or use split = 'last'.")
    first, second = (
        f"{pd.Timestamp(boundary, unit='s'):%Y-%m-%d %H:%M}" for boundary in boundaries
    )
    notes.add(f"Training ends at {first}, and the test period begins at {second} (UTC).")
    train_ends, period_ends = (
        starts + np.add.reduceat(times.to_numpy() < boundary, starts, dtype=np.int64)
        for boundary in boundaries
    )

    def last_step(since: np.ndarray, until: np.ndarray) -> np.ndarray:
        """Where each user's last step in a period begins; `until` if there is none to predict."""
        begins = _last_step(histories, until)
        is_in_period = begins >= since
        has_history = before_lead_up(histories, begins) > starts
        return np.where(is_in_period & has_history, begins, until)

    validation = last_step(train_ends, period_ends)
    test = last_step(period_ends, ends)
    if (validation == period_ends).all() or (test == ends).all():
        what = "In one of the two held-out periods, no user has an earlier event to go by."
        raise InputError("settings.split", what, "Raise held_out, or use split = 'last'.")
    return _split(train_ends, validation, period_ends, test)


def _split(
    train_ends: np.ndarray, validation: np.ndarray, validation_ends: np.ndarray, test: np.ndarray
) -> pd.DataFrame:
    validated = np.random.default_rng(0).permutation(np.flatnonzero(validation < validation_ends))

    def of_some_users(most: int) -> np.ndarray:
        firsts = validation.copy()
        firsts[validated[most:]] = validation_ends[validated[most:]]  # an empty range
        return firsts

    columns = ("train_end", "validation", "validation_end", "test", "blending")
    watched = of_some_users(MOST_VALIDATED)
    places = (train_ends, watched, validation_ends, test, of_some_users(MOST_BLENDED))
    return pd.DataFrame(dict(zip(columns, places, strict=True)))
