"""What the other screens will need of a run and its data set, made while the first is read."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from core.runs.run import Run
from core.views.address import Address
from core.workspace.datasets import Dataset

from ..shared import selection
from ..shared.preloading import do_ahead

if TYPE_CHECKING:
    from core.screens.opened import OpenedRun

Step = Callable[[], object]
SCREENS = ("why", "how_it_works", "attention", "weights", "playground", "predict")
# A large run's model is loaded, and a large data set read, only if it is asked for.
MOST_BYTES_OF_A_RUN = 100 * 2**20
MOST_BYTES_OF_FILES = 30 * 2**20


def is_small(run: Run) -> bool:
    size = sum(path.stat().st_size for path in run.folder.glob("*arrays.safetensors"))
    return size <= MOST_BYTES_OF_A_RUN


def work_ahead_for(opened: "OpenedRun") -> None:
    if not is_small(opened.run):
        return
    steps = list(_views(opened, selection.address()))
    dataset = selection.current_dataset()
    if dataset:
        steps.append(partial(_read, dataset, dataset.id, opened.id))
    do_ahead(steps)


def _views(opened: "OpenedRun", address: Address) -> Iterator[Step]:
    from core.screens.screens import view_of

    screens = opened.model.screens
    for screen in SCREENS:
        if screen in screens:
            yield partial(view_of, opened, screen, address)
    if "embeddings" in screens:  # by PCA, so that no t-SNE is started unasked
        yield partial(view_of, opened, "embeddings", {"method": "PCA"})


# Inside a cached function, the others show no spinner, for which this thread has no page.
@st.cache_resource(max_entries=1, show_spinner=False)
def _read(_dataset: Dataset, *identity: str) -> None:
    """Fills the caches of Data, Structures and Train."""
    from core.data.kinds import NETWORK

    from ..data.schema.editor import Editor
    from ..data.schema.question import possible_labels
    from ..shared.draft import Draft
    from ..structures.workbench import workbench_of

    if sum(path.stat().st_size for path in _dataset.files.values()) > MOST_BYTES_OF_FILES:
        return
    draft = Draft.of(_dataset)
    prepared = draft.prepared()
    if draft.data_kind is NETWORK:
        possible_labels(Editor.of(draft, prepared))
        bench = workbench_of(draft, prepared)
        for text in draft.at("settings").get("structures", []):
            bench.worth(bench.parse(text))
    else:
        draft.at("data").table("events")
    draft.checked(prepared)
