"""What the screens that look into a run have in common."""

from datetime import datetime
from typing import TYPE_CHECKING

import streamlit as st

from core.figures.terms import MODELS
from core.runs.run import Run, list_runs

from . import selection
from .text import dead_end, plain

if TYPE_CHECKING:
    import pandas as pd

    from core.graphs.explanations import GraphExplainer
    from core.runs.models import Problem
    from core.sequences.explanations import SequenceExplainer

MOST_OPTIONS = 20_000


def run_label(run: Run) -> str:
    created = datetime.fromisoformat(run.about["created"])
    return f"{run.about['title']} · {MODELS[run.about['model']]} · {created:%d %b %H:%M:%S}"


def trained_run() -> Run:
    """The current run, with a way to choose another. Without results, the screen ends here."""
    run, runs = selection.current_run(), {one.folder.name: one for one in list_runs()[0]}
    if runs:
        st.session_state["run-picker"] = run.folder.name if run else None
        st.sidebar.selectbox(
            "Run",
            list(runs),
            format_func=lambda name: run_label(runs[name]),
            key="run-picker",
            on_change=lambda: selection.choose_run(runs[st.session_state["run-picker"]]),
        )
    if run is None and selection.current_dataset() is None:
        dead_end("No model has been trained yet. A sample takes one click.", "Go to Home", "home")
    if run is None:
        dead_end("No model has been trained on this data yet.", "Go to Train", "train")
    if run.is_active or not run.results_file.exists():
        dead_end(f"This run is {run.state}, and has no results yet.", "Go to Train", "train")
    st.caption(plain(run_label(run)))
    return run


def problem_of(run: Run) -> "Problem":
    return _problem(str(run.folder), run)


def explainer_of(run: Run) -> "GraphExplainer | SequenceExplainer":
    return _explainer(str(run.folder), run.weights_file.stat().st_mtime_ns, run)


def pick(
    label: str, table: "pd.DataFrame", usual: int | None = 0, follows: bool = True
) -> int | None:
    """A searchable choice of one row, by name. If it `follows`, it is the same on every screen."""
    import pandas as pd

    ids = pd.Index(table["id"])
    names = table.get("name", table["id"]).to_numpy()
    key = "node-picker" if follows else f"picker-{label}"
    wanted = selection.chosen("node") if follows else st.session_state.get(key)
    current = wanted if wanted in ids else None if usual is None else ids[usual]
    shown = dict(zip(ids[:MOST_OPTIONS], names, strict=False))
    if current is not None:
        shown[current] = names[ids.get_loc(current)]
    st.session_state[key] = current
    st.selectbox(
        label,
        list(shown),
        format_func=lambda one: one if shown.get(one, one) == one else f"{shown[one]} ({one})",
        key=key,
        on_change=(lambda: selection.choose("node", st.session_state[key])) if follows else None,
        placeholder="Type to search",
        accept_new_options=len(ids) > MOST_OPTIONS,
        help=f"The first {MOST_OPTIONS:,} are listed; type any other id."
        if len(ids) > MOST_OPTIONS
        else None,
    )
    return None if current is None else int(ids.get_indexer(pd.Index([current]))[0])


@st.cache_resource(max_entries=4, show_spinner="Opening the run")
def _problem(folder: str, _run: Run) -> "Problem":
    from core.runs.models import stored_problem

    return stored_problem(_run)


@st.cache_resource(max_entries=2, show_spinner="Loading the model")
def _explainer(folder: str, written: int, _run: Run) -> "GraphExplainer | SequenceExplainer":
    from core.runs.models import explainer

    return explainer(_run)
