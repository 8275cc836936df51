"""A report's parts, and the one file that holds them and opens offline."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

ASSETS = Path(__file__).parents[2] / "assets"


@dataclass(frozen=True)
class Section:
    """Its parts are shown in this order. Every text is escaped."""

    heading: str
    paragraphs: list[str] = field(default_factory=list)
    bullets: list[str] = field(default_factory=list)
    figures: list[go.Figure] = field(default_factory=list)
    table: pd.DataFrame | None = None
    parts: list[dict[str, Any]] = field(default_factory=list)  # as a pin keeps them
    code: str = ""


def render(title: str, sections: list[Section]) -> str:
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(ASSETS), autoescape=True)
    environment.filters["cell"] = _cell
    template = environment.get_template("report.html")
    return template.render(
        title=title, sections=sections, today=date.today(), plotly=get_plotlyjs()
    )


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:.3f}"
    return value
