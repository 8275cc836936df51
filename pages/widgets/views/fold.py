"""A heading that is clicked to see what is below it. Until then, none of that is made."""

from collections.abc import Callable, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ..shared import selection
from ..shared.controls import control
from ..shared.text import problems_shown


def show_fold(title: str, draw: Callable[[], None], chosen: Sequence[str] = ()) -> None:
    """`chosen` is as in `Folded`."""
    if chosen:
        st.session_state[f"fold-{title}"] = True
    place = fold(title, on_close=lambda: selection.change(dict.fromkeys(chosen)))
    if place:
        with place, problems_shown():
            draw()


def fold(
    title: str,
    name: str = "",
    is_open_at_first: bool = False,
    on_close: Callable[[], None] | None = None,
    is_needed: bool = False,
) -> DeltaGenerator | None:
    """The place below the heading, if it is open or `is_needed`. It stays as this tab has left it.

    It needs a `name` if its title changes, or if a screen has that title twice.
    """
    key = f"fold-{name or title}"
    is_open = st.session_state.get(key, is_open_at_first)

    def toggle(now: bool) -> None:
        st.session_state[key] = now
        if on_close and not now:
            on_close()

    place = st.expander(title, **control(key, is_open, toggle))
    return place if is_open or is_needed else None
