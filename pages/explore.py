import streamlit as st

from core.views.address import Address, Changes
from core.views.blocks import View
from core.views.explore.drawn import KEY
from core.views.explore.view import explore_view
from pages.widgets.inspect.explored import current_explored
from pages.widgets.views.live import show_live

MOST_UNDONE = 50

st.title("Explore")
explored = current_explored()


def undo_for(address: Address) -> Changes | None:
    """Each tab remembers the drawings that it has shown of this network."""
    network, shown = st.session_state.get("drawings", (None, []))
    if network != id(explored):
        shown = []
    drawing = address.get(KEY)
    if shown[-2:-1] == [drawing]:
        shown = shown[:-1]
    elif shown[-1:] != [drawing]:
        shown = [*shown[-MOST_UNDONE:], drawing]
    st.session_state["drawings"] = id(explored), shown
    return {KEY: shown[-2]} if len(shown) > 1 else None


def make_view(address: Address) -> View:
    return explore_view(explored, address, undo_for(address))


show_live(make_view)
