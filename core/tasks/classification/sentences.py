"""Sentences about a node's class, and about how sure a run is."""

import pandas as pd

from ...views.sentences.updates import FEW_CASES
from ...wording import counted, listed, named
from .results import SplitResults

ABOUT_NINETY = "85 to 95%"


def about_reliability(table: pd.DataFrame) -> str:
    """For the answers that are about 90% sure, or else for the commonest band."""
    ninety = table[(table["sure"] == ABOUT_NINETY) & (table["cases"] >= FEW_CASES // 3)]
    band = (ninety if len(ninety) else table.nlargest(1, "cases")).iloc[0]
    return (
        f"When it is {band['sure']} sure, it is right {band['right']:.0%} of the time. That was "
        f"measured on {counted(int(band['cases']), 'test case')}, where it said "
        f"{band['stated']:.0%} on average."
    )


def about_split(split: SplitResults) -> str:
    if split.kind == "files":
        return "The test cases were those that a file of ids lists."
    if split.kind == "random":
        return (
            "The test cases were drawn at random, so the score is for cases like the known ones, "
            "and need not hold for later ones."
        )
    first, last = split.periods["test"]
    return (
        f"The split was by time ({named(str(split.by))}). The model learned from the cases up to "
        f"{split.periods['train'][1]}, and was tested on those "
        f"{f'of {first}' if first == last else f'from {first} to {last}'}. Each case was described "
        "only by what was there at its time."
    )


def about_prediction(own: pd.Series, without: pd.DataFrame | None = None) -> str:
    """`own` is a node's row of the predictions; `without` has one for each structure left out."""
    if not own["evidence"]:
        return f"The model has no evidence about {named(own['name'])}, and can only guess."
    said = f"The model puts {named(own['name'])} in {named(own['prediction'])}"
    if "label" in own:
        said += f" ({own['confidence']:.0%} sure)"
        if own["label"] == own["prediction"]:
            said += ", which is right"
        elif own["label"]:
            said += f", but the label is {named(own['label'])}"
        if own["part"] == "train":
            said += "; it was trained on this one"
    if without is None or without.empty:
        return f"{said}."
    changed = without[without["prediction"] != own["prediction"]]
    if changed.empty:
        return f"{said}. Leaving out any one structure does not change that."
    changed = changed.nlargest(3, "confidence lost")[["structure", "prediction"]].to_numpy()
    others = listed(f"{named(answer)} without {text}" for text, answer in changed)
    return f"{said}. It would say {others}."
