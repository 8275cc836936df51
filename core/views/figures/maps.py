"""A projection made readable: its best colouring, its regions' names and its landmarks."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...analysis.projection import Embedded, Projection
from ...analysis.regions import clarity, nearest_dots, regions
from ...analysis.traits import Trait, Traits, joined, of_column, of_extremes, of_values
from ...wording import counted, named, plural
from .colourings import OTHER, Paint
from .figure import Figure, Part
from .style import DOWNWARDS, MUTED, PALETTE, safe, styled, ticks, titled

# They are about the run, and say nothing of the things.
NO_TRAITS = ("id", "name", "part", "confidence", "evidence", "prediction")
JUDGED_POINTS = 3000


def clearest(paints: Mapping[str, Paint], points: np.ndarray) -> int:
    """The position of the colouring in which neighbouring dots agree most."""
    judged = np.random.default_rng(0).permutation(len(points))[:JUDGED_POINTS]
    near = nearest_dots(points[judged])

    def measured(paint: Paint) -> float:
        return clarity(near, paint.groups[judged] - (OTHER in paint.legend))

    return int(np.argmax([measured(paint) for paint in paints.values()]))


def traits_of(embedded: Embedded) -> Traits:
    things = embedded.things.assign(**embedded.measures)
    parts = [_own_traits(things[name], embedded.kind) for name in things if name not in NO_TRAITS]
    parts += [of_column(cells, str(name)) for name, cells in embedded.traits.items()]
    if "prediction" in things and _share_with_a_label(things) < 0.5:
        answers = things["prediction"]
        parts.append(of_values(answers, lambda name: Trait("", f"are put in {named(name)}")))
    if embedded.features:
        parts.append(embedded.features())
    return joined(parts, len(things))


def _share_with_a_label(things: pd.DataFrame) -> float:
    return float((things["label"].fillna("") != "").mean()) if "label" in things else 0.0


def _own_traits(cells: pd.Series, kind: str) -> Traits:
    if cells.name == "label":
        return of_values(cells, lambda name: Trait(name, f"are labelled {named(name)}"))
    if cells.name == "category":
        return of_values(cells, lambda name: Trait(name, f"are in the category {named(name)}"))
    if cells.name != "events":
        return of_column(cells, str(cells.name))
    quality = "active" if kind == "user" else "popular"
    return of_extremes(
        cells,
        lambda bound: Trait(f"The least {quality}", f"have at most {_events(bound)}"),
        lambda bound: Trait(f"The most {quality}", f"have at least {_events(bound)}"),
    )


def _events(count: str) -> str:
    return counted(int(count), "event")


def named_regions(embedded: Embedded, traits: Traits, projection: Projection) -> pd.DataFrame:
    things = embedded.things
    prominence = np.ones(len(things)) if embedded.prominence is None else embedded.prominence
    found = regions(projection.points, projection.rows, traits, prominence)
    landmarks = found["landmark"].to_numpy(int)
    places = projection.points[projection.rows.searchsorted(landmarks)]
    return found.assign(example=things["name"].take(landmarks).array, place=list(places))


def place_labels(found: pd.DataFrame) -> list[Part]:
    """Where there is no room for all, `dots.js` shows the earlier labels."""
    look = {"name": "place", "opacity": 0.88, "borderpad": 2}
    arrow = {"ax": 0, "ay": -24, "arrowwidth": 1, "arrowcolor": MUTED}
    names = [
        look | {"x": x, "y": y, "text": f"<b>{safe(name, 50)}</b>", "showarrow": False}
        for x, y, name in found.query("name != '' and not again")[["x", "y", "name"]].to_numpy()
    ]
    landmarks = [
        look | arrow | {"x": float(x), "y": float(y), "text": safe(name, 44)}
        for (x, y), name in zip(found["place"], found["example"], strict=True)
    ]
    return [*names, *landmarks]


def selection_labels(marks: np.ndarray, points: np.ndarray) -> list[Part]:
    """Two selections have their letters, which tell them apart in any colouring."""
    labels: list[Part] = []
    for place, letter in enumerate("AB"):
        own = points[marks & (1 << place) > 0]
        if len(own):
            x, y = own[np.linalg.norm(own - np.median(own, axis=0), axis=1).argmin()].tolist()
            look = {"showarrow": False, "borderpad": 3, "borderwidth": 2, "bordercolor": MUTED}
            labels.append(look | {"name": "place", "x": x, "y": y, "text": f"<b>{letter}</b>"})
    return labels


def contrast_bars(
    found: pd.DataFrame, names: tuple[str, str], kind: str, is_against_the_rest: bool
) -> Figure:
    """`found` has each trait's phrase, and its share in the first and in the second group."""
    colours = PALETTE[0], MUTED if is_against_the_rest else PALETTE[1]
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "x": found[column],
            "name": name,
            "marker": {"color": colour},
            "texttemplate": "%{x:.0%}",
            "textposition": "outside",
            "cliponaxis": False,
            "hoverinfo": "skip",
        }
        for column, name, colour in zip(("first", "second"), names, colours, strict=True)
    ]
    shares = {"tickformat": ".0%", "range": [0, 1.08], "fixedrange": True}
    return styled(
        bars,
        120 + 56 * len(found),
        xaxis=titled(f"Share of the {safe(plural(kind))}") | shares,
        yaxis={**ticks("… " + found["phrase"], 110), **DOWNWARDS, "fixedrange": True},
        margin={"t": 6},
    )
