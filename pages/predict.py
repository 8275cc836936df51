from functools import partial

import streamlit as st

from core.jobs.queue import start_update
from core.runs.run import Run
from core.runs.updates import dataset_to_extend
from core.screens.answers import asks_model
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.tables.later.changes import Changes
from core.wording import counted, named
from core.workspace.later_files import LaterFiles
from core.workspace.presenting import is_presenting
from pages.widgets.inspect.later_files import (
    answering_with,
    chosen_files,
    show_files,
    uploader,
    warn_about,
)
from pages.widgets.inspect.only_file import limited_by_a_file
from pages.widgets.inspect.opened_run import is_outdated, trained_run
from pages.widgets.shared import selection
from pages.widgets.shared.components import csv_button
from pages.widgets.shared.text import bullets, plain, problems_shown
from pages.widgets.views.live import run_alone
from pages.widgets.views.pinning import offer_pins
from pages.widgets.views.view import show_view


def show_answer(opened: OpenedRun) -> None:
    place = st.container()
    if not is_presenting() and asks_model(opened, selection.address()):
        opened = limited_by_a_file(opened)
    with place:
        with st.spinner("Working out the answer"):
            view = view_of(opened, "predict", selection.address())
        show_view(view)


def show_changes(files: LaterFiles, changes: Changes) -> None:
    st.info(plain(changes.sentence), icon=":material/upload_file:")
    warn_about(files, changes.notes)
    title = "What was read, skipped or unknown"
    if not changes.unknown.empty:
        title += f" ({counted(len(changes.unknown), 'unknown item')})"
    with st.expander(title):
        bullets(changes.notes.remarks)
        if not changes.unknown.empty:
            csv_button("The unknown items", changes.unknown, "unknown-items")


def update_button(run: Run, files: LaterFiles) -> None:
    st.subheader("Train again with these files")
    st.markdown(
        "A new run with the same settings learns from the old and the new data together. Its "
        "Results also show how this run would have done on what is new."
    )
    dataset = dataset_to_extend(run)
    if dataset:
        said = f"The files also join the data set {named(dataset.title)}, for every later run."
        if is_outdated(run):
            said += " The new run will lack what else has changed there since this one started."
        st.markdown(plain(said))
    if st.button("Update the run", f"update-{run.id}-{files.id}", type="primary"):
        with problems_shown(), st.spinner("Preparing the run"):
            device = st.session_state.get("device", "auto")
            names = list(files.hashes)
            selection.choose_run(start_update(run, files.paths, names, device, files.options))
            st.switch_page("pages/train.py")


st.title("Predict")
run = trained_run("predict")
with st.container():  # one, whatever it holds, so that the answer below keeps its place
    files = chosen_files("files")
    if not is_presenting():
        what = run.model.data.later
        # Under another title it closes, which leaves the room to the answer.
        with st.expander(f"Add {'more' if files else 'new'} {what} to the run's own data"):
            uploader(run, "files", f"Drop files with new {what} here", files, several=True)
    if files:
        show_files(files, "files")
    opened = answering_with(run, files)
    if files and opened.changes:
        show_changes(files, opened.changes)
offer_pins("predict", run=run.id)
run_alone(partial(show_answer, opened))
if files and opened.changes and opened.changes.is_anything_new:
    update_button(run, files)
