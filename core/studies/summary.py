"""A study's runs, summarised for each variant."""

from typing import Any

import pandas as pd


def summarise_study(outcomes: list[dict[str, Any]]) -> pd.DataFrame:
    """The main metric's mean and standard deviation over the seeds, best validation first.

    `runs` of a variant's `seeds` have finished, and the figures are of those.
    Variants that were tested on other cases than the first one are not `comparable`, and come last.
    """
    trials = pd.DataFrame(outcomes)
    usual = trials.groupby("seed")["test_set"].transform("first")
    is_comparable = trials["test_set"].isna() | (trials["test_set"] == usual)
    scores = trials[["variant"]].assign(failed=trials["error"].notna(), comparable=is_comparable)
    for part in ("validation", "test"):
        found = [one[part][one["metric"]] if one[part] else None for one in outcomes]
        scores[part] = pd.Series(found, dtype=float)
    summary = scores.groupby("variant", sort=False).agg(
        seeds=("failed", "size"),
        runs=("test", "count"),
        failed=("failed", "sum"),
        validation=("validation", "mean"),
        validation_spread=("validation", "std"),
        test=("test", "mean"),
        test_spread=("test", "std"),
        comparable=("comparable", "all"),
    )
    return summary.sort_values(
        ["comparable", "validation"], ascending=False, kind="stable"
    ).reset_index()


def main_metric(outcomes: list[dict[str, Any]]) -> str:
    """Empty until a run has finished."""
    return next((one["metric"] for one in outcomes if one["metric"]), "")
