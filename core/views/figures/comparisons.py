"""Several runs in one picture."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ..sentences.glossary import METRICS
from .style import ACCENT, MUTED, PALETTE, colours, safe, styled, ticks, with_panels


def overlaid_curves(epochs: dict[str, pd.DataFrame], metric: str) -> go.Figure:
    figure = make_subplots(
        cols=2, subplot_titles=("Training loss", f"Validation {METRICS[metric][0]}")
    )
    for name, colour in colours(epochs).items():
        for place, column in enumerate(("loss", "score"), start=1):
            figure.add_scatter(
                x=epochs[name]["epoch"],
                y=epochs[name][column],
                mode="lines",
                line_color=colour,
                name=safe(name, 40),
                legendgroup=safe(name),
                showlegend=place == 1,
                row=1,
                col=place,
            )
    figure.update_xaxes(title_text="Epoch")
    return with_panels(styled(figure, 360), 270)


def difference_plot(scores: pd.DataFrame, metric: str) -> go.Figure:
    paired = scores.dropna(subset="difference")
    gap = paired["difference"]
    errors = {"array": paired["high"] - gap, "arrayminus": gap - paired["low"], "color": MUTED}
    figure = go.Figure(_dots(gap, errors, "Difference", ACCENT)).add_vline(0, line_color=MUTED)
    figure.update_yaxes(**ticks(paired["run"]), range=[len(paired) - 0.5, -0.5])
    figure.update_xaxes(
        title_text=f"Test {METRICS[metric][0]} minus the first run's, with 95% intervals"
    )
    return styled(figure, 110 + 40 * len(paired))


def study_plot(summary: pd.DataFrame, metric: str) -> go.Figure:
    done = summary[summary["runs"] > 0]
    figure = go.Figure()
    names = done["variant"].where(done["comparable"], "* " + done["variant"])
    for part, colour, shift in (("validation", ACCENT, -0.15), ("test", PALETTE[1], 0.15)):
        errors = {"array": done[f"{part}_spread"].fillna(0), "color": colour}
        figure.add_trace(_dots(done[part], errors, part.capitalize(), colour).update(y0=shift))
    figure.update_yaxes(**ticks(names), range=[len(done) - 0.5, -0.5])
    figure.update_xaxes(title_text=METRICS[metric][0])
    return styled(figure, 150 + 38 * len(done))


def _dots(values: pd.Series, errors: dict[str, object], name: str, colour: str) -> go.Scatter:
    marker = {"color": colour, "size": 9}
    return go.Scatter(
        x=values, error_x=errors, mode="markers", marker=marker, name=name, hovertemplate="%{x:.4f}"
    )
