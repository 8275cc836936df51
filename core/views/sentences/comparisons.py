"""Sentences about several runs: a comparison, or a study."""

import pandas as pd

from ...wording import counted, listed, named
from .glossary import METRICS

INTERVALS = (
    "The intervals cover the choice of test cases, not the luck of a seed; a study shows that."
)
SPREAD = (
    "Whiskers are the standard deviation over seeds. Variants are ranked by validation, but those "
    "that differ only by a number stand in its order. One with a * was tested on other cases."
)
LIKE_WITH_LIKE = (
    "Each model answers alone, on the same split, with its own defaults for whatever the recipe "
    "does not set. Whiskers are the standard deviation over seeds."
)
TIMES = (
    "The time covers training and validation, until the score stopped rising. It was measured "
    "when each run was made, so other work on the computer may have added to it."
)


def about_comparison(scores: pd.DataFrame) -> str:
    phrases = {
        "better": "is better",
        "worse": "is worse",
        "within the noise": "differs only within the noise",
        "a different test set": "had a different test set, so their scores cannot be compared",
    }
    others = (
        f"{named(run)} {phrases[verdict]}"
        for run, verdict in scores[["run", "verdict"]].to_numpy()[1:]
    )
    return f"Against {named(scores['run'].iloc[0])}, {listed(others)}."


def about_study(summary: pd.DataFrame, metric: str) -> str:
    done = summary[(summary["runs"] > 0) & summary["comparable"]]
    failed = _about_missing_runs(summary)
    if done.empty:
        return f"No run has finished yet.{failed}"
    best = done.iloc[0]
    score = f"{METRICS[metric][0]} {_with_spread(best['test'], best['test_spread'])} in the test"
    if len(done) == 1:
        who = named(best["variant"]) if len(summary) > 1 else "the model"
        return f"Over {counted(best['runs'], 'seed')}, {who} scores {score}.{failed}"
    top = done.head(2)
    noise = 2 * (top["validation_spread"] ** 2 / top["runs"]).sum(skipna=False) ** 0.5
    lead = f"Its lead over {named(top['variant'].iloc[1])}"
    if pd.isna(noise):
        standing = "With one seed, there is no telling how much of its lead is luck."
    elif top["validation"].iloc[0] - top["validation"].iloc[1] <= noise:
        standing = f"{lead} is within the noise between seeds."
    else:
        standing = f"{lead} is more than twice its standard error."
    return f"{named(best['variant'])} validates best, and scores {score}. {standing}{failed}"


def about_models(alone: pd.DataFrame, blends: pd.DataFrame, metric: str) -> str:
    """Both are parts of a study's summary."""
    said = about_study(alone, metric)
    waiting = alone["variant"][(alone["runs"] == 0) & (alone["failed"] == 0)]
    if len(waiting) and len(waiting) < len(alone):
        said += f" There is no result yet for {listed(waiting)}."
    for _, blend in blends[blends["runs"] > 0].iterrows():
        said += f" {blend['variant']} scores {_with_spread(blend['test'], blend['test_spread'])}."
    return said


def about_a_series(points: pd.DataFrame, metric: str) -> str:
    """One line is followed from end to end. Of several, it says which is highest where."""
    if points["line"].nunique() == 1:
        return _about_a_line(points, metric)
    by_tick = points.groupby("tick", sort=False)
    is_whole = by_tick["line"].transform("size") == points["line"].nunique()
    best = points.loc[points[is_whole].groupby("tick", sort=False)[metric].idxmax()]
    places = (f"{line} at {listed(own['tick'])}" for line, own in best.groupby("line", sort=False))
    if best.empty:
        return "No point has a result for every line yet."
    return (
        f"The highest mean {METRICS[metric][0]} in the test is that of {'; '.join(places)}. "
        "Where whiskers overlap, another seed may change that."
    )


def about_times(models: pd.DataFrame) -> str:
    fastest, slowest = (models.loc[one] for one in models["seconds"].agg(["idxmin", "idxmax"]))
    return (
        f"{fastest['variant']} trains fastest, in {fastest['seconds']:,.1f} s. "
        f"{slowest['variant']} takes longest, {slowest['seconds']:,.1f} s."
    )


def _about_a_line(points: pd.DataFrame, metric: str) -> str:
    axis = points["axis"].iloc[0].lower()
    scores = (f"{row[metric]:.3f} at {axis} {row['tick']}" for _, row in points.iterrows())
    said = f"{points['line'].iloc[0]} scores {METRICS[metric][0]} {listed(scores)} in the test."
    if len(points) == 1:
        return said
    ends = points.loc[points[metric].agg(["idxmin", "idxmax"])]
    noise = 2 * (ends[f"{metric}_spread"] ** 2 / ends["runs"]).sum(skipna=False) ** 0.5
    if pd.isna(noise):
        return f"{said} With one seed, there is no telling how much of that is luck."
    if points[metric].max() - points[metric].min() <= noise:
        return f"{said} The differences are within the noise between seeds."
    return f"{said} The highest leads the lowest by more than twice the standard error."


def _with_spread(mean: float, spread: float) -> str:
    return f"{mean:.3f}" if pd.isna(spread) else f"{mean:.3f} ± {spread:.3f}"


def _about_missing_runs(summary: pd.DataFrame) -> str:
    failed = int(summary["failed"].sum())
    said = f" {counted(failed, 'run')} failed." if failed else ""
    partial = summary[summary["runs"].between(1, summary["seeds"] - 1)]
    if len(partial) > 1:
        return f"{said} The means of {len(partial)} variants cover only some of their seeds."
    for variant, runs, seeds in partial[["variant", "runs", "seeds"]].to_numpy():
        said += f" The mean of {named(variant)} covers only {runs} of its {seeds} seeds."
    return said
