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
    signed,
)
from ....wording import counted, listed, named, plural, shortened
from ..reasons import Reasons

Split = Literal["way", "feature", "node"]
OWN = "its own features"
MIXED_IN = "close neighbours whose features the model mixes in"


def about_node(reasons: Reasons, own: pd.Series, bars: pd.DataFrame | None = None) -> str:
    """`own` is the node's row of the predictions. `bars` are its reasons by way, if at hand."""
    name = named(own["name"])
    answer = named(reasons.answer)
    if not own["evidence"]:
        return (
            f"{name} has no feature, and no structure connects it to another node. Its answer, "
            f"{named(own['prediction'])}, is only a guess: every such node gets the same one."
        )
    if reasons.against is not None:
        opening = f"{name} is put in {answer} rather than {named(reasons.against)}."
        if reasons.margin < 0:
            opening = f"For {name}, {answer} scores lower than {named(reasons.against)}."
    elif reasons.margin >= 0:
        opening = f"{name} gets the label {answer}, which scores above the threshold."
    elif reasons.answer == own["prediction"]:
        opening = f"No label reaches the threshold for {name}, so it gets the closest, {answer}."
    else:
        opening = f"{name} does not get the label {answer}, which scores below the threshold."
    if bars is None:
        bars = node_bars(reasons, "way")
    return f"{opening} {_sources(reasons, bars)}{_longest_if_outweighed(reasons, bars)}"


def about_class(reasons: Reasons) -> str:
    count = len(reasons.subjects)
    target = reasons.inference.problem.target
    who = f"the {counted(count, target)}"
    if count == reasons.MOST_SUBJECTS:
        who = f"a random {count} of the {plural(target)}"
    said = f"On average, for {who} that the model puts in {named(reasons.answer)} on evidence"
    return f"{said}, {_features_of_a_class(reasons)}{_links_of_a_class(reasons)}"


def node_bars(reasons: Reasons, split: Split) -> pd.DataFrame:
    problem = reasons.inference.problem
    if split == "way":
        bars = _way_bars(reasons)
        rest = "All other links"
    elif split == "feature":
        features = reasons.features(BARS)
        rest = "All other features"
        bars = [
            Bar(capitalised(name), size, "feature", column)
            for column, name, size in features[["name", "contribution"]].itertuples()
        ]
    else:
        nodes = reasons.nodes(BARS)
        rest = f"All other {plural(problem.target)}"
        bars = [
            Bar(f"{name} (itself)" if node == reasons.subjects[0] else name, size, "node", node)
            for node, name, size in nodes[["name", "contribution"]].itertuples()
        ]
    start = Bar(
        "The model's starting point, the same for everyone",
        reasons.constant,
        source="where the model starts",
    )
    return adding_up(start, bars, rest, reasons.margin)


def _features_of_a_class(reasons: Reasons) -> str:
    features = reasons.features(BARS)
    if features.empty:
        return "no feature counts for it."
    in_favour = features.query("contribution > 0")["name"].head(3)
    longest = longest_bar(features)
    if in_favour.empty:
        return f"the features that count most are against it, above all {longest['name']}."
    said = f"the strongest reasons for it are {listed(in_favour)}."
    if longest["contribution"] < 0:
        said += f" The feature that counts most is against it: {longest['name']}."
    return said


def _links_of_a_class(reasons: Reasons) -> str:
    ways = reasons.ways(BARS)
    if ways.empty:
        return ""
    way = longest_bar(ways)
    side = ", and against it" if way["contribution"] < 0 else ""
    return f" Of their links, those through {way['phrase']} count most{side}."


def _longest_if_outweighed(reasons: Reasons, bars: pd.DataFrame) -> str:
    """A sentence on the longest bar, if it is on the losing side."""
    bar = longest_bar(bars)
    size = bar["contribution"]
    if size * reasons.margin >= 0:
        return ""
    side = "for" if size > 0 else "against"
    return (
        f" The longest bar counts {side} {named(reasons.answer)}: "
        f"{shortened(bar['reason'], 90)} ({signed(size)})."
    )


def _sources(reasons: Reasons, bars: pd.DataFrame) -> str:
    """A sentence on where the winning side's evidence comes from, in shares."""
    sign = 1 if reasons.margin >= 0 else -1
    bars = bars[sign * bars["contribution"] > 0]
    if bars.empty:
        return "Nothing tells the two apart."
    shares = bars.groupby("source")["contribution"].sum() / bars["contribution"].sum()
    (first, share), *others = shares.nlargest(2).items()
    said = (
        f"Of the evidence {'for' if sign > 0 else 'against'} {named(reasons.answer)}, "
        f"{share:.0%} comes from {_source(reasons, bars, str(first), sign)}."
    )
    for second, share in others:
        if share > NOTABLE:
            said += f" Another {share:.0%} comes from {_source(reasons, bars, str(second), sign)}."
    return said


def _source(reasons: Reasons, bars: pd.DataFrame, source: str, sign: int) -> str:
    """One source of evidence in words, with its strongest features or middle node."""
    if source == OWN:
        features = reasons.features(BARS, int(reasons.subjects[0]))[::sign]
        return _above_all(source, features["name"][sign * features["contribution"] > 0].head(2))
    ways = bars["of"][(bars["source"] == source) & (bars["kind"] == "way")][::sign].head(1)
    return _above_all(source, ways.map(lambda way: _through(reasons, *way)))


def _through(reasons: Reasons, place: int, middle: int) -> str:
    phrase = reasons.middle_names(place, middle)["phrase"]
    return f"{'' if reasons.touches(place, middle) else 'indirectly '}through {phrase}"


def _way_bars(reasons: Reasons) -> list[Bar]:
    others = plural(reasons.inference.problem.target)
    ways = reasons.ways(BARS)
    bars = []
    for text, total in reasons.structures().items():
        source = f"{others} linked by {text}"
        its_ways = ways[ways["structure"] == text]
        for place, middle, size in its_ways[["place", "middle", "contribution"]].itertuples(False):
            label = f"{capitalised(_through(reasons, place, middle))} ({text})"
            bars.append(Bar(label, size, "way", (place, middle), source))
        label = f"{'Other' if len(its_ways) else 'All'} links by {text}"
        bars.append(Bar(label, total - its_ways["contribution"].sum(), source=source))
    bars.append(Bar(capitalised(MIXED_IN), reasons.by_later_layers, source=MIXED_IN))
    least = NOTABLE * (abs(reasons.own) + sum(abs(bar.contribution) for bar in bars)) / 2
    label = f"{'Its' if len(reasons.subjects) == 1 else 'Their'} own features"
    own = Bar(label, reasons.own, "own", source=OWN)
    return [own, *(bar for bar in bars if abs(bar.contribution) > least)]


def _above_all(source: str, examples: pd.Series) -> str:
    return (
        f"{source}, above all {listed(shortened(e, 90) for e in examples)}"
        if len(examples)
        else source
    )
