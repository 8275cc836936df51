"""Finished runs side by side."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..analysis.intervals import interval, resampled, score_of
from ..analysis.results import Results
from ..errors import InputError
from ..runs.load import ResultTables
from ..runs.run import Run
from ..wording import distinct, shortened, tag

MOST_COMPARED = 10
MOST_IN_A_NAME = 2


@dataclass(frozen=True)
class Comparison:
    metric: str
    # A row a run: validation, test, and against the first run, difference, low, high and verdict.
    scores: pd.DataFrame
    settings: pd.DataFrame  # a row for each key that differs, and a column a run
    epochs: dict[str, pd.DataFrame]


def compare_runs(runs: list[Run], with_tags: bool = True) -> Comparison:
    """Runs of one name are told apart by their tags, or else by the settings that differ."""
    metrics = {run.evaluation.metric for run in runs}
    if len(metrics) > 1:
        what = "These runs answer different questions, and are scored in different ways."
        raise InputError("Compare", what, "Choose runs of one model on one kind of data.")
    if len(runs) > MOST_COMPARED:
        raise InputError("Compare", f"At most {MOST_COMPARED} runs fit.", "Choose fewer.")
    (metric,) = metrics
    names = _distinct_names(runs, with_tags)
    rows = [
        {
            "run": name,
            "validation": run.evaluation.validation[metric],
            "test": run.evaluation.test[metric],
        }
        | ({"verdict": "the reference"} if run is runs[0] else measured_against(runs[0], run))
        for name, run in zip(names, runs, strict=True)
    ]
    columns = ["run", "validation", "test", "difference", "low", "high", "verdict"]
    keys = {n: dict(_flat(run.recipe.as_dict())) for n, run in zip(names, runs, strict=True)}
    settings = pd.DataFrame(keys).fillna("")
    epochs = {
        name: run.progress().table()[["epoch", "loss", "score"]]
        for name, run in zip(names, runs, strict=True)
    }
    differing = settings[settings.nunique(axis=1) > 1].rename_axis("setting")
    return Comparison(metric, pd.DataFrame(rows, columns=columns), differing, epochs)


def _paired_tallies(first: Run, other: Run) -> dict[str, pd.DataFrame] | None:
    """None if they were asked other questions. One that was renamed since may have other words."""
    if first.evaluation.test_set == other.evaluation.test_set:
        return {"first": first.table("results", "tally"), "other": other.table("results", "tally")}
    if not (first.about.names or other.about.names):
        return None
    pair = {"first": ResultTables(first)["tally"], "other": ResultTables(other)["tally"]}
    return pair if list(pair["first"]["case"]) == list(pair["other"]["case"]) else None


def measured_against(first: Run, other: Run) -> dict[str, Any]:
    pair = _paired_tallies(first, other)
    if pair is None:
        return {"verdict": "a different test set"}
    score = first.model.task_of(first.evaluation).score_tallies
    tallies = {name: table.drop(columns="case").to_numpy() for name, table in pair.items()}
    draws = resampled(tallies, score)
    before, after = (score_of(tally, score) for tally in tallies.values())
    low, high = interval(after - before, draws["other"] - draws["first"])
    verdict = "better" if low > 0 else "worse" if high < 0 else "within the noise"
    return {"difference": after - before, "low": low, "high": high, "verdict": verdict}


def _distinct_names(runs: list[Run], with_tags: bool) -> list[str]:
    names = [run.label + _remark(run.evaluation) for run in runs]
    if len(set(names)) < len(names):
        marks = [f"{tag(run.id)} " for run in runs] if with_tags else _own_settings(runs)
        names = [mark + name for mark, name in zip(marks, names, strict=True)]
    return list(distinct(dict(enumerate(names))).values())


def _own_settings(runs: list[Run]) -> list[str]:
    settings = pd.DataFrame(dict(_flat(run.recipe.as_dict()["settings"])) for run in runs)
    differing = settings.loc[:, settings.nunique(dropna=False) > 1].iloc[:, :MOST_IN_A_NAME]
    said = (
        ", ".join(f"{key} {shortened(value, 24)}" for key, value in row.dropna().items())
        for _, row in differing.iterrows()
    )
    return [f"{words}: " if words else "" for words in said]


def _remark(results: Results) -> str:
    return " (untrained)" if not results.epochs else " (stopped)" if results.stopped else ""


def _flat(content: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(content, list) and content and isinstance(content[0], dict):
        content = {str(number): table for number, table in enumerate(content, start=1)}
    if isinstance(content, dict):
        for name, value in content.items():
            yield from _flat(value, f"{key}.{name}".removeprefix(".").removeprefix("settings."))
    else:
        yield key, content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
