"""Sentences about a trained model's structures: their verdicts, and which are needed."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ...analysis.results import StructureResults
from ...wording import counted, listed, plural
from ...wording import one as a

MOST_NAMED = 4
TAKING_OUT = (
    "Taking a structure out of a trained model also changes how much every node receives, so even "
    "noise can seem to matter here. The reasons and the verdicts do not rest on this."
)


def about_verdicts(structures: Sequence[StructureResults], target: str) -> str:
    if not any(one.coverage for one in structures):
        return f"No structure connects one {target} to another, so none is of any use."
    if structures[0].grounds == "no labels":
        largest = max(structures, key=lambda one: one.share)
        return (
            f"{largest.structure} carries {largest.share:.0%} of what {plural(target)} learn from "
            "one another. Without labels, nothing can tell a useful structure from noise."
        )
    phrases = {
        "useful": ("is useful", "are useful"),
        "noise": ("is no better than noise", "are no better than noise"),
        "slight": ("may help, but that is not clear", "may help, but that is not clear"),
        "unclear": ("connects too few nodes to judge it", "connect too few nodes to judge them"),
    }
    names_by_finding: dict[str | None, list[str]] = {}
    for one in structures:
        finding = "slight" if one.grounds == "slight" else one.verdict
        names_by_finding.setdefault(finding, []).append(one.structure)
    said = []
    for kind, (of_one, of_several) in phrases.items():
        names = names_by_finding.get(kind)
        if names:
            who = listed(names) if len(names) <= MOST_NAMED else counted(len(names), "structure")
            said.append(f"{who} {of_several if names[1:] else of_one}.")
    return f"Which kinds of connection help to tell {a(target)}'s class? {' '.join(said)}"


def about_grounds(one: StructureResults, target: str) -> str:
    if one.grounds == "no labels" or one.vote is None:
        return f"The {plural(target)} have no labels, so there is nothing to test it against."
    votes_well, hurts = one.grounds in ("both", "vote"), one.grounds in ("both", "shuffle")
    drop = one.shuffle_drop or 0.0
    vote = (
        f"Guessing a label from the neighbours by this structure scores {one.vote:.2f}, where "
        f"chance gives {one.vote_by_chance:.2f}. "
        f"That is {'' if votes_well else 'not '}clearly better."
    )
    shuffle = (
        f"Shuffling its links lowers the model's validation score by {drop:.2f}."
        if hurts
        else "Shuffling its links does not clearly lower the model's validation score."
    )
    if one.grounds == "slight":
        shuffle = (
            f"Shuffling its links lowers the model's validation score by {drop:.2f}, which could "
            "be chance."
        )
    few = f" It connects too few labelled {plural(target)} to call it noise."
    return f"{vote} {shuffle}{few if one.grounds == 'too few' else ''}"


def about_small_weights(structures: Sequence[StructureResults]) -> str | None:
    """For the structure whose weight most understates it, if one does."""
    one = max(structures, key=lambda one: one.share - one.weight)
    if one.share < one.weight + 0.1:
        return None
    return (
        f"The weight alone misleads here: {one.structure} has {one.weight:.1%} of the "
        f"weight, yet carries {one.share:.0%}, because it links so many more nodes."
    )


def about_necessity(drops: pd.DataFrame) -> str:
    """`drops` has structure, drop and needed."""
    needed = drops[drops["needed"]]
    if needed.empty:
        return (
            "No structure is shown to be needed: without any one, the score does not clearly fall. "
            "They may stand in for one another, or the features alone may do as well."
        )
    said = [
        f"{name} is needed: a model trained without it scores {drop:.2f} less on validation."
        for name, drop in needed[["structure", "drop"]].to_numpy()
    ]
    rest = " Without any other one, the score does not clearly fall." * (len(needed) < len(drops))
    return " ".join(said) + rest


def meanings(sentences: Mapping[str, str]) -> list[str]:
    return [f"{text}: {sentence}." for text, sentence in sentences.items() if sentence]
