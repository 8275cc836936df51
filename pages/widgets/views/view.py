"""A whole view."""

from collections.abc import Callable

import streamlit as st

from core.views.blocks import Group, Picture, View, flattened
from core.views.controls import Choice, Control, Pick

from ..shared.pickers import show_control
from ..shared.text import lead, warnings
from .blocks import show_blocks
from .pinning import pin_button


def show_view(view: View, below_headline: Callable[[], None] | None = None) -> None:
    show_tabs(view)
    # One container whatever it holds, so that the controls below keep their place, and the focus.
    with st.container():
        lead(view.headline)
        warnings(view.notices)
        show_blocks([] if view.has_notes_aside else view.notes)
        if below_headline:
            below_headline()
    _show_controls(view)
    _show_picture(view)
    shown = flattened([view.picture], unfolds=False)
    if isinstance(view.picture, Group) and not any(isinstance(one, Picture) for one in shown):
        pin_button()
    show_blocks(view.blocks)


def show_tabs(view: View) -> None:
    tabs = [one for one in (view.tabs, view.inner_tabs) if one]
    if tabs:
        with st.container(gap="xsmall"):
            for one in tabs:
                show_control(one)


def _show_picture(view: View) -> None:
    picture = [view.picture] if view.picture else []
    beside = view.notes if view.has_notes_aside else view.panel
    if not beside:
        show_blocks(picture)
        return
    left, right = st.columns([2, 1], gap="small")
    with left:
        show_blocks(picture)
    with right, st.container(key="panel", gap="xsmall"):
        show_blocks(beside)


def _show_controls(view: View) -> None:
    switches = [one for one in view.controls if isinstance(one, Choice) and one.as_buttons]
    boxes = [one for one in view.controls if not (isinstance(one, Choice) and one.as_buttons)]
    if boxes:
        shares = [_share_of(one) for one in boxes]
        # A lone box would stretch across the whole page.
        columns = st.columns(shares if boxes[1:] else [*shares, 4], vertical_alignment="bottom")
        for column, one in zip(columns, boxes, strict=False):
            with column:
                show_control(one)
    for one in switches:
        show_control(one)


def _share_of(one: Control) -> int:
    if isinstance(one, Pick):
        return 4
    is_short = isinstance(one, Choice) and max(map(len, one.options)) < 6
    return 2 if is_short else 3
