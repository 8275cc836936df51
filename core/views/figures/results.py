"""Scores beside their baselines, and what each structure did."""

import numpy as np
import pandas as pd

from ...analysis.results import ALONE, MODEL, Results
from ..sentences.glossary import IN_EVERYDAY_WORDS, METRICS, SIGNALS, SUCCESSES, method_names
from ..sentences.sentences import plain_score
from .figure import Figure
from .style import (
    ACCENT,
    DOWNWARDS,
    MUTED,
    OPAQUE_HEAT,
    colours,
    labelled_above,
    safe,
    styled,
    ticks,
    titled,
    when_narrow,
)

OWN_METHODS = (MODEL, ALONE)
BASELINE = "rgba(132,148,164,0.5)"
MOST_IN_A_MATRIX = 10
MOST_LEVEL = 5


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


def score_bars(scores: pd.DataFrame, metric: str) -> Figure:
    values = scores[metric]
    errors = {
        "array": scores["high"] - values,
        "arrayminus": values - scores["low"],
        "color": MUTED,
    }
    bars = {
        "type": "bar",
        "x": values,
        "orientation": "h",
        "error_x": errors,
        "marker": {"color": [ACCENT if name in OWN_METHODS else BASELINE for name in scores.index]},
        "hovertemplate": "%{x:.4f}<extra></extra>",
    }
    beside = {"xanchor": "left", "xshift": 6, "showarrow": False}
    numbers = [
        beside | {"x": high, "y": place, "text": f"{value:.3f}"}
        for place, (value, high) in enumerate(zip(values, scores["high"], strict=True))
    ]
    top = max(scores["high"].max(), 0.01)
    figure = styled(
        [bars],
        110 + 54 * len(scores),
        annotations=numbers,
        xaxis=titled(axis_title(metric)) | {"range": [0, 1.12 * top], "showticklabels": False},
        yaxis={**ticks(scores["method"]), **DOWNWARDS},
    )
    return when_narrow(figure, {"xaxis.range": [0, 1.5 * top]})


def plain_bars(results: Results) -> Figure:
    """By the measure of the opening sentence, and with its figures."""
    metric = results.plain_metric
    scores = {MODEL: results.test}
    if results.blend and results.alone and metric in results.alone:
        scores[ALONE] = results.alone
    scores |= dict(sorted(results.baselines.items(), key=lambda pair: -pair[1][metric]))
    names = method_names(results)
    labels = [
        f"<b>{plain_score(results, one)}</b> {safe(names[name])}" for name, one in scores.items()
    ]
    scale = 100 if results.has_everyday_score else 1
    bars = {
        "x": [scale * one[metric] for one in scores.values()],
        "marker": {"color": [ACCENT if name in OWN_METHODS else BASELINE for name in scores]},
    }
    title = SUCCESSES[metric] if results.has_everyday_score else axis_title(metric)
    return labelled_above(bars, labels, titled(title) | {"rangemode": "tozero"})


def axis_title(metric: str) -> str:
    return f"{IN_EVERYDAY_WORDS[metric]} ({METRICS[metric][0]})"


def signal_table(results: Results) -> pd.DataFrame:
    table = pd.DataFrame([one.model_dump() for one in results.blend])
    table["signal"] = [SIGNALS[one.signal][0] for one in results.blend]
    return table.sort_values("adds", ascending=False, ignore_index=True)


def signal_bars(signals: pd.DataFrame, metric: str) -> Figure:
    adds = signals["adds"]
    errors = {"array": signals["high"] - adds, "arrayminus": adds - signals["low"], "color": MUTED}
    bars = {
        "type": "bar",
        "x": adds,
        "orientation": "h",
        "error_x": errors,
        "marker": {"color": ACCENT},
        "hovertemplate": "%{x:+.4f}<extra></extra>",
    }
    return styled(
        [bars],
        110 + 40 * len(signals),
        xaxis=titled(f"What it adds to the score ({METRICS[metric][0]})"),
        yaxis={**ticks(signals["signal"]), **DOWNWARDS},
        margin={"t": 6},
    )


def plain_signal_bars(signals: pd.DataFrame, results: Results) -> Figure:
    """For a slide: each loss as a share of the score, and in words whether it is clear."""
    lost = 100 * signals["adds"] / (results.test[results.metric] or 1)
    is_clear = signals["low"] > 0
    labels = [
        f"<b>{round(share)}%</b> {safe(name)}{'' if clear else ': no clear loss'}"
        for share, name, clear in zip(lost, signals["signal"], is_clear, strict=True)
    ]
    bars = {
        "x": lost.tolist(),
        "marker": {"color": [ACCENT if clear else BASELINE for clear in is_clear]},
    }
    measure = IN_EVERYDAY_WORDS[results.metric]
    return labelled_above(bars, labels, titled(f"{measure}: % lost without this part"))


def confusion_matrix(confusion: pd.DataFrame) -> Figure:
    """With many classes, the commonest mistakes. A bar's `customdata` is its place in the table."""
    if len(confusion) > MOST_IN_A_MATRIX:
        return _commonest_mistakes(confusion)
    names = confusion.columns
    heatmap = {
        "type": "heatmap",
        "z": confusion.to_numpy(),
        "texttemplate": "%{z}",
        "colorscale": OPAQUE_HEAT,
        "showscale": False,
        "hovertemplate": "%{z}<extra></extra>",
        "xgap": 2,
        "ygap": 2,
    }
    # Names that do not fit side by side are turned upright, and then need room below.
    longest = max(map(len, names))
    frame = 125 + (min(7 * longest, 150) if len(names) > MOST_LEVEL else 20)
    narrow_frame = 125 + min(7 * longest, 150)
    figure = styled(
        [heatmap],
        frame + 54 * len(names),
        xaxis=ticks(names) | titled("The class that the model gave"),
        yaxis={**ticks(names), **DOWNWARDS},
        title={"text": "Each row is a true class", "font": {"size": 13}, "x": 0.01},
        meta={"frame": frame},
    )
    return when_narrow(
        figure, {"height": narrow_frame + 54 * len(names), "meta.frame": narrow_frame}
    )


def _commonest_mistakes(confusion: pd.DataFrame) -> Figure:
    counts = confusion.to_numpy() * (1 - np.eye(len(confusion)))
    names = confusion.columns
    places = np.argsort(-counts, axis=None, kind="stable")[:MOST_IN_A_MATRIX]
    places = places[counts.flat[places] > 0]
    labels = [
        f"<b>{counts[true, said]:,.0f}</b> of {safe(names[true], 44)} taken for "
        f"{safe(names[said], 44)}"
        for true, said in zip(*np.divmod(places, len(names)), strict=True)
    ]
    bars = {"x": counts.flat[places], "customdata": places, "marker": {"color": ACCENT}}
    return labelled_above(bars, labels, titled("Test cases"))


def grouped_bars(table: pd.DataFrame, title: str, form: str) -> Figure:
    """A group of bars for each row, and a colour for each column."""
    bars = [
        {
            "type": "bar",
            "x": table[name],
            "orientation": "h",
            "name": safe(name, 50),
            "marker": {"color": colour},
            "hovertemplate": f"%{{x:{form}}}",
        }
        for name, colour in colours(table.columns).items()
    ]
    return styled(
        bars,
        140 + len(table) * max(13 * table.shape[1] + 12, 38),
        xaxis=titled(title) | {"tickformat": form},
        yaxis={**ticks(table.index), **DOWNWARDS},
        showlegend=True,
        margin={"t": 6},
    )


def breakdown_table(
    breakdown: pd.DataFrame, way: str, metric: str, names: dict[str, str]
) -> pd.DataFrame:
    """A row for each group of cases, with its size, and a column for each named method."""
    rows = breakdown[(breakdown["by"] == way) & breakdown["method"].isin(names)]
    groups = rows["group"] + rows["cases"].map(" ({:,})".format)
    return rows.pivot_table(metric, groups, rows["method"].map(names), sort=False)


def count_bars(table: pd.DataFrame, by_class: bool = False) -> Figure:
    """The second column against the first, which holds labels or dates."""
    labels, counts = (table[name] for name in table.columns[:2])
    colour = list(colours(labels).values()) if by_class else ACCENT
    bars = {
        "type": "bar",
        "y": counts,
        "marker": {"color": colour},
        "hovertemplate": "%{y:,}<extra></extra>",
    }
    yaxis = titled(safe(counts.name).capitalize())
    if labels.dtype.kind == "M":
        return styled([bars | {"x": labels}], 260, yaxis=yaxis)
    xaxis = ticks(labels, 40) | titled(safe(labels.name).capitalize())
    return styled([bars], 260, xaxis=xaxis, yaxis=yaxis)
