"""A view's controls as widgets, and some of them for screens that have no view."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from core.views import controls
from core.views.controls import Choice, Control, Pick, Several, Slider

from . import selection
from .controls import control
from .search_box import search_box
from .text import plain


def show_control(one: Control) -> None:
    if isinstance(one, Choice):
        _choice(one)
    elif isinstance(one, Pick):
        search_box(one)
    elif isinstance(one, Slider):
        _slider(one)
    else:
        _several(one)


def option(label: str, options: Sequence[str], key: str, usual: int = 0) -> int:
    """The place of the chosen option, which the URL holds under `key`."""
    chosen = controls.choice(selection.address(), key, label, options, usual)
    _choice(chosen)
    return chosen.place


def switch(label: str, options: Sequence[str], key: str) -> str:
    chosen = controls.buttons(selection.address(), key, label, options)
    _choice(chosen)
    return chosen.value


def find(label: str, table: pd.DataFrame, key: str) -> str | None:
    """For a filter: the id of the chosen row, if there is one."""
    chosen = controls.pick(selection.address(), key, label, table, None, is_of_the_question=False)
    search_box(chosen)
    return None if chosen.row is None else chosen.id


def _choice(one: Choice) -> None:
    def choose(value: str) -> None:
        selection.change(one.changes(one.options.index(value)))

    bound = control(f"{one.key}-option", one.value, choose)
    if not one.as_buttons:
        st.selectbox(plain(one.label), one.options, help=one.help, **bound)
        return
    with st.container(key=f"switch-{one.key}"):
        st.segmented_control(
            one.label, one.options, required=True, label_visibility="collapsed", **bound
        )


def _slider(one: Slider) -> None:
    bound = control(f"{one.key}-number", one.value, lambda new: selection.choose(one.key, str(new)))
    st.slider(one.label, one.low, one.high, **bound)


def _several(one: Several) -> None:
    st.multiselect(
        plain(one.label),
        list(one.options),
        format_func=lambda number: one.options.get(number, ""),
        max_selections=one.most,
        select_all=False,
        wrap=True,
        **control(
            f"{one.key}-{one.check}", one.chosen, lambda new: selection.change(one.changes(new))
        ),
    )
