"""Sentences about what happens inside SASRec, computed from the numbers."""

import numpy as np
import pandas as pd

from ....wording import counted, named
from ...sequential.views.sentences import when_had

NOTABLE_RATIO = 1.2


def about_history(
    past: pd.DataFrame,
    drawn: int,
    guess: str | None,
    block: int,
    days_ago: np.ndarray | None = None,
) -> str:
    """`past` has name, attention, and the effect on the score of `guess`. Its end is drawn."""
    shown = past.tail(drawn)
    place = int(shown["attention"].argmax())
    top = shown.iloc[place]
    when = when_had(len(shown) - 1 - place, days_ago)
    scope = f"Of the last {drawn} items" if len(past) > drawn else "To guess what comes next"
    said = (
        f"{scope}, block {block + 1} looks most at {named(top['name'])} ({when}), "
        f"which gets {top['attention']:.0%} of its attention among {counted(len(past), 'item')}."
    )
    if guess is None or not shown["effect"].abs().max() > 0:
        return said
    cause = int(shown["effect"].abs().argmax())
    which = "that item too" if cause == place else named(shown["name"].iloc[cause])
    if shown["effect"].iloc[cause] < 0:
        which += ", which counts against it"
    among = "Among them, the" if len(past) > drawn else "The"
    return f"{said} {among} neural network's score for {named(guess)} depends most on {which}."


def about_distances(by_distance: pd.DataFrame, block: int, users: int) -> str:
    learned = by_distance.iloc[:3, block].sum()
    even = by_distance.iloc[:3, -1].sum()
    return (
        f"Over {counted(users, 'user')}, block {block + 1} gives the last three items "
        f"{learned:.0%} of its attention. An even split would give them {even:.0%}."
    )


def about_categories(ratios: pd.DataFrame) -> str:
    values = np.nan_to_num(ratios.to_numpy())
    row, column = np.unravel_index(values.argmax(), values.shape)
    if values.max() < NOTABLE_RATIO:
        return "No category draws much more attention from another than an even split would give."
    later, earlier = (named(str(ratios.index[int(place)])) for place in (row, column))
    return (
        f"After an item of {later}, earlier ones of {earlier} get {values.max():.1f} times their "
        "even share of attention."
    )


def about_positions(likeness: pd.DataFrame) -> str:
    values = likeness.to_numpy()
    near = np.diagonal(values, 1).mean()
    far = np.diagonal(values, len(values) // 2).mean()
    return (
        f"On a scale from -1 to 1, positions next to each other are {near:.2f} alike, and those "
        f"{len(values) // 2} apart {far:.2f}."
    )
