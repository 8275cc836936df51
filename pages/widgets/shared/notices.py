"""What the last action did, or why it did nothing, in a corner that is always in view."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import streamlit as st

from core.errors import InputError

from .text import plain

NOTICE = "last-notice"


@dataclass(frozen=True)
class Action:
    label: str
    act: Callable[[], None]


@dataclass
class Notice:
    sentences: list[str]
    is_problem: bool = False
    undo: Callable[[], None] | None = None
    instead: Action | None = None
    screen: str | None = None  # where it was first shown
    id: str = field(default_factory=lambda: secrets.token_hex(4))


def tell(*sentences: str, undo: Callable[[], None] | None = None) -> None:
    st.session_state[NOTICE] = Notice(list(sentences), undo=undo)


def offer_instead(action: Action) -> None:
    """A second way out, beside the present notice's Undo."""
    st.session_state[NOTICE].instead = action


def shown_id() -> str | None:
    notice: Notice | None = st.session_state.get(NOTICE)
    return notice.id if notice else None


def dismiss() -> None:
    st.session_state.pop(NOTICE, None)


@contextmanager
def attempting() -> Iterator[None]:
    """For a callback, which has no place of its own on the page to show a problem in."""
    try:
        yield
    except InputError as problem:
        st.session_state[NOTICE] = Notice([str(problem)], is_problem=True)


def show_notice(screen: str) -> None:
    """It stays until it is closed, another takes its place, or the screen is left."""
    place = st.empty()  # there even without a notice, so that what follows keeps its place
    notice: Notice | None = st.session_state.get(NOTICE)
    if notice is None or (notice.screen or screen) != screen:
        dismiss()
        return
    notice.screen = screen
    with place.container(key="notice", border=True, gap="xsmall"):
        for sentence in notice.sentences:
            (st.error if notice.is_problem else st.markdown)(plain(sentence))
        with st.container(horizontal=True):
            if notice.undo:
                st.button(
                    "Undo", f"undo-{notice.id}", type="primary", on_click=_undo, args=(notice,)
                )
            if notice.instead:
                other = notice.instead
                st.button(other.label, f"instead-{notice.id}", on_click=_act, args=(other,))
            st.button("Close", f"close-{notice.id}", on_click=dismiss)


def _act(action: Action) -> None:
    with attempting():
        action.act()


def _undo(notice: Notice) -> None:
    assert notice.undo is not None
    with attempting():
        notice.undo()
        dismiss()
