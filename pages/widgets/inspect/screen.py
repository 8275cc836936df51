"""A screen that shows one view of a trained run."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.runs.run import Run
from core.views.sentences.updates import ANSWERING_SCREENS
from core.wording import title_of
from core.workspace.presenting import is_presenting

from ..shared import selection
from ..views.view import show_view
from .later_files import answering
from .opened_run import opened_run, trained_run


def show_screen(
    screen: str, title: str = "", help: str | None = None
) -> tuple[Run, DeltaGenerator]:
    """Returns the run, and a place below the headline for what else a page has to say."""
    from core.screens.screens import view_of

    st.title(title or title_of(screen), help=help)
    run = trained_run(screen)
    opened = answering(run) if screen in ANSWERING_SCREENS else opened_run(run)
    address = selection.address()
    if not is_presenting():  # only a slide shows a part of a view
        address.pop("part", None)
    with st.spinner("Working out the answer"):
        view = view_of(opened, screen, address)
    return run, show_view(view)
