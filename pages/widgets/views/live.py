"""A view whose controls rerun it alone, while the rest of the page stays as it is."""

from collections.abc import Callable

import streamlit as st

from core.views.address import Address
from core.views.blocks import View

from ..shared import notices, selection
from ..shared.preloading import drawing
from ..shared.side_requests import Offer, this_tab
from ..shared.text import problems_shown
from .view import show_view

# The menu, the run's picker and the lines above a view depend on these.
OF_THE_PAGE = ("data", "run", "files", "stop")


def show_live(
    make_view: Callable[[Address], View],
    below_headline: Callable[[], None] | None = None,
    works_ahead: bool = False,
) -> None:
    """`below_headline` draws what else the page has to say there.

    If it `works_ahead`, `make_view` is also called for options that are pointed at: see `Offer`.
    """

    def draw() -> None:
        address = selection.address()
        with st.spinner("Working out the answer"):
            view = make_view(address)
        if works_ahead:
            this_tab().offer = Offer(view.controls, address, make_view)
        show_view(view, below_headline)

    run_alone(draw)


def run_alone(draw: Callable[[], None]) -> None:
    """For a part of a page that is no view. It has to read the address anew each time."""
    _part(draw, _what_the_page_shows())


@st.fragment
def _part(draw: Callable[[], None], page: object) -> None:
    with drawing(), problems_shown():
        selection.keep_url_in_step()
        draw()
    if page != _what_the_page_shows():
        st.rerun()


def _what_the_page_shows() -> object:
    return [selection.chosen(key) for key in OF_THE_PAGE], notices.shown_id()
