"""Why a node is put in its class: in a sentence, and as the rows of a waterfall."""

from typing import Literal

import pandas as pd

from ....views.sentences.reasons import (
    BARS,
    NOTABLE,
    Bar,
    adding_up,
    capitalised,
    longest_bar,
    strongest_reasons,
)
from ....wording import counted, listed, named, plural, shortened
from ..reasons.reasons import Reasons

Split = Literal["way", "feature", "node"]
OWN = "its own features"
MIXED_IN = "Mixed in from close neighbours"
MOST_WAYS = 4  # so that the structures' other links have room


def about_node(reasons: Reasons, own: pd.Series, bars: pd.DataFrame | None = None) -> str:
    """`own` is the node's row of the predictions. The `bars` are by way, unless they are given."""
    name = named(own["name"])
    answer = named(reasons.answer)
    if not own["evidence"]:
        return (
            f"{name} has no feature, and no structure connects it to another node. Its answer, "
            f"{named(own['prediction'])}, is only a guess: every such node gets the same one."
        )
    if reasons.against is not None:
        against = named(reasons.against)
        put = "wrongly put" if own.get("label") == reasons.against else "put"
        opening = f"{name} is {put} in {answer} rather than {against}{_truth(reasons, own)}."
        if reasons.margin < 0:
            opening = f"For {name}, {answer} scores lower than {against}."
    elif reasons.margin >= 0:
        opening = f"{name} gets the label {answer}, which scores above the threshold."
    elif reasons.answer == own["prediction"]:
        opening = f"No label reaches the threshold for {name}, so it gets the closest, {answer}."
    else:
        opening = f"{name} does not get the label {answer}, which scores below the threshold."
    if bars is None:
        bars = node_bars(reasons, "way")
    bars = bars.assign(source=bars["source"].replace(OWN, _own_features(reasons)))
    is_ahead = reasons.margin >= 0 or reasons.answer == own["prediction"]
    return f"{opening} {strongest_reasons(bars, is_ahead)}"


def about_class(reasons: Reasons) -> str:
    count = len(reasons.subjects)
    target = reasons.inference.problem.target
    who = f"the {counted(count, target)}"
    if count == reasons.MOST_SUBJECTS:
        who = f"a random {count} of the {plural(target)}"
    said = f"On average, for {who} that the model puts in {named(reasons.answer)}"
    if not reasons.inference.problem.has_evidence.all():
        said += " (mere guesses aside)"
    return f"{said}, {_features_of_a_class(reasons)}{_links_of_a_class(reasons)}"


def node_bars(reasons: Reasons, split: Split) -> pd.DataFrame:
    problem = reasons.inference.problem
    start = Bar(
        "The model's starting point",
        reasons.constant,
        "start",
        source="the model's starting point",
    )
    if split == "way":
        label = f"{'Its' if len(reasons.subjects) == 1 else 'Their'} own features"
        own = Bar(label, reasons.own, "own", source=OWN)
        return adding_up([start, own], _way_bars(reasons), reasons.margin)
    if split == "feature":
        features = reasons.features(BARS)
        rest = "All other features"
        bars = [
            Bar(capitalised(name), size, "feature", column, shortened(name, 90))
            for column, name, size in features[["name", "contribution"]].itertuples()
        ]
    else:
        nodes = reasons.nodes(BARS)
        rest = f"All other {plural(problem.target)}"
        bars = [
            _node_bar(node, name, size, node == reasons.subjects[0])
            for node, name, size in nodes[["name", "contribution"]].itertuples()
        ]
    return adding_up([start], bars, reasons.margin, rest)


def _node_bar(node: int, name: str, size: float, is_itself: bool) -> Bar:
    if is_itself:
        return Bar(f"Its own features ({name})", size, "node", node, OWN)
    return Bar(name, size, "node", node, f"what it takes from {named(name)}")


def _features_of_a_class(reasons: Reasons) -> str:
    features = reasons.features(BARS)
    if features.empty:
        return "no feature counts for it."
    in_favour = features.query("contribution > 0")["name"].head(3)
    longest = longest_bar(features)
    if in_favour.empty:
        return f"the features that count most are against it, above all {longest['name']}."
    said = f"the strongest single reasons for it are {listed(in_favour)}."
    if longest["contribution"] < 0:
        said += f" The feature that counts most is against it: {longest['name']}."
    return said


def _links_of_a_class(reasons: Reasons) -> str:
    """Only a connection that has a bar of its own is named."""
    ways = node_bars(reasons, "way").query("kind == 'way'")
    if ways.empty:
        return ""
    way = longest_bar(ways)
    phrase = reasons.middle_names(*way["of"])["phrase"]
    side = ", and it counts against" if way["contribution"] < 0 else ""
    return f" The single connection that counts most is through {phrase}{side}."


def _truth(reasons: Reasons, own: pd.Series) -> str:
    label = own.get("label")
    if not label or reasons.answer != own["prediction"]:
        return ""
    if label == reasons.answer:
        return (
            ", the class that it had in training"
            if own["part"] == "train"
            else ", and that is right"
        )
    if label == reasons.against:
        return ", its true class"
    return f", but its true class is {named(label)}"


def _own_features(reasons: Reasons) -> str:
    features = reasons.features(BARS, int(reasons.subjects[0]))
    same_side = features[features["contribution"] * reasons.own > 0]
    if same_side.empty:
        return OWN
    return f"{OWN}, above all {shortened(longest_bar(same_side)['name'], 90)}"


def _way_bars(reasons: Reasons) -> list[Bar]:
    ways = reasons.strongest_ways(MOST_WAYS)
    bars = []
    for text, total in reasons.structures().items():
        its_ways = [way for way in ways if way.structure == text]
        for _, place, middle, size in its_ways:
            phrase = reasons.middle_names(place, middle)["phrase"]
            is_direct = reasons.touches(place, middle)
            label = f"{'Through' if is_direct else 'Indirectly through'} {phrase} ({text})"
            source = f"its {'' if is_direct else 'indirect '}links through {shortened(phrase, 120)}"
            bars.append(Bar(label, size, "way", (place, middle), source))
        who = reasons.inference.problem.sentences[str(text)].removeprefix("Two ")
        if its_ways:
            who = f"other {who}"
        size = total - sum(way.contribution for way in its_ways)
        label = f"{capitalised(who)} ({text})"
        bars.append(Bar(label, size, "structure", text, f"its links to {who}"))
    mixed_in = "what the model mixes in from close neighbours"
    bars.append(Bar(MIXED_IN, reasons.by_later_layers, "mixed", source=mixed_in))
    least = NOTABLE * (abs(reasons.own) + sum(abs(bar.contribution) for bar in bars)) / 2
    return [bar for bar in bars if abs(bar.contribution) > least]
