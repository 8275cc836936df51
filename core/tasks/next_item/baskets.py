"""Baskets as a shop judges them: customer by customer, and repeats apart from new items."""

import numpy as np
import pandas as pd

from ...analysis.ranks import Ranks
from .breakdowns import is_repeat
from .problem import CUTOFF, Cases, NextItemProblem
from .scorers import best_columns


def repeats_listed(scores: np.ndarray, asked: Cases, problem: NextItemProblem) -> np.ndarray:
    """How many of each user's ten recommendations are repeats. A tie at the cut is left out."""
    sequences = problem.sequences(asked).had()
    is_seen = np.zeros(scores.shape, bool)
    is_seen[sequences.rows, sequences.items] = problem.allows_repeats
    if problem.allows_repeats and problem.bars_any:
        scores = scores.copy()
        problem.exclude_seen(scores, sequences)
    columns, best = best_columns(scores, CUTOFF + 1)
    bar = best[:, CUTOFF:] if best.shape[1] > CUTOFF else -np.inf
    return np.asarray((np.take_along_axis(is_seen, columns, 1) & (best > bar)).sum(axis=1))


def basket_scores(
    problem: NextItemProblem, cases: Cases, ranks: Ranks, repeats: np.ndarray
) -> pd.DataFrame:
    """A row each for all items, repeats and new ones. `repeats` is `repeats_listed` of each user.

    An item that a basket lists twice counts once.
    """
    lines = pd.DataFrame(
        {"user": cases.users, "item": cases.targets, "hit": ranks.places <= CUTOFF}
    ).assign(is_repeat=is_repeat(problem, cases))
    lines = lines.drop_duplicates(["user", "item"])
    users = np.unique(cases.users)
    length = min(CUTOFF, len(problem.histories.items))
    kinds = {
        "all": (lines, np.full(len(users), length)),
        "repeats": (lines[lines["is_repeat"]], repeats),
        "new": (lines[~lines["is_repeat"]], length - repeats),
    }
    rows = []
    for kind, (bought, listed) in kinds.items():
        by_user = bought.groupby("user")["hit"]
        hits = by_user.sum().reindex(users, fill_value=0)
        scores = {
            "customers": by_user.ngroups,
            "with_a_hit": by_user.any().mean(),
            "recall": by_user.mean().mean(),
            "precision": (hits[listed > 0] / listed[listed > 0]).mean(),
        }
        rows.append({"items": kind} | scores)
    return pd.DataFrame(rows)
