"""A study's runs, summarised for each variant."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from .variants import Point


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


def in_reading_order(summary: pd.DataFrame) -> pd.DataFrame:
    """Variants that differ only by one number stand in its order, at the place of their best."""
    parts = [re.split(r"(\d+(?:\.\d+)?(?:e-?\d+)?)", name) for name in summary["variant"]]
    families = [tuple(one[::2]) if len(one) == 3 else tuple(one) for one in parts]
    places = [
        (families.index(family), float(one[1]) if len(one) == 3 else 0.0)
        for family, one in zip(families, parts, strict=True)
    ]
    return summary.iloc[sorted(range(len(places)), key=places.__getitem__)].reset_index(drop=True)


def by_metric(outcomes: list[dict[str, Any]], metrics: Sequence[str]) -> pd.DataFrame:
    """For each variant with a finished run, in the plan's order: test scores, and their spreads.

    It also has `runs`, `seconds` of training, and the fields of its `Point`.
    """
    rows = [
        {"variant": one["variant"], "seconds": one["training_seconds"]}
        | (one["point"] or dict.fromkeys(Point.model_fields, ""))
        | {metric: (one["test"] or {}).get(metric) for metric in metrics}
        for one in outcomes
    ]
    numbers = ["seconds", *metrics]
    table = pd.DataFrame(rows).astype(dict.fromkeys(numbers, float))
    grouped = table.groupby(["variant", *Point.model_fields], sort=False)
    spreads = grouped[list(metrics)].std().add_suffix("_spread")
    means = grouped[numbers].mean().assign(runs=grouped["seconds"].count()).join(spreads)
    return means[means["runs"] > 0].reset_index()
