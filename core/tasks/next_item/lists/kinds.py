"""The three lists that a user can get, and which items may stand in each."""

from typing import Literal

import numpy as np

from ....data.histories.sequences import Sequences
from ..problem import NextItemProblem

ListKind = Literal["next", "new", "again"]
LIST_NAMES: dict[ListKind, str] = {
    "next": "What comes next",
    "new": "New to them",
    "again": "Due again",
}
HORIZON = 30  # the days within which a listed user is taken to come back
# A hit is among so many first places. The words follow "it was".
FIRST_PLACES = {10: "among the first ten", 3: "among the first three", 1: "the very first"}
# The tables of a run's test.
SCORES = "lists"
RELIABILITY = "reliability"


def kind_of(new_only: bool, again_only: bool) -> ListKind:
    return "new" if new_only else "again" if again_only else "next"


def kinds_of(problem: NextItemProblem) -> list[ListKind]:
    """Without repeats, the ordinary list is the new one, and nothing is due again."""
    return list(LIST_NAMES) if problem.allows_repeats else ["next"]


def keep_to_list(
    kind: ListKind, scores: np.ndarray, sequences: Sequences, problem: NextItemProblem
) -> None:
    """The score of each item that may not stand in a history's list becomes -inf."""
    if kind == "new":
        sequences.mask_seen(scores)
        return
    if kind == "again":
        had = sequences.counting()
        is_scored = had.items < scores.shape[1]
        entries = had.rows[is_scored], had.items[is_scored]
        kept = scores[entries]
        scores.fill(-np.inf)
        scores[entries] = kept
    problem.exclude_seen(scores, sequences)
