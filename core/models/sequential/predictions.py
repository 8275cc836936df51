"""Recommendations for every user, as one table."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import torch

from ...data.histories.histories import Histories
from ...data.histories.sequences import Sequences
from ...errors import InputError, offer
from ...learning.predict_options import PredictOptions
from ...tables import limits
from .scorer import SequenceScorer

USERS_AT_ONCE = 2048


def for_everyone(
    scorer: SequenceScorer, vectors: np.ndarray, options: PredictOptions
) -> pd.DataFrame:
    """The table that `predict` writes. A vector that is NaN is computed from the user's history."""
    histories = scorer.problem.histories
    sequences = Sequences.whole(histories)
    allowed = _allowed(histories, options)
    users = pd.concat([histories.users["id"], pd.Series(histories.strangers, dtype="str")])
    count = min(options.count, int(allowed.sum()))
    limits.check("--count", count * len(users), limits.ROWS, "rows of answers")
    best = np.empty((len(users), count), np.int32)
    scores = np.full(best.shape, np.nan, np.float32)
    best[len(sequences) :] = np.argsort(np.where(allowed, -histories.popularity, 1), kind="stable")[
        :count
    ]

    def answer(first: int) -> int:
        some = slice(first, min(first + USERS_AT_ONCE, len(sequences)))
        theirs = sequences[some]
        own = vectors[some].copy()
        lacking = np.flatnonzero(np.isnan(own[:, 0]))
        own[lacking] = scorer.user_vectors(theirs[lacking])
        passing = None if allowed.all() else allowed
        best[some], scores[some] = scorer.best(
            theirs, count, torch.from_numpy(own), passing, options.new_only
        )
        return int(some.stop)

    options.on_progress(
        answer(0), len(sequences)
    )  # by itself, as it makes the counts that all share
    # One thread counts while the other multiplies.
    with ThreadPoolExecutor(2) as pool:
        try:
            for done in pool.map(answer, range(USERS_AT_ONCE, len(sequences), USERS_AT_ONCE)):
                options.on_progress(done, len(sequences))
        finally:
            pool.shutdown(cancel_futures=True)
    rows, places = (scores != -np.inf).nonzero()
    items = histories.items[["id", "name"]].take(best[rows, places])
    table = {
        "user": users.array.take(rows),
        "rank": places + 1,
        "item": items["id"].array,
        "name": items["name"].array,
        "score": scores[rows, places],
    }
    return pd.DataFrame(table, copy=False)


def categories_of(histories: Histories) -> list[str]:
    return sorted(set(histories.items["category"].unique()) - {""})


def _allowed(histories: Histories, options: PredictOptions) -> np.ndarray:
    allowed = options.allows(histories.items)
    wanted = options.category
    if wanted is not None:
        known = categories_of(histories)
        alike = [name for name in known if name.casefold() == wanted.strip().casefold()]
        if not alike:
            remedy = offer(wanted, known) or "The run's items have no categories."
            raise InputError("--category", f"No item has the category '{wanted}'.", remedy)
        allowed &= histories.items["category"].isin(alike).to_numpy()
    if not allowed.any():
        raise InputError("The filters", "No item passes them all.", "Loosen one.")
    return allowed
