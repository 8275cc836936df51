"""What every task's test reports: each method's scores, their intervals, and the model's leads."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from .intervals import compare, mean_score, row_hashes, tally_table
from .results import ALONE, MODEL


@dataclass(frozen=True)
class Scored:
    """How one method did on some cases."""

    metrics: Mapping[str, float | None]  # None for one that does not apply
    tally: np.ndarray  # a row for each case, whose column sums give the main metric

    @classmethod
    def from_cases(cls, values: Mapping[str, np.ndarray], main_metric: str) -> Self:
        """For metrics that are means: `values` has each metric's value for each case."""
        means = {metric: float(np.mean(each)) for metric, each in values.items()}
        main = values[main_metric]
        return cls(means, np.column_stack([main, np.ones(len(main))]))


class Evaluation(NamedTuple):
    summary: dict[str, Any]  # fields of the task's Results
    tables: dict[str, pd.DataFrame]

    def extended(
        self,
        summary: Mapping[str, Any] | None = None,
        tables: Mapping[str, pd.DataFrame] | None = None,
    ) -> "Evaluation":
        """With a task's or a model's own fields and tables."""
        return Evaluation(self.summary | dict(summary or {}), self.tables | dict(tables or {}))


def compare_methods(
    test: Mapping[str, Scored],
    validation: Scored,
    questions: pd.DataFrame | np.ndarray,
    score: Callable[[np.ndarray], np.ndarray] = mean_score,
) -> Evaluation:
    """The part of the results that all tasks share.

    `test` has MODEL, ALONE if that is a blend, and under any other names the baselines.
    `validation` is the model's. `questions` has a row, or its hash, for each test case: two runs
    are compared case by case if theirs are equal. `score` turns a tally's sums into the metric.
    """
    hashes = row_hashes(questions) if isinstance(questions, pd.DataFrame) else questions
    tally = tally_table(hashes, test[MODEL].tally)
    baselines = {name: dict(scored.metrics) for name, scored in test.items()}
    summary: dict[str, Any] = {
        "test_set": hashlib.sha256(tally["case"].to_numpy().tobytes()).hexdigest()[:16],
        "validation": dict(validation.metrics),
        "test": baselines.pop(MODEL),
    }
    if ALONE in baselines:
        summary["alone"] = baselines.pop(ALONE)
    summary["baselines"] = baselines
    summary |= compare({name: scored.tally for name, scored in test.items()}, score)
    return Evaluation(summary, {"tally": tally})
