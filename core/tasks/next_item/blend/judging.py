"""What each signal of a blend adds to the test score."""

from typing import Any

import numpy as np

from ....analysis.intervals import gains, mean_score
from ....analysis.ranks import Ranks
from ....learning.stages import untracked
from ..problem import METRIC, Cases, NextItemProblem
from ..ranking.blocks import Block, tiled
from ..ranking.top import Top
from ..scorers import Factored, Reranked
from .blend import Blend
from .fitting import Candidates, candidates_of, likeliest_weights
from .reranking import scorer_with
from .shortlist import TOGETHER

MOST_TESTED = 5000


def what_each_adds(
    model: Factored, blend: Blend, validation: Candidates, problem: NextItemProblem
) -> list[dict[str, Any]]:
    """The NDCG that is lost when the weights are fitted again without each signal.

    The interactions come last, with what they add to the weighted sum.
    """
    cases = problem.cases("test").of_some_users(MOST_TESTED)
    test = candidates_of(model, blend, cases, problem)
    without: dict[str, np.ndarray] = {}
    for signal in dict.fromkeys(signal for signal, _ in validation.terms):
        rest = validation.only([term for term in validation.terms if term[0] != signal])
        without[signal] = test.tally(likeliest_weights(rest, blend.weights), cases)
    summed = test.tally(blend.weights, cases)
    rows = gains(summed, without, mean_score)
    scorer = scorer_with(model, blend, problem)
    if isinstance(scorer, Reranked):
        with untracked():
            reranked = _reranked_tally(scorer, test, test.scores(blend.weights), cases, problem)
        rows += gains(reranked, {TOGETHER: summed}, mean_score)
    return rows


def _reranked_tally(
    scorer: Reranked, test: Candidates, sums: np.ndarray, cases: Cases, problem: NextItemProblem
) -> np.ndarray:
    """The candidates hold each user's shortlist."""
    shortlists = Top.ordered(test.items, sums).first(scorer.places)

    def earned(block: Block) -> np.ndarray:
        theirs = shortlists.of_users(test.users.searchsorted(block.asked.users))
        top = scorer.rescored(block.asked, scorer.factored.users(block.asked), theirs)
        return Ranks.from_places(top.of_users(block.rows).places_of(block.targets)).by_case(METRIC)

    some = cases[np.flatnonzero(np.isin(cases.users, test.users))]
    return cases.tally(some.users, np.concatenate([*tiled(earned, some, problem, scorer.factored)]))
