"""The box that finds one row of a table of any size. The browser gets only the best matches."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import streamlit as st

from core.views.controls import Pick, row_of
from core.views.search import called, described, search

from . import selection
from .routes import read_assets

FIRST_OFFER = "search-first-offer"

_redrawn: ContextVar[str] = ContextVar("redrawn", default="app")


@contextmanager
def choices_redraw(fragment: str) -> Iterator[None]:
    """A choice in the boxes that are drawn here reruns the fragment of this key, not the app."""
    token = _redrawn.set(fragment)
    try:
        yield
    finally:
        _redrawn.reset(token)


def search_box(one: Pick) -> None:
    _box(one, _redrawn.get())


@st.fragment
def _box(one: Pick, redrawn: str) -> None:
    """A fragment, so that typing draws nothing else again."""
    key = f"search-{one.key}"
    typed = str(st.session_state.get(key, {}).get("typed") or "")

    def choose() -> None:
        picked = st.session_state[key].picked
        # A browser that lags behind may still show the box of another table.
        if not picked or picked["label"] != one.label:
            return
        row = row_of(one.rows, picked["id"])
        is_gone = row is None and picked["id"] is not None
        if row != one.row and not is_gone:
            selection.change(one.changes(row))
            st.rerun(redrawn)

    chosen = None
    if one.row is not None:
        chosen = {"id": one.id, "name": called(one.rows, one.row)}
    data = {
        "label": one.label,
        "chosen": chosen,
        "isClearable": one.is_clearable,
        "answers": [_first_offer(one), *([_answer(one, typed)] if typed else [])],
    }
    component = st.components.v2.component(
        "search",
        html=read_assets("controls/search.html"),
        css=read_assets("controls/search.css"),
        js=read_assets("controls/search.js"),
        isolate_styles=False,
    )
    component(key=key, data=data, on_typed_change=lambda: None, on_picked_change=choose)


def _first_offer(one: Pick) -> dict[str, Any]:
    """With nothing typed. It is sent with every click, and mostly for the table of the last one."""
    rows, offer = st.session_state.get(FIRST_OFFER, (None, None))
    if rows is not one.rows:
        offer = _answer(one, "")
        st.session_state[FIRST_OFFER] = one.rows, offer
    return dict(offer)


def _answer(one: Pick, typed: str) -> dict[str, Any]:
    matches = search(one.rows, typed)
    return {"typed": typed, "options": described(one.rows, matches.rows), "remark": matches.remark}
