"""Figures on screen: still, live, and networks, all drawn without an outside request."""

from collections.abc import Callable
from html import escape
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st
from starlette.responses import FileResponse
from starlette.routing import Route

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go
    from pyvis.network import Network as Drawing

ASSETS = Path(__file__).parents[2] / "assets"
LIBRARIES = {
    "plotly.js": ("plotly", "package_data/plotly.min.js"),
    "vis-network.js": ("pyvis", "templates/lib/vis-9.1.2/vis-network.min.js"),
}


def _route(name: str, package: str, inner: str) -> Route:
    spec = find_spec(package)
    assert spec is not None
    path = Path(str(spec.origin)).parent / inner
    return Route(f"/vendor/{name}", lambda _: FileResponse(path, media_type="text/javascript"))


VENDOR_ROUTES = [_route(name, *place) for name, place in LIBRARIES.items()]


def chart(figure: "go.Figure", name: str, numbers: "pd.DataFrame | None" = None) -> None:
    from core.figures.style import CONFIG

    st.plotly_chart(figure, key=f"chart-{name}", config=CONFIG)
    if numbers is not None:
        csv_button("The numbers", numbers, name)


def csv_button(label: str, table: "pd.DataFrame", name: str) -> None:
    from core.figures.spreadsheets import as_csv

    st.download_button(
        f"{label} as CSV",
        lambda: as_csv(table),
        f"{name}.csv",
        "text/csv",
        key=f"csv-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def live_chart(figure: "go.Figure", name: str, revision: str) -> None:
    """The zoom stays for as long as `revision` does."""
    from core.figures.style import CONFIG

    data = {"figure": figure.to_json(), "revision": revision, "config": CONFIG}
    _component("live_chart")(key=f"live-{name}", data=data)


def network(drawing: "Drawing", name: str, height: int) -> str | None:
    """The id of the node that was just clicked, if one was."""
    data = {"nodes": drawing.nodes, "edges": drawing.edges, "height": height}
    shown = _component("network")(key=f"network-{name}", data=data, on_clicked_change=lambda: None)
    return str(shown.clicked) if shown.clicked else None


def legend(colours: dict[str, str]) -> None:
    dots = (
        f'<span style="color:{colour}">●</span> {escape(name)}' for name, colour in colours.items()
    )
    st.html(f"<p>{'&emsp;'.join(dots)}</p>")


def _component(name: str) -> Callable[..., Any]:
    def read(file: str) -> str:
        return (ASSETS / file).read_text(encoding="utf-8")

    return st.components.v2.component(
        name,
        html=f'<div class="{name.replace("_", "-")}"></div>',
        css=read(f"{name}.css") if (ASSETS / f"{name}.css").exists() else None,
        js=read("library.js") + read(f"{name}.js"),
        isolate_styles=False,
    )
