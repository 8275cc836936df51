"""A number whose range is checked here, and not in the browser.

The browser would keep a wrong number to itself, and Start would use the one before it.
"""

import operator
from typing import Any

import streamlit as st

from core.wording import listed

from ..shared.controls import control
from ..shared.draft import Draft

BOUNDS = {
    "minimum": (operator.ge, "at least"),
    "exclusiveMinimum": (operator.gt, "more than"),
    "maximum": (operator.le, "at most"),
    "exclusiveMaximum": (operator.lt, "less than"),
}


def has_refused_a_number() -> bool:
    return bool(st.session_state.get("refused-numbers"))


def number_field(
    draft: Draft, name: str, label: str, value: float, field: dict[str, Any]
) -> str | None:
    """What is wrong with the typed number, if anything. `field` is in JSON Schema's words."""
    bounds = [(*BOUNDS[kind], field[kind]) for kind in BOUNDS if kind in field]
    key = draft.key(f"{name}-{field['type']}")
    is_whole = field["type"] == "integer"
    # By key, a refused number with the stored one that it was typed over.
    refused: dict[str, tuple[float, float]] = st.session_state.setdefault("refused-numbers", {})

    def store(typed: float) -> None:
        refused.pop(key, None)
        if all(holds(typed, bound) for holds, _, bound in bounds):
            draft.update({name: typed})
        else:
            refused[key] = typed, draft.get(name, value)

    is_refused = key in refused and refused[key][1] == value
    st.number_input(
        label,
        step=1 if is_whole else 0.0005 if value < 0.02 else 0.01,
        format="%d" if is_whole else "%g",
        help=field.get("description"),
        icon=":material/error:" if is_refused else None,
        **control(key, refused[key][0] if is_refused else value, store),
    )
    if not is_refused:
        refused.pop(key, None)
        return None
    return f"{label} must be {listed(f'{words} {bound:,}' for _, words, bound in bounds)}."
