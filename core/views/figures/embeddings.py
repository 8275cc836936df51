"""Projections as clouds of named points."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from .style import MUTED, PALETTE, colours, safe, styled, with_panels

FOUND = "#D6336C"  # no class has this colour
OTHER = "Other or none"
HIDDEN = {"showticklabels": False, "title_text": "", "showgrid": False}
# A browser draws a few thousand points faster as SVG than it starts WebGL.
WEBGL_FROM = 5000


def placed(
    things: pd.DataFrame, groups: pd.Series, points: np.ndarray, rows: np.ndarray
) -> pd.DataFrame:
    """The table that the figures below draw: these `rows` of `things`, with coordinates."""
    places = dict(zip("xyz", points.T, strict=False))
    return things.take(rows)[["id", "name"]].assign(group=groups.to_numpy()[rows], **places)


def point_cloud(points: pd.DataFrame, groups: list[str], chosen: int | None) -> go.Figure:
    """`points` has x, y, perhaps z, name and group. Clicks and `chosen` use its index."""
    figure = go.Figure([*_traces(points, groups), *_ring(points, chosen)])
    if "z" in points:
        figure.update_scenes(xaxis=HIDDEN, yaxis=HIDDEN, zaxis=HIDDEN, aspectmode="cube")
    else:
        figure.update_xaxes(**HIDDEN).update_yaxes(**HIDDEN).update_layout(dragmode="lasso")
    return styled(figure, 560)


def clouds_side_by_side(
    clouds: dict[str, pd.DataFrame], groups: list[str], chosen: int | None = None
) -> go.Figure:
    columns = min(len(clouds), 3)
    rows = -(-len(clouds) // columns)
    figure = make_subplots(
        rows,
        columns,
        subplot_titles=list(clouds),
        vertical_spacing=0.2 / rows,
        horizontal_spacing=0.04,
    )
    for place, points in enumerate(clouds.values()):
        for trace in _traces(points, groups):
            trace.update(showlegend=not place, legendgroup=trace.name, marker_size=4)
            figure.add_trace(trace, place // columns + 1, place % columns + 1)
        for ring in _ring(points, chosen):
            figure.add_trace(
                ring.update(showlegend=not place), place // columns + 1, place % columns + 1
            )
    figure.update_xaxes(**HIDDEN).update_yaxes(**HIDDEN)
    return with_panels(styled(figure, 80 + 270 * rows), 300)


def animation(
    frames: dict[int, pd.DataFrame], groups: list[str], chosen: int | None = None
) -> go.Figure:
    """`frames` holds the same points at each epoch."""
    steps = [
        go.Frame(
            data=[
                {"x": t["x"], "y": t["y"]}
                for t in [*_traces(points, groups, named=False), *_ring(points, chosen)]
            ],
            name=str(epoch),
        )
        for epoch, points in frames.items()
    ]
    last = frames[max(frames)]
    figure = go.Figure([*_traces(last, groups), *_ring(last, chosen)], frames=steps)
    pace = {"frame": {"duration": 450, "redraw": True}, "transition": {"duration": 0}}
    play = {"label": "Play", "method": "animate", "args": [None, pace]}
    stops = [
        {"label": s.name, "method": "animate", "args": [[s.name], pace | {"mode": "immediate"}]}
        for s in steps
    ]
    reach = {
        axis: np.array([-1.05, 1.05]) * max(points[axis].abs().max() for points in frames.values())
        for axis in "xy"
    }
    figure.update_xaxes(range=reach["x"], **HIDDEN).update_yaxes(range=reach["y"], **HIDDEN)
    button = {
        "type": "buttons",
        "buttons": [play],
        "x": 0,
        "xanchor": "left",
        "y": 1,
        "yanchor": "bottom",
        "font_color": "#16222E",
    }
    figure.update_layout(
        updatemenus=[button | {"bgcolor": "#E6F0F8"}],
        sliders=[
            {
                "steps": stops,
                "active": len(stops) - 1,
                "x": 0.2,
                "len": 0.78,
                "y": 1,
                "yanchor": "bottom",
                "currentvalue_prefix": "Epoch ",
            }
        ],
    )
    return styled(figure, 620)


def _ring(points: pd.DataFrame, chosen: int | None) -> list[go.Scatter]:
    if chosen is None or chosen not in points.index:
        return []
    point = points.loc[[chosen]]
    ring = {"size": 18, "symbol": "circle-open", "color": FOUND, "line": {"width": 4}}
    marked = _kind(points)(**{axis: point[axis].tolist() for axis in "xyz" if axis in points})
    label = safe(point["name"].iloc[0], 40)
    return [marked.update(mode="markers", marker=ring, name=label, hoverinfo="name")]


def _kind(points: pd.DataFrame) -> type[go.Scatter]:
    flat = go.Scatter if len(points) < WEBGL_FROM else go.Scattergl
    return go.Scatter3d if "z" in points else flat  # type: ignore[no-any-return]


def group_colours(points: pd.DataFrame, groups: list[str]) -> dict[str, str]:
    """Each group's colour. If colours run out, the smallest groups share one."""
    if len(groups) > len(PALETTE):
        groups = [g for g in points["group"].value_counts().index if g in groups][: len(PALETTE)]
    has_others = not points["group"].isin(groups).all()
    return ({OTHER: MUTED} if has_others else {}) | colours(groups)


def _traces(points: pd.DataFrame, groups: list[str], named: bool = True) -> list[go.Scatter]:
    coloured = group_colours(points, groups)
    shown = points["group"].where(points["group"].isin(list(coloured)), OTHER)
    traces = []
    for group, colour in coloured.items():
        members = points[shown == group]
        if len(members):
            trace = _kind(points)(
                **{axis: members[axis].to_numpy(np.float32) for axis in "xyz" if axis in points},
                text=np.array(
                    [safe(name) for name in members["name"].tolist()] if named else [], object
                ),
                customdata=members.index.to_numpy(np.int32),
                hoverinfo="text+name",
                mode="markers",
                marker={
                    "color": colour,
                    "size": 2.5 if "z" in points else 6 if len(points) < 2000 else 4,
                    "opacity": 0.75,
                },
                name=safe(group, 50),
            )
            traces.append(trace)
    return traces
