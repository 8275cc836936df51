"""The script that runs on every screen, in the browser."""

import streamlit as st

from .routes import read_assets

TURN = "scroll-turn"


def mount_page_script(screen: str, is_first: bool) -> None:
    script = st.components.v2.component("page", js=read_assets("library.js", "page.js"))
    place = f"{screen} {st.session_state.get(TURN, 0)}"
    with st.container(key="page-script"):
        script(key="page", data={"place": place, "preloads": is_first})


def scroll_to_top() -> None:
    """Scroll up when the page is next drawn. Opening another screen does so anyway."""
    st.session_state[TURN] = st.session_state.get(TURN, 0) + 1
