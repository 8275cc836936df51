"""Testing the lists of new items and of repeats, and whether every list's chances come true."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ....analysis.calibration import reliability
from ....analysis.evaluation import Evaluation
from ....analysis.intervals import compare, mean_score
from ....analysis.ranks import Ranks
from ....analysis.results import ALONE, MODEL
from ....data.histories.sequences import DAY
from ....learning.stages import part, tracked
from ..baselines import baseline_scorers
from ..blend.blend import Blend
from ..breakdowns import is_repeat
from ..problem import CUTOFF, METRIC, NextItemProblem
from ..ranking.top import Top
from ..scorers import Factored
from .baselines import list_baselines
from .chances import RIVALS, chances_of
from .evidence import Evidence
from .fitting import scorer_of
from .held_out import HeldOut
from .kinds import FIRST_PLACES, RELIABILITY, SCORES, ListKind, kinds_of
from .lists import Lists

MOST_TESTED = 5000
NEW_METRIC = f"new_{METRIC}"


def with_lists(
    evaluation: Evaluation,
    model: Factored,
    blend: Blend | None,
    lists: Lists,
    problem: NextItemProblem,
) -> Evaluation:
    """The evaluation of the ordinary list, with the tables of all lists and `new_ndcg@10`."""
    held_out = HeldOut.of(problem, "test", MOST_TESTED, model.items.device)
    simple = baseline_scorers(problem) if problem.allows_repeats else {}
    scores = []
    bands = []
    for kind in tracked(kinds_of(problem)):
        scorer = scorer_of(model, lists.blends.get(kind, blend), problem)
        with part(0, 2):
            own = held_out.top(scorer, kind, RIVALS)
        if kind in lists.chances:
            bands.append(_reliability(held_out, own, lists, kind).assign(list=kind))
        if kind == "next":
            continue
        others = ({ALONE: model} if blend else {}) | simple
        others |= list_baselines(kind, lists.evidence, problem)
        with part(1, 2):
            tops = {name: held_out.top(others[name], kind, CUTOFF + 1) for name in tracked(others)}
        scores += _scores(held_out, {MODEL: own} | tops, kind, lists.evidence)
    tables = lists.as_tables()
    if bands:
        tables[RELIABILITY] = pd.concat(bands)
    if scores:
        tables[SCORES] = pd.DataFrame(scores)
    of_new = {row["method"]: row[METRIC] for row in scores if row["list"] == "new"}
    return evaluation.extended(_with_new_scores(evaluation.summary, of_new), tables)


def _reliability(held_out: HeldOut, top: Top, lists: Lists, kind: ListKind) -> pd.DataFrame:
    """Of the first ten places."""
    first = top.first(CUTOFF)
    problem = held_out.problem
    chances = chances_of(lists.chances[kind], problem, held_out.asked, first.scores, top.scores)
    is_listed = first.is_filled
    return reliability(chances[is_listed], held_out.hits(first)[is_listed])


def _scores(
    held_out: HeldOut, tops: Mapping[str, Top], kind: ListKind, evidence: Evidence
) -> list[dict[str, Any]]:
    """A row for each method, over the cases that belong in this list. None without such cases."""
    belongs = is_repeat(held_out.problem, held_out.cases) == (kind == "again")
    if not belongs.any():
        return []
    rows = held_out.rows[belongs]
    ranks = {name: _ranks(top, rows, held_out.cases.targets[belongs]) for name, top in tops.items()}
    users = np.unique(rows, return_inverse=True)[1]
    cutoff = _telling_cutoff(tops[MODEL].of_users(rows))
    hit = f"hit@{cutoff}"
    tallies = {
        name: np.column_stack([np.bincount(users, one.by_case(hit)), np.bincount(users)])
        for name, one in ranks.items()
    }
    leads = compare(tallies, mean_score)["leads"]
    about = {"list": kind, "users": users.max() + 1, "cases": len(rows), "cutoff": cutoff}
    about["days_off"] = _days_off(held_out, belongs, evidence) if kind == "again" else np.nan
    return [
        {"method": name}
        | about
        | one.metrics([*(f"hit@{places}" for places in FIRST_PLACES), METRIC])
        | dict(zip(("lead_low", "lead_high"), leads.get(name, (np.nan, np.nan)), strict=True))
        for name, one in ranks.items()
    ]


def _telling_cutoff(top: Top) -> int:
    """At most half of the usual list. Ten guesses among a user's ten own items cannot miss."""
    usual = np.median(top.is_filled.sum(axis=1))
    return max((places for places in FIRST_PLACES if 2 * places <= usual), default=1)


def _ranks(top: Top, rows: np.ndarray, targets: np.ndarray) -> Ranks:
    """Exact among the first ten, where a target loses every tie. Later places earn nothing."""
    return Ranks.from_places(top.of_users(rows).places_of(targets))


def _days_off(held_out: HeldOut, is_meant: np.ndarray, evidence: Evidence) -> float:
    """The median distance between a repeat's due date and the day on which it came."""
    times = held_out.problem.histories.times
    now = held_out.sequences.now
    if times is None or now is None or not evidence.gaps.is_known:
        return np.nan
    rows = held_out.rows[is_meant]
    due = evidence.due_in(held_out.sequences, rows, held_out.cases.targets[is_meant])
    came = (times[held_out.asked.ends] - now)[rows] / DAY
    return float(pd.Series(np.abs(due - came)).median())


def _with_new_scores(summary: Mapping[str, Any], of_new: Mapping[str, float]) -> dict[str, Any]:
    if not of_new:
        return {}
    baselines = summary["baselines"]
    return {
        "test": summary["test"] | {NEW_METRIC: of_new[MODEL]},
        "alone": summary["alone"] | {NEW_METRIC: of_new.get(ALONE, of_new[MODEL])},
        "baselines": {name: one | {NEW_METRIC: of_new[name]} for name, one in baselines.items()},
    }
