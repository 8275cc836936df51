import streamlit as st
import tomli_w

from core.data.histories.histories import Histories
from core.data.kinds import DATA_KINDS, NETWORK
from core.data.networks.network import Network
from core.errors import InputError
from core.preparation import Prepared
from core.recipes.recipe import DataKindName, HistoriesRecipe, NetworkRecipe, usual_model
from core.views.sentences.sentences import about_data
from core.workspace.corrections import first_guess, switch_model
from core.workspace.drafts import for_types
from pages.widgets.data import files, profiles, sources
from pages.widgets.data.events_form import events_form
from pages.widgets.data.graph_form import graph_form
from pages.widgets.data.types_form import types_form
from pages.widgets.shared import notices, selection
from pages.widgets.shared.advice import advise, ask
from pages.widgets.shared.components import file_stem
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
    """Open with what was read, or with why nothing was."""
    try:
        prepared = draft.prepared()
        lead(about_data(draft.data_kind.name, prepared.summary()))
    except InputError as problem:
        ask(draft, problem)
        return None
    advise(draft, prepared.notes)
    files.warn_of_unused_files(draft)
    if "structures" in prepared.model.screens:
        go_button("Next: choose structures", "structures")
    else:
        go_button("Next: train", "train")
    return prepared


def kind_of_data(draft: Draft) -> None:
    def switch(kind: DataKindName) -> None:
        with notices.attempting():
            switch_model(draft.dataset, usual_model(kind))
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
        profiles.counts(prepared.model.data, prepared.summary())
        with st.container(key="notes"):
            bullets(prepared.notes.remarks or ["Nothing was dropped or assumed."])


def files_and_recipe(draft: Draft, prepared: Prepared | None) -> None:
    dataset = draft.dataset
    content = draft.whole
    st.text_input("Title", **draft.control("title", dataset.title))
    files.file_list(dataset)
    files.uploader(dataset)
    if prepared and isinstance(prepared.data, Network):
        content = for_types(content, prepared.data.nodes)
    recipe = tomli_w.dumps(content)
    with st.container(horizontal=True):
        saved_as = f"{file_stem('recipe')}.toml"
        st.download_button("Download the recipe", recipe, saved_as, on_click="ignore")
        files.guess_again_button(dataset)
    st.code(recipe, language="toml")


st.title("Data")
dataset = selection.current_dataset()
sources.stored_datasets(dataset)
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
is_graph = draft.data_kind is NETWORK
with st.container():
    prepared = read(draft)
data = prepared.data if prepared else None
recipe = prepared.recipe if prepared else None
graph = data if isinstance(data, Network) else None
names = ["Columns", "Profile", "Files and recipe"]
if is_graph:
    names.insert(1, "Types and classes")
usual = "Profile" if selection.chosen("stop") else None  # where a slide's picture is
opened = st.tabs(names, default=usual, key=f"tabs-{is_graph}", on_change="rerun")
tabs = dict(zip(names, opened, strict=True))
name = next((name for name, tab in tabs.items() if tab.open), names[0])
offer_pins("data", data=dataset.id)

with tabs[name]:
    if name == "Files and recipe":
        files_and_recipe(draft, prepared)
    elif name != "Profile":
        form, beside = st.columns([5, 2], gap="medium")
        with beside:
            effect(prepared)
        with form, problems_shown():
            if name == "Columns":
                kind_of_data(draft)
            if name != "Columns":
                types_form(draft, graph, recipe)
            elif is_graph:
                graph_form(draft, graph, prepared.summary()["target"] if prepared else None)
            else:
                events_form(
                    draft.at("data"), recipe.data if isinstance(recipe, HistoriesRecipe) else None
                )
    elif isinstance(data, Histories) and isinstance(recipe, HistoriesRecipe):
        profiles.histories_profile(draft, data, recipe)
    elif prepared and isinstance(data, Network) and isinstance(recipe, NetworkRecipe):
        profiles.network_profile(draft, data, recipe, prepared.summary()["target"])
    else:
        st.caption("The profile appears once the files can be read.")
