"""The rows of a waterfall of reasons, and words that every model's reasons use."""

from typing import NamedTuple

import pandas as pd

from ...wording import counted, decimals_for, named, with_sign

# With the start, the rest and the total, so many are in view on a laptop.
BARS = 6
# A part with a smaller share of all that counts is not worth a bar or a word.
NOTABLE = 0.02
VISIBLE = 0.005  # a bar with a smaller share would be a hair
SMALLER = "All the smaller reasons together"
THE_REST = "It is the sum of the reasons that are too small for a bar of their own."
FOR_AND_AGAINST = (
    "Green bars count for the answer, and red ones against it. They add up to the grey bar."
)


class Bar(NamedTuple):
    reason: str
    contribution: float
    kind: str = ""  # "start", "rest", or the model's own word for what is behind it
    of: object = None  # such as the node, the feature's column, or the structure's place
    source: str = ""  # what ends the sentence "The strongest reason is ..."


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


def adding_up(
    first: list[Bar], bars: list[Bar], margin: float, rest: str = SMALLER
) -> pd.DataFrame:
    """The `first`, the longest of the others, and one bar for what they leave of the margin."""
    room = BARS + 1 - len(first)
    least = VISIBLE * sum(abs(bar.contribution) for bar in [*first, *bars])
    visible = [bar for bar in bars if abs(bar.contribution) >= least]
    longest = sorted(visible, key=lambda bar: -abs(bar.contribution))[:room]
    bars = [*first, *sorted(longest, key=lambda bar: -bar.contribution)]
    remainder = margin - sum(bar.contribution for bar in bars)
    if abs(remainder) > 1e-4 * sum(abs(bar.contribution) for bar in bars):
        which = "" if rest == SMALLER else f" ({named(rest)})"
        bars.append(Bar(rest, remainder, "rest", source=f"the sum of many small ones{which}"))
    return pd.DataFrame(bars, dtype=object).astype({"contribution": float})


def strongest_reasons(bars: pd.DataFrame, is_ahead: bool) -> str:
    """A sentence on the longest bar of the side that wins, and of the other if that is longer."""
    side = 1 if is_ahead else -1
    rows = zip(bars["contribution"], bars["kind"], bars["source"], strict=True)
    turned = [Bar("", side * size, kind, source=source) for size, kind, source in rows]
    first, *others = sorted(turned, key=lambda bar: -bar.contribution)
    if first.contribution <= 0:
        return "No reason speaks for that."
    said = f"The strongest reason is {first.source}"
    if others and -others[-1].contribution > first.contribution:
        return f"{said}, and the strongest against it is {others[-1].source}."
    is_vague = first.kind in ("start", "rest")
    facts = [one for one in others if one.kind != "start"] or others
    if is_vague and facts and facts[0].contribution > NOTABLE * first.contribution:
        which = "the next is" if facts[0] is others[0] else "another is"
        return f"{said}, and {which} {facts[0].source}."
    return f"{said}."


def about_a_bar(size: float, total: float) -> str:
    decimals = decimals_for([size, total])
    own, whole, rest = (with_sign(one, decimals) for one in (size, total, total - size))
    return f"This bar is {own} of the total of {whole}. The others add up to {rest}."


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
