import streamlit as st
import tomli_w

from core.errors import InputError
from core.figures.sentences import about_data
from core.graphs.network import Network
from core.recipes.recipe import GraphRecipe, SequenceRecipe
from core.runs.datasets import Dataset
from core.runs.models import Prepared
from core.sequences.dataset import Histories
from core.tables.written_dates import AmbiguousDates
from pages.widgets import profiles, selection, sources
from pages.widgets.draft import Draft
from pages.widgets.events_form import events_form
from pages.widgets.graph_form import graph_form
from pages.widgets.table_form import READ_CHOICES
from pages.widgets.text import bullets, go_button, lead, problems_shown, show_problem, warnings
from pages.widgets.types_form import types_form

KINDS = {"sasrec": "Histories: who had what, in order", "haegnn": "A network of linked things"}


def read(draft: Draft) -> Prepared | None:
    """Open with what was read, or with why nothing was."""
    try:
        prepared = draft.prepared()
        lead(about_data(prepared.summary()))
    except InputError as problem:
        show_problem(problem)
        if isinstance(problem, AmbiguousDates) and draft.get("model") == "sasrec":
            label, options = READ_CHOICES["day_first"]
            draft.at("data", "read").choice(
                "asked", label, options, None, lambda first: {"day_first": first}
            )
        return None
    warnings(prepared.notes.warnings)
    is_graph = isinstance(prepared.data, Network)
    go_button(
        *(("Next: choose structures", "structures") if is_graph else ("Next: train", "train"))
    )
    return prepared


def kind_of_data(draft: Draft) -> None:
    st.session_state["kind"] = draft.get("model")
    st.radio(
        "What do these files hold?",
        list(KINDS),
        format_func=lambda model: KINDS[model],
        key="kind",
        on_change=lambda: selection.switch_model(draft.dataset, st.session_state["kind"]),
        horizontal=True,
    )


def effect(draft: Draft, prepared: Prepared | None) -> None:
    with st.card("What was read"):
        if prepared is None:
            st.caption("Nothing yet: see the message above.")
            return
        profiles.counts(prepared.summary())
        remarks = draft.dataset.unused(prepared.recipe) + prepared.notes.remarks
        with st.container(key="notes"):
            bullets(remarks or ["Nothing was dropped or assumed."])


def files(dataset: Dataset, draft: Draft) -> None:
    st.text_input("Title", **draft.control("title", dataset.title))
    bullets(dataset.about["files"])
    sources.uploader(dataset)
    recipe = tomli_w.dumps(draft.whole)
    with st.container(horizontal=True):
        st.download_button("Download the recipe", recipe, "recipe.toml", on_click="ignore")
        if st.popover("Guess again").button("Replace my choices with a new guess"):
            with problems_shown():
                dataset.guess(draft.get("model"))
                st.rerun()
    st.code(recipe, language="toml")


st.title("Data")
dataset = selection.current_dataset()
sources.stored_datasets(dataset)
if dataset is None:
    lead("Drop your tables as they are. PathLens guesses what they mean, and you correct it.")
    sources.uploader(None)
    sources.templates()
    st.stop()

if not dataset.draft():
    try:
        with st.spinner("Looking at the files"):
            dataset.guess()
    except InputError as problem:
        show_problem(problem)
        sources.uploader(dataset)
        st.stop()
    st.rerun()

draft = Draft(dataset, dataset.draft())
is_graph = draft.get("model") == "haegnn"
with st.container():
    prepared = read(draft)
data, recipe = (prepared.data, prepared.recipe) if prepared else (None, None)
names = ["Columns", *(["Types and classes"] * is_graph), "Profile", "Files and recipe"]
tabs = dict(zip(names, st.tabs(names, key=f"tabs-{is_graph}", on_change="rerun"), strict=True))
name = next((name for name, tab in tabs.items() if tab.open), names[0])

with tabs[name]:
    if name == "Files and recipe":
        files(dataset, draft)
    elif name != "Profile":
        form, beside = st.columns([5, 2], gap="medium")
        with beside:
            effect(draft, prepared)
        with form, problems_shown():
            if name == "Columns":
                kind_of_data(draft)
            if name != "Columns":
                types_form(draft, data if isinstance(data, Network) else None)
            elif is_graph:
                graph_form(draft)
            else:
                events_form(
                    draft.at("data"), recipe.data if isinstance(recipe, SequenceRecipe) else None
                )
    elif isinstance(data, Histories) and isinstance(recipe, SequenceRecipe):
        profiles.histories_profile(draft, data, recipe)
    elif prepared and isinstance(data, Network) and isinstance(recipe, GraphRecipe):
        profiles.network_profile(draft, data, recipe, prepared.summary()["target"])
    else:
        st.caption("The profile appears once the files can be read.")
