"""Why an item is recommended: in a sentence, and as the rows of a waterfall."""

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
from ....wording import counted, decimals_for, named, shortened
from ..explanations import ScoreParts

BARS_BESIDE_SIGNALS = 4
DECISIVE = 0.1
AS_A_WHOLE = "The history as a whole, which no single item accounts for"


def about_recommendation(parts: ScoreParts, item: str, against: str | None) -> str:
    places = decimals_for([parts.margin])
    said = f"As the next item, {named(item)} scores {parts.margin:.{places}f}."
    if against:
        more = "more" if parts.margin >= 0 else "less"
        said = f"{named(item)} scores {abs(parts.margin):.{places}f} {more} than {named(against)}."
    if parts.signals.empty:
        return f"{said}{_items_alone(parts)}"
    said += f" The neural network gives {parts.of_the_model:+.{places}f} of that."
    return f"{said}{_weightiest_item(parts)}{_strongest_signal(parts, places)}"


def history_bars(parts: ScoreParts) -> pd.DataFrame:
    past = parts.past
    whose = "" if parts.signals.empty else "The model, from "
    largest = past.loc[
        past["contribution"].abs().nlargest(BARS_BESIDE_SIGNALS if whose else BARS).index
    ]
    bars = [
        Bar(f"{whose}{shortened(name, 36 if whose else 60)} ({_when(len(past) - 1 - place)})", size)
        for place, name, size in largest[["name", "contribution"]].itertuples()
        if size
    ]
    bars += [Bar(capitalised(ground), size) for _, ground, size in parts.signals.itertuples(False)]
    start = Bar(f"{whose}the history as a whole" if whose else AS_A_WHOLE, parts.constant)
    return adding_up(start, bars, capitalised(f"{whose}all other items"), parts.margin)


def _weightiest_item(parts: ScoreParts) -> str:
    item = longest_bar(parts.past)
    if item["contribution"] == 0:
        return ""
    said = f" Of the history's items, {named(item['name'])} matters most to it"
    if item["contribution"] > 0:
        return f"{said}."
    return f"{said}, and counts against ({signed(item['contribution'])})."


def _strongest_signal(parts: ScoreParts, places: int) -> str:
    signal = longest_bar(parts.signals)
    size = signal["contribution"]
    if abs(size) <= NOTABLE:
        return " No counted signal adds much to it."
    return f" The strongest counted signal gives {size:+.{places}f}: {signal['ground']}."


def _items_alone(parts: ScoreParts) -> str:
    """Without a blend: the strongest item on each side, the stronger one first."""
    ordered = parts.past.sort_values("contribution", ascending=False)
    best = ordered.iloc[0]
    worst = ordered.iloc[-1]
    if len(ordered) == 1:
        return f" That rests on the one item of the history, {named(best['name'])}."
    longest = longest_bar(ordered)["contribution"]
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


def _when(steps_back: int) -> str:
    return f"{counted(steps_back, 'step')} before the last" if steps_back else "the last one"
