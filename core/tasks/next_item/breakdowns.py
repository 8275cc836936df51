"""The test score for parts of the cases, and the users who have no case."""

from typing import Any

import numpy as np
import pandas as pd

from ...analysis.ranks import Ranks
from .problem import HIT, METRIC, Cases, NextItemProblem

HISTORY_BOUNDS = [0, 2, 5, 10, 20, 50, 200, np.inf]
HISTORY_NAMES = ["1-2", "3-5", "6-10", "11-20", "21-50", "51-200", "over 200"]
POPULARITY_NAMES = ["never in training", "rare", "middling", "popular"]


def breakdown(problem: NextItemProblem, cases: Cases, ranks: dict[str, Ranks]) -> pd.DataFrame:
    """A row for each way to part the cases, each of its groups, and each method."""
    repeated = is_repeat(problem, cases).astype(np.int64)
    ways: dict[str, Any] = {
        "history length": pd.cut(cases.ends - cases.starts, HISTORY_BOUNDS, labels=HISTORY_NAMES),
        "item popularity": pd.Categorical.from_codes(
            _popularity_tiers(problem.training_counts)[cases.targets], pd.Index(POPULARITY_NAMES)
        ),
        "new or repeat": pd.Categorical.from_codes(repeated, pd.Index(["new", "repeat"])),
    }
    rows = []
    for way, groups in ways.items():
        for group in groups.categories:
            members = np.asarray(groups == group)
            if members.any():
                rows += [
                    {"by": way, "group": group, "cases": int(members.sum()), "method": name}
                    | {metric: found.by_case(metric)[members].mean() for metric in (HIT, METRIC)}
                    for name, found in ranks.items()
                ]
    return pd.DataFrame(rows)


def not_evaluated(problem: NextItemProblem) -> pd.DataFrame:
    histories = problem.histories
    left_out = problem.split["test"].to_numpy() == histories.ends
    reasons = np.full(len(left_out), "too short a history", dtype=object)
    if histories.has_goal:
        reasons[:] = "too few events that count"
    if problem.settings.split == "time":
        is_absent = problem.split["validation_end"].to_numpy() == histories.ends
        reasons[is_absent] = "no event in the test period"
    table = {"user": histories.users["id"], "events": histories.lengths, "reason": reasons}
    return pd.DataFrame(table).iloc[np.flatnonzero(left_out)]


def _popularity_tiers(counts: np.ndarray) -> np.ndarray:
    """Rare, middling and popular items each make up about a third of the training events."""
    ascending = np.sort(counts)
    running = np.cumsum(ascending)
    bounds = ascending[running.searchsorted(running[-1] * np.array([1, 2]) / 3)]
    return np.asarray(np.searchsorted([0, *bounds], counts))


def is_repeat(problem: NextItemProblem, cases: Cases) -> np.ndarray:
    # The cases of one basket share their history, so it is looked through once a user.
    _, firsts, case_rows = np.unique(cases.users, return_index=True, return_inverse=True)
    sequences = problem.sequences(cases[firsts]).had()
    had = sequences.as_matrix(np.ones(len(sequences.items)), len(problem.histories.known_items))
    had.sum_duplicates()
    return np.asarray(had[case_rows, cases.targets] > 0)
