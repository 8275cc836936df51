"""Charts and networks on screen, all drawn without an outside request."""

from collections.abc import Callable
from html import escape
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st
from starlette.responses import FileResponse
from starlette.routing import Route

from core.wording import shortened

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


def chart(
    figure: "go.Figure",
    name: str,
    numbers: "pd.DataFrame | None" = None,
    on_pick: Callable[[dict[str, Any]], None] | None = None,
    revision: str | None = None,
) -> None:
    """The zoom stays for as long as `revision` does, or else the figure.

    `on_pick` gets a click's `kind`, `trace`, `place` and `rows`, or a lasso's `kind` and `rows`.
    """
    _mount("chart", name, {"figure": figure.to_json(), "revision": revision}, on_pick)
    if numbers is not None:
        csv_button("The numbers", numbers, name)


def csv_button(label: str, table: "pd.DataFrame | Callable[[], pd.DataFrame]", name: str) -> None:
    """A table that is slow to make can be given as a function, which is called on the click."""
    from core.figures.spreadsheets import as_csv

    st.download_button(
        f"{label} as CSV",
        lambda: as_csv(table() if callable(table) else table),
        f"{name}.csv",
        "text/csv",
        key=f"csv-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def network(
    drawing: "Drawing", name: str, height: int, on_click: Callable[[str], None] | None = None
) -> None:
    """`on_click` gets the id of the node."""
    data = {"nodes": drawing.nodes, "edges": drawing.edges, "height": height}
    _mount("network", name, data, on_click)


def legend(colours: dict[str, str]) -> None:
    dots = (
        f'<span style="color:{colour}">●</span> {escape(shortened(name, 40))}'
        for name, colour in colours.items()
    )
    st.html(f"<p>{'&emsp;'.join(dots)}</p>")


def _mount(
    kind: str, name: str, data: dict[str, Any], listener: Callable[[Any], None] | None
) -> None:
    def read(*files: str) -> str:
        return "".join((ASSETS / file).read_text(encoding="utf-8") for file in files)

    def picked() -> None:
        if listener and (what := st.session_state[f"{kind}-{name}"].picked):
            listener(what)

    component = st.components.v2.component(
        kind,
        html=f'<div class="{kind}"></div>',
        css=read("network.css") if kind == "network" else None,
        js=read("library.js", "draw.js", f"{kind}.js"),
        isolate_styles=False,
    )
    data |= {"name": name, "listens": bool(listener)}
    component(key=f"{kind}-{name}", data=data, on_picked_change=picked)
