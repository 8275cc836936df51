"""One look for every figure, and users' text made safe for Plotly."""

import html
from collections import Counter
from collections.abc import Iterable
from itertools import chain, repeat

import plotly.graph_objects as go

from ...wording import shortened

# Okabe and Ito's colours, then three of Paul Tol's: all told apart by colour-blind readers.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999933", "#AA4499"]
PALETTE += ["#44AA99", "#D8C93A"]
ACCENT = PALETTE[0]
MUTED = "#8494A4"
GRID = "rgba(132,148,164,0.22)"
HEAT = [[0, "rgba(37,132,192,0.04)"], [1, "rgba(37,132,192,1)"]]
OPAQUE_HEAT = [[0, "#E6F0F8"], [1, "#005082"]]  # under text, which Plotly contrasts with it
AROUND_A_MIDDLE = [[0, PALETTE[1]], [0.5, "rgba(132,148,164,0.2)"], [1, "#2584C0"]]
PANEL_GAP = 85


def colours(names: Iterable[str]) -> dict[str, str]:
    """By place in the list, so the same list gives the same colours on every screen.

    No colour is used twice: names beyond the palette are grey.
    """
    return dict(zip(names, chain(PALETTE, repeat(MUTED)), strict=False))


def class_colours(classes: list[str], drawn: Iterable[str]) -> dict[str, str]:
    """If there are more classes than colours, the commonest of those drawn get them."""
    if len(classes) <= len(PALETTE):
        return colours(classes)
    commonest = [name for name, _ in Counter(drawn).most_common() if name in classes]
    return colours(commonest[: len(PALETTE)])


def safe(text: object, length: int = 80) -> str:
    return html.escape(shortened(str(text), length), quote=False)


def ticks(labels: Iterable[object], length: int = 80) -> dict[str, object]:
    """Labels at positions 0, 1, ...: as values, "10" and "2" would make the axis numeric."""
    texts = [safe(label, length) for label in labels]
    return {
        "tickvals": list(range(len(texts))),
        "ticktext": texts,
        "showgrid": False,
        "ticklabeloverflow": "allow",
    }


def numbered(labels: Iterable[object], length: int = 60) -> list[str]:
    """Distinct labels for a category axis."""
    return [f"{place + 1}. {safe(label, length)}" for place, label in enumerate(labels)]


def category_ticks(labels: list[str]) -> dict[str, object]:
    """`labels` are safe already, and are the values that the trace has on this axis.

    A tick is placed by its label: Plotly would take the position 1 for a category called "1".
    """
    return ticks(labels) | {"type": "category", "tickvals": labels, "ticktext": labels}


def when_narrow(figure: go.Figure, changes: dict[str, object]) -> go.Figure:
    """Changes for a phone, by their paths in the layout, which `draw.js` applies."""
    meta = dict(figure.layout.meta or {})
    return figure.update_layout(meta=meta | {"narrow": meta.get("narrow", {}) | changes})


def with_panels(figure: go.Figure, panel_height: int) -> go.Figure:
    """Titled subplots, which on a phone stand below each other."""
    titles = figure.update_annotations(font_size=14, name="panel").layout.annotations
    height = len(titles) * panel_height + 70
    changes: dict[str, object] = {"height": height}
    for place in range(len(titles)):
        top = 1 - place / len(titles)
        suffix = str(place + 1) if place else ""
        gap = PANEL_GAP / panel_height / len(titles)
        bottom = top - 1 / len(titles) + gap
        changes |= {f"xaxis{suffix}.domain": [0, 1], f"yaxis{suffix}.domain": [bottom, top]}
        changes |= {f"annotations.{place}.x": 0.5, f"annotations.{place}.y": top}
        if figure.layout[f"yaxis{suffix}"].ticktext:
            changes[f"yaxis{suffix}.showticklabels"] = True
    return when_narrow(figure.update_layout(margin_t=46), changes)


def styled(figure: go.Figure, height: int) -> go.Figure:
    figure.update_layout(
        template="none",
        height=height,
        margin={"l": 10, "r": 36, "t": 34, "b": 10},
        legend={"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
        legend_itemsizing="constant",
        hoverlabel={"namelength": -1},
    )
    for update in (figure.update_xaxes, figure.update_yaxes):
        update(
            automargin=True, gridcolor=GRID, zeroline=False, title_standoff=10, ticklabelstandoff=4
        )
    return figure


def labelled_above(bars: go.Bar, labels: list[str]) -> go.Figure:
    """Each label stands above its bar, so that a phone has room for a long one."""
    figure = go.Figure(bars.update(orientation="h", width=0.26, hovertext=labels, hoverinfo="text"))
    above = {"xref": "paper", "x": 0, "xanchor": "left", "showarrow": False, "borderpad": 0}
    above |= {"yanchor": "bottom", "align": "left", "name": "wrapped"}  # see draw.js
    notes = [above | {"y": row - 0.13, "text": label} for row, label in enumerate(labels)]
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": GRID, "width": 1}}
    rules = [rule | {"y0": row + 0.17, "y1": row + 0.17} for row in range(len(labels))]
    figure.update_layout(annotations=notes, shapes=rules, hovermode="y", dragmode=False)
    figure.update_yaxes(visible=False, range=[len(labels) - 0.8, -0.85], fixedrange=True)
    figure.update_xaxes(fixedrange=True, showgrid=False)
    return styled(figure, 70 + 54 * len(labels)).update_layout(margin_t=4)
