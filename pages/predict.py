from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.jobs.queue import start_update
from core.models.model import Predictor
from core.runs.run import Run
from core.runs.updates import dataset_to_extend
from core.screens.answers import TABLE, questions_of
from core.screens.screens import view_of
from core.tasks.finding import answers_at, ends_of, subjects_first
from core.tasks.task import Task
from core.views.address import THE_MODEL_ALONE, Address
from core.views.blocks import Table, View
from core.views.questions import answer_among
from core.views.sentences.updates import REFITTED
from core.wording import named
from core.workspace.later_files import LaterFiles
from pages.widgets.inspect.answer_filters import Filters, answer_filters
from pages.widgets.inspect.later_files import answering_with, file_drop, warn_about
from pages.widgets.inspect.opened_run import identity, is_outdated, trained_run
from pages.widgets.shared import selection
from pages.widgets.shared.components import csv_button, download, table_height
from pages.widgets.shared.pickers import find
from pages.widgets.shared.text import bullets, lead, plain, problems_shown
from pages.widgets.views.fold import show_fold
from pages.widgets.views.live import show_live
from pages.widgets.views.pinning import offer_pins, pin_button
from pages.widgets.views.view import show_tabs

SHOWN_ROWS = 1000


def answers(
    run: Run, answering: Predictor, task: Task[Any], filters: Filters, files: LaterFiles | None
) -> Any:
    """With their ends. Kept for this tab, since a cached function could not draw its progress."""
    asked = identity(run), files, filters
    if st.session_state.get("answers", (None,))[0] != asked:
        bar = st.progress(0.0, "Answering")

        def advance(done: int, total: int) -> None:
            bar.progress(done / total, f"Answered for {done:,} of {total:,}")

        try:
            table = answering.predict(replace(filters.options, on_progress=advance))
        finally:
            bar.empty()
        st.session_state["answers"] = (
            asked,
            (table, ends_of(table, task.columns, answering.choices)),
        )
    return st.session_state["answers"][1]


def rows_that_open_why(
    table: pd.DataFrame, ends: pd.DataFrame, task: Task[Any], is_reversed: bool
) -> None:
    columns = task.columns
    table = subjects_first(table, columns)
    end = find(task.filters.find, ends, "found")
    if end is not None:
        table = answers_at(table, columns, end)
        if table.empty:
            st.caption("It is in none of these answers. Ask for longer lists, or lift a filter.")
            return
    elif is_reversed:  # what the files bring stands last
        table = table.iloc[np.argsort(-pd.factorize(table[columns.subject])[0], kind="stable")]
    shown = table.head(SHOWN_ROWS)
    form = st.column_config.NumberColumn(format="percent" if columns.has_shares else "%.2f")
    picked = st.dataframe(
        shown,
        hide_index=True,
        height=table_height(len(shown), 390),
        column_config={name: form for name in shown.columns if shown[name].dtype.kind == "f"},
        placeholder="",
        key=f"answers-{pd.util.hash_pandas_object(shown).sum()}",
        on_select="rerun",
        selection_mode="single-row",
    )
    more = f" These are {len(shown):,} of {len(table):,} rows." if len(table) > len(shown) else ""
    st.caption(f"Tick a row to see why.{more}")
    for row in picked["selection"]["rows"]:
        selection.change(columns.question_of(shown.iloc[row]))
        st.switch_page("pages/why.py")


def show_command(command: str) -> None:
    st.caption("Run it in the folder that holds the files.")
    st.code(command, language="sh", wrap_lines=True)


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
if run.evaluation.refitted:
    st.caption(REFITTED)
opening = st.container()
what = run.model.data.later
files = file_drop(run, "files", f"Drop files with new {what} here", several=True)
opened = answering_with(run, files)
changes = opened.changes
with st.spinner("Loading the model"):
    answering: Predictor = opened.explainer
if files and changes:
    lead(changes.sentence, opening)
    warn_about(files, changes.notes)
    with st.expander("What was read, skipped or unknown", expanded=not changes.unknown.empty):
        bullets(changes.notes.remarks)
        if not changes.unknown.empty:
            csv_button("The unknown items", changes.unknown, "unknown-items")
else:
    lead(f"These are the answers for the run's own data. Add new {what} to extend it.", opening)

asked = selection.chosen("ask")
if any(question.key == asked for question in opened.task.questions()):

    def answer(address: Address) -> View:
        if address.get("ask") == "next":
            st.rerun()
        return view_of(opened, "predict", address)

    offer_pins("predict", run=run.id)
    show_live(answer)
    st.stop()

show_tabs(answer_among(questions_of(opened, lambda *_: View("")), opened, {}))
st.subheader("The answers")
if run.evaluation.blend and selection.chosen("scorer") == THE_MODEL_ALONE:
    st.caption("These are the blend's answers, though other screens now show the model alone.")
filters = answer_filters(run, opened.task.filters, answering, bool(files))
with problems_shown():
    table, ends = answers(run, answering, opened.task, filters, files)
    st.markdown(
        opened.task.about_predictions(table) if len(table) else "No answer passes the filters."
    )
    rows_that_open_why(table, ends, opened.task, bool(files))
    with st.container(horizontal=True):
        csv_button(f"All {len(table):,} rows", table, f"answers-{run.id}")
        download("As Parquet", lambda: table.to_parquet(index=False), f"answers-{run.id}.parquet")
        offer_pins("predict", run=run.id)
        pin_button(Table(TABLE, table))
    show_fold("The same as a command", lambda: show_command(filters.command(run, files)))

if files and changes and changes.is_anything_new:
    update_button(run, files)
