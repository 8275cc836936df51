"""A projection as a cloud of named points."""

import pandas as pd
import plotly.graph_objects as go

from .style import MUTED, PALETTE, colours, safe, styled

OTHER = "Other or none"


def point_cloud(points: pd.DataFrame, groups: list[str], chosen: int | None) -> go.Figure:
    """`points` has x, y, perhaps z, name and group. `chosen` is one of its index."""
    axes = [axis for axis in "xyz" if axis in points]
    kind = go.Scatter3d if len(axes) == 3 else go.Scatter if len(points) < 5000 else go.Scattergl
    if len(groups) > len(PALETTE):
        groups = [g for g in points["group"].value_counts().index if g in groups][: len(PALETTE)]
    shown = points["group"].where(points["group"].isin(groups), OTHER)
    figure = go.Figure()
    for group, colour in ({OTHER: MUTED} | colours(groups)).items():
        if len(members := points[shown == group]):
            marker = {"color": colour, "size": 2.5 if len(axes) == 3 else 6, "opacity": 0.75}
            figure.add_trace(
                kind(
                    **{axis: members[axis] for axis in axes},
                    text=[safe(name) for name in members["name"]],
                    hoverinfo="text+name",
                    mode="markers",
                    marker=marker,
                    name=safe(group, 30),
                )
            )
    if chosen is not None and chosen in points.index:
        point = points.loc[[chosen]]
        ring = {"size": 16, "symbol": "circle-open", "color": PALETTE[5], "line": {"width": 3}}
        label = safe(point["name"].iloc[0], 40)
        places = {axis: point[axis] for axis in axes}
        figure.add_trace(kind(**places, mode="markers", marker=ring, name=label, hoverinfo="name"))
    hidden = {"showticklabels": False, "title_text": ""}
    figure.update_xaxes(**hidden).update_yaxes(**hidden)
    figure.update_scenes(xaxis=hidden, yaxis=hidden, zaxis=hidden)
    return styled(figure, 560)


def colourings(things: pd.DataFrame, classes: list[str]) -> dict[str, tuple[pd.Series, list[str]]]:
    """Each way to colour the points: every point's group, and the groups in colour order."""
    ways = {}
    for column in ("label", "prediction", "category"):
        if column in things and (found := sorted(set(things[column]) - {""})):
            ways[column.capitalize()] = things[column], classes or found
    if "label" in things:
        is_right = things["label"] == things["prediction"]
        verdicts = is_right.map({True: "Right", False: "Wrong"}).where(things["part"] == "test", "")
        ways["Right or wrong in the test"] = verdicts, ["Right", "Wrong"]
    if "events" in things:
        tiers = ["Rare", "Middling", "Popular"]
        thirds = pd.cut(things["events"].rank(pct=True), [0, 1 / 3, 2 / 3, 1], labels=tiers)
        ways["Popularity"] = thirds.astype("str"), tiers
    return ways
