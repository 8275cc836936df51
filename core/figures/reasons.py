"""Reasons that add up to an answer."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..wording import decimals_for
from .style import GRID, MUTED, safe, styled

# No class has these colours.
FOR, AGAINST = "#1F7A6D", "#B3382C"
ROW_PIXELS = 52


def waterfall(bars: pd.DataFrame, total: str) -> go.Figure:
    """`bars` has reason and contribution. Each label stands above its bar, so a phone has room."""
    sizes = bars["contribution"].to_numpy()
    ends = np.cumsum(sizes)
    lengths, starts = np.append(sizes, ends[-1]), np.append(ends - sizes, 0)
    labels = [*(safe(reason, 90) for reason in bars["reason"]), f"<b>{safe(total, 80)}</b>"]
    form = f"+.{decimals_for(lengths)}f"
    figure = go.Figure(
        go.Bar(
            x=lengths.tolist(),
            base=starts.tolist(),
            orientation="h",
            width=0.28,
            marker_color=[*np.where(sizes >= 0, FOR, AGAINST), MUTED],
            hovertext=[
                f"{text}: {size:{form}}" for text, size in zip(labels, lengths, strict=True)
            ],
            hoverinfo="text",
        )
    )
    above = {"xref": "paper", "x": 0, "xanchor": "left", "showarrow": False, "borderpad": 0}
    above |= {"yanchor": "bottom", "align": "left", "name": "wrapped"}  # see draw.js
    notes = [
        above | {"y": row - 0.14, "text": f"<b>{size:{form}}</b>  {label}"}
        for row, (label, size) in enumerate(zip(labels, lengths, strict=True))
    ]
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": GRID, "width": 1}}
    rules = [rule | {"y0": row + 0.18, "y1": row + 0.18} for row in range(len(labels))]
    figure.update_layout(annotations=notes, shapes=rules, hovermode="y", dragmode=False)
    figure.update_yaxes(visible=False, range=[len(labels) - 0.8, -0.8], fixedrange=True)
    figure.update_xaxes(title_text="Running total of the score", fixedrange=True, showgrid=False)
    return styled(figure, 70 + ROW_PIXELS * len(labels)).update_layout(margin_t=4)
