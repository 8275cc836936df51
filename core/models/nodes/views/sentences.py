"""Sentences about a model's attention and structures, computed from the numbers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ....tasks.classification.results import StructureResults
from ....views.sentences.structures import about_findings, finding_of, in_lower_case
from ....wording import counted, named, plural
from ....wording import one as a

TAKING_OUT = (
    "Taking a structure out of a trained model also changes how much every node receives, so even "
    "noise can seem to matter here. The reasons and the verdicts do not rest on this."
)
NO_LABELS = "Without labels, nothing can tell whether that helps."
# Below this share of a layer's output, its attention explains next to nothing.
CLOSED_BELOW = 0.02
CLOSE_VOTES = 0.02
ENOUGH_COVERAGE = 2 / 3


def about_neighbours(name: str, others: pd.DataFrame, column: str, openness: float) -> str:
    if others.empty:
        return f"No structure connects {named(name)} to another node, so it attends only to itself."
    top = others.nlargest(1, column).iloc[0]
    closed = " But this layer adds almost nothing to the result, so its attention explains little."
    most = f"{top[column]:.1%}"
    even = f"{1 / (len(others) + 1):.1%}"
    attends = f"most to {named(top['name'])} ({most}; an even split would give {even})"
    if most == even:
        attends = f"to none more than an even split would ({even})"
    return (
        f"Among {counted(len(others), 'close neighbour')}, {named(name)} attends {attends}."
        f"{closed if openness < CLOSED_BELOW else ''}"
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
    return f"{said} In the test, that loses {counted(lost, 'right answer')} and gains {won:,}."


def findings_of(structures: Sequence[StructureResults], study: pd.DataFrame | None) -> list[str]:
    needed = {} if study is None else study["needed"].to_dict()
    return [finding_of(one.verdict, needed.get(one.structure)) for one in structures]


def about_verdicts(
    structures: Sequence[StructureResults], target: str, study: pd.DataFrame | None = None
) -> str:
    if not any(one.coverage for one in structures):
        return f"No structure connects one {target} to another, so none is of any use."
    if structures[0].grounds == "no labels":
        return f"{_about_the_largest(structures, target)} {NO_LABELS}"
    said = about_findings(f"To tell {a(target)}'s class", findings_of(structures, study))
    if study is not None and study["needed"].any():
        text = study["drop"][study["needed"]].idxmax()
        vital = next(one for one in structures if one.structure == text)
        return f"{said} It loses most without the one between {_in_words(vital)}."
    useful = [one for one in structures if one.verdict == "useful"]
    if not useful:
        return said
    best, *others = sorted(useful, key=lambda one: -(one.vote or 0))
    said += f" By the vote of such neighbours, the most telling is between {_in_words(best)}"
    is_close = others and (best.vote or 0) - (others[0].vote or 0) < CLOSE_VOTES
    return f"{said}, though the next is about level." if is_close else f"{said}."


def _about_the_largest(structures: Sequence[StructureResults], target: str) -> str:
    largest = max(structures, key=lambda one: (one.share or 0, one.weight or 0))
    if largest.share is None:
        return f"The model gives {largest.weight:.0%} of its weight to {_in_words(largest)}."
    return (
        f"Of what {plural(target)} learn from one another, {largest.share:.0%} passes between "
        f"{_in_words(largest)}."
    )


def about_grounds(one: StructureResults, target: str, study: pd.DataFrame | None = None) -> str:
    said = _about_information(one, target)
    if study is None:
        return said
    if not study["needed"][one.structure]:
        return f"Trained without it, the model does not do clearly worse. {said}"
    drop = study["drop"][one.structure]
    return f"Trained without it, the model scores {drop:.2f} less, on a scale from 0 to 1. {said}"


def _about_information(one: StructureResults, target: str) -> str:
    if one.grounds == "no labels" or one.vote is None:
        return f"The {plural(target)} have no labels, so there is nothing to test it against."
    vote = f"scores {one.vote:.2f} out of 1, where chance gives {one.vote_by_chance:.2f}"
    drop = f"{one.shuffle_drop or 0:.2f}"
    match one.grounds:
        case "both":
            return (
                f"Such neighbours hint at the class: their vote {vote}. The model leans on them, "
                f"and scores {drop} less if these links are shuffled."
            )
        case "vote":
            return (
                f"Such neighbours hint at the class: their vote {vote}. But the model does not "
                "clearly suffer if these links are shuffled."
            )
        case "shuffle":
            return (
                f"The model leans on these links, and scores {drop} less if they are shuffled. A "
                "plain vote of such neighbours is not clearly better than chance."
            )
        case "slight":
            return (
                f"There is a hint, but no proof: the model scores {drop} less if these links are "
                "shuffled, and that could be chance."
            )
        case "too few":
            return f"It connects too few {plural(target)} of a known class to tell either way."
    return (
        f"No use was found for it. A vote of such neighbours {vote}, and shuffling these links "
        "does no clear harm."
    )


def _in_words(one: StructureResults) -> str:
    return f"{in_lower_case(one.sentence)} ({one.structure})"


def about_small_weights(structures: Sequence[StructureResults]) -> str | None:
    """A sentence on a structure that matters more than its weight suggests, if any does."""
    one = max(structures, key=lambda one: (one.share or 0) - (one.weight or 0))
    if (one.share or 0) < (one.weight or 0) + 0.1:
        return None
    return (
        f"A weight alone can mislead. The connection between {_in_words(one)} has "
        f"{one.weight:.1%} of it, but so many links that it carries {one.share:.0%} of what the "
        "model passes along."
    )


def about_lone_nodes(structures: Sequence[StructureResults], target: str) -> str | None:
    """A node is its own neighbour, so a sparse structure's weight is partly for its features."""
    one = max(structures, key=lambda one: one.weight or 0)
    if not one.weight or one.coverage >= ENOUGH_COVERAGE:
        return None
    return (
        f"{one.structure} has the largest weight, but links only {one.coverage:.0%} of the "
        f"{plural(target)} to another. For the rest, it can pass on only their own features."
    )
