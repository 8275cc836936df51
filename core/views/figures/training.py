"""The curves of a run, epoch by epoch."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ..sentences.glossary import METHOD_NAMES, METRICS
from .style import ACCENT, MUTED, PALETTE, colours, safe, styled, with_panels

DASHES = ["dot", "dash", "dashdot"]


def learning_curves(epochs: pd.DataFrame, metric: str, baselines: dict[str, float]) -> go.Figure:
    score = METRICS[metric][0] if metric else "score"
    titles = (
        "Error in training (loss): lower is better",
        f"Score on validation ({score}): higher is better",
    )
    figure = make_subplots(cols=2, subplot_titles=titles, horizontal_spacing=0.08)
    steps = epochs["epoch"].tolist()
    for place, (column, colour) in enumerate((("loss", PALETTE[1]), ("score", ACCENT)), start=1):
        figure.add_scatter(
            x=steps,
            y=epochs[column].tolist(),
            mode="lines+markers" if len(steps) < 30 else "lines",
            line={"color": colour, "width": 2.5},
            name="Loss" if column == "loss" else "The trained model",
            showlegend=column == "score",
            row=1,
            col=place,
        )
    for (name, value), dash in zip(baselines.items(), DASHES, strict=False):
        line = {"color": MUTED, "dash": dash, "width": 1.5}
        span = [0, max(len(steps), 1)]
        figure.add_scatter(
            x=span, y=[value] * 2, mode="lines", line=line, name=METHOD_NAMES[name], row=1, col=2
        )
    figure.update_xaxes(title_text="Epoch", showticklabels=bool(steps))
    figure.update_yaxes(showticklabels=bool(steps))
    return with_panels(styled(figure, 350), 270)


def structure_curves(epochs: pd.DataFrame, structures: list[str], column: str) -> go.Figure:
    """`column` is `shares` or `weights`."""
    figure = go.Figure()
    for place, (name, colour) in enumerate(colours(structures).items()):
        values = [row[place] for row in epochs.get(column, [])]
        figure.add_scatter(
            x=epochs["epoch"].tolist(), y=values, mode="lines", name=safe(name), line_color=colour
        )
    title = "Share of what a node receives" if column == "shares" else "Learned weight"
    figure.update_layout(title={"text": f"{title}, by structure", "font_size": 14}, showlegend=True)
    figure.update_xaxes(title_text="Epoch", showticklabels=not epochs.empty)
    figure.update_yaxes(tickformat=".0%", rangemode="tozero", showticklabels=not epochs.empty)
    return styled(figure, 290).update_layout(margin_t=50)
