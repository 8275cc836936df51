"""Recommendations for some users or all, as one table."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import torch

from ...learning.predict_options import PredictOptions
from ...tables import limits
from ...tasks.next_item.lists.kinds import kind_of
from ...tasks.next_item.offers.columns import table_of_lists
from ...tasks.next_item.offers.filters import check_categories, passing, why_short
from .scorer import SequenceScorer

USERS_AT_ONCE = 2048


def for_users(scorer: SequenceScorer, vectors: np.ndarray, options: PredictOptions) -> pd.DataFrame:
    """The table that `predict` writes. A vector that is NaN is computed from the user's history."""
    problem = scorer.problem
    histories = problem.histories
    check_categories(histories.categories, options)
    scorer = scorer.of_list(kind_of(options.new_only, options.again_only))
    allowed = passing(histories, options)[: len(histories.items)]
    users = np.arange(len(histories.users) + len(histories.strangers))
    if options.subjects is not None:
        users = np.array(options.subjects, np.int64)
    count = min(options.count, int(allowed.sum()))
    limits.check("--count", count * len(users), limits.ROWS, "rows of answers")
    best = np.zeros((len(users), count), np.int32)
    scores = np.full(best.shape, np.nan, np.float32)
    chances = np.full(best.shape, np.nan, np.float32)
    is_stranger = users >= len(histories.users)
    popular = np.argsort(np.where(allowed, -histories.popularity, 1), kind="stable")
    best[is_stranger] = popular[:count]
    if options.again_only:
        scores[is_stranger] = -np.inf
    known = np.flatnonzero(~is_stranger)

    def answer(first: int) -> int:
        some = known[first : first + USERS_AT_ONCE]
        asked = problem.whole_cases(users[some])
        own = vectors[users[some]]
        lacking = np.flatnonzero(np.isnan(own[:, 0]))
        own[lacking] = scorer.user_vectors(problem.sequences(asked[lacking]))
        mask = None if allowed.all() else allowed
        listed = scorer.listed(asked, count, torch.from_numpy(own), mask)
        best[some], scores[some], chances[some] = listed
        return first + len(some)

    if count and len(known):
        _in_blocks(answer, len(known), options.on_progress)
    has_repeats = problem.allows_repeats and not options.new_only
    table = table_of_lists(histories, users, best, scores, chances, has_repeats)
    if options.again_only and scorer.lists:
        rows, places = (scores != -np.inf).nonzero()
        table["due"] = scorer.lists.evidence.due_dates(users[rows], best[rows, places])
    table.attrs["short"] = why_short((scores != -np.inf).sum(axis=1), allowed, options)
    return table


def _in_blocks(
    answer: Callable[[int], int], users: int, on_progress: Callable[[int, int], None]
) -> None:
    on_progress(answer(0), users)  # by itself, as it makes the counts that all share
    # One thread counts while the other multiplies.
    with ThreadPoolExecutor(2) as pool:
        try:
            for done in pool.map(answer, range(USERS_AT_ONCE, users, USERS_AT_ONCE)):
                on_progress(done, users)
        finally:
            pool.shutdown(cancel_futures=True)
