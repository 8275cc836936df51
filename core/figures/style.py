"""One look for every figure, and users' text made safe for Plotly."""

import html
from collections import Counter
from collections.abc import Iterable
from itertools import chain, repeat

import plotly.graph_objects as go

from ..wording import shortened

# Okabe and Ito's colours, then three of Paul Tol's: all told apart by colour-blind readers.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999933", "#AA4499"]
PALETTE += ["#44AA99", "#D8C93A"]
ACCENT, MUTED, GRID = PALETTE[0], "#8494A4", "rgba(132,148,164,0.22)"
HEAT = [[0, "rgba(37,132,192,0.04)"], [1, "rgba(37,132,192,1)"]]
OPAQUE_HEAT = [[0, "#E6F0F8"], [1, "#005082"]]  # under text, which Plotly contrasts with it
AROUND_A_MIDDLE = [[0, PALETTE[1]], [0.5, "rgba(132,148,164,0.2)"], [1, "#2584C0"]]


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


def ticks(labels: Iterable[object], length: int = 32) -> dict[str, object]:
    """Labels at positions 0, 1, ...: as values, "10" and "2" would make the axis numeric."""
    texts = [safe(label, length) for label in labels]
    return {
        "tickvals": list(range(len(texts))),
        "ticktext": texts,
        "showgrid": False,
        "ticklabeloverflow": "allow",
    }


def numbered(labels: Iterable[object], length: int = 32) -> list[str]:
    """Distinct labels for a category axis, which thins them out until it is zoomed."""
    return [f"{safe(label, length)} · {place + 1}" for place, label in enumerate(labels)]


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
