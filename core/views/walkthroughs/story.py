"""How an answer came about, in a few scenes without a matrix. `story.js` draws them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

import numpy as np

from ...analysis.results import Signal
from ...wording import decimals_for, named, shortened
from ..figures.drawing import Drawing
from ..figures.reasons import AGAINST, FOR
from ..figures.style import MUTED
from ..sentences.glossary import SIGNALS

LABEL_LENGTH = 60


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    colour: str
    size: float = 6
    label: str = ""
    name: str = ""  # shown on pointing at it
    shape: Literal["dot", "star", "hollow star"] = "dot"


@dataclass(frozen=True)
class Crowd:
    """Small dots without names, behind the marks."""

    colour: str
    places: list[list[float]]

    @classmethod
    def at(cls, places: np.ndarray, colour: str) -> "Crowd":
        return cls(colour, np.round(places.astype(float), 3).tolist())


@dataclass(frozen=True)
class Map:
    """Earlier marks get the better places for their labels."""

    marks: Sequence[Mark]
    crowds: Sequence[Crowd] = ()
    arrow: tuple[int, int] | None = None  # from one mark to another
    rings: Sequence[float] = ()  # around 0. With any, distances from there are drawn truly.
    sides: tuple[str, str] | None = None  # what lies to the left and the right of x = 0


@dataclass(frozen=True)
class Row:
    label: str
    value: float
    amount: str  # the value, as it is written
    colour: str
    detail: str = ""
    is_strong: bool = False


@dataclass(frozen=True)
class Bars:
    rows: Sequence[Row]
    sides: tuple[str, str] | None = None  # what a bar to the left and to the right speaks for


@dataclass(frozen=True)
class Scene:
    name: str  # by which the steps of the numbers say that they stand under it
    title: str
    sentence: str
    picture: Map | Bars | Drawing
    note: str = ""  # how to read the picture
    legend: Mapping[str, str] = field(default_factory=dict)  # by name, its colour

    def as_dict(self) -> dict[str, Any]:
        picture = self.picture
        if isinstance(picture, Drawing):
            drawing = replace(picture, legend={})  # the scene's own says what the colours mean here
            return vars(self) | {"picture": {"drawing": drawing.as_dict()}}
        kind = "map" if isinstance(picture, Map) else "bars"
        return vars(self) | {"picture": {kind: asdict(picture)}}


def short(name: object) -> str:
    return shortened(str(name), LABEL_LENGTH)


def adding_rows(parts: Sequence[tuple[str, str, float]], total: str) -> list[Row]:
    """For each label, detail and size a row in the colours of Why, and then their sum.

    A part that would be written as 0 gets no row.
    """
    whole = sum(size for _, _, size in parts)
    places = decimals_for([whole, *(size for _, _, size in parts)])
    rows = [
        Row(label, size, f"{size:+.{places}f}", FOR if size >= 0 else AGAINST, detail)
        for label, detail, size in parts
        if round(size, places)
    ]
    return [*rows, Row(total, whole, f"{whole:+.{places}f}", MUTED, is_strong=True)]


def percent(share: float) -> str:
    """Never rounded to none or all."""
    if share >= 0.995:
        return "over 99%"
    if share < 0.001:
        return "under 0.1%"
    return f"{share:.0%}" if share >= 0.095 else f"{share:.1%}"


def balance(
    opening: str,
    winner: str,
    rival: str,
    leads: Mapping[Signal, tuple[float, str]],
    is_overruled: bool,
) -> Scene:
    """What a blend makes of two answers.

    `leads` has, by signal, what it gives the winner more than the rival, and on what grounds. The
    rival is the model's own choice if that `is_overruled`, and else the runner-up.
    """
    simple = {signal: size for signal, (size, _) in leads.items() if signal != "model"}
    first = named(winner)
    other = named(rival)
    if is_overruled:
        strongest = named(SIGNALS[max(simple, key=simple.__getitem__)][0])
        outcome = f"They tip the balance from {other} to {first}, above all through {strongest}."
    elif sum(simple.values()) > 0:
        outcome = f"On the whole they agree with it, and {first} stays ahead of {other}."
    elif sum(simple.values()) < 0:
        outcome = f"They lean towards {other}, but not enough: {first} stays ahead."
    else:
        outcome = f"Here they make no difference, and {first} stays ahead of {other}."
    parts = [(SIGNALS[signal][0], detail, size) for signal, (size, detail) in leads.items()]
    rows = adding_rows(parts, "In all")
    note = "Each bar pulls towards one of the two. The grey bar is their sum, and decides."
    if all(row.label != SIGNALS["model"][0] for row in rows):
        note += " The model's own opinion counts for too little here to have a bar."
    return Scene(
        "balance",
        "The balance",
        f"{opening} {outcome}",
        Bars(rows, (short(rival), short(winner))),
        note,
    )
