"""What the screen last showed, so that a pin can keep it as it stood."""

from typing import Any, Literal

import streamlit as st

SHOWN = "shown-parts"
Kind = Literal["sentence", "figure", "drawing", "steps"]


def begin() -> None:
    st.session_state[SHOWN] = []


def record(kind: Kind, content: Any) -> None:
    parts = st.session_state.get(SHOWN)
    if parts is not None and len(parts) < 40:  # a live chart is drawn again and again
        parts.append({"kind": kind, "content": content})


def parts() -> list[dict[str, Any]]:
    """The list that the rest of this drawing of the page still adds to."""
    found: list[dict[str, Any]] = st.session_state[SHOWN]
    return found
