"""What a run was asked, for someone who knows nothing of models."""

from typing import Any

from ...analysis.results import NextItemResults, Results
from ...wording import counted, listed, named, one, plural

MOST_NAMED = 5


def question(results: Results, summary: dict[str, Any]) -> str:
    if results.task == "next item":
        return "From what someone has had so far, can a model guess what they will have next?"
    if asked := summary.get("predicted"):
        return (
            f"From the links that are known, can a model tell which {plural(asked['target'])} "
            f"{one(asked['source'])} is also linked to by {named(asked['relation'])}?"
        )
    target, classes = summary["target"], summary["classes"]
    if results.task == "embedding":
        return (
            f"From their links alone, can a model find out which {plural(target)} belong together?"
        )
    names = [named(name, 40) for name in sorted(classes, key=lambda name: -classes[name])]
    others = [f"one of {counted(len(names) - MOST_NAMED + 1, 'other class')}"]
    options = listed(names if len(names) <= MOST_NAMED else names[: MOST_NAMED - 1] + others, "or")
    return (
        f"From {one(target)} and what it is linked to, can a model tell whether it belongs to "
        f"{options}?"
    )


def how_it_is_tested(results: Results) -> str:
    has_baskets = isinstance(results, NextItemResults) and results.baskets
    hidden = {
        "next item": "latest baskets" if has_baskets else "latest events",
        "classification": "labels",
        "embedding": "pairs of neighbours",
        "links": "links",
    }
    return (
        f"To keep the test fair, {results.cases:,} of the {hidden[results.task]} were hidden while "
        "the model learned, and it was asked about those afterwards."
    )
