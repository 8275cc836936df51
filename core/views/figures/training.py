"""The curves of a run, epoch by epoch."""

import pandas as pd

from ..sentences.glossary import METHOD_NAMES, METRICS
from .figure import Figure, Part
from .style import ACCENT, MUTED, PALETTE, Panel, colours, in_panels, safe, styled, titled

DASHES = ["dot", "dash", "dashdot"]


def learning_curves(epochs: pd.DataFrame, metric: str, baselines: dict[str, float]) -> Figure:
    steps = epochs["epoch"].tolist()

    def curve(column: str, name: str, colour: str) -> Part:
        return {
            "type": "scatter",
            "x": steps,
            "y": epochs[column].tolist(),
            "mode": "lines+markers" if len(steps) < 30 else "lines",
            "line": {"color": colour, "width": 2.5},
            "name": name,
            "showlegend": column == "score",
        }

    levels = [
        {
            "type": "scatter",
            "x": [0, max(len(steps), 1)],
            "y": [value, value],
            "mode": "lines",
            "line": {"color": MUTED, "dash": dash, "width": 1.5},
            "name": METHOD_NAMES[name],
        }
        for (name, value), dash in zip(baselines.items(), DASHES, strict=False)
    ]
    score = METRICS[metric][0] if metric else "score"
    yaxis = {"showticklabels": bool(steps)}
    xaxis = _epoch_axis(len(steps)) | yaxis
    losses = [curve("loss", "Loss", PALETTE[1])]
    scores = [curve("score", "The model alone", ACCENT), *levels]
    panels = [
        Panel("Error in training (loss): lower is better", losses, xaxis, yaxis),
        Panel(f"Score on validation ({score}): higher is better", scores, xaxis, yaxis),
    ]
    return in_panels(panels, 350, 270, gap=0.08)


def structure_curves(epochs: pd.DataFrame, structures: list[str], column: str) -> Figure:
    """`column` is `shares` or `weights`."""
    curves = [
        {
            "type": "scatter",
            "x": epochs["epoch"].tolist(),
            "y": [row[place] for row in epochs.get(column, [])],
            "mode": "lines",
            "name": safe(name),
            "line": {"color": colour},
        }
        for place, (name, colour) in enumerate(colours(structures).items())
    ]
    title = "Share of what a node receives" if column == "shares" else "Learned weight"
    labelled = {"showticklabels": not epochs.empty}
    return styled(
        curves,
        290,
        title={"text": f"{title}, by structure", "font": {"size": 14}},
        showlegend=True,
        xaxis=_epoch_axis(len(epochs)) | labelled,
        yaxis={"tickformat": ".0%", "rangemode": "tozero", **labelled},
        margin={"t": 50},
    )


def _epoch_axis(epochs: int) -> dict[str, object]:
    """Among a few, Plotly would also mark halves."""
    return titled("Epoch") | ({"dtick": 1} if epochs < 8 else {})
