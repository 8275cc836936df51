"""The rows of a waterfall of reasons, and words that every model's reasons use."""

from typing import Literal, NamedTuple

import pandas as pd

from ...wording import counted, decimals_for, named

BARS = 8
# A part with a smaller share of all that counts is not worth a bar or a word.
NOTABLE = 0.02


class Bar(NamedTuple):
    reason: str
    contribution: float
    kind: Literal["", "own", "way", "feature", "node"] = ""  # empty if it cannot be opened
    of: object = None  # the node, the feature's column, or the structure's place and its middle
    source: str = ""  # what a sentence calls it, together with the other bars of its kind


def about_what_if(what: str, before: float, after: float, count: int, then: str) -> str:
    places = decimals_for((before, after))
    return (
        f"With {'that one' if count == 1 else f'those {count}'} switched off, {what} goes from "
        f"{before:.{places}f} to {after:.{places}f}. The answer is then {named(then)}."
    )


def longest_bar(bars: pd.DataFrame) -> pd.Series:
    """The row whose contribution is furthest from 0, for or against."""
    return bars.iloc[int(bars["contribution"].abs().argmax())]


def signed(size: float) -> str:
    return f"{size:+.{decimals_for([size])}f}"


def adding_up(start: Bar, bars: list[Bar], rest: str, margin: float) -> pd.DataFrame:
    bars = [start, *sorted(bars, key=lambda bar: -bar.contribution)]
    remainder = margin - sum(bar.contribution for bar in bars)
    if abs(remainder) > 1e-4 * sum(abs(bar.contribution) for bar in bars):
        bars.append(Bar(rest, remainder, source="many small reasons"))
    return pd.DataFrame(bars, dtype=object).astype({"contribution": float})


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


LITTLE_CHANGE = 0.1


def about_even_attention(changes: float) -> str:
    count = round(100 * changes)
    how_many = f"{counted(count, 'answer')} in 100" if count else "fewer than 1 answer in 100"
    said = (
        f"If the model spread its attention evenly, {how_many if changes else 'no answer'} would "
        f"change."
    )
    if changes < LITTLE_CHANGE:
        said += " So where the model looks says little about why it answers as it does."
    return said
