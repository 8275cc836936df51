"""Attention, and the measured effects beside it, with names."""

import numpy as np
import pandas as pd

from .figure import Figure, Part
from .style import (
    ACCENT,
    AROUND_A_MIDDLE,
    DOWNWARDS,
    HEAT,
    MUTED,
    PALETTE,
    Panel,
    axis_number,
    category_ticks,
    in_panels,
    numbered,
    safe,
    styled,
    ticks,
    titled,
    when_narrow,
)

TILE_STEPS = 32


def history_heatmap(weights: np.ndarray, names: pd.Series, first: int = 1) -> Figure:
    """Each row is a step, and shows how its attention is spread over the items up to there.

    `first` is the first name's place in the whole history.
    """
    labels = numbered(names, first=first)
    gap = int(len(names) <= 60)
    heatmap = {
        **_triangle(weights),
        "x": labels,
        "y": labels,
        "xgap": gap,
        "ygap": gap,
        "colorbar": _bar(".1~%"),
        "hovertemplate": "After %{y}<br>it looks at %{x}: %{z:.1%}",
    }
    rows = min(20 * max(len(names), 6), 800)
    # The rows have the names. Repeated below, they would have to stand on end.
    numbers = {"ticktext": [str(first + place) for place in range(len(names))]}
    return styled(
        [heatmap],
        150 + rows,
        xaxis=titled("The earlier item that it looks at") | category_ticks(labels) | numbers,
        yaxis={**DOWNWARDS, **category_ticks(labels)},
        meta={"frame": 150},
    )


def head_overview(weights: np.ndarray, chosen: tuple[int, int | None]) -> Figure:
    """A small heatmap for each block and head. Trace n is block n // heads, head n % heads."""
    blocks, heads = weights.shape[:2]
    rows, narrow_rows = (-(-blocks * heads // columns) for columns in (8, 3))
    tiles = []
    axes = {}
    for place, (block, head) in enumerate(np.ndindex(blocks, heads)):
        name = f"Block {block + 1}, head {head + 1}"
        number = axis_number(place)
        tile = {
            **_triangle(weights[block, head, -TILE_STEPS:, -TILE_STEPS:]),
            "xaxis": f"x{number}",
            "yaxis": f"y{number}",
            "showscale": False,
            "hoverongaps": True,
            "hovertemplate": f"{name}<extra></extra>",
        }
        tiles.append(tile)
        is_shown = chosen in ((block, head), (block, None))
        frame = {"showticklabels": False, "showgrid": False, "fixedrange": True, "ticks": ""}
        frame |= {"showline": True, "mirror": True}
        frame |= {"linecolor": PALETTE[1] if is_shown else MUTED, "linewidth": 1 + is_shown}
        axes[f"xaxis{number}"] = frame | {"title": {"text": name, "font": {"size": 11}}}
        axes[f"yaxis{number}"] = {**frame, **DOWNWARDS}
    grid = {"rows": rows, "columns": 8, "pattern": "independent", "ygap": 0.35}
    narrow = {"grid.rows": narrow_rows, "grid.columns": 3, "height": 30 + 115 * narrow_rows}
    return when_narrow(styled(tiles, 30 + 115 * rows, grid=grid, margin={"t": 6}, **axes), narrow)


def attention_and_effect(past: pd.DataFrame, guess: str, first: int = 1) -> Figure:
    """`past` has name, attention and effect for each item of a history, oldest first."""
    labels = numbered(past["name"], first=first)

    def panel(title: str, column: str, colour: str, form: str) -> Panel:
        bars = {
            "type": "bar",
            "x": past[column],
            "y": labels,
            "orientation": "h",
            "marker": {"color": colour},
            "hovertemplate": f"%{{y}}: %{{x:{form}}}<extra></extra>",
        }
        return Panel(title, [bars], {"tickformat": form}, {**DOWNWARDS, **category_ticks(labels)})

    panels = [
        panel("Attention that each item gets", "attention", ACCENT, ".0%"),
        panel(f"Score that “{safe(guess, 22)}” loses without it", "effect", PALETTE[1], ".2f"),
    ]
    height = min(110 + 21 * len(past), 900)
    return in_panels(panels, height, height, shares_rows=True).with_layout(showlegend=False)


def distance_curves(by_distance: pd.DataFrame) -> Figure:
    curves = []
    for place, (name, values) in enumerate(by_distance.items()):
        is_even = place == by_distance.shape[1] - 1
        line = {"color": MUTED, "dash": "dot"} if is_even else {"color": PALETTE[place]}
        curves.append({"type": "scatter", "y": values, "name": name, "mode": "lines", "line": line})
    shares = {"tickformat": ".0%", "rangemode": "tozero"}
    return styled(
        curves,
        400,
        xaxis=titled("Steps before the last item"),
        yaxis=titled("Share of the attention, on average") | shares,
    )


def flow_heatmap(flows: pd.DataFrame, as_ratio: bool) -> Figure:
    """Attention from the rows' groups to the columns': shares, or ratios to an even split."""
    form = ".2f" if as_ratio else ".0%"
    heatmap = {
        "type": "heatmap",
        "z": flows.to_numpy(),
        "xgap": 2,
        "ygap": 2,
        "hoverongaps": False,
        "colorscale": AROUND_A_MIDDLE if as_ratio else HEAT,
        "zmin": 0,
        "zmax": 2 if as_ratio else 1,
        "colorbar": _bar(".1f" if as_ratio else ".0%"),
        "text": [[f"{safe(row)} to {safe(column)}" for column in flows] for row in flows.index],
        "hovertemplate": f"%{{text}}: %{{z:{form}}}<extra></extra>",
    }
    return styled(
        [heatmap],
        270 + 22 * max(len(flows), 8),
        xaxis=ticks(flows.columns) | titled("The group that gets the attention"),
        yaxis={**ticks(flows.index), **DOWNWARDS},
        meta={"frame": 270},
    )


def position_heatmap(likeness: pd.DataFrame) -> Figure:
    heatmap = {
        "type": "heatmap",
        "z": likeness.to_numpy(),
        "colorscale": AROUND_A_MIDDLE,
        "zmin": -1,
        "zmax": 1,
        "colorbar": _bar(".1f"),
        "hovertemplate": "%{y} and %{x} steps back: %{z:.2f}<extra></extra>",
    }
    steps = titled("Steps before the last item")
    return styled([heatmap], 560, xaxis=steps | {"showgrid": False}, yaxis={**steps, **DOWNWARDS})


def head_heatmap(neighbours: pd.DataFrame) -> Figure:
    heads = neighbours.filter(regex=r"^head \d+$")
    numbers = [name.removeprefix("head ") for name in heads.columns]
    labels = numbered(neighbours["name"])
    heatmap = {
        "type": "heatmap",
        "z": heads.to_numpy(),
        "x": numbers,
        "y": labels,
        "colorscale": HEAT,
        "zmin": 0,
        "zmax": float(heads.to_numpy().max()),  # Plotly ignores one end without the other
        "colorbar": _bar(".1~%"),
        "hovertemplate": "%{y}, head %{x}: %{z:.1%}<extra></extra>",
        "xgap": 1,
        "ygap": 1,
    }
    title = {"text": "Head", "standoff": 24}  # or it stands among the heads' numbers
    return styled(
        [heatmap],
        130 + 20 * len(heads),
        xaxis={"title": title, **category_ticks(numbers)},
        yaxis={**DOWNWARDS, **category_ticks(labels)},
        meta={"frame": 130},
    )


def _triangle(weights: np.ndarray) -> Part:
    return {
        "type": "heatmap",
        "z": np.where(np.tri(len(weights), dtype=bool), weights, np.nan).astype(np.float32),
        "name": "",
        "hoverongaps": False,
        "colorscale": HEAT,
        "zmin": 0,
        # The first steps have few items to choose from, and would wash out all the others.
        "zmax": max(float(weights[len(weights) // 4 :].max()), 1e-6),
    }


def _bar(form: str) -> dict[str, object]:
    """Above the picture, where it takes none of a phone's width."""
    place = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}
    size = {"lenmode": "pixels", "len": 190, "thickness": 10, "ypad": 4, "nticks": 4}
    return place | size | {"tickformat": form, "outlinewidth": 0, "tickangle": 0}
