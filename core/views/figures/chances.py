"""Whether chances came true as often as they said."""

import pandas as pd

from ..blocks import Chart
from .style import ACCENT, DOWNWARDS, MUTED, styled, ticks, titled

FEWEST_CASES = 30
SERIES = {"said": ("The chance given", MUTED), "happened": ("How often it came true", ACCENT)}


def reliability_chart(name: str, table: pd.DataFrame) -> Chart:
    """`table` is from `analysis.calibration.reliability`."""
    shown = table[table["cases"] >= min(FEWEST_CASES, table["cases"].max())]
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "x": shown[column],
            "name": label,
            "marker": {"color": colour},
            "customdata": shown["cases"],
            "texttemplate": "%{x:.2%}",
            "textposition": "outside",
            "cliponaxis": False,
            "hovertemplate": "%{x:.2%} of %{customdata:,} cases",
        }
        for column, (label, colour) in SERIES.items()
    ]
    top = 1.25 * shown[list(SERIES)].to_numpy().max()
    figure = styled(
        bars,
        120 + 48 * len(shown),
        xaxis={"tickformat": ".3~%", "range": [0, top]},
        yaxis={**ticks(shown["band"]), **titled("Cases, by their chance"), **DOWNWARDS},
        showlegend=True,
        margin={"t": 6},
    )
    caption = "The chances are true to their word where the two bars are equally long."
    if len(shown) < len(table):
        caption += f" A band with fewer than {FEWEST_CASES} cases is left out."
    return Chart(name, figure, caption, numbers=table)
