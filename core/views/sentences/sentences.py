"""The plain sentence that each screen opens with, computed from the numbers."""

from statistics import median
from typing import Any

from ...analysis.results import Results
from ...recipes.recipe import DataKindName
from ...recipes.settings import Settings
from ...wording import counted, listed, plural, times_in_100
from .glossary import IN_EVERYDAY_WORDS, METHOD_NAMES, METRICS, UNTRAINED


def about_data(data_kind: DataKindName, summary: dict[str, Any]) -> str:
    if data_kind == "histories":
        return (
            f"{counted(summary['users'], 'user')} had {counted(summary['events'], 'event')} with "
            f"{counted(summary['items'], 'item')}; a typical history has "
            f"{summary['median_history']:g} of them."
        )
    nodes = listed(counted(number, kind) for kind, number in summary["nodes"].items())
    said = f"The data has {nodes}, with {counted(summary['edges'], 'link')}."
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


def how_it_is_tested(results: Results) -> str:
    return (
        f"To keep the test fair, {results.cases:,} of the {results.hidden_cases} were hidden while "
        "the model learned, and it was asked about those afterwards."
    )


def verdict(results: Results, with_scale: bool = False) -> str:
    if not results.epochs:
        return UNTRAINED
    score = headline(results) if with_scale else results.score_in_words
    naive = results.naive_baseline
    if results.is_like_a_coin is not None:
        if results.is_like_a_coin:
            return f"{score} The model is not clearly better than tossing a coin."
    elif naive in results.leads and results.leads[naive][0] <= 0:
        how = "not clearly" if sum(results.leads[naive]) > 0 else "no"
        said = f"The model is {how} better than {METHOD_NAMES[naive].lower()}"
        best = results.best_baseline
        if best != naive and results.leads[best][1] < 0:
            said += f", and worse than the best simple method: {METHOD_NAMES[best].lower()}"
        return f"{score} {said}."
    low, high = results.leads[results.best_baseline]
    standing = (
        "better than" if low > 0 else "worse than" if high < 0 else "not clearly different from"
    )
    return (
        f"{score} Overall, the model is {standing} the best simple method, which is "
        f"{METHOD_NAMES[results.best_baseline].lower()}."
    )


def headline(results: Results) -> str:
    """The result beside the plainest method's, with no metric's name."""
    return (
        " ".join(filter(None, (results.score_in_words, for_scale(results))))
        if results.epochs
        else UNTRAINED
    )


def about_everyday_scores(results: Results) -> str:
    said = "A longer bar is better. The grey bars are simple methods, to compare with."
    if results.metric == results.plain_metric:
        return said
    return (
        f"{said} Which method is better overall was judged by a finer measure: "
        f"{IN_EVERYDAY_WORDS[results.metric].lower()} ({METRICS[results.metric][0]})."
    )


def how_to_read_the_scores(results: Results) -> str:
    name, meaning = METRICS[results.metric]
    return (
        f"A longer bar is better. The bars show {meaning[0].lower()}{meaning[1:]} This measure is "
        f"called {name}, and the comparison above goes by it. The thin lines are 95% intervals: on "
        "other test cases of the same kind, a score would probably fall within its line."
    )


def for_scale(results: Results) -> str:
    """What the plainest method gets, in the verdict's own terms."""
    naive = results.naive_baseline
    if not results.has_everyday_score or naive not in results.baselines:
        return ""
    share = results.baselines[naive][results.plain_metric]
    return f"{METHOD_NAMES[naive]} manages that {times_in_100(share)}."


def about_progress(
    state: str, stage: str, epochs: list[dict[str, Any]], settings: Settings, refitted: int = 0
) -> str:
    done = counted(len(epochs), "epoch")
    if state == "queued":
        return "Waiting for the device, which another run may be using."
    if state != "running":
        ended = "failed" if state == "failed" else f"was {state}"
        return f"This run {ended} after {done}. Resume goes on from its last checkpoint."
    if stage == "evaluating":
        return f"Trained for {done}. Testing the best one now."
    if stage == "refitting":
        total = epochs[-1]["best_epoch"]
        return f"The test is done. Training again on everything: epoch {refitted} of {total}."
    if not epochs or stage == "preparing":
        return "Setting up the model and its baselines."
    left = (settings.epochs - len(epochs)) * median(epoch["elapsed"] for epoch in epochs[-10:])
    best = max(epoch["score"] for epoch in epochs)
    how_long = f"The test follows in at most about {_duration(max(left, 1))}."
    return (
        f"Epoch {len(epochs)} of at most {settings.epochs:,}; the best validation score so far is "
        f"{best:.3f}. {how_long}"
    )


def about_training(results: Results) -> str:
    said = (
        f"{'Stopped after' if results.stopped else 'Trained for'} "
        f"{counted(results.epochs, 'epoch')} in {_duration(results.seconds)} on "
        f"the {results.device}. The model of epoch {results.best_epoch} did best on the "
        f"validation cases, and is the one that was tested."
    )
    if results.refitted:
        said += " A second model was then trained on everything."
    return said


def _duration(seconds: float) -> str:
    if seconds < 100:
        return counted(round(seconds), "second")
    return (
        counted(round(seconds / 60), "minute") if seconds < 6000 else f"{seconds / 3600:.1f} hours"
    )


def about_more_to_gain(results: Results, can_go_on: bool) -> str:
    said = f"The best epoch was the last of {results.epochs:,}, so a longer run may score higher."
    if can_go_on:
        return said
    return (
        f"{said} This run has no checkpoint to go on from, since earlier releases of PathLens "
        "kept none, so training has to start again."
    )
