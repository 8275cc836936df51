"""One look for every figure, and users' text made safe for Plotly."""

import html
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any

from ...wording import in_place, shortened
from .figure import Figure, Part, merged

# Blue, orange, green, purple, red, pink, brown and yellow: one of each, and so far apart in
# lightness too that colour-blind readers tell them apart. A ninth would look like one of them.
PALETTE = ["#0072B2", "#E69F00", "#28BE85", "#B45AF0", "#E8442C", "#F8A2DE", "#894015", "#D2DB3C"]
ACCENT = PALETTE[0]
MUTED = "#8494A4"
GRID = "rgba(132,148,164,0.22)"
HEAT = [[0, "rgba(37,132,192,0.04)"], [1, "rgba(37,132,192,1)"]]
OPAQUE_HEAT = [[0, "#E6F0F8"], [1, "#005082"]]  # under text, which Plotly contrasts with it
AROUND_A_MIDDLE = [[0, PALETTE[1]], [0.5, "rgba(132,148,164,0.2)"], [1, "#2584C0"]]
PANEL_GAP = 85
AXIS: Part = {
    "automargin": True,
    "gridcolor": GRID,
    "zeroline": False,
    "title": {"standoff": 10},
    "ticklabelstandoff": 4,
}
LAYOUT: Part = {
    "margin": {"l": 10, "r": 36, "t": 34, "b": 10},
    "legend": {
        "orientation": "h",
        "yref": "container",
        "y": 0,
        "yanchor": "bottom",
        "itemsizing": "constant",
    },
    "hoverlabel": {"namelength": -1},
}
DOWNWARDS: Part = {"autorange": "reversed"}


@dataclass(frozen=True)
class Panel:
    title: str
    data: Sequence[Part]
    xaxis: Part = field(default_factory=dict)
    yaxis: Part = field(default_factory=dict)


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


def numbered(labels: Iterable[object], length: int = 60, first: int = 1) -> list[str]:
    """Distinct labels for a category axis."""
    return [in_place(place, safe(label, length)) for place, label in enumerate(labels, first)]


def category_ticks(labels: list[str]) -> dict[str, object]:
    """`labels` are safe already, and are the values that the trace has on this axis.

    A tick is placed by its label: Plotly would take the position 1 for a category called "1".
    """
    return ticks(labels) | {"type": "category", "tickvals": labels, "ticktext": labels}


def titled(text: str) -> dict[str, object]:
    return {"title": {"text": text}}


def when_narrow(figure: Figure, changes: Part) -> Figure:
    """Changes for a phone, by their paths in the layout, which `draw.js` applies."""
    return figure.with_layout(meta={"narrow": changes})


def styled(data: Sequence[Part], height: int, **layout: Any) -> Figure:
    axes = {key: AXIS for key in ("xaxis", "yaxis", *layout) if key[1:5] == "axis"}
    return Figure(data, merged({**LAYOUT, **axes, "height": height}, layout))


def axis_number(place: int) -> str:
    """Plotly calls the axes x, x2, x3 and so on."""
    return str(place + 1) if place else ""


def in_panels(
    panels: Sequence[Panel],
    height: int,
    narrow_height: int,
    gap: float = 0.1,
    shares_rows: bool = False,
) -> Figure:
    """Up to three side by side, or two by two. A phone stacks them, each `narrow_height`."""
    count = len(panels)
    columns = 2 if count == 4 else min(count, 3)
    rows = -(-count // columns)
    data: list[Part] = []
    titles = []
    axes = {}
    narrow: dict[str, object] = {"height": count * narrow_height + 70}
    for place, panel in enumerate(panels):
        number = axis_number(place)
        across = _span(place % columns, columns, gap)
        upwards = _span(rows - 1 - place // columns, rows, 0.2 / rows)
        shared = {"matches": "y", "showticklabels": False} if shares_rows and place else {}
        axes[f"xaxis{number}"] = {"anchor": f"y{number}", "domain": across, **panel.xaxis}
        axes[f"yaxis{number}"] = {
            "anchor": f"x{number}",
            "domain": upwards,
            **shared,
            **panel.yaxis,
        }
        data += [{**trace, "xaxis": f"x{number}", "yaxis": f"y{number}"} for trace in panel.data]
        titles.append(_panel_title(panel.title, sum(across) / 2, upwards[1]))
        top = 1 - place / count
        bottom = top - (1 - PANEL_GAP / narrow_height) / count
        narrow |= {f"xaxis{number}.domain": [0, 1], f"yaxis{number}.domain": [bottom, top]}
        narrow |= {f"annotations.{place}.x": 0.5, f"annotations.{place}.y": top}
        if panel.yaxis.get("ticktext"):
            narrow[f"yaxis{number}.showticklabels"] = True
    return when_narrow(styled(data, height, annotations=titles, margin={"t": 46}, **axes), narrow)


def _span(place: int, count: int, gap: float) -> list[float]:
    size = (1 - gap * (count - 1)) / count
    start = place * (size + gap)
    return [start, min(start + size, 1)]


def _panel_title(text: str, x: float, y: float) -> Part:
    place = {"xref": "paper", "x": x, "xanchor": "center"}
    place |= {"yref": "paper", "y": y, "yanchor": "bottom"}
    return place | {"name": "panel", "text": text, "font": {"size": 14}, "showarrow": False}


def labelled_above(bars: Part, labels: list[str], xaxis: Part) -> Figure:
    """Each label stands above its bar, so that a phone has room for a long one.

    Labels are a trace and rules a grid: annotations and shapes take thrice as long to draw.
    """
    rows = range(len(labels))
    look = {"type": "bar", "orientation": "h", "width": 0.26}
    above = {
        "type": "scatter",
        "mode": "text",
        "text": labels,
        "textposition": "top right",
        "xaxis": "x2",
        "x": [0] * len(labels),
        "y": [row - 0.18 for row in rows],
        "cliponaxis": False,
        "hoverinfo": "skip",
        "meta": {"isAboveBars": True},  # see draw.js
    }
    rules = {"tickvals": [row + 0.17 for row in rows], "showticklabels": False}
    return styled(
        [{**bars, **look}, above],
        70 + 54 * len(labels),
        hovermode="y",
        dragmode=False,
        showlegend=False,
        xaxis={"fixedrange": True, "showgrid": False, **xaxis},
        xaxis2={"overlaying": "x", "range": [0, 1], "visible": False, "fixedrange": True},
        yaxis={**rules, "range": [len(labels) - 0.8, -0.85], "fixedrange": True},
        margin={"t": 4},
    )
