"""A projection made readable: its best colouring, its regions' names and its landmarks."""

import numpy as np
import pandas as pd

from ...analysis.projection import Embedded, Projection
from ...analysis.regions import Traits, clarity, regions
from .colourings import colouring
from .figure import Figure
from .style import MUTED, PALETTE, safe

# They are about the run, and say nothing of the things.
NO_TRAITS = ("id", "name", "part", "confidence", "evidence", "prediction")


def clearest(ways: dict[str, pd.Series], projection: Projection) -> int:
    """The position in `ways` of the colouring in which neighbouring dots agree most."""
    order = np.random.default_rng(0).permutation(len(projection.rows))

    def measured(values: pd.Series) -> float:
        groups = colouring(values, [])[0].take(projection.rows[order])
        coloured = groups.isin(groups[groups != ""].value_counts().index[: len(PALETTE)])
        return clarity(projection.points[order], groups.where(coloured, ""))

    return int(np.argmax([measured(values) for values in ways.values()] or [0]))


def named_regions(embedded: Embedded, projection: Projection) -> pd.DataFrame:
    things = embedded.things.assign(**embedded.measures)
    own = {str(name): things[name] for name in things if name not in NO_TRAITS}
    columns = {
        "{}" if name in ("label", "category") else f"{name.replace('_', ' ')}: {{}}": colouring(
            cells, []
        )[0]
        for name, cells in (own | {str(name): one for name, one in embedded.traits.items()}).items()
    }
    traits = Traits.of_columns(columns, len(things))
    if embedded.features:
        traits = traits.beside(embedded.features())
    prominence = np.ones(len(things)) if embedded.prominence is None else embedded.prominence
    found = regions(projection.points, projection.rows, traits, prominence)
    return found.assign(example=things["name"].to_numpy()[found["landmark"].to_numpy(int)])


def with_places(figure: Figure, found: pd.DataFrame, points: pd.DataFrame) -> Figure:
    """Where there is no room for all, `draw.js` shows the earlier labels."""
    look = {"name": "place", "opacity": 0.88, "borderpad": 2}
    arrow = {"ax": 0, "ay": -24, "arrowwidth": 1, "arrowcolor": MUTED}
    names = [
        look | {"x": x, "y": y, "text": f"<b>{safe(name, 50)}</b>", "showarrow": False}
        for x, y, name in found.query("name != '' and not again")[["x", "y", "name"]].to_numpy()
    ]
    landmarks = [
        look | arrow | {"x": x, "y": y, "text": safe(name, 44)}
        for x, y, name in points.loc[found["landmark"], ["x", "y", "name"]].to_numpy()
    ]
    return figure.with_layout(annotations=[*names, *landmarks])
