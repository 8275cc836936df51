"""Why a model gave an answer: in a sentence, and as the rows of a waterfall."""

from typing import TYPE_CHECKING, Literal

import pandas as pd

from ..wording import counted, decimals_for, listed, named, plural, shortened

if TYPE_CHECKING:
    from ..graphs.haegnn.reasons import Reasons
    from ..sequences.sasrec.explanations import ScoreParts

Split = Literal["way", "feature", "node"]
# A label and a contribution; and for a bar that can be opened, its kind and what it stands for.
Bar = tuple[str, float, str, object]
BARS = 8
# A part with a smaller share of all that counts is not worth a bar or a word.
NOTABLE = 0.02
DECISIVE = 0.1
AS_A_WHOLE = "The history as a whole, which no single item accounts for"
LEANING = "What the model starts from"


def about_node(reasons: "Reasons", own: pd.Series) -> str:
    """`own` is the node's row of the predictions."""
    name, answer = named(own["name"]), named(reasons.answer)
    if not own["evidence"]:
        return (
            f"{name} has no feature, and no structure connects it to another node. Its answer, "
            f"{named(own['prediction'])}, is only a guess: every such node gets the same one."
        )
    if reasons.against is None:
        side = "above" if reasons.margin >= 0 else "below"
        opening = f"{name} scores {side} the threshold for {answer}."
    elif reasons.margin >= 0:
        opening = f"{name} is put in {answer} rather than {named(reasons.against)}."
    else:
        opening = f"For {name}, {answer} scores lower than {named(reasons.against)}."
    return f"{opening} {_sources(reasons)}"


def about_class(reasons: "Reasons") -> str:
    target = reasons.inference.problem.target
    ways = reasons.ways(BARS).query("contribution > 0")["phrase"].head(1)
    features = reasons.features(BARS).query("contribution > 0")["name"].head(3)
    members = counted(len(reasons.subjects), target)
    said = f"Over {members} that the model puts in {named(reasons.answer)}"
    if features.empty:
        return f"{said}, no feature speaks for it."
    through = "".join(f" Of their links, those through {way} count most." for way in ways)
    return f"{said}, the strongest reasons are {listed(features)}.{through}"


def about_recommendation(parts: "ScoreParts", item: str, against: str | None) -> str:
    places = decimals_for([parts.margin])
    said = f"{named(item)} scores {parts.margin:.{places}f}."
    if against:
        more = "more" if parts.margin >= 0 else "less"
        said = f"{named(item)} scores {abs(parts.margin):.{places}f} {more} than {named(against)}."
    ordered = parts.past.sort_values("contribution", ascending=False)
    if len(ordered) == 1:
        return (
            f"{said} That rests on the one item of the history, {named(ordered['name'].iloc[0])}."
        )
    if (best := ordered.iloc[0])["contribution"] > 0:
        said += f" It would lose most without {named(best['name'])}."
    if (worst := ordered.iloc[-1])["contribution"] < -NOTABLE * abs(parts.margin):
        said += f" It would gain most without {named(worst['name'])}."
    if best["contribution"] < DECISIVE * abs(parts.margin):
        said += " No single item is decisive: the history speaks for it as a whole."
    return said


def about_what_if(what: str, before: float, after: float, count: int, then: str) -> str:
    places = decimals_for((before, after))
    return (
        f"With {'that one' if count == 1 else f'those {count}'} switched off, {what} goes from "
        f"{before:.{places}f} to {after:.{places}f}. The model then answers {named(then)}."
    )


def node_bars(reasons: "Reasons", split: Split) -> pd.DataFrame:
    problem = reasons.inference.problem
    if split == "way":
        bars, rest = _way_bars(reasons), "All other ways"
    elif split == "feature":
        features, rest = reasons.features(BARS), "All other features"
        bars = [
            (_capital(name), size, "feature", column)
            for column, name, size in features[["name", "contribution"]].itertuples()
        ]
    else:
        nodes, rest = reasons.nodes(BARS), f"All other {plural(problem.target)}"
        bars = [
            (f"{name} (itself)" if node == reasons.subjects[0] else name, size, "node", node)
            for node, name, size in nodes[["name", "contribution"]].itertuples()
        ]
    return _waterfall(bars, rest, reasons.margin, (LEANING, reasons.constant))


def history_bars(parts: "ScoreParts") -> pd.DataFrame:
    past = parts.past
    largest = past.loc[past["contribution"].abs().nlargest(BARS).index]
    bars: list[Bar] = [
        (f"{name} ({_when(len(past) - 1 - place)})", size, "", None)
        for place, name, size in largest[["name", "contribution"]].itertuples()
        if size
    ]
    return _waterfall(bars, "All other items", parts.margin, (AS_A_WHOLE, parts.constant))


def _sources(reasons: "Reasons") -> str:
    problem, by_structure = reasons.inference.problem, reasons.structures()
    others = plural(problem.target)
    own = reasons.features(BARS, int(reasons.subjects[0])).query("contribution > 0")["name"]
    parts = {
        _above_all("its own features", own.head(2)): reasons.own,
        f"other {others} that {_later_layers(reasons)}": reasons.by_later_layers,
        "the model's general leaning": reasons.constant,
    }
    ways = reasons.ways(BARS * len(by_structure)).query("contribution > 0")
    for text, size in by_structure.items():
        best = ways["phrase"][ways["structure"] == text].head(1)
        parts[_above_all(f"{others} linked to it by {text}", "through " + best)] = size
    total = sum(size for size in parts.values() if size > 0)
    if not total:
        return "Nothing speaks for that."
    first, second, *_ = sorted(parts, key=lambda part: -parts[part])
    said = f"Of all that speaks for {named(reasons.answer)}, "
    said += f"{parts[first] / total:.0%} comes from {first}."
    if parts[second] > NOTABLE * total:
        said += f" Another {parts[second] / total:.0%} comes from {second}."
    return said


def _way_bars(reasons: "Reasons") -> list[Bar]:
    others, ways = plural(reasons.inference.problem.target), reasons.ways(BARS)
    by_structure = reasons.structures()
    remainders = by_structure.sub(ways.groupby("structure")["contribution"].sum(), fill_value=0)
    is_one = len(reasons.subjects) == 1
    bars: list[Bar] = [
        (
            f"Through {way['phrase']} ({way['structure']})",
            way["contribution"],
            "way",
            (way["place"], way["middle"]),
        )
        for way in ways.to_dict("records")
    ]
    bars += [
        (
            f"{'Other links' if text in set(ways['structure']) else 'All links'} by {text}",
            size,
            "",
            None,
        )
        for text, size in remainders.items()
    ]
    bars.append(
        (f"Other {others} that {_later_layers(reasons)}", reasons.by_later_layers, "", None)
    )
    least = NOTABLE * (abs(reasons.own) + sum(abs(bar[1]) for bar in bars)) / 2
    own = f"{'Its' if is_one else 'Their'} own features", reasons.own, "own", None
    return [own, *(bar for bar in bars if abs(bar[1]) > least)]


def _later_layers(reasons: "Reasons") -> str:
    layers = reasons.inference.problem.settings.layers
    return "attention brings in" if layers.count("scl") < 2 else "further layers bring in"


def _waterfall(bars: list[Bar], rest: str, margin: float, start: tuple[str, float]) -> pd.DataFrame:
    first, constant = start
    bars = sorted(bars, key=lambda bar: -bar[1])
    remainder = margin - constant - sum(bar[1] for bar in bars)
    has_rest = abs(remainder) > 1e-4 * (abs(constant) + sum(abs(bar[1]) for bar in bars))
    rows = [(first, constant, "", None), *bars, *[(rest, remainder, "", None)] * has_rest]
    table = pd.DataFrame(rows, columns=["reason", "contribution", "kind", "of"], dtype=object)
    return table.astype({"contribution": float})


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
