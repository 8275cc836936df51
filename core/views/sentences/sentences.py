"""The plain sentence that each screen opens with, computed from the numbers."""

from collections.abc import Mapping
from statistics import median
from typing import Any

from ...analysis.results import Results
from ...recipes.recipe import DataKindName
from ...recipes.settings import Settings
from ...wording import counted, duration, listed, per_100, plural
from .glossary import IN_EVERYDAY_WORDS, METHOD_NAMES, METRICS, UNTRAINED

Validated = Mapping[str, float]  # each simple method's score on validation
NOT_STORED: Validated = {}
MOST_NAMED_TYPES = 4


def about_data(data_kind: DataKindName, summary: dict[str, Any]) -> str:
    if data_kind == "histories":
        return (
            f"{counted(summary['users'], 'user')} had {counted(summary['events'], 'event')} with "
            f"{counted(summary['items'], 'item')}; a typical history has "
            f"{summary['median_history']:g} of them."
        )
    said = f"The data has {_largest_types(summary)}, with {counted(summary['edges'], 'link')}."
    if "predicted" in summary:
        asked = summary["predicted"]
        if not asked:  # no relation is chosen yet
            return said
        ends = f"from {plural(asked['source'])} to {plural(asked['target'])}"
        return f"{said} The links to predict lead {ends}."
    targets = plural(summary["target"])
    if not summary["classes"]:
        return f"{said} The {targets} have no labels."
    return f"{said} The {targets} fall into {counted(len(summary['classes']), 'class')}."


def _largest_types(summary: dict[str, Any]) -> str:
    """The target is always among them."""
    sizes: dict[str, int] = summary["nodes"]
    ranked = sorted(sizes, key=lambda kind: (kind != summary["target"], -sizes[kind]))
    shown = ranked if len(ranked) <= MOST_NAMED_TYPES + 1 else ranked[:MOST_NAMED_TYPES]
    parts = [counted(size, kind) for kind, size in sizes.items() if kind in shown]
    if len(shown) < len(ranked):
        parts.append(f"things of {len(ranked) - len(shown)} other types")
    return listed(parts)


def how_it_is_tested(results: Results) -> str:
    return (
        f"To keep the test fair, the model was asked about {results.cases:,} of the "
        f"{results.hidden_cases}, which were hidden while it learned."
    )


def verdict(results: Results, validated: Validated = NOT_STORED) -> str:
    if not results.epochs:
        return UNTRAINED
    return f"{headline(results, validated)} {_standing(results)}"


def headline(results: Results, validated: Validated = NOT_STORED) -> str:
    """The result beside the strongest simple method's, by the same measure.

    That method is chosen on validation. If another does better in the test, it is named too.
    """
    if not results.epochs:
        return UNTRAINED
    leader = _leader(results)
    known = [name for name in validated if name in results.baselines]
    chosen = max(known, key=validated.__getitem__, default=leader)
    name = METHOD_NAMES[chosen].lower()
    score = plain_score(results, results.baselines[chosen])
    best = plain_score(results, results.baselines[leader])
    verb = "manages" if results.has_everyday_score else "scores"
    if len(results.baselines) == 1:
        said = f"A simple method, {name}, {verb} {score}."
    elif score == best:
        said = f"The strongest simple method, {name}, {verb} {score}."
    else:
        other = METHOD_NAMES[leader].lower()
        said = f"Of the simple methods, {name} {verb} {score}, and {other} {best}."
    return f"{results.score_in_words} {said}"


def plain_score(results: Results, scores: Mapping[str, float]) -> str:
    score = scores[results.plain_metric]
    return f"{per_100(score)} in 100" if results.has_everyday_score else f"{score:.2f}"


def _leader(results: Results) -> str:
    return max(results.baselines, key=lambda name: results.baselines[name][results.plain_metric])


def _standing(results: Results) -> str:
    """The intervals are of the main metric, which is named if the plain one tells another story."""
    if results.is_like_a_coin:
        return "The model is not clearly better than tossing a coin."
    leader = results.baselines[_leader(results)]
    gap = results.test[results.plain_metric] - leader[results.plain_metric]
    if plain_score(results, results.test) == plain_score(results, leader):
        gap = 0
    finer = f"By a finer measure, {METRICS[results.metric][0]}, the model is"
    if all(low > 0 for low, _ in results.leads.values()):
        return "The model's lead is more than luck." if gap > 0 else f"{finer} clearly better."
    ahead = min(results.leads, key=lambda name: results.leads[name][1])
    if results.leads[ahead][1] >= 0:
        return "The model's lead could be luck." if gap > 0 else "The model is no better."
    if gap < 0:
        return "The model is clearly worse."
    return f"{finer} clearly worse than {METHOD_NAMES[ahead].lower()}."


def about_plain_scores(results: Results) -> str:
    said = "A longer bar is better. The grey bars are simple methods, to compare with."
    if results.metric == results.plain_metric:
        return said
    return (
        f"{said} Whether a lead is luck is judged by a finer measure: "
        f"{IN_EVERYDAY_WORDS[results.metric].lower()} ({METRICS[results.metric][0]})."
    )


def about_intervals(results: Results) -> str:
    name, meaning = METRICS[results.metric]
    return (
        f"{name}: {meaning} The thin lines are 95% intervals: on other test cases of the same "
        "kind, a score would probably fall within its line."
    )


def about_progress(
    state: str,
    stage: str,
    epochs: list[dict[str, Any]],
    settings: Settings,
    refitted: int = 0,
    of_this_epoch: float = 0.0,
) -> str:
    done = counted(len(epochs), "epoch")
    if state == "queued":
        return "Waiting for the device, which another run may be using."
    if state != "running":
        ended = "failed" if state == "failed" else f"was {state}"
        return f"This run {ended} after {done}. Resume goes on from its last checkpoint."
    if stage == "evaluating":
        return f"Trained for {done}. The best one is being tested now, which cannot be cut short."
    if stage == "refitting":
        total = epochs[-1]["best_epoch"]
        present = min(refitted + 1, total)
        return f"The test is done. Training again on everything: epoch {present} of {total}."
    if stage != "training":
        return "Setting up the model and its baselines."
    said = f"Epoch {min(len(epochs) + 1, settings.epochs)} of at most {settings.epochs:,}"
    if not epochs:
        return f"{said}."
    usual = median(epoch["elapsed"] for epoch in epochs[-10:])
    left = (settings.epochs - len(epochs) - of_this_epoch) * usual
    best = max(epoch["score"] for epoch in epochs)
    how_long = f"The test follows in at most about {duration(max(left, 1))}."
    return f"{said}; the best validation score so far is {best:.3f}. {how_long}"


def about_training(results: Results) -> str:
    said = (
        f"{'Stopped after' if results.stopped else 'Trained for'} "
        f"{counted(results.epochs, 'epoch')} in {duration(results.seconds)} on "
        f"the {results.device}. The model of epoch {results.best_epoch} did best on the "
        f"validation cases, and is the one that was tested."
    )
    if results.refitted:
        said += " A second model was then trained on everything."
    return said


def about_more_to_gain(results: Results, can_go_on: bool) -> str:
    said = f"The best epoch was the last of {results.epochs:,}, so a longer run may score higher."
    if can_go_on:
        return said
    return (
        f"{said} This run has no checkpoint to go on from, since earlier releases of PathLens "
        "kept none, so training has to start again."
    )
