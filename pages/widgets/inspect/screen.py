"""A screen that shows one view of a trained run."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.runs.run import Run
from core.views.address import Address, changed
from core.views.blocks import View
from core.views.sentences.updates import ANSWERING_SCREENS
from core.wording import title_of

from ..views.live import show_live
from ..views.pinning import offer_pins
from .ahead import is_small
from .later_files import answering
from .opened_run import opened_run, trained_run


def show_screen(
    screen: str,
    help: str | None = None,
    below_headline: Callable[[Run], None] | None = None,
) -> Run:
    from core.screens.screens import view_of

    st.title(title_of(screen), help=help)
    run = trained_run(screen)
    opened = answering(run) if screen in ANSWERING_SCREENS else opened_run(run)

    def make_view(address: Address) -> View:
        return view_of(opened, screen, changed(address, {"part": None}))  # only a slide has a part

    offer_pins(screen, run=run.id)
    show_live(make_view, partial(below_headline, run) if below_headline else None, is_small(run))
    return run
