"""Projections as clouds of named dots, which `dots.js` paints."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...wording import shortened
from .colourings import BY_SELECTION, OTHER, Paint, selection_colours
from .figure import Figure, Part, Stock
from .style import Panel, in_panels, safe, styled

HIDDEN = {"showticklabels": False, "title": {"text": ""}, "showgrid": False}


@dataclass(frozen=True, eq=False)
class Cloud:
    """The same dots in one or more arrangements, with every colouring that they can have."""

    things: pd.DataFrame  # id and name of each dot, indexed by its row
    arrangements: Sequence[np.ndarray]
    paints: Mapping[str, Paint]

    @cached_property
    def stock(self) -> Stock:
        content = {
            "rows": self.things.index,
            "names": [shortened(str(name), 80) for name in self.things["name"].tolist()],
            "arrangements": [_axes(points.astype(np.float32)) for points in self.arrangements],
            "colourings": {name: paint.groups for name, paint in self.paints.items()},
        }
        return Stock(content)

    @property
    def is_flat(self) -> bool:
        return bool(self.arrangements[0].shape[1] == 2)


@dataclass(frozen=True)
class Ring:
    name: str
    places: Sequence[np.ndarray]  # in each arrangement


@dataclass(frozen=True, eq=False)
class Marks:
    """Which selections each dot is in, as `Selections.marks` gives it. The other dots fade."""

    marks: np.ndarray

    @cached_property
    def stock(self) -> Stock:
        return Stock({"marks": self.marks})


@dataclass(frozen=True)
class Look:
    """How a cloud is shown."""

    colouring: str
    ring: Ring | None = None
    marks: Marks | None = None

    def legend(self, cloud: Cloud) -> dict[str, str]:
        if self.marks and self.colouring == BY_SELECTION:
            return selection_colours(self.marks.marks)
        return cloud.paints[self.colouring].legend


def point_cloud(cloud: Cloud, look: Look) -> Figure:
    size = 2.5 if not cloud.is_flat else 6 if len(cloud.things) < 2000 else 4
    data = [*_groups(cloud, look, size), *_ring(cloud, look, 0)]
    if cloud.is_flat:
        figure = styled(
            [*data, _extent(cloud, 0)], 560, xaxis=HIDDEN, yaxis=HIDDEN, dragmode="lasso"
        )
    else:
        scene = {"xaxis": HIDDEN, "yaxis": HIDDEN, "zaxis": HIDDEN, "aspectmode": "cube"}
        figure = styled(data, 560, scene=scene)
    return _with_dots(figure, cloud, look, [0])


def clouds_side_by_side(cloud: Cloud, look: Look, titles: Sequence[str]) -> Figure:
    panels = []
    for place, title in enumerate(titles):
        groups = [] if place else _groups(cloud, look, 4)
        rings = [{**ring, "showlegend": not place} for ring in _ring(cloud, look, place)]
        panels.append(Panel(title, [*groups, *rings, _extent(cloud, place)], HIDDEN, HIDDEN))
    figure = in_panels(panels, 80 + 270 * -(-len(titles) // 3), 300, gap=0.04)
    return _with_dots(figure, cloud, look, list(range(len(titles))))


def animation(cloud: Cloud, look: Look, epochs: Sequence[int]) -> Figure:
    """The cloud has an arrangement for each epoch."""
    groups = _groups(cloud, look, 6 if len(cloud.things) < 2000 else 4)
    frames = []
    for place, epoch in enumerate(epochs):
        rings = [{"x": ring["x"], "y": ring["y"]} for ring in _ring(cloud, look, place)]
        layout = {"meta": _meta(look, [place])}
        moved = [len(groups)] * len(rings)
        frames.append({"name": str(epoch), "data": rings, "traces": moved, "layout": layout})
    pace = {"frame": {"duration": 450, "redraw": True}, "transition": {"duration": 0}}
    stops = [
        {"label": name, "method": "animate", "args": [[name], pace | {"mode": "immediate"}]}
        for name in map(str, epochs)
    ]
    above = {"y": 1, "yanchor": "bottom"}
    button = above | {
        "type": "buttons",
        "buttons": [{"label": "Play", "method": "animate", "args": [None, pace]}],
        "x": 0,
        "xanchor": "left",
        "font": {"color": "#16222E"},
        "bgcolor": "#E6F0F8",
    }
    last = len(epochs) - 1
    slider = above | {
        "steps": stops,
        "active": last,
        "x": 0.2,
        "len": 0.78,
        "currentvalue": {"prefix": "Epoch "},
    }
    across, upwards = (1.05 * np.abs(cloud.arrangements).max(axis=(0, 1))).tolist()
    figure = styled(
        [*groups, *_ring(cloud, look, last)],
        620,
        updatemenus=[button],
        sliders=[slider],
        xaxis=HIDDEN | {"range": [-across, across]},
        yaxis=HIDDEN | {"range": [-upwards, upwards]},
    )
    return replace(_with_dots(figure, cloud, look, [last]), frames=frames)


def cloud_table(cloud: Cloud, groups: np.ndarray, arrangement: int = 0) -> pd.DataFrame:
    return cloud.things.assign(group=groups, **_axes(cloud.arrangements[arrangement]))


def _with_dots(figure: Figure, cloud: Cloud, look: Look, arrangements: list[int]) -> Figure:
    # A group that was switched off in the legend is none of another colouring's.
    legend = {"uirevision": f"by {look.colouring}"}
    figure = figure.with_layout(meta=_meta(look, arrangements), legend=legend)
    marks = {"selected": look.marks.stock} if look.marks else {}
    return replace(figure, stocks={"dots": cloud.stock, **marks})


def _meta(look: Look, arrangements: list[int]) -> Part:
    return {"dots": {"colouring": look.colouring, "arrangements": arrangements}}


def _axes(points: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip("xyz", points.T, strict=False))


def _markers(cloud: Cloud) -> Part:
    return {"type": "scatter" if cloud.is_flat else "scatter3d", "mode": "markers"}


def _groups(cloud: Cloud, look: Look, size: float) -> list[Part]:
    legend = look.legend(cloud)
    return [
        {
            **_markers(cloud),
            **{axis: [None] for axis in ("xy" if cloud.is_flat else "xyz")},
            "meta": {"group": place, "name": "" if name == OTHER else shortened(name, 50)},
            "name": safe(name, 50),
            "legendgroup": str(place),
            "showlegend": list(legend) != [OTHER],
            "marker": {"color": colour, "size": size, "opacity": 0.75},
            "hoverinfo": "skip",
        }
        for place, (name, colour) in enumerate(legend.items())
    ]


def _ring(cloud: Cloud, look: Look, arrangement: int) -> list[Part]:
    if look.ring is None:
        return []
    ring = {
        **_markers(cloud),
        **_axes(look.ring.places[arrangement][None]),
        "meta": {"isRing": True},
        "marker": {"size": 18, "symbol": "circle-open", "line": {"width": 4}},
        "name": safe(look.ring.name, 40),
        "hoverinfo": "skip",
    }
    return [ring]


def _extent(cloud: Cloud, arrangement: int) -> Part:
    """Two unseen corners, from which Plotly takes the axes' ranges."""
    points = cloud.arrangements[arrangement]
    corners = _axes(np.stack([points.min(axis=0), points.max(axis=0)]))
    return {**_markers(cloud), **corners, "opacity": 0, "showlegend": False, "hoverinfo": "skip"}
