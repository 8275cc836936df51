"""How the first model of a comparison stands beside each of the others, in the test."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from ..runs.longer import more_epochs
from ..runs.run import Run
from .comparison import measured_against
from .conclusion import Outcomes


def standings(alone: Outcomes) -> dict[str, str]:
    """By model, whether the first is "better" than it, "worse", or "within the noise".

    A lead counts if every seed has it, and if it is beyond the mean of their paired intervals. So
    neither the luck of a seed nor the choice of test cases explains it.
    """
    first = alone[0]["variant"]
    own = {one["seed"]: one for one in alone if one["variant"] == first and one["test"]}
    pairs = [
        {"model": one["variant"]} | _lead(own[one["seed"]]["run"], one["run"])
        for one in alone
        if one["variant"] != first and one["test"] and one["seed"] in own
    ]
    leads = pd.DataFrame(pairs, columns=["model", "difference", "low", "high"]).dropna()
    found = {}
    for model, by_seed in leads.groupby("model", sort=False):
        found[str(model)] = "within the noise"
        if by_seed["difference"].min() > 0 and by_seed["low"].mean() > 0:
            found[str(model)] = "better"
        if by_seed["difference"].max() < 0 and by_seed["high"].mean() < 0:
            found[str(model)] = "worse"
    return found


def best_simple(outcomes: Outcomes) -> tuple[str, pd.DataFrame]:
    """The best simple method by the main metric, and its test scores with a row for each seed."""
    runs = {one["seed"]: Run(Path(one["run"])) for one in outcomes if one["test"]}
    every = [run.evaluation for run in runs.values()]
    scores = {
        name: pd.DataFrame(results.baselines.get(name, {}) for results in every)
        for name in every[0].baselines
    }
    best = max(scores, key=lambda name: scores[name][every[0].metric].mean())
    return best, scores[best]


def still_learning(outcomes: Outcomes) -> list[str]:
    """The variants of which some run's best epoch was its last."""
    finished = (one for one in outcomes if one["test"])
    found = (one["variant"] for one in finished if more_epochs(Run(Path(one["run"]))))
    return list(dict.fromkeys(found))


@lru_cache(maxsize=256)
def _lead(own: str, other: str) -> dict[str, Any]:
    """Of one finished run over another. A screen asks again every few seconds."""
    return measured_against(Run(Path(other)), Run(Path(own)))
