"""Testing scorers of next items beside the baselines: the figures and tables that a run stores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...analysis.evaluation import Evaluation, Scored, compare_methods
from ...analysis.intervals import row_hashes
from ...analysis.ranks import Ranks
from ...analysis.results import ALONE, MODEL, WITHOUT_FEATURES
from ...learning.stages import part, stage, tracked, untracked
from .baselines import baseline_scorers
from .baskets import basket_scores, repeats_listed
from .breakdowns import breakdown, not_evaluated
from .problem import CUTOFF, HIT, METRIC, Cases, NextItemProblem, goal_results
from .ranking.ranks import ItemRanks, rank, rank_for_the_test
from .scorers import Factored, Reranked, Scorer

WITH_SEEN = f"{METRIC}_with_seen"
BY_CUSTOMER = [("hit", "with_a_hit"), ("recall", "recall"), ("precision", "precision")]


def validate_baselines(problem: NextItemProblem) -> dict[str, float]:
    cases = problem.cases("validation")
    return {
        name: rank(scorer, cases, problem).metrics()[METRIC]
        for name, scorer in tracked(baseline_scorers(problem).items())
    }


def evaluate(problem: NextItemProblem, scorers: Mapping[str, Scorer]) -> Evaluation:
    """`scorers` has MODEL, and ALONE if that is a blend. The baselines are added.

    WITHOUT_FEATURES, if it is there, shows in the breakdown only.
    """
    cases = problem.cases("test")
    validation = problem.cases("validation")
    methods = {name: scorer for name, scorer in scorers.items() if name != WITHOUT_FEATURES}
    methods |= baseline_scorers(problem)
    with part(0, 2):
        found = _all_tested(methods, cases, problem)
    with part(1, 2):
        validated = _tested(scorers[MODEL], validation, problem)
    ranks = {name: one.ranks.full for name, one in found.items()}
    predictions = _predictions(problem, cases, ranks[MODEL])
    evaluation = compare_methods(
        test={name: one.scored for name, one in found.items()},
        validation=validated.scored,
        questions=_user_hashes(problem, cases, predictions),
    )
    if WITHOUT_FEATURES in scorers:
        with stage("features"):
            ranks[WITHOUT_FEATURES] = rank(scorers[WITHOUT_FEATURES], cases, problem).full
    left_out = not_evaluated(problem)
    summary: dict[str, Any] = {
        "alone": found.get(ALONE, found[MODEL]).scored.metrics,
        "seen_items_excluded": not problem.allows_repeats,
        "not_evaluated": len(left_out),
    }
    tables = {
        "predictions": predictions,
        "breakdown": breakdown(problem, cases, ranks),
        "not_evaluated": left_out,
    }
    goal = goal_results(problem)
    if goal:
        summary["goal"] = goal.model_dump()
    if problem.histories.has_baskets:
        own = found[MODEL].baskets.set_index("items")
        summary["baskets"] = own.astype(object).where(own.notna(), None).to_dict("index")
        tables["baskets"] = pd.concat(
            one.baskets.assign(method=name) for name, one in found.items()
        )
    return evaluation.extended(summary, tables)


def backtest(
    scorer: Scorer, problem: NextItemProblem, outcomes: pd.DataFrame
) -> dict[str, dict[str, float]]:
    """By method, the scores on events that came later.

    The baselines count all stored events, and an unknown item is a miss for every method.
    """
    if outcomes.empty:
        return {}
    histories = problem.histories
    users = _places_of(outcomes["id"], histories.users)
    items = _places_of(outcomes["answer"], histories.items)
    cases = Cases(users, histories.starts[users], histories.ends[users], items)
    known = np.flatnonzero(items >= 0)
    methods = {MODEL: scorer} | baseline_scorers(problem.on_everything())
    found = {}
    for name, method in methods.items():
        places = np.full(len(cases), np.inf)
        if len(known):
            places[known] = rank(method, cases[known], problem).full.places
        scores = Ranks.from_places(places).metrics([HIT, METRIC])
        if histories.has_baskets:
            has_a_hit = pd.Series(places <= CUTOFF).groupby(users).any()
            scores[f"basket_{HIT}"] = float(has_a_hit.mean())
        found[name] = {"cases": len(np.unique(users))} | scores
    return found


def _places_of(ids: pd.Series, table: pd.DataFrame) -> np.ndarray:
    """Each id's row in the table, or -1."""
    return np.asarray(pd.Index(table["id"]).get_indexer(pd.Index(ids)), np.int64)


class _Tested(NamedTuple):
    ranks: ItemRanks
    scored: Scored
    baskets: pd.DataFrame  # empty without baskets


def _all_tested(
    methods: Mapping[str, Scorer], cases: Cases, problem: NextItemProblem
) -> dict[str, _Tested]:
    model = methods[MODEL]
    if problem.histories.has_baskets or not isinstance(model, Factored | Reranked):
        found = {name: _tested(scorer, cases, problem) for name, scorer in tracked(methods.items())}
    else:
        with_products = model.factored.is_blend_of(methods.get(ALONE))
        both = rank_for_the_test(model, cases, problem, with_products)
        ranks = dict(zip((MODEL, ALONE), both, strict=False))
        with untracked():  # the baselines take next to no time
            found = {
                name: _summed_up(ranks.get(name) or rank(scorer, cases, problem), cases, problem)
                for name, scorer in methods.items()
            }
    with untracked():
        return {name: _with_seen(found[name], one, cases, problem) for name, one in methods.items()}


def _tested(scorer: Scorer, cases: Cases, problem: NextItemProblem) -> _Tested:
    repeats = []

    def counting_repeats(asked: Cases) -> np.ndarray:
        scores = scorer(asked)
        repeats.append(repeats_listed(scores, asked, problem))
        return scores

    has_baskets = problem.histories.has_baskets
    ranks = rank(counting_repeats if has_baskets else scorer, cases, problem)
    return _summed_up(ranks, cases, problem, repeats)


def _summed_up(
    ranks: ItemRanks, cases: Cases, problem: NextItemProblem, repeats: Sequence[np.ndarray] = ()
) -> _Tested:
    metrics = {}
    baskets = pd.DataFrame()
    if problem.histories.has_baskets:
        baskets = basket_scores(problem, cases, ranks.full, np.concatenate(repeats))
        for name, column in BY_CUSTOMER:
            metrics[f"basket_{name}@{CUTOFF}"] = float(baskets[column][0])
    metrics |= ranks.metrics(problem.settings.cutoffs)
    tally = cases.tally(cases.users, ranks.full.by_case(METRIC))
    return _Tested(ranks, Scored(metrics, tally), baskets)


def _with_seen(tested: _Tested, scorer: Scorer, cases: Cases, problem: NextItemProblem) -> _Tested:
    """With the score when seen items stay in the ranking, as in many papers."""
    ranks = tested.ranks.with_seen or _ranked_again(tested.ranks.full, scorer, cases, problem)
    score = float(ranks.by_case(METRIC).mean())
    metrics = {**tested.scored.metrics, WITH_SEEN: score}
    return tested._replace(scored=replace(tested.scored, metrics=metrics))


def _ranked_again(ranks: Ranks, scorer: Scorer, cases: Cases, problem: NextItemProblem) -> Ranks:
    places = ranks.places.copy()
    # Seen items only push a target down, unless it is one of them. So few need another look.
    open_cases = np.flatnonzero((places <= CUTOFF) | np.isinf(places))
    if len(open_cases) and not problem.allows_repeats:
        places[open_cases] = rank(scorer, cases[open_cases], problem.allowing_repeats()).full.places
    return Ranks.from_places(places)


def _predictions(problem: NextItemProblem, cases: Cases, ranks: Ranks) -> pd.DataFrame:
    histories = problem.histories
    items = histories.items.iloc[cases.targets]
    return pd.DataFrame(
        {
            "user": histories.users["id"].iloc[cases.users].array,
            "history": cases.ends - cases.starts,
            "next item": items["id"].array,
            "name": items["name"].array,
            "rank": ranks.places,
        }
    )


def _user_hashes(problem: NextItemProblem, cases: Cases, predictions: pd.DataFrame) -> np.ndarray:
    """For each tested user, a hash of what had to be predicted, and among which items."""
    questions = predictions[["user", "history", "next item"]].assign(
        items=len(problem.histories.items), repeats=problem.allows_repeats
    )
    _, first_cases = np.unique(cases.users, return_index=True)
    return np.add.reduceat(row_hashes(questions), first_cases)
