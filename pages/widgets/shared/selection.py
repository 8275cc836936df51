"""The chosen data set, run, node and view. They follow between screens, and live in the URL."""

from contextlib import suppress

import streamlit as st

from core.errors import Unreadable
from core.models.model import AnyModel
from core.models.registry import MODELS
from core.runs.run import Run, find_run, list_runs, usual_run
from core.views.address import Changes
from core.workspace.datasets import Dataset, find_dataset, list_datasets
from core.workspace.presenting import is_presenting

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
    "against",
    "label",
    "scorer",
    "list",
    "basket",
    "files",
    "only",
    "category",
    "but",
    "unsold",
    "unmet",
    "relation",
    "found",
    "new",
    "count",
    "told",
    "who",
    "asked",
    "drawn",
    "without",
    "followed",
    "step",
    "reason",
    "via",
    "instance",
    "loop",
    "second",
    "nodes",
    "tint",
    "example",
    "ask",
    "arrival",
    "reach",
    "whom",
    "kind",
)
KEYS = (
    "data",
    "run",
    "compared",
    "study",
    "view",
    "method",
    "depth",
    "split",
    "part",
    "talk",
    "stop",
    *DETAILS,
)
NEW = "new"


def restore() -> AnyModel | None:
    """Bring the URL and the session into step. Returns the model that the choice is for."""
    # Another screen starts with an empty URL. Any other URL is whole, as after the Back button.
    url = st.query_params.to_dict()
    if any(key in url for key in KEYS):
        _choices().update({key: url.get(key) for key in KEYS})
    elif address():
        st.query_params.update(address())  # at once, which is one step for the Back button
    run = current_run() if chosen("run") else None
    if run:
        # The run says which data it is of. Writing that into the URL would be a step for Back.
        _choices()["data"] = run.about.dataset or NEW
        return run.model
    dataset = current_dataset()
    if dataset is None:
        return None
    choose("data", dataset.id)
    return MODELS.get(str(dataset.draft().get("model")))


def keep_url_in_step() -> None:
    """A browser that lags behind sends the URL from before its last click."""
    url = st.query_params.to_dict()
    wanted = address()
    for key in KEYS:
        # `restore` leaves the data out of a run's URL.
        if key != "data" and (url.get(key) or None) != wanted.get(key):
            choose(key, chosen(key))


def chosen(key: str) -> str | None:
    return _choices().get(key)


def choose(key: str, value: str | None) -> None:
    _choices()[key] = value
    if value is None:
        st.query_params.pop(key, None)
    elif st.query_params.get(key) != value:
        st.query_params[key] = value


def address() -> dict[str, str]:
    choices = _choices()
    values = {key: choices.get(key) for key in KEYS}
    return {key: value for key, value in values.items() if value}


def change(changes: Changes) -> None:
    for key, value in changes.items():
        choose(key, value)


def choose_dataset(dataset: Dataset | None) -> None:
    choose("data", dataset.id if dataset else NEW)
    choose("run", None)
    _forget_details()
    if dataset:
        dataset.touch()


def choose_run(run: Run) -> None:
    earlier = current_run()
    if earlier is None or earlier.id != run.id:
        # An imported run is of no data set, and so of other data than any other run.
        is_same_data = run.about.dataset == chosen("data")
        is_other_source = earlier and earlier.about.source != run.about.source
        # The chosen node may be one that only the later files have.
        if not is_same_data or is_other_source or chosen("files"):
            _forget_details()
        for of_that_run in ("compared", "files"):
            choose(of_that_run, None)
    choose("data", run.about.dataset or NEW)
    choose("run", run.id)


def current_dataset() -> Dataset | None:
    if is_presenting():
        return None
    wanted = chosen("data")
    if wanted is None:
        return next(iter(list_datasets()[0]), None)
    return find_dataset(wanted)


def missing_dataset() -> str | None:
    """The id of the chosen data set, if it is not there."""
    wanted = chosen("data")
    return wanted if wanted not in (None, NEW) and current_dataset() is None else None


def current_run() -> Run | None:
    """The chosen run, or None if that is missing. Without a choice, the data set's latest."""
    wanted = chosen("run")
    if wanted:
        with suppress(Unreadable):
            return find_run(wanted)
        return None
    dataset = current_dataset()
    if dataset is None:
        return None
    own = dataset.id, dataset.draft().get("model")
    runs = [run for run in list_runs()[0] if (run.about.dataset, run.about.model) == own]
    return usual_run(runs)


def _choices() -> dict[str, str | None]:
    """One entry for all of them, since each look into the session's state is slow."""
    choices: dict[str, str | None] = st.session_state.setdefault("choices", {})
    return choices


def _forget_details() -> None:
    for key in (*DETAILS, "compared"):
        choose(key, None)
