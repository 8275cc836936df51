import streamlit as st

from core.runs.run import Run
from core.workspace.presenting import is_presenting
from pages.widgets.inspect.screen import show_screen
from pages.widgets.runs.reporting import report_button
from pages.widgets.runs.searching import (
    comparison_button,
    search_button,
    start_comparison,
    start_search,
)
from pages.widgets.shared.components import download
from pages.widgets.shared.text import bullets, go_button, plain, problems_shown
from pages.widgets.train.monitor import offer_more_epochs
from pages.widgets.views.fold import show_fold


def show_recipe(run: Run) -> None:
    bullets(run.about.notes.remarks)
    download("Download the recipe", run.recipe.as_toml, "recipe.toml")
    st.code(run.recipe.as_toml(), language="toml")


def show_terms(run: Run) -> None:
    for paragraph in run.about.source_and_terms:
        st.markdown(plain(paragraph))


def about_training(run: Run) -> None:
    if run.about.provenance:
        st.caption(plain(run.about.provenance))
    offer_more_epochs(run, st.session_state.get("device", "auto"))


run = show_screen("results", below_headline=about_training)
if is_presenting():
    st.stop()
show_fold("What was dropped or assumed, and the recipe", lambda: show_recipe(run))
if run.about.terms:
    show_fold("Source and terms", lambda: show_terms(run))
with st.container(horizontal=True):
    if "why" in run.model.screens:
        go_button("Next: the reasons", "why")
    is_comparing = comparison_button(run)
    is_searching = search_button(run)
    report_button([run])
if is_comparing or is_searching:
    with problems_shown():
        (start_comparison if is_comparing else start_search)(run)
        st.switch_page("pages/runs.py")
