"""How a run's answers would have done on events that came later."""

import numpy as np
import pandas as pd

from ...analysis.results import MODEL
from .baselines import baseline_scorers
from .problem import CUTOFF, Cases, SequenceProblem
from .ranking import Ranks, Scorer, rank


def backtest(
    scorer: Scorer, problem: SequenceProblem, outcomes: pd.DataFrame
) -> dict[str, dict[str, float]]:
    """By method. The baselines count all stored events, and an unknown item is a miss for all."""
    histories = problem.histories
    users = pd.Index(histories.users["id"]).get_indexer(pd.Index(outcomes["id"])).astype(np.int64)
    items = (
        pd.Index(histories.items["id"]).get_indexer(pd.Index(outcomes["answer"])).astype(np.int64)
    )
    if not len(users):
        return {}
    cases = Cases(users, histories.starts[users], histories.ends[users], items)
    known = np.flatnonzero(items >= 0)
    found = {}
    for name, one in ({MODEL: scorer} | baseline_scorers(problem.on_everything())).items():
        ranks = np.full(len(cases), np.inf)
        if len(known):
            ranks[known] = rank(one, cases[known], problem).full
        hits = pd.Series(ranks <= CUTOFF)
        found[name] = {
            "cases": len(np.unique(users)),
            f"hit@{CUTOFF}": float(hits.mean()),
            f"ndcg@{CUTOFF}": float(Ranks(ranks, ranks).gains.mean()),
        }
        if histories.has_baskets:
            found[name][f"basket_hit@{CUTOFF}"] = float(hits.groupby(users).any().mean())
    return found
