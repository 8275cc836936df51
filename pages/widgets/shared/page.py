"""The script that runs on every screen, in the browser."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from .routes import read_assets
from .side_requests import this_tab

TURN = "scroll-turn"
# Streamlit fetches the code of each when a page first has one.
LARGE_PARTS = ("Selectbox", "DataFrame", "FileUploader")


def mount_page_script(screen: str, is_first: bool) -> None:
    place = f"{screen} {st.session_state.get(TURN, 0)}"
    data = {"place": place, "preloads": is_first, "parts": _large_parts(), "tab": this_tab().token}
    this_tab().offer = None  # until this screen makes one
    with st.container(key="page-script"):
        _script()(key="page", data=data, on_reconnected_change=lambda: None)


def scroll_to_top() -> None:
    """Scroll up when the page is next drawn. Opening another screen does so anyway."""
    st.session_state[TURN] = st.session_state.get(TURN, 0) + 1


@cache
def _script() -> Callable[..., Any]:
    return st.components.v2.component(
        "page", js=read_assets("library.js", "pointing.js", "redrawing.js", "page.js")
    )


@cache
def _large_parts() -> str:
    """Their addresses. For a list, Streamlit would import pandas, to see whether it is a table."""
    served = Path(st.__file__).with_name("static")
    files = (file for name in LARGE_PARTS for file in served.glob(f"static/js/{name}.*.js"))
    return " ".join(file.relative_to(served).as_posix() for file in files)
