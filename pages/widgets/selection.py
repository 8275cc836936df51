"""The chosen data set, run, node and view. They follow between screens, and live in the URL."""

import streamlit as st

from core.runs.datasets import Dataset, list_datasets
from core.runs.presenting import is_presenting
from core.runs.run import Run, list_runs

from .text import problems_shown

# What is chosen inside a data set, and so is forgotten when another one is opened.
DETAILS = (
    "node",
    "other",
    "item",
    "history",
    "structure",
    "cell",
    "layer",
    "head",
    "off",
    "colour",
)
KEYS = ("data", "run", "compared", "study", "view", "method", "depth", *DETAILS)
NEW = "new"


def restore() -> str | None:
    """Bring the URL and the session into step. Returns the model that the choice is for."""
    for key in KEYS:
        choose(key, st.query_params.get(key, chosen(key)))
    dataset, run = current_dataset(), current_run()
    if dataset and chosen("data") is None:
        choose("data", dataset.id)
    if dataset and (draft := dataset.draft()):
        return str(draft.get("model"))
    return run.about.model if run else None


def chosen(key: str) -> str | None:
    value: str | None = st.session_state.get(f"chosen-{key}")
    return value


def choose(key: str, value: str | None) -> None:
    st.session_state[f"chosen-{key}"] = value
    if value is None:
        st.query_params.pop(key, None)
    elif st.query_params.get(key) != value:
        st.query_params[key] = value


def choose_dataset(dataset: Dataset | None) -> None:
    choose("data", dataset.id if dataset else NEW)
    choose("run", None)
    _forget_details()
    if dataset:
        dataset.touch()


def switch_model(dataset: Dataset, model: str) -> None:
    with problems_shown():
        dataset.switch(model)
        choose("run", None)


def choose_run(run: Run) -> None:
    if (dataset := run.about.dataset or NEW) != chosen("data"):
        _forget_details()
    choose("data", dataset)
    choose("run", run.folder.name)


def current_dataset() -> Dataset | None:
    if is_presenting():
        return None
    wanted = chosen("data")
    return next((d for d in list_datasets()[0] if wanted in (None, d.id)), None)


def current_run() -> Run | None:
    """The chosen run, or else the data set's latest."""
    runs, dataset = list_runs()[0], current_dataset()
    picked = [run for run in runs if run.folder.name == chosen("run")]
    own = [run for run in runs if dataset and run.about.dataset == dataset.id]
    return next(iter(picked + own), None)


def _forget_details() -> None:
    for key in (*DETAILS, "compared"):
        choose(key, None)
