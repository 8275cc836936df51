"""The plain sentence that each screen opens with, computed from the numbers."""

from statistics import median
from typing import Any

from ..analysis.results import MODEL, Baseline, ClassificationResults, Results, TaskName
from ..recipes.recipe import DataKindName
from ..recipes.settings import Settings
from ..wording import counted, listed, plural
from .glossary import METHOD_NAMES, METRICS, UNTRAINED

NAIVE_BASELINES: dict[TaskName, Baseline] = {
    "next item": "popularity",
    "classification": "largest_class",
    "embedding": "features",
}


def about_data(data_kind: DataKindName, summary: dict[str, Any]) -> str:
    if data_kind == "histories":
        return (
            f"{counted(summary['users'], 'user')} had {counted(summary['events'], 'event')} with "
            f"{counted(summary['items'], 'item')}; a typical history has "
            f"{summary['median_history']:g}."
        )
    nodes = listed(counted(number, kind) for kind, number in summary["nodes"].items())
    classes, targets = summary["classes"], plural(summary["target"])
    aim = f"The {targets} fall into {counted(len(classes), 'class')}."
    return f"{nodes}, with {counted(summary['edges'], 'link')}. " + (
        aim if classes else f"The {targets} have no labels."
    )


def verdict(results: Results) -> str:
    if not results.epochs:
        return UNTRAINED
    score, naive = _score(results), NAIVE_BASELINES[results.task]
    if results.task == "embedding":
        if results.intervals[MODEL][0] <= 0.5:
            return f"{score} That is not clearly better than tossing a coin."
    elif naive in results.leads and results.leads[naive][0] <= 0:
        how = "not clearly" if sum(results.leads[naive]) > 0 else "no"
        said, best = (
            f"That is {how} better than {METHOD_NAMES[naive].lower()}",
            results.best_baseline,
        )
        if best != naive and results.leads[best][1] < 0:
            said += f", and worse than the best simple method: {METHOD_NAMES[best].lower()}"
        return f"{score} {said}."
    low, high = results.leads[results.best_baseline]
    standing = (
        "better than" if low > 0 else "worse than" if high < 0 else "not clearly different from"
    )
    return (
        f"{score} By {METRICS[results.metric][0]} it is {standing} the best simple "
        f"method: {METHOD_NAMES[results.best_baseline].lower()}."
    )


def for_scale(results: Results) -> str:
    """What the plainest method gets, in the verdict's own terms."""
    naive = NAIVE_BASELINES[results.task]
    if _is_multilabel(results) or naive not in results.baselines:
        return ""
    share = results.baselines[naive][results.plain_metric]
    return f"{METHOD_NAMES[naive]} gets {round(100 * share)} in 100."


def _score(results: Results) -> str:
    often = _times(results.test[results.plain_metric])
    if results.plain_metric == "basket_hit@10":
        return (
            f"For {round(100 * results.test[results.plain_metric])} customers in 100, the next "
            "basket holds at least one of its ten recommendations."
        )
    if results.task == "next item":
        return f"The true next item is among its ten guesses {often}."
    if results.task == "embedding":
        return f"It tells a held-out neighbour from a random node {often}."
    if _is_multilabel(results):
        return (
            f"With several labels a node, it scores a Macro-F1 of {results.test['macro_f1']:.2f}."
        )
    return f"On {results.cases:,} test cases it is right {often}."


def _is_multilabel(results: Results) -> bool:
    return isinstance(results, ClassificationResults) and results.is_multilabel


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
    return (
        f"Epoch {len(epochs)} of at most {settings.epochs:,}; the best validation score so far is "
        f"{best:.3f}. At most about {_duration(left)} to go."
    )


def about_training(results: Results) -> str:
    return (
        f"{'Stopped after' if results.stopped else 'Trained for'} "
        f"{counted(results.epochs, 'epoch')} in {_duration(results.seconds)} on "
        f"the {results.device}. Epoch {results.best_epoch} validated best, and was tested."
    ) + " A second model was then trained on everything." * results.refitted


def about_lack_of_evidence(results: Results) -> str | None:
    if not isinstance(results, ClassificationResults) or not (lack := results.without_evidence):
        return None
    said = (
        f"The test has {counted(lack.tested, 'node')} with no feature and no neighbour, for which "
        "the model can only guess."
    )
    if lack.tested == results.cases:
        return said
    return (
        f"{said} Macro-F1 is {results.test['macro_f1']:.3f} with those, and "
        f"{lack.test_of_the_rest['macro_f1']:.3f} on the other {results.cases - lack.tested:,}."
    )


def _times(share: float) -> str:
    return f"{counted(round(100 * share), 'time')} in 100"


def _duration(seconds: float) -> str:
    if seconds < 100:
        return counted(round(seconds), "second")
    return (
        counted(round(seconds / 60), "minute") if seconds < 6000 else f"{seconds / 3600:.1f} hours"
    )
