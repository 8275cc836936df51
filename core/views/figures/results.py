"""Scores beside their baselines, and what each structure did."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...analysis.results import ALONE, MODEL, Results
from ..sentences.glossary import IN_EVERYDAY_WORDS, METRICS, SIGNALS, SUCCESSES, method_names
from .style import (
    ACCENT,
    MUTED,
    OPAQUE_HEAT,
    colours,
    labelled_above,
    numbered,
    safe,
    styled,
    ticks,
    when_narrow,
)

OWN_METHODS = {MODEL: ACCENT, ALONE: "rgba(0,114,178,0.5)"}
BASELINE = "rgba(132,148,164,0.5)"
MOST_IN_A_MATRIX = 10


def score_table(results: Results) -> pd.DataFrame:
    """Test metrics of the model and the baselines, with the main metric's 95% interval."""
    scores = {MODEL: results.test} | ({ALONE: results.alone} if results.blend else {})
    scores |= {str(name): one for name, one in results.baselines.items()}
    table = pd.DataFrame(list(scores.values()), list(scores))
    if results.blend and "nmi" in table:  # these are of the model's embeddings
        table.loc[[MODEL, ALONE], ["nmi", "ari"]] = table.loc[
            [ALONE, MODEL], ["nmi", "ari"]
        ].to_numpy()
    table[["low", "high"]] = [results.intervals[name] for name in scores]
    table.insert(0, "method", [method_names(results)[name] for name in scores])
    return table


def score_bars(scores: pd.DataFrame, metric: str) -> go.Figure:
    values = scores[metric]
    errors = {
        "array": scores["high"] - values,
        "arrayminus": values - scores["low"],
        "color": MUTED,
    }
    figure = go.Figure(
        go.Bar(
            x=values,
            orientation="h",
            error_x=errors,
            marker_color=[OWN_METHODS.get(name, BASELINE) for name in scores.index],
            hovertemplate="%{x:.4f}<extra></extra>",
        )
    )
    for place, (value, high) in enumerate(zip(values, scores["high"], strict=True)):
        figure.add_annotation(
            x=high, y=place, text=f"{value:.3f}", xanchor="left", xshift=6, showarrow=False
        )
    figure.update_yaxes(**ticks(scores["method"]), autorange="reversed")
    top = max(scores["high"].max(), 0.01)
    figure.update_xaxes(title_text=axis_title(metric), range=[0, 1.12 * top], showticklabels=False)
    return when_narrow(styled(figure, 110 + 54 * len(scores)), {"xaxis.range": [0, 1.5 * top]})


def everyday_bars(scores: pd.DataFrame, plain_metric: str) -> go.Figure:
    """The same methods by how many times in 100 they succeed, which the opening sentence gives."""
    times = (100 * scores[plain_metric]).round()
    labels = [
        f"{safe(name)}: <b>{n:.0f} in 100</b>"
        for name, n in zip(scores["method"], times, strict=True)
    ]
    colour = [OWN_METHODS.get(name, BASELINE) for name in scores.index]
    figure = labelled_above(go.Bar(x=times.tolist(), marker_color=colour), labels)
    return figure.update_xaxes(title_text=SUCCESSES[plain_metric], rangemode="tozero")


def axis_title(metric: str) -> str:
    return f"{IN_EVERYDAY_WORDS[metric]} ({METRICS[metric][0]})"


def signal_table(results: Results) -> pd.DataFrame:
    table = pd.DataFrame([one.model_dump() for one in results.blend])
    table["signal"] = [SIGNALS[one.signal][0] for one in results.blend]
    return table.sort_values("adds", ascending=False, ignore_index=True)


def signal_bars(signals: pd.DataFrame, metric: str) -> go.Figure:
    adds = signals["adds"]
    errors = {"array": signals["high"] - adds, "arrayminus": adds - signals["low"], "color": MUTED}
    figure = go.Figure(
        go.Bar(
            x=adds,
            orientation="h",
            error_x=errors,
            marker_color=ACCENT,
            hovertemplate="%{x:+.4f}<extra></extra>",
        )
    )
    figure.update_yaxes(**ticks(signals["signal"]), autorange="reversed")
    figure.update_xaxes(title_text=f"What it adds to the score ({METRICS[metric][0]})")
    return styled(figure, 110 + 40 * len(signals)).update_layout(margin_t=6)


def confusion_matrix(confusion: pd.DataFrame) -> go.Figure:
    """With many classes, the commonest mistakes. A bar's `customdata` is its place in the table."""
    if len(confusion) > MOST_IN_A_MATRIX:
        return _commonest_mistakes(confusion)
    labels = numbered(confusion.columns, 80)
    figure = go.Figure(
        go.Heatmap(
            z=confusion.to_numpy(),
            texttemplate="%{z}",
            colorscale=OPAQUE_HEAT,
            showscale=False,
            hovertemplate="%{z}<extra></extra>",
            xgap=2,
            ygap=2,
        )
    )
    numbers = ticks(range(1, len(labels) + 1))
    figure.update_xaxes(**numbers, title_text="The class that the model gave, by its number")
    figure.update_yaxes(**ticks(labels) | {"ticktext": labels}, autorange="reversed")
    figure.update_layout(title={"text": "Each row is a true class", "font_size": 13, "x": 0.01})
    return styled(figure, 125 + 54 * len(labels)).update_layout(meta={"frame": 125})


def _commonest_mistakes(confusion: pd.DataFrame) -> go.Figure:
    counts = confusion.to_numpy() * (1 - np.eye(len(confusion)))
    names = confusion.columns
    places = np.argsort(-counts, axis=None, kind="stable")[:MOST_IN_A_MATRIX]
    places = places[counts.flat[places] > 0]
    labels = [
        f"<b>{counts[true, said]:,.0f}</b> of {safe(names[true], 44)} taken for "
        f"{safe(names[said], 44)}"
        for true, said in zip(*np.divmod(places, len(names)), strict=True)
    ]
    bars = go.Bar(x=counts.flat[places], customdata=places.tolist(), marker_color=ACCENT)
    return labelled_above(bars, labels).update_xaxes(title_text="Test cases")


def grouped_bars(table: pd.DataFrame, title: str, form: str) -> go.Figure:
    """A group of bars for each row, and a colour for each column."""
    figure = go.Figure()
    for name, colour in colours(table.columns).items():
        figure.add_bar(
            x=table[name],
            orientation="h",
            name=safe(name, 50),
            marker_color=colour,
            hovertemplate=f"%{{x:{form}}}",
        )
    figure.update_yaxes(**ticks(table.index), autorange="reversed")
    figure.update_xaxes(title_text=title, tickformat=form)
    height = 140 + len(table) * max(13 * table.shape[1] + 12, 38)
    return styled(figure.update_layout(showlegend=True), height).update_layout(margin_t=6)


def breakdown_table(
    breakdown: pd.DataFrame, way: str, metric: str, names: dict[str, str]
) -> pd.DataFrame:
    """A row for each group of cases, with its size, and a column for each named method."""
    rows = breakdown[(breakdown["by"] == way) & breakdown["method"].isin(names)]
    groups = rows["group"] + rows["cases"].map(" ({:,})".format)
    return rows.pivot_table(metric, groups, rows["method"].map(names), sort=False)


def count_bars(table: pd.DataFrame, by_class: bool = False) -> go.Figure:
    """The second column against the first, which holds labels or dates."""
    labels, counts = (table[name] for name in table.columns[:2])
    colour = list(colours(labels).values()) if by_class else ACCENT
    figure = go.Figure(go.Bar(y=counts, marker_color=colour, hovertemplate="%{y:,}<extra></extra>"))
    if labels.dtype.kind == "M":
        figure.update_traces(x=labels)
    else:
        figure.update_xaxes(**ticks(labels, 40), title_text=safe(labels.name).capitalize())
    figure.update_yaxes(title_text=safe(counts.name).capitalize())
    return styled(figure, 260)
