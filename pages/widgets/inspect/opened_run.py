"""What the screens that look into a run have in common."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NoReturn

import streamlit as st

from core.errors import Unreadable
from core.models.model import SCREENS
from core.runs.run import Run, find_run, list_runs, usual_run, without_trials
from core.views.sentences.glossary import UNTRAINED
from core.wording import named, title_of
from core.workspace.presenting import is_presenting

from ..shared import selection
from ..shared.deleting import about_missing, restore_button, show_unreadable
from ..shared.stored_choice import choose_one
from ..shared.text import dead_end, go_button, lead, plain
from .ahead import work_ahead_for

if TYPE_CHECKING:
    from core.screens.opened import OpenedRun


OUTDATED = "The data has changed since this run was started."
OWN_FILES = (
    "This run was updated with files that its data set lacks. Add them on Data, so that the next "
    "run has them too."
)


def trained_run(screen: str | None = None) -> Run:
    """The current run, with a way to choose another. Without results, the screen ends here.

    So does a `screen` that the run's model does not have.
    """
    runs = {one.id: one for one in list_runs()[0]}
    run = selection.current_run()
    if run is None and not selection.chosen("run") and not is_presenting():
        run = _latest_trained(runs.values(), selection.chosen("data"))
        if run:
            selection.choose_run(run)
    if runs and not is_presenting():
        labels = {one.id: one.full_label for one in without_trials(list(runs.values()), run)}
        with st.sidebar:
            choose_one(
                "Run",
                labels,
                run.id if run else None,
                lambda one: selection.choose_run(runs[one]),
                "run-picker",
            )
    if run is None:
        _without_a_run(runs.values())
    selection.choose("run", run.id)
    st.caption(plain(run.full_label))
    if run.is_active or not run.results_file.exists():
        dead_end(f"This run is {run.state}, and has no results yet.", "Go to Train", "train")
    if not run.is_trained:
        dead_end(f"{UNTRAINED} Resume it on Train.", "Go to Train", "train")
    if screen in SCREENS and screen not in run.model.screens:
        said = f"A run of {run.model.name} has no {title_of(str(screen))} screen."
        dead_end(said, "See the results", "results")
    if is_outdated(run):
        st.info(f"{OUTDATED} What follows is about the data as it was.", icon=":material/history:")
    elif run.has_files_of_its_own and selection.current_dataset():
        st.info(OWN_FILES, icon=":material/history:")
    if screen in ("weights", "embeddings") and selection.chosen("files"):
        st.caption("This screen shows the run's own data, without the files on Predict.")
    return run


def is_outdated(run: Run) -> bool:
    dataset = selection.current_dataset()
    if dataset is None or dataset.id != run.about.dataset:
        return False
    return dataset.has_changed_since(run.about.source)


def _latest_trained(runs: Iterable[Run], dataset: str | None = None) -> Run | None:
    """The latest trained run of this data set, or of any if none is given."""
    own = (run for run in runs if dataset in (None, selection.NEW, run.about.dataset))
    return usual_run([run for run in own if run.is_trained])


def _without_a_run(runs: Iterable[Run]) -> NoReturn:
    wanted = selection.chosen("run")
    if wanted:
        try:
            find_run(wanted)
            lead(about_missing("run", wanted))
            restore_button("run", wanted)
        except Unreadable as problem:
            lead("This run does not open.")
            show_unreadable("run", [problem])
        go_button(*(("Go to the start", "start") if is_presenting() else ("See all runs", "runs")))
        st.stop()
    if is_presenting():
        dead_end("Choose a result to look at.", "Go to the start", "start")
    dataset = selection.current_dataset()
    other = _latest_trained(runs)
    if dataset is None and other is None:
        dead_end("No model has been trained yet. A sample takes one click.", "Go to Home", "home")
    lead(f"No model has been trained on {named(dataset.title) if dataset else 'this data'} yet.")
    with st.container(horizontal=True):
        go_button("Go to Train", "train")
        if other:
            label = plain(f"Open the latest run, on {named(other.about.title)}")
            st.button(label, f"latest-{other.id}", on_click=selection.choose_run, args=(other,))
    st.stop()


def opened_run(run: Run) -> "OpenedRun":
    return _opened(identity(run), run)


def identity(run: Run) -> str:
    """A cache key, which changes when a resumed run has new results, and with its names."""
    return f"{run.folder} {run.results_file.stat().st_mtime_ns} {run.about.source}"


@st.cache_resource(max_entries=2, show_spinner=False)
def _opened(identity: str, _run: Run) -> "OpenedRun":
    from core.screens.opened import OpenedRun

    opened = OpenedRun(_run, starts_jobs=True)
    work_ahead_for(opened)
    return opened
