"""Attention, and the measured effects beside it, with names."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from .style import (
    ACCENT,
    AROUND_A_MIDDLE,
    HEAT,
    MUTED,
    PALETTE,
    category_ticks,
    numbered,
    safe,
    styled,
    ticks,
    when_narrow,
    with_panels,
)

TILE_STEPS = 32


def history_heatmap(weights: np.ndarray, names: pd.Series) -> go.Figure:
    """Each row is a step, and shows how its attention is spread over the items up to there."""
    labels = numbered(names)
    gap = int(len(names) <= 60)
    heatmap = _triangle(weights).update(
        x=labels, y=labels, xgap=gap, ygap=gap, colorbar=_bar(".1~%")
    )
    figure = go.Figure(heatmap.update(hovertemplate="After %{y}<br>it looks at %{x}: %{z:.1%}"))
    figure.update_xaxes(title_text="The earlier item that it looks at", **category_ticks(labels))
    figure.update_yaxes(autorange="reversed", **category_ticks(labels))
    rows = min(20 * max(len(names), 6), 800)
    styled(figure, 270 + rows).update_layout(meta={"frame": 270})
    numbers = [str(place + 1) for place in range(len(names))]
    return when_narrow(figure, {"xaxis.ticktext": numbers, "height": 150 + rows, "meta.frame": 150})


def head_overview(weights: np.ndarray, chosen: tuple[int, int | None]) -> go.Figure:
    """A small heatmap for each block and head. Trace n is block n // heads, head n % heads."""
    blocks, heads = weights.shape[:2]
    rows, narrow_rows = (-(-blocks * heads // columns) for columns in (8, 3))
    grid = {"rows": rows, "columns": 8, "pattern": "independent", "ygap": 0.35}
    figure = go.Figure(layout={"grid": grid})
    for place, (block, head) in enumerate(np.ndindex(blocks, heads)):
        name = f"Block {block + 1}, head {head + 1}"
        suffix = str(place + 1) if place else ""
        tile = _triangle(weights[block, head, -TILE_STEPS:, -TILE_STEPS:])
        tile.update(xaxis=f"x{suffix}", yaxis=f"y{suffix}", showscale=False, hoverongaps=True)
        figure.add_trace(tile.update(hovertemplate=f"{name}<extra></extra>"))
        is_shown = chosen in ((block, head), (block, None))
        frame = {"showticklabels": False, "showgrid": False, "fixedrange": True, "ticks": ""}
        frame |= {"showline": True, "mirror": True}
        line = {"linecolor": PALETTE[1] if is_shown else MUTED, "linewidth": 1 + is_shown}
        title = {"text": name, "font_size": 11, "standoff": 4}
        figure.layout[f"xaxis{suffix}"] = frame | line | {"title": title}
        figure.layout[f"yaxis{suffix}"] = frame | line | {"autorange": "reversed"}
    narrow = {"grid.rows": narrow_rows, "grid.columns": 3, "height": 30 + 115 * narrow_rows}
    return when_narrow(styled(figure, 30 + 115 * rows).update_layout(margin_t=6), {**narrow})


def attention_and_effect(past: pd.DataFrame, guess: str) -> go.Figure:
    """`past` has name, attention and effect for each item of a history, oldest first."""
    titles = ("Attention that each item gets", f"Score that “{safe(guess, 22)}” loses without it")
    figure = make_subplots(cols=2, shared_yaxes=True, subplot_titles=titles)
    bars = (("attention", ACCENT, ".0%"), ("effect", PALETTE[1], ".2f"))
    for place, (column, colour, form) in enumerate(bars, start=1):
        figure.add_bar(
            x=past[column],
            y=numbered(past["name"]),
            orientation="h",
            marker_color=colour,
            hovertemplate=f"%{{y}}: %{{x:{form}}}<extra></extra>",
            row=1,
            col=place,
        )
        figure.update_xaxes(tickformat=form, row=1, col=place)
    figure.update_yaxes(autorange="reversed", **category_ticks(numbered(past["name"])))
    height = min(110 + 21 * len(past), 900)
    return with_panels(styled(figure.update_layout(showlegend=False), height), height)


def distance_curves(by_distance: pd.DataFrame) -> go.Figure:
    figure = go.Figure()
    for place, (name, values) in enumerate(by_distance.items()):
        is_even = place == by_distance.shape[1] - 1
        line = {"color": MUTED, "dash": "dot"} if is_even else {"color": PALETTE[place]}
        figure.add_scatter(y=values, name=name, mode="lines", line=line)
    figure.update_xaxes(title_text="Steps before the last item")
    figure.update_yaxes(
        title_text="Share of the attention, on average", tickformat=".0%", rangemode="tozero"
    )
    return styled(figure, 400)


def flow_heatmap(flows: pd.DataFrame, as_ratio: bool) -> go.Figure:
    """Attention from the rows' groups to the columns': shares, or ratios to an even split."""
    heatmap = go.Heatmap(z=flows.to_numpy(), xgap=2, ygap=2, hoverongaps=False)
    if as_ratio:
        heatmap.update(colorscale=AROUND_A_MIDDLE, zmin=0, zmax=2, colorbar=_bar(".1f"))
    else:
        heatmap.update(colorscale=HEAT, zmin=0, zmax=1, colorbar=_bar(".0%"))
    pairs = [[f"{safe(row)} to {safe(column)}" for column in flows] for row in flows.index]
    form = ".2f" if as_ratio else ".0%"
    figure = go.Figure(
        heatmap.update(text=pairs, hovertemplate=f"%{{text}}: %{{z:{form}}}<extra></extra>")
    )
    figure.update_xaxes(**ticks(flows.columns), title_text="The group that gets the attention")
    figure.update_yaxes(**ticks(flows.index), autorange="reversed")
    return styled(figure, 270 + 22 * max(len(flows), 8)).update_layout(meta={"frame": 270})


def position_heatmap(likeness: pd.DataFrame) -> go.Figure:
    figure = go.Figure(
        go.Heatmap(
            z=likeness.to_numpy(),
            colorscale=AROUND_A_MIDDLE,
            zmin=-1,
            zmax=1,
            colorbar=_bar(".1f"),
            hovertemplate="%{y} and %{x} steps back: %{z:.2f}<extra></extra>",
        )
    )
    figure.update_xaxes(title_text="Steps before the last item", showgrid=False)
    figure.update_yaxes(title_text="Steps before the last item", autorange="reversed")
    return styled(figure, 560)


def head_heatmap(neighbours: pd.DataFrame) -> go.Figure:
    heads = neighbours.filter(regex=r"^head \d+$")
    figure = go.Figure(
        go.Heatmap(
            z=heads.to_numpy(),
            x=[name.removeprefix("head ") for name in heads.columns],
            y=numbered(neighbours["name"]),
            colorscale=HEAT,
            zmin=0,
            zmax=float(heads.to_numpy().max()),  # Plotly ignores one end without the other
            colorbar=_bar(".1~%"),
            hovertemplate="%{y}, head %{x}: %{z:.1%}<extra></extra>",
            xgap=1,
            ygap=1,
        )
    )
    figure.update_xaxes(title_text="Head", **category_ticks(list(figure.data[0].x)))
    figure.update_yaxes(autorange="reversed", **category_ticks(list(figure.data[0].y)))
    figure = styled(figure, 130 + 20 * len(heads))
    figure.update_xaxes(title_standoff=24)  # or the title stands among the heads' numbers
    return figure.update_layout(meta={"frame": 130})


def _triangle(weights: np.ndarray) -> go.Heatmap:
    return go.Heatmap(
        z=np.where(np.tri(len(weights), dtype=bool), weights, np.nan).astype(np.float32),
        name="",
        hoverongaps=False,
        colorscale=HEAT,
        zmin=0,
        # The first steps have few items to choose from, and would wash out all the others.
        zmax=max(float(weights[len(weights) // 4 :].max()), 1e-6),
    )


def _bar(form: str) -> dict[str, object]:
    """Above the picture, where it takes none of a phone's width."""
    place = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}
    size = {"lenmode": "pixels", "len": 190, "thickness": 10, "ypad": 4, "nticks": 4}
    return place | size | {"tickformat": form, "outlinewidth": 0, "tickangle": 0}
