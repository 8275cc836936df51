"""A choice among stored things: runs, data sets, studies or named sets."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from core.wording import distinct

from .controls import control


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

    def chosen(one: str | None) -> None:
        if one is not None and one in called:
            on_choice(one)

    more |= control(key, current if current in called else None, chosen)
    st.selectbox(label, list(called), format_func=lambda one: called.get(one, one), **more)
