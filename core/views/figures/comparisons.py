"""Several runs in one picture."""

from collections.abc import Sequence

import pandas as pd

from ..sentences.glossary import METRICS
from .figure import Figure, Part
from .style import ACCENT, MUTED, PALETTE, Panel, colours, in_panels, safe, styled, ticks, titled


def overlaid_curves(epochs: dict[str, pd.DataFrame], metric: str) -> Figure:
    def panel(title: str, column: str) -> Panel:
        curves = [
            {
                "type": "scatter",
                "x": epochs[name]["epoch"],
                "y": epochs[name][column],
                "mode": "lines",
                "line": {"color": colour},
                "name": safe(name, 40),
                "legendgroup": safe(name),
                "showlegend": column == "loss",
            }
            for name, colour in colours(epochs).items()
        ]
        return Panel(title, curves, titled("Epoch"))

    panels = [panel("Training loss", "loss"), panel(f"Validation {METRICS[metric][0]}", "score")]
    return in_panels(panels, 360, 270)


def difference_plot(scores: pd.DataFrame, metric: str) -> Figure:
    paired = scores.dropna(subset="difference")
    gap = paired["difference"]
    errors = {"array": paired["high"] - gap, "arrayminus": gap - paired["low"], "color": MUTED}
    zero = {"type": "line", "xref": "x", "x0": 0, "x1": 0, "line": {"color": MUTED}}
    return styled(
        [_dots(gap, errors, "Difference", ACCENT)],
        110 + 40 * len(paired),
        shapes=[zero | {"yref": "y domain", "y0": 0, "y1": 1}],
        xaxis=titled(f"Test {METRICS[metric][0]} minus the first run's, with 95% intervals"),
        yaxis=ticks(paired["run"]) | {"range": [len(paired) - 0.5, -0.5]},
    )


def study_plot(summary: pd.DataFrame, metric: str) -> Figure:
    done = summary[summary["runs"] > 0]
    names = done["variant"].where(done["comparable"], "* " + done["variant"])
    dots = []
    for part, colour, shift in (("validation", ACCENT, -0.15), ("test", PALETTE[1], 0.15)):
        errors = {"array": done[f"{part}_spread"].fillna(0), "color": colour}
        dots.append({**_dots(done[part], errors, part.capitalize(), colour), "y0": shift})
    return styled(
        dots,
        150 + 38 * len(done),
        xaxis=titled(METRICS[metric][0]),
        yaxis=ticks(names) | {"range": [len(done) - 0.5, -0.5]},
    )


def model_plot(rows: pd.DataFrame, metric: str) -> Figure:
    """The last row is a simple method."""
    errors = {"array": rows[f"{metric}_spread"].fillna(0), "color": MUTED}
    marker = {"color": [*[ACCENT] * (len(rows) - 1), MUTED], "size": 11}
    return styled(
        [{**_dots(rows[metric], errors, "Test", ACCENT), "marker": marker}],
        110 + 38 * len(rows),
        xaxis=titled(f"Test {METRICS[metric][0]}"),
        yaxis=ticks(rows["variant"], 32) | {"range": [len(rows) - 0.5, -0.5]},
    )


def series_lines(points: pd.DataFrame, metrics: Sequence[str], lines: Sequence[str]) -> Figure:
    """A panel for each metric. `lines` has those of the whole study, so each keeps its colour."""
    labels = list(dict.fromkeys(points["tick"]))
    xaxis = ticks(labels, 24) | titled(safe(points["axis"].iloc[0]))
    xaxis |= {"range": [-0.3, len(labels) - 0.7]}

    def panel(metric: str) -> Panel:
        curves = [
            {
                "type": "scatter",
                "mode": "lines+markers",
                "x": own["tick"].map(labels.index),
                "y": own[metric],
                "error_y": {"array": own[f"{metric}_spread"].fillna(0), "thickness": 1},
                "line": {"color": colours(lines)[str(line)]},
                "name": safe(line, 40),
                "legendgroup": safe(line),
                "showlegend": metric == metrics[0],
                "hovertemplate": "%{y:.4f}",
            }
            for line, own in points.groupby("line", sort=False)
        ]
        return Panel(f"Test {METRICS[metric][0]}", curves, xaxis)

    return in_panels([panel(metric) for metric in metrics], 380, 290, gap=0.08)


def score_against_time(models: pd.DataFrame, metric: str) -> Figure:
    dots = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": own["seconds"],
            "y": own[metric],
            "error_y": {"array": own[f"{metric}_spread"].fillna(0), "thickness": 1},
            "marker": {"color": colours(models["variant"])[str(name)], "size": 12},
            "name": safe(name, 40),
            "hovertemplate": "%{y:.4f} after %{x:.1f} s",
        }
        for name, own in models.groupby("variant", sort=False)
    ]
    xaxis = titled("Seconds of training") | {"rangemode": "tozero"}
    return styled(dots, 380, xaxis=xaxis, yaxis=titled(f"Test {METRICS[metric][0]}"))


def _dots(values: pd.Series, errors: Part, name: str, colour: str) -> Part:
    return {
        "type": "scatter",
        "x": values,
        "error_x": errors,
        "mode": "markers",
        "marker": {"color": colour, "size": 9},
        "name": name,
        "hovertemplate": "%{x:.4f}",
    }
