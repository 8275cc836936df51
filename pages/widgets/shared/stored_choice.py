"""A choice among stored things: runs, data sets, studies or named sets."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from core.wording import distinct


def choose_one(
    label: str,
    labels: Mapping[str, str],
    current: str | None,
    on_choice: Callable[[str], None],
    key: str,
    **more: Any,
) -> None:
    """`labels`, `current` and `on_choice` all go by id."""
    called = distinct(labels)  # Streamlit tells options apart by their labels alone
    st.session_state[key] = current if current in called else None

    def chosen() -> None:
        if st.session_state[key] in called:
            on_choice(st.session_state[key])

    st.selectbox(
        label,
        list(called),
        format_func=lambda one: called.get(one, one),
        key=key,
        on_change=chosen,
        **more,
    )
