"""The script that runs on every screen, in the browser."""

import streamlit as st

from .routes import ASSETS

TURN = "scroll-turn"


def mount_page_script(screen: str) -> None:
    script = st.components.v2.component("page", js=(ASSETS / "page.js").read_text(encoding="utf-8"))
    with st.container(key="page-script"):
        script(key="page", data={"place": f"{screen} {st.session_state.get(TURN, 0)}"})


def scroll_to_top() -> None:
    """When the page is next drawn. Another screen does so by itself."""
    st.session_state[TURN] = st.session_state.get(TURN, 0) + 1
