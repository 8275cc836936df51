"""Scores beside their baselines, and what each structure did."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ..analysis.results import ALONE, MODEL, Results, StructureResults
from ..narration.glossary import METRICS, SIGNALS, method_names
from ..wording import shortened
from .style import ACCENT, MUTED, OPAQUE_HEAT, PALETTE, colours, safe, styled, ticks

OWN_METHODS = {MODEL: ACCENT, ALONE: "rgba(0,114,178,0.5)"}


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


def structure_table(structures: Sequence[StructureResults]) -> pd.DataFrame:
    return pd.DataFrame([structure.model_dump() for structure in structures])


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
            marker_color=[OWN_METHODS.get(name, "rgba(132,148,164,0.5)") for name in scores.index],
            hovertemplate="%{x:.4f}<extra></extra>",
        )
    )
    for place, (value, high) in enumerate(zip(values, scores["high"], strict=True)):
        figure.add_annotation(
            x=high, y=place, text=f"{value:.3f}", xanchor="left", xshift=6, showarrow=False
        )
    figure.update_yaxes(**ticks(scores["method"], 40), autorange="reversed")
    figure.update_xaxes(
        title_text=f"Test {METRICS[metric][0]}<br>with 95% intervals",
        range=[0, max(scores["high"].max() * 1.12, 0.01)],
    )
    return styled(figure, 130 + 42 * len(scores))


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
    figure.update_xaxes(title_text=f"{METRICS[metric][0]} added")
    return styled(figure, 100 + 36 * len(signals)).update_layout(margin_t=6)


def basket_table(baskets: pd.DataFrame, results: Results, items: str) -> pd.DataFrame:
    """`items` is "all", "repeats" or "new"."""
    rows = baskets[baskets["items"] == items]
    methods = rows["method"].map(method_names(results))
    return rows.assign(method=methods)[["method", "with_a_hit", "recall", "precision"]]


def confusion_matrix(confusion: pd.DataFrame) -> go.Figure:
    counts = confusion.to_numpy()
    figure = go.Figure(
        go.Heatmap(
            z=counts,
            texttemplate="%{z}" if len(counts) <= 15 else "",
            textfont={"size": 14},
            colorscale=OPAQUE_HEAT,
            showscale=False,
            hovertemplate="%{z}<extra></extra>",
            xgap=2,
            ygap=2,
        )
    )
    figure.update_xaxes(**ticks(confusion.columns, 18), title_text="Predicted", tickangle=-35)
    figure.update_yaxes(
        **ticks(confusion.columns, 18), title_text="True class", autorange="reversed"
    )
    return styled(figure, min(240 + 26 * len(counts), 720))


def structure_bars(structures: pd.DataFrame) -> go.Figure:
    panels = {
        "weight": ("Learned weight", ".1%"),
        "share": ("Share of what is received", ".0%"),
    }
    panels = {key: panel for key, panel in panels.items() if structures[key].notna().all()}
    titles = [title for title, _ in panels.values()]
    figure = make_subplots(cols=len(panels), shared_yaxes=True, subplot_titles=titles)
    for place, (column, (_, form)) in enumerate(panels.items(), start=1):
        values = structures[column]
        figure.add_bar(
            x=values,
            orientation="h",
            marker_color=list(colours(structures["structure"]).values()),
            texttemplate=f"%{{x:{form}}}",
            textposition="outside",
            cliponaxis=False,
            hoverinfo="skip",
            row=1,
            col=place,
        )
        top = max(values.max(), 0.05)
        left = values.min() - 0.3 * top if values.min() < 0 else 0
        figure.update_xaxes(range=[left, top * 1.3], visible=False, row=1, col=place)
    figure.update_yaxes(**ticks(structures["structure"]), autorange="reversed")
    figure.update_layout(showlegend=False).update_annotations(font_size=14)
    return styled(figure, 70 + 46 * len(structures))


def vote_bars(structures: pd.DataFrame) -> go.Figure:
    figure = go.Figure()
    figure.add_bar(
        x=structures["vote"],
        orientation="h",
        width=0.55,
        name="Its vote",
        marker_color=ACCENT,
        hovertemplate="%{x:.2f}",
    )
    figure.add_scatter(
        x=structures["vote_by_chance"],
        mode="markers",
        name="What chance gives",
        marker={"symbol": "line-ns", "size": 26, "line": {"width": 4, "color": PALETTE[1]}},
        hovertemplate="%{x:.2f}",
    )
    labels = structures["structure"].map(lambda text: shortened(text, 22))
    figure.update_yaxes(**ticks(labels + ": " + structures["verdict"]), autorange="reversed")
    figure.update_xaxes(title_text="Macro-F1 of the neighbours' vote", range=[0, 1])
    return styled(figure, 130 + 42 * len(structures)).update_layout(margin_t=6)


def grouped_bars(table: pd.DataFrame, title: str, form: str) -> go.Figure:
    """A group of bars for each row, and a colour for each column."""
    figure = go.Figure()
    for name, colour in colours(table.columns).items():
        figure.add_bar(
            y=table[name], name=safe(name, 40), marker_color=colour, hovertemplate=f"%{{y:{form}}}"
        )
    figure.update_xaxes(**ticks(table.index, 30)).update_yaxes(title_text=title, tickformat=form)
    return styled(figure.update_layout(showlegend=True), 330)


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
        figure.update_xaxes(**ticks(labels, 18), title_text=safe(labels.name).capitalize())
    figure.update_yaxes(title_text=safe(counts.name).capitalize())
    return styled(figure, 260)
