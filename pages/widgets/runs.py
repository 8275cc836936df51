"""What the screens that look into a run have in common."""

from typing import TYPE_CHECKING

import streamlit as st

from core.figures.terms import MODELS
from core.runs.presenting import is_presenting
from core.runs.run import Run, list_runs

from . import selection
from .text import dead_end, plain

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from core.graphs.explanations import GraphExplainer
    from core.runs.models import Problem
    from core.sequences.explanations import SequenceExplainer


def run_label(run: Run) -> str:
    about = run.about
    # Streamlit tells options apart by their labels, and an imported run has its original's time.
    when = f"{about.created:%d %b %H:%M} #{run.folder.name[-4:]}"
    parts = about.name, about.title, MODELS[about.model], when
    return " · ".join(filter(None, parts))


def trained_run() -> Run:
    """The current run, with a way to choose another. Without results, the screen ends here."""
    run, runs = selection.current_run(), {one.folder.name: one for one in list_runs()[0]}
    if runs and not is_presenting():
        st.session_state["run-picker"] = run.folder.name if run else None
        st.sidebar.selectbox(
            "Run",
            list(runs),
            format_func=lambda name: run_label(runs[name]),
            key="run-picker",
            on_change=lambda: selection.choose_run(runs[st.session_state["run-picker"]]),
        )
    if run is None and is_presenting():
        dead_end("Choose a result to look at.", "Go to the start", "start")
    if run is None and selection.current_dataset() is None:
        dead_end("No model has been trained yet. A sample takes one click.", "Go to Home", "home")
    if run is None:
        dead_end("No model has been trained on this data yet.", "Go to Train", "train")
    if run.is_active or not run.results_file.exists():
        dead_end(f"This run is {run.state}, and has no results yet.", "Go to Train", "train")
    selection.choose("run", run.folder.name)
    st.caption(plain(run_label(run)))
    return run


def problem_of(run: Run) -> "Problem":
    return _problem(str(run.folder), run)


def explainer_of(run: Run) -> "GraphExplainer | SequenceExplainer":
    return _explainer(identity(run), run)


def tables_of(run: Run) -> dict[str, "pd.DataFrame"]:
    return _tables(identity(run), run)


def array_of(run: Run, name: str) -> "np.ndarray":
    return _array(identity(run), name, run)


def identity(run: Run) -> str:
    """Changes when a resumed run has new results."""
    return f"{run.folder} {run.results_file.stat().st_mtime_ns}"


@st.cache_resource(max_entries=4, show_spinner=False)
def _tables(identity: str, _run: Run) -> dict[str, "pd.DataFrame"]:
    return _run.tables("results")


@st.cache_resource(max_entries=8, show_spinner=False)
def _array(identity: str, name: str, _run: Run) -> "np.ndarray":
    return _run.array(name)


@st.cache_resource(max_entries=4, show_spinner="Opening the run")
def _problem(folder: str, _run: Run) -> "Problem":
    from core.runs.models import stored_problem

    return stored_problem(_run)


@st.cache_resource(max_entries=2, show_spinner="Loading the model")
def _explainer(identity: str, _run: Run) -> "GraphExplainer | SequenceExplainer":
    from core.runs.models import explainer

    return explainer(_run)
