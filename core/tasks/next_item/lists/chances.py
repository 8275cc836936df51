"""The chance that a listed item is in its user's next basket, or is their next item.

A score orders one user's items, but says nothing of how much that user will have. So the chance is
a logistic function of the item's standing in the list, and of the user's habits.

A held-out basket is easier to guess than a real one, since the model has learned from other users'
later baskets. The term `foresight` takes up that advantage, and is 0 for a list that is made today.
"""

import numpy as np
from scipy.special import logsumexp

from ....analysis.calibration import Logistic, fit_logistic
from ..problem import Cases, NextItemProblem
from ..ranking.top import Top
from .held_out import HeldOut

RIVALS = 20  # an item's standing is its share of a softmax over a list's first so many
# A stored run names its weights by these terms, so a term must keep its meaning for good.
TERMS = ("share", "level", "basket size", "variety", "baskets", "days away", "foresight")


def fit_chances(held_out: HeldOut, top: Top) -> Logistic | None:
    """`top` has each user's first `RIVALS`. None if all lists are empty."""
    is_listed = top.is_filled
    if not is_listed.any():
        return None
    values = _terms(held_out.problem, held_out.asked, top.scores, top.scores)[is_listed]
    by_share = np.array([term == "share" for term in TERMS], float)
    return fit_logistic(values, held_out.hits(top)[is_listed], centre=by_share)


def chances_of(
    fitted: Logistic, problem: NextItemProblem, asked: Cases, scores: np.ndarray, rivals: np.ndarray
) -> np.ndarray:
    """For each user's row of `scores`. `rivals` are their list's first scores, without filters."""
    chances = fitted.chances(_terms(problem, asked, scores, rivals))
    if not problem.histories.has_baskets:  # only one item can come next
        first = rivals[:, :RIVALS]
        of_rivals = fitted.chances(_terms(problem, asked, first, rivals)) * (first > -np.inf)
        chances /= of_rivals.sum(axis=1, keepdims=True).clip(min=1)
    return np.where(scores > -np.inf, chances, np.nan)


def _terms(
    problem: NextItemProblem, asked: Cases, scores: np.ndarray, rivals: np.ndarray
) -> np.ndarray:
    """(users, places, terms)."""
    histories = problem.histories
    sequences = problem.sequences(asked)
    had = sequences.counting()
    distinct = had.as_matrix(np.ones(len(had.items)), len(histories.known_items))
    distinct.sum_duplicates()
    baskets = histories.steps[asked.ends - 1] - histories.steps[asked.starts] + 1
    away = sequences.last(1).days_ago
    level = np.nan_to_num(logsumexp(rivals[:, :RIVALS], axis=1), neginf=0)
    of_users = [
        level,
        np.log((had.lengths + 1) / (baskets + 1)),
        np.log((np.diff(distinct.indptr) + 1) / (had.lengths + 1)),
        np.log(baskets),
        np.zeros(len(asked)) if away is None else np.log1p(away),
        np.zeros(len(asked)) if sequences.now is None else problem.trained_after(sequences.now),
    ]
    shares = np.where(scores > -np.inf, scores - level[:, None], 0)
    return np.stack(np.broadcast_arrays(shares, *(one[:, None] for one in of_users)), axis=2)
