"""A view's controls as widgets, and two of them for screens that have no view."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.views import controls
from core.views.controls import Choice, Control, Pick, Several, Slider
from core.wording import distinct

from . import selection
from .controls import control, when_changed
from .text import plain

MOST_OPTIONS = 5000
MOST_FOUND = 500


def show_control(one: Control) -> None:
    if isinstance(one, Choice):
        _choice(one)
    elif isinstance(one, Pick):
        _pick(one)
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


def pick(label: str, table: pd.DataFrame, key: str = "node", usual: int = 0) -> int:
    chosen = controls.pick(
        selection.address(), key, label, table, usual, is_of_the_question=key == "node"
    )
    _pick(chosen)
    if chosen.notice:
        st.caption(plain(chosen.notice))
    return chosen.place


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


def _pick(one: Pick) -> None:
    """A browser searches a short list by itself; a long one is narrowed down here first."""
    ids = one.rows["id"]
    names = one.rows.get("name", ids)
    search_box = f"{one.key}-search"

    def typed() -> str:
        return str(st.session_state.get(search_box, "")).strip()

    def matches() -> np.ndarray:
        words = typed()
        is_exact = (ids == words) | (names == words)
        is_near = ids.str.contains(words, False, regex=False) | names.str.contains(
            words, False, regex=False
        )
        return np.concatenate([np.flatnonzero(is_exact), np.flatnonzero(is_near & ~is_exact)])[
            :MOST_FOUND
        ]

    def choose(row: Any) -> None:
        selection.change(one.changes(row))

    def choose_first_match(words: str) -> None:
        # Everything matches an emptied box, which is no reason to leave what was found.
        if words and one.row is not None:
            for first in matches()[:1]:
                choose(int(first))

    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        rows = np.arange(len(ids))
        if len(ids) > MOST_OPTIONS:
            searched = when_changed(typed, choose_first_match)
            st.text_input(f"Search all {len(ids):,}", key=search_box, on_change=searched)
            rows = matches()
        if one.row is not None and one.row not in rows:
            rows = np.append(one.row, rows)
        listed = zip(rows, ids.take(rows).tolist(), names.take(rows).tolist(), strict=True)
        called = distinct(
            {int(row): name if name == own else f"{name} ({own})" for row, own, name in listed}
        )
        st.selectbox(
            plain(one.label),
            list(called),
            index=None,
            format_func=lambda row: called.get(row, ""),
            placeholder="Type to search" if len(rows) else "Nothing matches",
            **control(f"{one.key}-picker", one.row, choose),
        )
