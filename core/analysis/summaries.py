"""A study's runs, summarised for each variant."""

from typing import Any

import pandas as pd


def summarise_study(outcomes: list[dict[str, Any]]) -> pd.DataFrame:
    """The main metric's mean and standard deviation over the seeds, best validation first."""
    trials = pd.DataFrame(outcomes)
    scores = trials[["variant"]].assign(failed=trials["state"] == "failed")
    for part in ("validation", "test"):
        found = [one[part][one["metric"]] if one[part] else None for one in outcomes]
        scores[part] = pd.Series(found, dtype=float)
    summary = scores.groupby("variant", sort=False).agg(
        runs=("test", "count"),
        failed=("failed", "sum"),
        validation=("validation", "mean"),
        validation_spread=("validation", "std"),
        test=("test", "mean"),
        test_spread=("test", "std"),
    )
    return summary.sort_values("validation", ascending=False, kind="stable").reset_index()
