"""Charts and networks on screen, all drawn without an outside request."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

import streamlit as st

from core.views.libraries import CHARTS, NETWORKS, STEPS
from core.wording import shortened
from core.workspace.presenting import is_presenting

from . import selection
from .routes import read_assets
from .side_requests import this_tab

if TYPE_CHECKING:
    import pandas as pd

    from core.views.figures.drawing import Drawing
    from core.views.figures.figure import Figure

SCRIPTS = {
    "lines": ["controls/lines.js"],
    "chart": ["keeping.js", *CHARTS, "charts/chart.js"],
    "network": ["keeping.js", *NETWORKS, "networks/saving.js", "networks/network.js"],
    "walkthrough": [*NETWORKS, *STEPS, "steps/walkthrough.js"],
}
STYLES = {
    "lines": ["controls/lines.css"],
    "chart": [],
    "network": ["networks/network.css"],
    "walkthrough": ["steps/steps.css"],
}
OF_ONE_NODE = ("reasons", "attention", "effects", "heads", "reach", "behind", "recommendations")


def chart(
    figure: "Figure",
    name: str,
    numbers: "pd.DataFrame | None" = None,
    on_pick: Callable[[dict[str, Any]], None] | None = None,
    revision: str | None = None,
) -> None:
    """The zoom stays for as long as `revision` does, or else the figure.

    `on_pick` gets a click's `kind`, `trace`, `place` and `rows`, or a lasso's `kind` and `rows`.
    """
    tab = this_tab()
    data = {
        "figure": figure.json_without_stocks,
        "tab": tab.token,
        "digests": {role: tab.keep(one) for role, one in figure.stocks.items()},
        "revision": revision,
        "height": figure.height,
    }
    _mount("chart", name, data, on_pick)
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
        stem, dot, suffix = file.rpartition(".")
        saved_as = f"{file_stem(stem)}{dot}{suffix}"
        st.download_button(label, make, saved_as, key=f"download-{file}", on_click="ignore", **look)


def network(
    drawing: "Drawing", name: str, height: int | None, listener: Callable[[Any], None] | None = None
) -> None:
    """`listener` gets the id of a node that is clicked, or each gesture where there are more."""
    _mount("network", name, {"drawing": drawing.as_dict(), "height": height}, listener)


def walkthrough(content: str, name: str, first: int, on_step: Callable[[str], None] | None) -> None:
    """`content` is that of a `Steps`. `on_step` gets the open step as an address names it."""
    _mount("walkthrough", name, {"content": content, "step": first}, on_step)


def lines(some: list[dict[str, Any]], name: str, on_press: Callable[[str], None]) -> None:
    """`on_press` gets the key of a line's button."""
    _mount("lines", name, {"lines": some}, on_press)


def file_stem(name: str) -> str:
    """Says of which run or data set, and of which node, a download is."""
    run = selection.current_run()
    dataset = selection.current_dataset()
    about = [run.label, run.id[-4:]] if run else [dataset.title] if dataset else []
    if re.search(r"\d{8}-\d{6}", name):  # it names its own run
        return name
    details = (
        (selection.chosen(key) for key in ("node", "label", "layer", "head"))
        if name in OF_ONE_NODE
        else ()
    )
    words = (re.sub(r"\W+", "-", word).strip("-")[:40] for word in (*about, name, *details) if word)
    return "-".join(filter(None, words))


def table_height(rows: int, most: int) -> int:
    """In pixels: just enough for the header and the rows, until the table has to scroll."""
    return min(38 + 35 * rows, most)


def legend(colours: Mapping[str, str]) -> None:
    dots = (
        f'<span style="color:{colour}">●</span> {escape(shortened(name, 40))}'
        for name, colour in colours.items()
    )
    st.html(f"<p>{'&emsp;'.join(dots)}</p>")


def _mount(
    kind: str, name: str, data: dict[str, Any], listener: Callable[[Any], None] | None
) -> None:
    def picked() -> None:
        what = st.session_state[f"{kind}-{name}"].picked
        if listener and what:
            listener(what)

    data |= {"name": name, "file": file_stem(name), "listens": bool(listener)}
    _component(kind)(key=f"{kind}-{name}", data=data, on_picked_change=picked)


@cache
def _component(kind: str) -> Callable[..., Any]:
    toolbar = "<nav></nav>" if kind == "network" else ""
    return st.components.v2.component(
        kind,
        html=f'<div class="{kind}">{toolbar}</div>',
        css=read_assets(*STYLES[kind]) or None,
        js=read_assets("library.js", "text.js", *SCRIPTS[kind]),
        isolate_styles=False,
    )
