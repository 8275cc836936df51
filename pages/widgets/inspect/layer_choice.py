"""Controls that both models' attention screens have."""

from collections.abc import Callable

import streamlit as st

from core.narration.insights import about_even_attention
from core.narration.walkthrough import Step, as_html

from ..shared.pickers import option
from ..shared.routes import ASSETS
from ..shared.text import go_button

HEADS = "Each head is one way of looking; the model has several side by side."
NO_ATTENTION = "This model has no attention layer. Train one that has."


def head_choice(heads: int) -> int | None:
    """None stands for the mean of all heads."""
    place = option("Head", ["All", *map(str, range(1, heads + 1))], "head", help=HEADS)
    return place - 1 if place else None


def even_attention(changes: float | None) -> None:
    if changes is not None:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(about_even_attention(changes), width="stretch")
            go_button("See why", "why", primary=False)


def how_it_works(steps: Callable[[], list[Step]]) -> None:
    panel = st.expander("How it works", key="how-it-works", on_change="rerun")
    if panel.open:
        panel.html(ASSETS / "steps.css")
        panel.html(as_html(steps()))
