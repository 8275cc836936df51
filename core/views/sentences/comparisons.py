"""Sentences about several runs: a comparison, or a study."""

import pandas as pd

from ...wording import counted, listed, named
from .glossary import METRICS

INTERVALS = (
    "The intervals cover the choice of test cases, not the luck of a seed; a study shows that."
)
SPREAD = (
    "Whiskers are the standard deviation over seeds. Variants are ranked by validation, but one "
    "with a * was tested on other cases, and stands apart."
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
    spread = f" ± {best['test_spread']:.3f}" if best["runs"] > 1 else ""
    score = f"{METRICS[metric][0]} {best['test']:.3f}{spread} in the test"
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


def _about_missing_runs(summary: pd.DataFrame) -> str:
    failed = int(summary["failed"].sum())
    said = f" {counted(failed, 'run')} failed." if failed else ""
    partial = summary[summary["runs"].between(1, summary["seeds"] - 1)]
    if len(partial) > 1:
        return f"{said} The means of {len(partial)} variants cover only some of their seeds."
    for variant, runs, seeds in partial[["variant", "runs", "seeds"]].to_numpy():
        said += f" The mean of {named(variant)} covers only {runs} of its {seeds} seeds."
    return said
