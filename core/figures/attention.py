"""Attention as heatmaps with names."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .style import HEAT, safe, styled, ticks


def history_heatmap(weights: np.ndarray, names: pd.Series) -> go.Figure:
    """Each row is a step, and shows how its attention is spread over the items up to there."""
    labels = [safe(name) for name in names]
    shown = np.where(np.tri(len(weights), dtype=bool), weights, np.nan)
    figure = go.Figure(
        go.Heatmap(
            z=shown,
            text=[[f"After {step}<br>looks at {item}" for item in labels] for step in labels],
            hovertemplate="%{text}: %{z:.1%}<extra></extra>",
            hoverongaps=False,
            colorscale=HEAT,
            zmin=0,
            # The first steps have few items to choose from, and would wash out all the others.
            zmax=max(float(weights[len(weights) // 4 :].max()), 1e-6),
            colorbar={"tickformat": ".0%", "thickness": 12, "outlinewidth": 0},
            xgap=1,
            ygap=1,
        )
    )
    figure.update_xaxes(**ticks(names, 28), tickangle=-50, title_text="... looks at this item")
    figure.update_yaxes(**ticks(names, 34), autorange="reversed", title_text="After this item ...")
    return styled(figure, 240 + 20 * max(len(names), 6))


def head_heatmap(neighbours: pd.DataFrame) -> go.Figure:
    heads = neighbours.filter(regex=r"^head \d+$")
    figure = go.Figure(
        go.Heatmap(
            z=heads.to_numpy().T,
            colorscale=HEAT,
            zmin=0,
            colorbar={"tickformat": ".0%", "thickness": 12, "outlinewidth": 0},
            hovertemplate="%{z:.1%}<extra></extra>",
            xgap=1,
            ygap=1,
        )
    )
    figure.update_xaxes(**ticks(neighbours["name"], 24), tickangle=-50)
    figure.update_yaxes(**ticks(heads.columns), autorange="reversed")
    return styled(figure, 190 + 24 * heads.shape[1])
