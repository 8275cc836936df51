"""A heading that is clicked to see what is below it. Until then, none of that is made."""

from collections.abc import Callable, Sequence

import streamlit as st

from ..shared import selection
from ..shared.controls import control
from ..shared.text import problems_shown


def show_fold(title: str, draw: Callable[[], None], chosen: Sequence[str] = ()) -> None:
    """It stays as this tab has left it. `chosen` is as in `Folded`."""
    name = f"fold-{title}"
    is_open = bool(chosen or st.session_state.get(name))
    st.session_state[name] = is_open

    def toggle(now: bool) -> None:
        st.session_state[name] = now
        if not now:
            selection.change(dict.fromkeys(chosen))

    fold = st.expander(title, **control(name, is_open, toggle))
    if is_open:
        with fold, problems_shown():
            draw()
