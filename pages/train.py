import streamlit as st

from core.data.networks.network import Network
from core.errors import InputError
from core.jobs.queue import start
from core.learning.devices import DEVICES
from core.models.model import Appraises
from core.wording import named
from pages.widgets.data.files import warn_of_unused_files
from pages.widgets.inspect.opened_run import OUTDATED, OWN_FILES, is_outdated
from pages.widgets.shared import selection
from pages.widgets.shared.advice import advise, ask
from pages.widgets.shared.deleting import say_why_no_run
from pages.widgets.shared.draft import Draft, current_draft
from pages.widgets.shared.page import scroll_to_top
from pages.widgets.shared.text import go_button, lead, plain, problems_shown
from pages.widgets.structures.structure_views import chosen_structures
from pages.widgets.train.device import show_device
from pages.widgets.train.model_choice import model_choice
from pages.widgets.train.monitor import monitor, results_buttons
from pages.widgets.train.settings_form import settings_form, start_button


def was_shown(draft: Draft) -> bool:
    """Whether this tab's last drawing, with its own edits since, was of the draft as it is now."""
    now = draft.dataset.about.files, draft.whole
    before = st.session_state.get("train-shown")
    st.session_state["train-shown"] = now
    return bool(before == now)


st.title("Train")
run = selection.current_run()
is_superseded = run is not None and run.state == "finished" and is_outdated(run)
with st.container():
    if run and is_superseded:
        lead("The data has changed since the last run. Press Start to train on it as it is now.")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(plain(f"The earlier run is {named(run.full_label, 200)}."), width="content")
            results_buttons(run, "See the earlier results", "secondary")
    elif run:
        with problems_shown():
            monitor(run, st.session_state.get("device", "auto"))
        if is_outdated(run):
            st.info(f"{OUTDATED} Start below trains on it as it is now.", icon=":material/history:")
        elif run.has_files_of_its_own and selection.current_dataset():
            st.info(OWN_FILES, icon=":material/history:")
    else:
        wanted = selection.chosen("run")
        if wanted:
            say_why_no_run(wanted)
if run and selection.current_dataset() is None:
    st.stop()

draft = current_draft()
try:
    prepared = draft.prepared()
except InputError as problem:
    ask(draft, problem)
    go_button("Correct the data", "data")
    st.stop()

dataset = draft.dataset
notes, obstacle = draft.checked(prepared)
if run is None:
    what = f"train {prepared.model.name} on {dataset.title}"
    lead(f"It is not yet possible to {what}." if obstacle else f"Ready to {what}.")
elif not is_superseded:
    st.subheader("Another run")
model_choice(draft)
if obstacle:
    ask(draft, obstacle)
elif isinstance(prepared.model, Appraises) and isinstance(prepared.data, Network):
    with problems_shown():
        chosen_structures(prepared.model, draft.at("settings").get("structures", []), prepared.data)
advise(draft, notes)
warn_of_unused_files(draft)
is_valid = settings_form(draft.at("settings"), prepared, notes)

with st.container(horizontal=True, vertical_alignment="bottom"):
    asked = st.selectbox("Device", DEVICES, key="device", persist_state="session", width=160)
    clicked = start_button(dataset.id, is_valid and not obstacle)
is_as_shown = was_shown(draft)
with problems_shown():
    show_device(asked)
    if clicked and not is_as_shown:
        what = "The data or the settings were changed in another tab."
        raise InputError("Not started", what, "Check them as they are now, and press Start again.")
    if clicked:
        with st.spinner("Preparing the run"):
            source = dataset.source(dataset.recipe())
            selection.choose_run(start(prepared, asked, dataset=dataset.id, source=source))
        scroll_to_top()
        st.rerun()
