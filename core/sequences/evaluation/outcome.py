"""Testing a scorer beside the baselines: the figures and tables that a run stores."""

from typing import Any

import numpy as np
import pandas as pd

from ...analysis.intervals import compare, mean_score, row_hashes, tally_table
from ...analysis.results import MODEL
from .baselines import baseline_scorers
from .breakdowns import breakdown, not_evaluated
from .problem import CUTOFF, Cases, SequenceProblem
from .ranking import Ranks, Scorer, rank

METRIC = f"ndcg@{CUTOFF}"


def validate_baselines(problem: SequenceProblem) -> dict[str, float]:
    cases = problem.cases("validation")
    return {
        name: rank(scorer, cases, problem).metrics()[METRIC]
        for name, scorer in baseline_scorers(problem).items()
    }


def evaluate(
    scorer: Scorer, problem: SequenceProblem
) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    cases, cutoffs = problem.cases("test"), problem.settings.cutoffs
    scorers = {MODEL: scorer} | baseline_scorers(problem)
    ranks = {name: rank(one, cases, problem) for name, one in scorers.items()}
    tallies = {name: _tally(found, cases) for name, found in ranks.items()}
    tested = {name: found.metrics(cutoffs) for name, found in ranks.items()}
    left_out = not_evaluated(problem)
    summary = {
        "validation": rank(scorer, problem.cases("validation"), problem).metrics(cutoffs),
        "test": tested.pop(MODEL),
        "baselines": tested,
        "seen_items_excluded": not problem.allows_repeats,
        "not_evaluated": len(left_out),
    }
    predictions = _predictions(problem, cases, ranks[MODEL])
    tables = {
        "tally": tally_table(_user_hashes(problem, cases, predictions), tallies[MODEL]),
        "predictions": predictions,
        "breakdown": breakdown(problem, cases, ranks),
        "not_evaluated": left_out,
    }
    return summary | compare(tallies, mean_score), tables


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
