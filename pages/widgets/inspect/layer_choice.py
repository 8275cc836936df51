"""Controls that both models' attention screens have."""

import streamlit as st

from core.views.sentences.glossary import TERMS
from core.views.sentences.insights import about_even_attention

from ..shared.pickers import option
from ..shared.text import go_button

NO_ATTENTION = "This model has no attention layer. Train one that has."


def head_choice(heads: int) -> int | None:
    """None stands for the mean of all heads."""
    place = option("Head", ["All", *map(str, range(1, heads + 1))], "head", help=TERMS["Head"])
    return place - 1 if place else None


def even_attention(changes: float | None) -> None:
    if changes is not None:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(about_even_attention(changes), width="stretch")
            go_button("See why", "why", primary=False)
