"""Sentences about several runs: a comparison, or a study."""

from collections.abc import Mapping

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
    "All have the same split, and their own defaults for whatever the recipe does not set. Only a "
    "row that says so has a blend. Whiskers are the standard deviation over seeds. A model counts "
    "as better if it leads with every seed, and by more than luck in the test would explain. "
    "A seed is one try with other random numbers."
)
SOME_FAILED = "Some runs failed, so not every mean covers all the seeds."
STANDINGS = {
    "better": "better than",
    "worse": "worse than",
    "within the noise": "within the noise of",
}
TIMES = (
    "The time covers training and validation. It was measured when each run was made, so other "
    "work on the computer may have added to it."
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
    lead = f"Its lead in validation over {named(top['variant'].iloc[1])}"
    if pd.isna(noise):
        standing = "With one seed, there is no telling how much of its lead is luck."
    elif top["validation"].iloc[0] - top["validation"].iloc[1] <= noise:
        standing = f"{lead} is within the noise between seeds."
    else:
        standing = f"{lead} is more than twice its standard error."
    return f"{named(best['variant'])} validates best, and scores {score}. {standing}{failed}"


def about_models(scores: Mapping[str, float], standings: Mapping[str, str], metric: str) -> str:
    """`scores` are the models' means in the test. `standings` are those of the first of them."""
    first, *others = scores
    said = f"In the test, {first} alone scores {METRICS[metric][0]} {scores[first]:.3f}."
    clauses = []
    for standing, words in STANDINGS.items():
        models = [f"{one} ({scores[one]:.3f})" for one in others if standings.get(one) == standing]
        if models:
            clauses.append(f"{words} {listed(models)}")
    if clauses:
        said += f" It is {'; and '.join(clauses)}."
    unpaired = [f"{one} scores {scores[one]:.3f}." for one in others if one not in standings]
    return " ".join([said, *unpaired])


def about_the_simple_method(method: str, score: float, models: pd.Series) -> str:
    said = f"The best simple method, {method.lower()}, scores {score:.3f}"
    behind = models.index[models <= score]
    if len(behind) == len(models):
        return f"{said}, and no model here does better."
    return f"{said}, which is more than {listed(behind)}." if len(behind) else f"{said}."


def about_progress(finished: int, runs: int) -> str:
    return f"This is not final: {finished:,} of its {counted(runs, 'run')} have finished."


def about_still_learning(models: list[str]) -> str:
    return (
        f"For {listed(models)}, the best epoch of some run was its last. More epochs may change "
        "the comparison."
    )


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
