"""The box that finds one row of a table of any size. The browser fetches only the best matches."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from core.views.controls import Pick, row_of
from core.views.search import called

from . import selection
from .routes import read_assets
from .side_requests import this_tab


def search_box(one: Pick) -> None:
    key = f"search-{one.key}"

    def choose() -> None:
        picked = st.session_state[key].picked
        # A browser that lags behind may still show the box of another table.
        if not picked or picked["label"] != one.label:
            return
        row = row_of(one.rows, picked["id"])
        is_gone = row is None and picked["id"] is not None
        if row != one.row and not is_gone:
            selection.change(one.changes(row))

    tab = this_tab()
    tab.search_boxes[one.key] = one
    data = {
        "label": one.label,
        "chosen": None if one.row is None else {"id": one.id, "name": called(one.rows, one.row)},
        "isClearable": one.is_clearable,
        "source": {"tab": tab.token, "box": one.key},
    }
    _component()(key=key, data=data, on_picked_change=choose)


@cache
def _component() -> Callable[..., Any]:
    return st.components.v2.component(
        "search",
        html=read_assets("controls/search.html"),
        css=read_assets("controls/search.css"),
        js=read_assets("controls/search.js"),
        isolate_styles=False,
    )
