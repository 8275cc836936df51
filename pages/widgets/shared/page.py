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
    preloads = _large_parts() if is_first else None
    tab = this_tab()
    tab.offer = None  # until this screen makes one
    with st.container(key="page-script"):
        _script()(key="page", data={"place": place, "preloads": preloads, "tab": tab.token})


def scroll_to_top() -> None:
    """Scroll up when the page is next drawn. Opening another screen does so anyway."""
    st.session_state[TURN] = st.session_state.get(TURN, 0) + 1


@cache
def _script() -> Callable[..., Any]:
    return st.components.v2.component(
        "page", js=read_assets("library.js", "pointing.js", "page.js")
    )


@cache
def _large_parts() -> list[str]:
    """Their addresses."""
    served = Path(st.__file__).with_name("static")
    files = (file for name in LARGE_PARTS for file in served.glob(f"static/js/{name}.*.js"))
    return [file.relative_to(served).as_posix() for file in files]
