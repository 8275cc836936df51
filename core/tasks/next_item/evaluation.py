"""Testing a scorer beside the baselines: the figures and tables that a run stores."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...analysis.intervals import compare, mean_score, row_hashes, tally_table
from ...analysis.results import ALONE, MODEL, WITHOUT_FEATURES
from .baselines import baseline_scorers
from .baskets import basket_scores, repeats_listed
from .breakdowns import breakdown, not_evaluated
from .problem import CUTOFF, Cases, SequenceProblem
from .ranking import Ranks, Scorer, rank

METRIC = f"ndcg@{CUTOFF}"
BY_CUSTOMER = [("hit", "with_a_hit"), ("recall", "recall"), ("precision", "precision")]


def validate_baselines(problem: SequenceProblem) -> dict[str, float]:
    cases = problem.cases("validation")
    return {
        name: rank(scorer, cases, problem).metrics()[METRIC]
        for name, scorer in baseline_scorers(problem).items()
    }


def evaluate(
    scorer: Scorer,
    problem: SequenceProblem,
    alone: Scorer | None = None,
    without_features: Scorer | None = None,
) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    """`scorer` is what the run answers with, and `alone` its model if that is a blend."""
    cases = problem.cases("test")
    scorers = {MODEL: scorer} | ({ALONE: alone} if alone else {}) | baseline_scorers(problem)
    found = {name: _scored(one, cases, problem) for name, one in scorers.items()}
    ranks = {name: one.ranks for name, one in found.items()}
    tallies = {name: _tally(one, cases) for name, one in ranks.items()}
    tested = {name: one.metrics for name, one in found.items()}
    left_out = not_evaluated(problem)
    summary = {
        "validation": _scored(scorer, problem.cases("validation"), problem).metrics,
        "test": (test := tested.pop(MODEL)),
        "alone": tested.pop(ALONE, test),
        "baselines": tested,
        "seen_items_excluded": not problem.allows_repeats,
        "not_evaluated": len(left_out),
    }
    if without_features:
        ranks[WITHOUT_FEATURES] = rank(without_features, cases, problem)
    predictions = _predictions(problem, cases, ranks[MODEL])
    tables = {
        "tally": tally_table(_user_hashes(problem, cases, predictions), tallies[MODEL]),
        "predictions": predictions,
        "breakdown": breakdown(problem, cases, ranks),
        "not_evaluated": left_out,
    }
    if problem.histories.has_baskets:
        own = found[MODEL].baskets.set_index("items")
        summary["baskets"] = own.astype(object).where(own.notna(), None).to_dict("index")
        tables["baskets"] = pd.concat(
            one.baskets.assign(method=name) for name, one in found.items()
        )
    return summary | compare(tallies, mean_score), tables


class _Scored(NamedTuple):
    ranks: Ranks
    metrics: dict[str, float]
    baskets: pd.DataFrame  # empty without baskets


def _scored(scorer: Scorer, cases: Cases, problem: SequenceProblem) -> _Scored:
    cutoffs = problem.settings.cutoffs
    repeats = []
    if not problem.histories.has_baskets:
        ranks = rank(scorer, cases, problem)
        return _Scored(ranks, ranks.metrics(cutoffs), pd.DataFrame())

    def counting_repeats(asked: Cases) -> np.ndarray:
        scores = scorer(asked)
        repeats.append(repeats_listed(scores, asked, problem))
        return scores

    ranks = rank(counting_repeats, cases, problem)
    baskets = basket_scores(problem, cases, ranks, np.concatenate(repeats))
    overall = {f"basket_{name}@{CUTOFF}": float(baskets[column][0]) for name, column in BY_CUSTOMER}
    return _Scored(ranks, overall | ranks.metrics(cutoffs), baskets)


def _predictions(problem: SequenceProblem, cases: Cases, ranks: Ranks) -> pd.DataFrame:
    histories = problem.histories
    items = histories.items.iloc[cases.targets]
    return pd.DataFrame(
        {
            "user": histories.users["id"].iloc[cases.users].array,
            "history": cases.ends - cases.starts,
            "next item": items["id"].array,
            "name": items["name"].array,
            "rank": ranks.full,
        }
    )


def _user_hashes(problem: SequenceProblem, cases: Cases, predictions: pd.DataFrame) -> np.ndarray:
    """For each tested user, a hash of what had to be predicted, and among which items."""
    questions = predictions[["user", "history", "next item"]].assign(
        items=len(problem.histories.items), repeats=problem.allows_repeats
    )
    _, first_cases = np.unique(cases.users, return_index=True)
    return np.add.reduceat(row_hashes(questions), first_cases)


def _tally(ranks: Ranks, cases: Cases) -> np.ndarray:
    """Each user's total gain and number of cases: a basket's items rise and fall together."""
    _, users = np.unique(cases.users, return_inverse=True)
    return np.column_stack([np.bincount(users, ranks.gains), np.bincount(users)])
