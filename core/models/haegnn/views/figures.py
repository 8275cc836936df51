"""What HAEGNN's structures are worth."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ....tasks.classification.results import StructureResults
from ....views.figures.style import ACCENT, PALETTE, colours, styled, ticks, with_panels
from ....wording import shortened


def structure_table(structures: Sequence[StructureResults]) -> pd.DataFrame:
    return pd.DataFrame([structure.model_dump() for structure in structures])


def structure_bars(structures: pd.DataFrame) -> go.Figure:
    panels = {
        "weight": ("Learned weight", ".1%"),
        "share": ("Share of what a node receives", ".0%"),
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
        figure.update_xaxes(range=[left, top * 1.4], visible=False, row=1, col=place)
    figure.update_yaxes(**ticks(structures["structure"]), autorange="reversed")
    height = 90 + 46 * len(structures)
    return with_panels(styled(figure.update_layout(showlegend=False), height), height)


def vote_bars(structures: pd.DataFrame) -> go.Figure:
    figure = go.Figure()
    figure.add_bar(
        x=structures["vote"],
        orientation="h",
        width=0.55,
        name="The vote along this structure",
        marker_color=ACCENT,
        hovertemplate="%{x:.2f}",
    )
    figure.add_scatter(
        x=structures["vote_by_chance"],
        mode="markers",
        name="What guessing would score",
        marker={"symbol": "line-ns", "size": 26, "line": {"width": 4, "color": PALETTE[1]}},
        hovertemplate="%{x:.2f}",
    )
    labels = (
        f"{shortened(text, 22)}, {verdict}" + (f": {sentence}" if sentence else "")
        for text, verdict, sentence in structures[["structure", "verdict", "sentence"]].to_numpy()
    )
    figure.update_yaxes(**ticks(labels, 120), autorange="reversed")
    figure.update_xaxes(
        title_text="How well the neighbours' vote tells the class (Macro-F1)", range=[0, 1]
    )
    return styled(figure, 130 + 56 * len(structures)).update_layout(margin_t=6)
