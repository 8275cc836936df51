"""How each list did on held-out data, in words and pictures."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ....analysis.results import ALONE, MODEL
from ....views.blocks import Block, Chart, Download, Text, row
from ....views.figures.chances import reliability_chart
from ....views.hit_rates import BETTER, rate_chart, standing_of
from ....views.questions import Tested
from ....views.results import as_tested
from ....views.sentences.glossary import METHOD_NAMES, method_names
from ....views.trained_run import TrainedRun
from ....wording import counted, per_100, times_in_100
from ..problem import CUTOFF
from .kinds import FIRST_PLACES, HORIZON, RELIABILITY, SCORES, ListKind

Run = TrainedRun[Any, Any]
WHAT_CAME: dict[ListKind, str] = {"new": "was new to them", "again": "they had had before"}
ADJECTIVES: dict[ListKind, str] = {"new": "new", "again": "repeated"}
UNTESTED = "This run was trained before this list had its own test. Train it again for one."
NO_CASE = "No held-out item belongs in this list, so it could not be tested."


def list_as_tested(run: Run, kind: ListKind) -> Tested:
    if kind == "next":
        own = as_tested(run.results)
        blocks = own.blocks or list
        return replace(own, blocks=lambda: [*blocks(), *_about_chances(run, kind)])
    if RELIABILITY not in run.tables:
        return Tested(UNTESTED)
    scores = scores_of(run, kind)
    if scores.empty:
        return Tested(NO_CASE)
    return Tested(
        f"This was tested on held-out data. {about_list(scores, kind)}",
        lambda: [*list_blocks(run, scores, kind), *_about_chances(run, kind)],
        _best_simple(scores)[1] == BETTER,
    )


def scores_of(run: Run, kind: ListKind) -> pd.DataFrame:
    """By method. Empty if the list was not tested."""
    if SCORES not in run.tables:
        return pd.DataFrame()
    table = run.tables[SCORES]
    scores = table[table["list"] == kind].set_index("method")
    # Among new items, that method is just popularity.
    return scores.drop("same_again", errors="ignore") if kind == "new" else scores


def about_list(scores: pd.DataFrame, kind: ListKind) -> str:
    own = scores.loc[MODEL].to_dict()
    name, standing = _best_simple(scores)
    rates = _hit_rates(scores)
    said = (
        f"When a user went on to have an item that {WHAT_CAME[kind]}, it was "
        f"{FIRST_PLACES[_cutoff(scores)]} of this list {times_in_100(rates[MODEL])}. The best "
        f"simple method, {METHOD_NAMES[name].lower()}, gets {per_100(rates[name])}; {standing}."
    )
    if pd.notna(own["days_off"]):
        days = counted(max(round(own["days_off"]), 1), "day")
        said += f" Half of these items came within {days} of their due date."
    return said


def _cutoff(scores: pd.DataFrame) -> int:
    return int(scores.loc[MODEL].to_dict().get("cutoff", CUTOFF))  # an earlier run stores none


def _hit_rates(scores: pd.DataFrame) -> pd.Series:
    return scores[f"hit@{_cutoff(scores)}"]


def _best_simple(scores: pd.DataFrame) -> tuple[str, str]:
    """Its key, and how it stands beside the list."""
    rates = _hit_rates(scores)
    name = str(rates.drop([MODEL, ALONE], errors="ignore").idxmax())
    best = scores.loc[name].to_dict()
    return name, standing_of(rates[MODEL], rates[name], best["lead_low"], best["lead_high"])


def list_blocks(run: Run, scores: pd.DataFrame, kind: ListKind) -> list[Block]:
    own = scores.loc[MODEL].to_dict()
    how = (
        f"Each user's last step was held out. {counted(int(own['users']), 'tested user')} had "
        f"{counted(int(own['cases']), f'{ADJECTIVES[kind]} item')} there. Every method ranked "
        "only such items."
    )
    if run.problem.histories.has_dates:
        how += f" Each list was made on a random day of the {HORIZON} before its user came back."
    rates = _hit_rates(scores).rename(METHOD_NAMES | method_names(run.results))
    hit = f"A hit is a true item that was {FIRST_PLACES[_cutoff(scores)]}."
    chart: Chart = rate_chart(f"{kind}-test", rates, hit)
    return [Text(how), chart, row(Download("The scores", f"{kind}-scores", scores.reset_index()))]


def _about_chances(run: Run, kind: ListKind) -> list[Block]:
    if RELIABILITY not in run.tables:
        return []
    bands = run.tables[RELIABILITY]
    bands = bands[bands["list"] == kind].drop(columns="list")
    if bands.empty:
        return []
    said = "The chances were fitted on the validation cases, and here meet the test cases."
    return [Text(said), reliability_chart(f"{kind}-chances", bands)]
