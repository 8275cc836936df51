import streamlit as st

from core.errors import InputError
from core.figures.terms import MODELS
from core.learning.devices import DEVICES, device_advice, device_name, pick_device
from core.recipes.recipe import GraphRecipe
from core.runs.starting import start
from pages.widgets import selection
from pages.widgets.draft import current_draft
from pages.widgets.monitor import monitor
from pages.widgets.settings_form import settings_form
from pages.widgets.text import go_button, lead, plain, problems_shown, show_problem

st.title("Train")
run = selection.current_run()
with st.container():
    if run:
        with problems_shown():
            monitor(run, st.session_state.get("device", "auto"))
if run and selection.current_dataset() is None:
    st.stop()

draft = current_draft()
try:
    prepared = draft.prepared()
except InputError as problem:
    show_problem(problem)
    go_button("Correct the data", "data")
    st.stop()

if run:
    st.subheader("Another run")
else:
    lead(f"Ready to train {MODELS[prepared.recipe.model]} on {draft.dataset.title}.")
if isinstance(prepared.recipe, GraphRecipe):
    used = ", ".join(prepared.recipe.settings.structures) or "the suggested ones"
    st.caption(plain(f"Structures: {used}."))
settings_form(draft.at("settings"), prepared.settings())

with st.container(horizontal=True, vertical_alignment="bottom"):
    wanted = st.selectbox("Device", DEVICES, key="device", persist_state="session", width=160)
    clicked = st.button("Start", type="primary", icon=":material/play_arrow:")
with problems_shown():
    device = pick_device(wanted)
    st.caption(plain(f"Trains on: {device_name(device)}"))
    if advice := device_advice(device):
        st.info(advice)
    if clicked:
        with st.spinner("Preparing the run"):
            selection.choose_run(start(prepared, wanted, draft.dataset.id))
        st.rerun()
