"""Choices of a row or an option. Those with a key of selection.py live in the URL."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.wording import distinct, named

from . import selection
from .components import table_height
from .controls import control, entered, showing, ticked_rows, when_changed
from .text import plain

MOST_OPTIONS, MOST_FOUND, MOST_ROWS = 5000, 500, 1000


def option(label: str, options: Sequence[str], key: str, usual: int = 0, **more: Any) -> int:
    """The place of the chosen option. Users' text is safe in it."""
    return _bound(st.selectbox, label, options, key, usual, **more)


def switch(label: str, options: Sequence[str], key: str, **more: Any) -> str:
    """A row of buttons, for the product's own words."""
    more = {"required": True, "label_visibility": "collapsed"} | more
    with st.container(key=f"switch-{key}"):
        return options[_bound(st.segmented_control, label, options, key, 0, **more)]


def number(label: str, low: int, high: int, usual: int, key: str, **more: Any) -> int:
    wanted = selection.chosen(key) or ""
    value = min(max(int(wanted[:6]), low), high) if wanted.isdecimal() else usual
    bound = control(f"{key}-number", value, lambda new: selection.choose(key, str(new)))
    st.slider(label, low, high, **bound, **more)
    return value


def several(label: str, labels: dict[int, str], about: object, key: str, **more: Any) -> list[int]:
    """Some of the numbered options. The choice holds only while it is `about` the same thing."""
    check = f"{zlib.crc32(repr(about).encode()):08x}"
    written, *numbers = (selection.chosen(key) or "").split(".")
    chosen = [one for one in labels if written == check and str(one) in numbers]

    def keep(new: list[int]) -> None:
        selection.choose(key, ".".join(map(str, [check, *new])) if new else None)

    st.multiselect(
        label,
        list(labels),
        format_func=lambda one: labels.get(one, ""),
        select_all=False,
        wrap=True,
        **control(f"{key}-{check}", chosen, keep),
        **more,
    )
    return chosen


def pick(label: str, table: pd.DataFrame, key: str = "node", usual: int | None = 0) -> int | None:
    """A searchable choice of one row, by name or id."""
    found = np.flatnonzero(table["id"] == selection.chosen(key))
    current = int(found[0]) if len(found) else usual
    search(label, table, key, current, lambda row: choose_row(key, table, row))
    if not len(found) and key != "other" and (wanted := selection.chosen(key)):
        st.caption(plain(f"Nothing here has the id {named(wanted)}."))
    return current


def choose_row(key: str, table: pd.DataFrame, row: int | None) -> None:
    selection.choose(key, None if row is None else table["id"].iloc[row])
    if key == "node":
        for about_the_last_one in ("other", "against", "label", "asked", "without"):
            selection.choose(about_the_last_one, None)


def search(
    label: str, table: pd.DataFrame, key: str, current: int | None, on_choice: Callable[[Any], None]
) -> None:
    """A browser searches a short list by itself; a long one is narrowed down here first."""
    ids, names, box = table["id"], table.get("name", table["id"]), f"{key}-picker"

    def matches() -> np.ndarray:
        words = st.session_state.get(f"{key}-search", "").strip()
        by_id, by_name = (texts.str.contains(words, False, regex=False) for texts in (ids, names))
        exact, near = (ids == words) | (names == words), by_id | by_name
        return np.concatenate([np.flatnonzero(exact), np.flatnonzero(near & ~exact)])[:MOST_FOUND]

    def first_match(_: str) -> None:
        if current is not None and len(found := matches()):
            on_choice(int(found[0]))

    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        rows = np.arange(len(table))
        if len(table) > MOST_OPTIONS:
            searched = when_changed(lambda: st.session_state.get(f"{key}-search", ""), first_match)
            st.text_input(f"Search all {len(table):,}", key=f"{key}-search", on_change=searched)
            rows = matches()
        if current is not None and current not in rows:
            rows = np.append(current, rows)
        called = {
            int(row): name if name == one else f"{name} ({one})"
            for row, one, name in zip(
                rows, ids.take(rows).tolist(), names.take(rows).tolist(), strict=True
            )
        }
        called = distinct(called)
        st.selectbox(
            label,
            list(called),
            index=None,
            format_func=lambda row: called.get(row, ""),
            placeholder="Type to search" if len(rows) else "Nothing matches",
            **control(box, current, on_choice),
        )


def rows_to_open(rows: pd.DataFrame, name: str, key: str = "node", **more: Any) -> None:
    """A table in which ticking a row makes it the chosen one on every screen."""
    shown = rows.head(MOST_ROWS)
    table = f"rows-{name}-{hash(tuple(shown.index))}"
    box = showing(table, selection.chosen(key))  # a tick goes once another row is chosen elsewhere

    def choose(now: list[int]) -> None:
        for row in now:
            choose_row(key, shown, row)
            entered(table, selection.chosen(key))

    ticked = when_changed(lambda: ticked_rows(box, []), choose)
    more = {"height": table_height(len(shown), 285)} | more
    st.dataframe(
        shown, hide_index=True, key=box, on_select=ticked, selection_mode="single-row", **more
    )
    if len(rows) > len(shown):
        st.caption(f"The first {len(shown):,} of {len(rows):,}.")


def _bound(
    widget: Callable[..., Any],
    label: str,
    options: Sequence[str],
    key: str,
    usual: int,
    **more: Any,
) -> int:
    wanted = selection.chosen(key)
    place = options.index(wanted) if wanted and wanted in options else usual
    bound = control(f"{key}-option", options[place], lambda one: selection.choose(key, one))
    widget(label, options, **bound, **more)
    return place
