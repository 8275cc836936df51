import streamlit as st

from core.data.histories.histories import Histories
from core.data.kinds import DATA_KINDS, NETWORK
from core.data.networks.network import Network
from core.errors import InputError
from core.preparation import Prepared
from core.recipes.recipe import DataKindName, HistoriesRecipe, NetworkRecipe, usual_model
from core.screens.data import about_the_question
from core.views.sentences.notes import remarks
from core.views.sentences.sentences import about_data
from core.workspace.drafting.corrections import first_guess, switch_task
from pages.widgets.data import files, profiles, sources
from pages.widgets.data.events_form import events_form
from pages.widgets.data.recipe_tab import files_and_recipe
from pages.widgets.data.schema.editor import Editor
from pages.widgets.data.schema.options import show_options, show_remarks
from pages.widgets.data.schema.picture import show_schema
from pages.widgets.data.types_form import types_form
from pages.widgets.shared import notices, selection
from pages.widgets.shared.advice import advise, ask
from pages.widgets.shared.controls import control
from pages.widgets.shared.draft import Draft
from pages.widgets.shared.text import (
    bullets,
    go_button,
    lead,
    problems_shown,
    show_problem,
)
from pages.widgets.views.pinning import offer_pins


def read(draft: Draft) -> Prepared | None:
    """If nothing can be read, the screen opens with why."""
    try:
        prepared = draft.prepared()
        prepared.summary()
    except InputError as problem:
        ask(draft, problem)
        return None
    return prepared


def kind_of_data(draft: Draft) -> None:
    def switch(kind: DataKindName) -> None:
        with notices.attempting():
            switch_task(draft.dataset, usual_model(kind))
            selection.choose_dataset(draft.dataset)

    st.radio(
        "What do these files hold?",
        list(DATA_KINDS),
        format_func=lambda kind: DATA_KINDS[kind].description,
        horizontal=True,
        **control(f"kind-{draft.dataset.id}", draft.data_kind.name, switch),
    )


def effect(prepared: Prepared | None) -> None:
    with st.card("What was read"):
        if prepared is None:
            st.caption("Nothing yet: see the message above.")
            return
        profiles.counts(prepared.summary())
        with st.container(key="notes"):
            bullets(remarks(prepared.notes) or ["Nothing was dropped or assumed."])


dataset = selection.current_dataset()
sources.heading(dataset)
if dataset is None:
    lead("Drop your tables as they are. PathLens guesses what they mean, and you correct it.")
    files.uploader(None)
    sources.templates()
    st.stop()

if not dataset.draft():
    try:
        with st.spinner("Looking at the files"):
            first_guess(dataset)
    except InputError as problem:
        show_problem(problem)
        files.file_list(dataset)
        files.uploader(dataset)
        st.stop()
    st.rerun()

draft = Draft.of(dataset)
offer_pins("data", data=dataset.id)
opening = st.container()
with opening:
    prepared = read(draft)
data = prepared.data if prepared else None
recipe = prepared.recipe if prepared else None
editor = Editor.of(draft, prepared) if draft.data_kind is NETWORK else None
if prepared and editor:
    lead(about_the_question(prepared.summary(), editor.schema), opening)
elif prepared:
    with opening:
        lead(about_data(draft.data_kind.name, prepared.summary()))
        advise(draft, prepared.notes)
        files.warn_of_unused_files(draft)
        go_button("Next: train", "train")
if editor:
    show_schema(editor, prepared.notes if prepared else None)

first = ["Options", "Types and classes"] if editor else ["Columns"]
names = [*first, "Profile", "Files and recipe"]
usual = "Profile" if selection.chosen("stop") else None  # where a slide's picture is
opened = st.tabs(names, default=usual, key=f"tabs-{bool(editor)}", on_change="rerun")
tabs = dict(zip(names, opened, strict=True))
name = next((name for name, tab in tabs.items() if tab.open), names[0])

with tabs[name], problems_shown():
    if name == "Files and recipe":
        files_and_recipe(draft, prepared)
    elif name == "Columns":
        form, beside = st.columns([5, 2], gap="medium")
        with beside:
            effect(prepared)
        with form, problems_shown():
            kind_of_data(draft)
            events_form(
                draft.at("data"), recipe.data if isinstance(recipe, HistoriesRecipe) else None
            )
    elif editor and name == "Options":
        show_remarks(prepared)
        kind_of_data(draft)
        show_options(editor)
    elif editor and name == "Types and classes":
        types_form(draft, editor.network, recipe)
    elif isinstance(data, Histories) and isinstance(recipe, HistoriesRecipe):
        profiles.histories_profile(draft, data, recipe)
    elif prepared and isinstance(data, Network) and isinstance(recipe, NetworkRecipe):
        profiles.network_profile(draft, data, recipe, prepared.summary()["target"])
    else:
        st.caption("The profile appears once the files can be read.")
