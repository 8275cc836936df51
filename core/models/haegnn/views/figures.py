"""What HAEGNN's structures are worth."""

from collections.abc import Sequence

import pandas as pd

from ....tasks.classification.results import StructureResults
from ....views.figures.figure import Figure
from ....views.figures.style import (
    ACCENT,
    DOWNWARDS,
    PALETTE,
    Panel,
    colours,
    in_panels,
    styled,
    ticks,
    titled,
)
from ....wording import shortened


def structure_table(structures: Sequence[StructureResults]) -> pd.DataFrame:
    return pd.DataFrame([structure.model_dump() for structure in structures])


def structure_bars(structures: pd.DataFrame) -> Figure:
    def panel(column: str, title: str, form: str) -> Panel:
        values = structures[column]
        bars = {
            "type": "bar",
            "x": values,
            "orientation": "h",
            "marker": {"color": list(colours(structures["structure"]).values())},
            "texttemplate": f"%{{x:{form}}}",
            "textposition": "outside",
            "cliponaxis": False,
            "hoverinfo": "skip",
        }
        top = max(values.max(), 0.05)
        left = values.min() - 0.3 * top if values.min() < 0 else 0
        xaxis = {"range": [left, top * 1.4], "visible": False}
        return Panel(title, [bars], xaxis, {**ticks(structures["structure"]), **DOWNWARDS})

    measures = [
        ("weight", "Learned weight", ".1%"),
        ("share", "Share of what a node receives", ".0%"),
    ]
    panels = [panel(*one) for one in measures if structures[one[0]].notna().all()]
    height = 90 + 46 * len(structures)
    return in_panels(panels, height, height, shares_rows=True).with_layout(showlegend=False)


def vote_bars(structures: pd.DataFrame) -> Figure:
    votes = {
        "type": "bar",
        "x": structures["vote"],
        "orientation": "h",
        "width": 0.55,
        "name": "The vote along this structure",
        "marker": {"color": ACCENT},
        "hovertemplate": "%{x:.2f}",
    }
    guesses = {
        "type": "scatter",
        "x": structures["vote_by_chance"],
        "mode": "markers",
        "name": "What guessing would score",
        "marker": {"symbol": "line-ns", "size": 26, "line": {"width": 4, "color": PALETTE[1]}},
        "hovertemplate": "%{x:.2f}",
    }
    labels = (
        f"{shortened(text, 22)}, {verdict}" + (f": {sentence}" if sentence else "")
        for text, verdict, sentence in structures[["structure", "verdict", "sentence"]].to_numpy()
    )
    title = titled("How well the neighbours' vote tells the class (Macro-F1)")
    return styled(
        [votes, guesses],
        130 + 56 * len(structures),
        xaxis=title | {"range": [0, 1]},
        yaxis={**ticks(labels, 120), **DOWNWARDS},
        margin={"t": 6},
    )
