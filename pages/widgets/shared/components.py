"""Charts and networks on screen, all drawn without an outside request."""

from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING, Any

import streamlit as st

from core.wording import shortened
from core.workspace.presenting import is_presenting

from .routes import ASSETS

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go
    from pyvis.network import Network as Drawing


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
    from core.tables.spreadsheets import as_csv

    download(
        f"{label} as CSV", lambda: as_csv(table() if callable(table) else table), f"{name}.csv"
    )


def download(label: str, make: Callable[[], bytes | str], file: str, **more: Any) -> None:
    """While presenting, the server is never told of the file, so no request can fetch it."""
    if not is_presenting():
        look: dict[str, Any] = {"type": "tertiary", "icon": ":material/download:"} | more
        st.download_button(label, make, file, key=f"download-{file}", on_click="ignore", **look)


def network(
    drawing: "Drawing", name: str, height: int, on_click: Callable[[str], None] | None = None
) -> None:
    """`on_click` gets the id of the node."""
    from core.figures.networks import as_json

    _mount("network", name, {"drawing": as_json(drawing), "height": height}, on_click)


def table_height(rows: int, most: int) -> int:
    """In pixels: just enough for the header and the rows, until the table has to scroll."""
    return min(38 + 35 * rows, most)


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
