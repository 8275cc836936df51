"""What a model's structures are worth."""

from collections.abc import Sequence
from dataclasses import replace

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
    labelled_above,
    safe,
    ticks,
    titled,
)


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


def weight_bars(structures: pd.DataFrame) -> Figure:
    rows = structures[["weight", "sentence", "structure"]].to_numpy()
    labels = [
        f"<b>{weight:.1%}</b> {safe(said, 130)} ({safe(text)})" for weight, said, text in rows
    ]
    bars = {"x": structures["weight"].tolist(), "marker": {"color": ACCENT}}
    axis = titled("The weight that the model learned") | {"tickformat": ".0%"}
    return labelled_above(bars, labels, axis | {"rangemode": "tozero"})


def vote_bars(structures: pd.DataFrame, findings: Sequence[str]) -> Figure:
    labels = [
        f"{safe(sentence, 130)}: <b>{finding}</b>"
        for sentence, finding in zip(structures["sentence"], findings, strict=True)
    ]
    votes = {"x": structures["vote"].tolist(), "marker": {"color": ACCENT}}
    guesses = {
        "type": "scatter",
        "x": structures["vote_by_chance"],
        "mode": "markers",
        "marker": {"symbol": "line-ns", "size": 14, "line": {"width": 4, "color": PALETTE[1]}},
        "hoverinfo": "skip",
    }
    axis = titled("How well a vote of such neighbours tells the class") | {"range": [0, 1]}
    figure = labelled_above(votes, labels, axis)
    return replace(figure, data=[*figure.data, guesses])
