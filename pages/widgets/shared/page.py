"""The script that runs on every screen, in the browser."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from .routes import read_assets

TURN = "scroll-turn"


def mount_page_script(screen: str, is_first: bool) -> None:
    place = f"{screen} {st.session_state.get(TURN, 0)}"
    with st.container(key="page-script"):
        _script()(key="page", data={"place": place, "preloads": is_first})


def scroll_to_top() -> None:
    """Scroll up when the page is next drawn. Opening another screen does so anyway."""
    st.session_state[TURN] = st.session_state.get(TURN, 0) + 1


@cache
def _script() -> Callable[..., Any]:
    return st.components.v2.component("page", js=read_assets("library.js", "page.js"))
