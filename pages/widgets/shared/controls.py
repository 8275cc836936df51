"""Widgets that show a value which is kept elsewhere: in a draft, the URL or a run."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def control(name: str, shown: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """The `key` and `on_change` of a widget that shows a stored value."""
    key = showing(name, shown)
    # Set even if unchanged: a widget that has moved on the page would else show its default.
    st.session_state[key] = shown

    def changed(value: Any) -> None:
        entered(name, value)
        on_change(value)

    return {"key": key, "on_change": when_changed(lambda: st.session_state[key], changed)}


def when_changed(read: Callable[[], Any], act: Callable[[Any], object]) -> Callable[[], None]:
    """A widget's callback, which acts on a new value only.

    Streamlit forgets the value of a widget that is gone, but keeps its callback. So it reports a
    change whenever a browser that lags behind still sends the old value.
    """
    last = read()

    def callback() -> None:
        nonlocal last
        value = read()
        if value != last:
            last = value
            act(value)

    return callback


def ticked_rows(key: str, at_first: list[int]) -> list[int]:
    table = st.session_state.get(key)
    return list(table["selection"]["rows"]) if table else at_first


def showing(name: str, value: Any) -> str:
    """A key that is a new one whenever anything but the widget itself has changed the value.

    A browser sends all its widgets' values with each click. Under the old key, one that it has not
    yet redrawn would count as the user's choice, and undo the change.
    """
    generation, known = _generations().get(name, (0, value))
    generation = generation + (known != value)
    _generations()[name] = generation, value
    return f"{name}#{generation}"


def entered(name: str, value: Any) -> None:
    _generations()[name] = _generations()[name][0], value


def _generations() -> dict[str, tuple[int, Any]]:
    generations: dict[str, tuple[int, Any]] = st.session_state.setdefault("generations", {})
    return generations
