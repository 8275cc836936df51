"""Sentences about HAEGNN's attention and structures, computed from the numbers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ....tasks.classification.results import StructureResults
from ....wording import counted, listed, named, plural
from ....wording import one as a

MOST_NAMED = 4
TAKING_OUT = (
    "Taking a structure out of a trained model also changes how much every node receives, so even "
    "noise can seem to matter here. The reasons and the verdicts do not rest on this."
)
# Below this share of a layer's output, its attention explains next to nothing.
CLOSED_BELOW = 0.02


def about_neighbours(name: str, others: pd.DataFrame, column: str, openness: float) -> str:
    if others.empty:
        return f"No structure connects {named(name)} to another node, so it attends only to itself."
    top = others.nlargest(1, column).iloc[0]
    closed = " But this layer adds almost nothing to the result, so its attention explains little."
    return (
        f"Among {counted(len(others), 'close neighbour')}, {named(name)} attends most to "
        f"{named(top['name'])} ({top[column]:.1%}; an even split would give "
        f"{1 / (len(others) + 1):.1%}).{closed if openness < CLOSED_BELOW else ''}"
    )


def about_reach(name: str, reached: pd.DataFrame) -> str:
    if reached.empty:
        return f"No other node reaches {named(name)}."
    hidden = reached[~reached["direct"]]
    layers = counted(int(reached["layers"].max()), "attention layer")
    said = f"Within {layers}, {named(name)} is reached by {counted(len(reached), 'node')}"
    if hidden.empty:
        return f"{said}, and a structure links it to each of them directly."
    said += f". No structure links it directly to {len(hidden):,} of them"
    top = hidden.nlargest(1, "influence").iloc[0]
    if top["influence"] < 1e-6:
        return f"{said}, and none of those has any influence to speak of."
    share = f"{100 * top['influence']:.2g}%"
    return f"{said}; of those, {named(top['name'])} has most influence ({share})."


def about_classes(flows: pd.DataFrame, even: pd.DataFrame) -> str:
    own, evenly = (pd.Series(np.diagonal(table)).dropna() for table in (flows, even))
    if own.empty:
        return "No node attends to another."
    return (
        f"On average over the classes, nodes give {own.mean():.0%} of their attention to their own "
        f"predicted class. An even split among the same neighbours would give {evenly.mean():.0%}."
    )


def about_switching_off(structure: str, changed: pd.DataFrame, total: int, has_labels: bool) -> str:
    said = f"Without {structure}, {len(changed):,} of {counted(total, 'prediction')} change."
    if not has_labels:
        return said
    tested = changed[changed["part"] == "test"]
    if tested.empty:
        return said
    lost, won = (
        int((tested[column] == tested["label"]).sum()) for column in ("prediction", "without it")
    )
    return f"{said} In the test, {lost:,} right ones turn wrong and {won:,} wrong ones turn right."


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
    votes_well = one.grounds in ("both", "vote")
    hurts = one.grounds in ("both", "shuffle")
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
    """A sentence on a structure that matters more than its weight suggests, if any does."""
    one = max(structures, key=lambda one: one.share - one.weight)
    if one.share < one.weight + 0.1:
        return None
    return (
        f"The weight alone misleads here: {one.structure} has {one.weight:.1%} of the "
        f"weight, yet carries {one.share:.0%}, because it links so many more nodes."
    )
