"""Why an item is recommended: in a sentence, and as the rows of a waterfall."""

import numpy as np
import pandas as pd

from ....tasks.next_item.blend.shortlist import TOGETHER
from ....views.sentences.reasons import BARS, Bar, adding_up, capitalised, strongest_reasons
from ....wording import decimals_for, named
from ..explanations import ScoreParts, in_the_history
from .sentences import when_had

AS_A_WHOLE = "the history as a whole"
COMBINED = "how the signals combine"


def about_recommendation(
    bars: pd.DataFrame, margin: float, item: str, rank: int | None, against: str | None
) -> str:
    """`rank` is None for an item that is not among the first guesses."""
    places = decimals_for([margin])
    if against:
        more = "more" if margin >= 0 else "less"
        said = f"{named(item)} scores {abs(margin):.{places}f} {more} than {named(against)}."
        return f"{said} {strongest_reasons(bars, margin >= 0)}"
    said = f"As the next item, {named(item)} scores {margin:.{places}f}"
    if rank:
        said += f", which makes it {'the first guess' if rank == 1 else f'guess number {rank}'}"
    return f"{said}. {strongest_reasons(bars, bool(rank) or margin >= 0)}"


def history_bars(parts: ScoreParts) -> pd.DataFrame:
    past = parts.past
    bars = []
    names = past["name"].tolist()
    kinds = past["kind"].tolist()
    sizes = past["contribution"].to_numpy()
    for place in np.argsort(-np.abs(sizes), kind="stable")[:BARS].tolist():
        name = names[place]
        kind = kinds[place]
        fact = in_the_history(name, kind)
        when = when_had(len(past) - 1 - place, parts.days_ago)
        label = capitalised(in_the_history(name, kind, when))
        bars.append(Bar(label, sizes[place], "item", place, f"that {fact}"))
    label = f"{capitalised(AS_A_WHOLE)}, as the neural network reads it"
    starts = [Bar(label, parts.constant, "start", source=AS_A_WHOLE)]
    for signal, fact, size, is_correction in parts.signals.itertuples(False):
        if signal == TOGETHER:
            starts.append(Bar(capitalised(COMBINED), size, "start", signal, COMBINED))
        elif is_correction:
            source = f"a correction, as other reasons already count that {fact}"
            bars.append(Bar(f"Corrects an overlap: {fact}", size, "correction", signal, source))
        else:
            bars.append(Bar(capitalised(fact), size, "signal", signal, f"that {fact}"))
    return adding_up(starts, [bar for bar in bars if bar.contribution], parts.margin)
