"""Why a model gave an answer: in a sentence, and as the rows of a waterfall."""

from typing import TYPE_CHECKING, Literal, NamedTuple

import pandas as pd

from ...wording import counted, decimals_for, listed, named, plural, shortened

if TYPE_CHECKING:
    from ...models.haegnn.reasons import Reasons
    from ...models.sasrec.explanations import ScoreParts

Split = Literal["way", "feature", "node"]
BARS, BARS_BESIDE_SIGNALS = 8, 4
# A part with a smaller share of all that counts is not worth a bar or a word.
NOTABLE = 0.02
DECISIVE = 0.1
AS_A_WHOLE = "The history as a whole, which no single item accounts for"
OWN, MIXED_IN = "its own features", "close neighbours whose features the model mixes in"


class Bar(NamedTuple):
    reason: str
    contribution: float
    kind: Literal["", "own", "way", "feature", "node"] = ""  # empty if it cannot be opened
    of: object = None  # the node, the feature's column, or the structure's place and its middle
    source: str = ""  # what a sentence calls it, together with the other bars of its kind


def about_node(reasons: "Reasons", own: pd.Series) -> str:
    """`own` is the node's row of the predictions."""
    name, answer = named(own["name"]), named(reasons.answer)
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
    bars = node_bars(reasons, "way")
    return f"{opening} {_sources(reasons, bars)}{_longest_if_outweighed(reasons, bars)}"


def about_class(reasons: "Reasons") -> str:
    count, target = len(reasons.subjects), reasons.inference.problem.target
    who = f"the {counted(count, target)}"
    if count == reasons.MOST_SUBJECTS:
        who = f"a random {count} of the {plural(target)}"
    said = f"On average, for {who} that the model puts in {named(reasons.answer)} on evidence"
    return f"{said}, {_features_of_a_class(reasons)}{_links_of_a_class(reasons)}"


def about_recommendation(parts: "ScoreParts", item: str, against: str | None) -> str:
    places = decimals_for([parts.margin])
    said = f"As the next item, {named(item)} scores {parts.margin:.{places}f}."
    if against:
        more = "more" if parts.margin >= 0 else "less"
        said = f"{named(item)} scores {abs(parts.margin):.{places}f} {more} than {named(against)}."
    if parts.signals.empty:
        return f"{said}{_items_alone(parts)}"
    said += f" The neural network gives {parts.of_the_model:+.{places}f} of that."
    return f"{said}{_weightiest_item(parts)}{_strongest_signal(parts, places)}"


def about_what_if(what: str, before: float, after: float, count: int, then: str) -> str:
    places = decimals_for((before, after))
    return (
        f"With {'that one' if count == 1 else f'those {count}'} switched off, {what} goes from "
        f"{before:.{places}f} to {after:.{places}f}. The answer is then {named(then)}."
    )


def node_bars(reasons: "Reasons", split: Split) -> pd.DataFrame:
    problem = reasons.inference.problem
    if split == "way":
        bars, rest = _way_bars(reasons), "All other links"
    elif split == "feature":
        features, rest = reasons.features(BARS), "All other features"
        bars = [
            Bar(_capital(name), size, "feature", column)
            for column, name, size in features[["name", "contribution"]].itertuples()
        ]
    else:
        nodes, rest = reasons.nodes(BARS), f"All other {plural(problem.target)}"
        bars = [
            Bar(f"{name} (itself)" if node == reasons.subjects[0] else name, size, "node", node)
            for node, name, size in nodes[["name", "contribution"]].itertuples()
        ]
    start = Bar(
        "The model's starting point, the same for everyone",
        reasons.constant,
        source="where the model starts",
    )
    return _waterfall(start, bars, rest, reasons.margin)


def history_bars(parts: "ScoreParts") -> pd.DataFrame:
    past, whose = parts.past, "" if parts.signals.empty else "The model, from "
    largest = past.loc[
        past["contribution"].abs().nlargest(BARS_BESIDE_SIGNALS if whose else BARS).index
    ]
    bars = [
        Bar(f"{whose}{shortened(name, 36 if whose else 60)} ({_when(len(past) - 1 - place)})", size)
        for place, name, size in largest[["name", "contribution"]].itertuples()
        if size
    ]
    bars += [Bar(_capital(ground), size) for _, ground, size in parts.signals.itertuples(False)]
    start = Bar(f"{whose}the history as a whole" if whose else AS_A_WHOLE, parts.constant)
    return _waterfall(start, bars, _capital(f"{whose}all other items"), parts.margin)


def _longest(bars: pd.DataFrame) -> pd.Series:
    """The row whose contribution is furthest from 0, for or against."""
    return bars.iloc[int(bars["contribution"].abs().argmax())]


def _signed(size: float) -> str:
    return f"{size:+.{decimals_for([size])}f}"


def _weightiest_item(parts: "ScoreParts") -> str:
    item = _longest(parts.past)
    if item["contribution"] == 0:
        return ""
    said = f" Of the history's items, {named(item['name'])} matters most to it"
    if item["contribution"] > 0:
        return f"{said}."
    return f"{said}, and counts against ({_signed(item['contribution'])})."


def _strongest_signal(parts: "ScoreParts", places: int) -> str:
    signal = _longest(parts.signals)
    size = signal["contribution"]
    if abs(size) <= NOTABLE:
        return " No counted signal adds much to it."
    return f" The strongest counted signal gives {size:+.{places}f}: {signal['ground']}."


def _items_alone(parts: "ScoreParts") -> str:
    """Without a blend: the strongest item on each side, the stronger one first."""
    ordered = parts.past.sort_values("contribution", ascending=False)
    best = ordered.iloc[0]
    worst = ordered.iloc[-1]
    if len(ordered) == 1:
        return f" That rests on the one item of the history, {named(best['name'])}."
    longest = _longest(ordered)["contribution"]
    sentences = []
    if best["contribution"] > 0:
        sentences.append(f" It would lose most without {named(best['name'])}.")
    if longest < 0 or worst["contribution"] < -NOTABLE * abs(parts.margin):
        sentences.append(f" It would gain most without {named(worst['name'])}.")
    if longest < 0:
        sentences.reverse()
    if abs(longest) < DECISIVE * abs(parts.margin):
        sentences.append(
            " No single item is decisive: it is the history as a whole that points to it."
        )
    return "".join(sentences)


def _features_of_a_class(reasons: "Reasons") -> str:
    features = reasons.features(BARS)
    if features.empty:
        return "no feature counts for it."
    in_favour = features.query("contribution > 0")["name"].head(3)
    longest = _longest(features)
    if in_favour.empty:
        return f"the features that count most are against it, above all {longest['name']}."
    said = f"the strongest reasons for it are {listed(in_favour)}."
    if longest["contribution"] < 0:
        said += f" The feature that counts most is against it: {longest['name']}."
    return said


def _links_of_a_class(reasons: "Reasons") -> str:
    ways = reasons.ways(BARS)
    if ways.empty:
        return ""
    way = _longest(ways)
    side = ", and against it" if way["contribution"] < 0 else ""
    return f" Of their links, those through {way['phrase']} count most{side}."


def _longest_if_outweighed(reasons: "Reasons", bars: pd.DataFrame) -> str:
    """The shares are of the side that wins, which need not have the longest bar."""
    bar = _longest(bars)
    size = bar["contribution"]
    if size * reasons.margin >= 0:
        return ""
    side = "for" if size > 0 else "against"
    return (
        f" The longest bar counts {side} {named(reasons.answer)}: "
        f"{shortened(bar['reason'], 90)} ({_signed(size)})."
    )


def _sources(reasons: "Reasons", bars: pd.DataFrame) -> str:
    """Shares of the green bars by way; or of the red ones, if those win."""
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


def _source(reasons: "Reasons", bars: pd.DataFrame, source: str, sign: int) -> str:
    """With its strongest features or its strongest middle."""
    if source == OWN:
        features = reasons.features(BARS, int(reasons.subjects[0]))[::sign]
        return _above_all(source, features["name"][sign * features["contribution"] > 0].head(2))
    ways = bars["of"][(bars["source"] == source) & (bars["kind"] == "way")][::sign].head(1)
    return _above_all(source, ways.map(lambda way: _through(reasons, *way)))


def _through(reasons: "Reasons", place: int, middle: int) -> str:
    phrase = reasons.middle_names(place, middle)["phrase"]
    return f"{'' if reasons.touches(place, middle) else 'indirectly '}through {phrase}"


def _way_bars(reasons: "Reasons") -> list[Bar]:
    others, ways = plural(reasons.inference.problem.target), reasons.ways(BARS)
    bars = []
    for text, total in reasons.structures().items():
        source, its_ways = f"{others} linked by {text}", ways[ways["structure"] == text]
        for place, middle, size in its_ways[["place", "middle", "contribution"]].itertuples(False):
            label = f"{_capital(_through(reasons, place, middle))} ({text})"
            bars.append(Bar(label, size, "way", (place, middle), source))
        label = f"{'Other' if len(its_ways) else 'All'} links by {text}"
        bars.append(Bar(label, total - its_ways["contribution"].sum(), source=source))
    bars.append(Bar(_capital(MIXED_IN), reasons.by_later_layers, source=MIXED_IN))
    least = NOTABLE * (abs(reasons.own) + sum(abs(bar.contribution) for bar in bars)) / 2
    label = f"{'Its' if len(reasons.subjects) == 1 else 'Their'} own features"
    own = Bar(label, reasons.own, "own", source=OWN)
    return [own, *(bar for bar in bars if abs(bar.contribution) > least)]


def _waterfall(start: Bar, bars: list[Bar], rest: str, margin: float) -> pd.DataFrame:
    bars = [start, *sorted(bars, key=lambda bar: -bar.contribution)]
    remainder = margin - sum(bar.contribution for bar in bars)
    if abs(remainder) > 1e-4 * sum(abs(bar.contribution) for bar in bars):
        bars.append(Bar(rest, remainder, source="many small reasons"))
    return pd.DataFrame(bars, dtype=object).astype({"contribution": float})


def _above_all(source: str, examples: pd.Series) -> str:
    return (
        f"{source}, above all {listed(shortened(e, 90) for e in examples)}"
        if len(examples)
        else source
    )


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _when(steps_back: int) -> str:
    return f"{counted(steps_back, 'step')} before the last" if steps_back else "the last one"
