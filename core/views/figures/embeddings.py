"""Projections as clouds of named points."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .figure import Figure, Part, merged
from .style import MUTED, PALETTE, Panel, colours, in_panels, safe, styled

FOUND = "#D6336C"  # no class has this colour
OTHER = "Other or none"
HIDDEN = {"showticklabels": False, "title": {"text": ""}, "showgrid": False}
# A browser draws a few thousand points faster as SVG than it starts WebGL.
WEBGL_FROM = 5000


def placed(
    things: pd.DataFrame, groups: pd.Series, points: np.ndarray, rows: np.ndarray
) -> pd.DataFrame:
    """The table that the figures below draw: these `rows` of `things`, with coordinates."""
    places = dict(zip("xyz", points.T, strict=False))
    return things.take(rows)[["id", "name"]].assign(group=groups.to_numpy()[rows], **places)


def point_cloud(points: pd.DataFrame, groups: list[str], chosen: int | None) -> Figure:
    """`points` has x, y, perhaps z, name and group. Clicks and `chosen` use its index."""
    data = [*_traces(points, groups), *_ring(points, chosen)]
    if "z" in points:
        scene = {"xaxis": HIDDEN, "yaxis": HIDDEN, "zaxis": HIDDEN, "aspectmode": "cube"}
        return styled(data, 560, scene=scene)
    return styled(data, 560, xaxis=HIDDEN, yaxis=HIDDEN, dragmode="lasso")


def clouds_side_by_side(
    clouds: dict[str, pd.DataFrame], groups: list[str], chosen: int | None = None
) -> Figure:
    panels = []
    for place, (title, points) in enumerate(clouds.items()):
        once = {"showlegend": not place}
        dots = [
            merged(trace, {**once, "legendgroup": trace["name"], "marker": {"size": 4}})
            for trace in _traces(points, groups)
        ]
        rings = [merged(ring, once) for ring in _ring(points, chosen)]
        panels.append(Panel(title, [*dots, *rings], HIDDEN, HIDDEN))
    return in_panels(panels, 80 + 270 * -(-len(clouds) // 3), 300, gap=0.04)


def animation(
    frames: dict[int, pd.DataFrame], groups: list[str], chosen: int | None = None
) -> Figure:
    """`frames` holds the same points at each epoch."""
    steps = [
        {
            "name": str(epoch),
            "data": [
                {"type": trace["type"], "x": trace["x"], "y": trace["y"]}
                for trace in [*_traces(points, groups, named=False), *_ring(points, chosen)]
            ],
        }
        for epoch, points in frames.items()
    ]
    last = frames[max(frames)]
    pace = {"frame": {"duration": 450, "redraw": True}, "transition": {"duration": 0}}
    stops = [
        {"label": name, "method": "animate", "args": [[name], pace | {"mode": "immediate"}]}
        for name in map(str, frames)
    ]
    button = {
        "type": "buttons",
        "buttons": [{"label": "Play", "method": "animate", "args": [None, pace]}],
        "x": 0,
        "xanchor": "left",
        "y": 1,
        "yanchor": "bottom",
        "font": {"color": "#16222E"},
        "bgcolor": "#E6F0F8",
    }
    slider = {
        "steps": stops,
        "active": len(stops) - 1,
        "x": 0.2,
        "len": 0.78,
        "y": 1,
        "yanchor": "bottom",
        "currentvalue": {"prefix": "Epoch "},
    }
    axes = {}
    for axis in "xy":
        reach = 1.05 * float(max(points[axis].abs().max() for points in frames.values()))
        axes[f"{axis}axis"] = HIDDEN | {"range": [-reach, reach]}
    data = [*_traces(last, groups), *_ring(last, chosen)]
    return replace(styled(data, 620, updatemenus=[button], sliders=[slider], **axes), frames=steps)


def _ring(points: pd.DataFrame, chosen: int | None) -> list[Part]:
    if chosen is None or chosen not in points.index:
        return []
    point = points.loc[[chosen]]
    ring = {
        "type": _kind(points),
        **{axis: point[axis].tolist() for axis in "xyz" if axis in points},
        "mode": "markers",
        "marker": {"size": 18, "symbol": "circle-open", "color": FOUND, "line": {"width": 4}},
        "name": safe(point["name"].iloc[0], 40),
        "hoverinfo": "name",
    }
    return [ring]


def _kind(points: pd.DataFrame) -> str:
    flat = "scatter" if len(points) < WEBGL_FROM else "scattergl"
    return "scatter3d" if "z" in points else flat


def group_colours(points: pd.DataFrame, groups: list[str]) -> dict[str, str]:
    """Each group's colour. If colours run out, the smallest groups share one."""
    if len(groups) > len(PALETTE):
        groups = [g for g in points["group"].value_counts().index if g in groups][: len(PALETTE)]
    has_others = not points["group"].isin(groups).all()
    return ({OTHER: MUTED} if has_others else {}) | colours(groups)


def _traces(points: pd.DataFrame, groups: list[str], named: bool = True) -> list[Part]:
    coloured = group_colours(points, groups)
    shown = points["group"].where(points["group"].isin(list(coloured)), OTHER)
    size = 2.5 if "z" in points else 6 if len(points) < 2000 else 4
    traces: list[Part] = []
    for group, colour in coloured.items():
        members = points[shown == group]
        if len(members):
            trace = {
                "type": _kind(points),
                **{axis: members[axis].to_numpy(np.float32) for axis in "xyz" if axis in points},
                "text": [safe(name) for name in members["name"].tolist()] if named else [],
                "customdata": members.index,
                "hoverinfo": "text+name",
                "mode": "markers",
                "marker": {"color": colour, "size": size, "opacity": 0.75},
                "name": safe(group, 50),
            }
            traces.append(trace)
    return traces
