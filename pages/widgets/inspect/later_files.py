"""Later files on a run's screens: dropping them, and the model that answers with them."""

from typing import Any

import streamlit as st

from core.errors import InputError, Outdated
from core.models import Predictor
from core.runs.answers import with_files
from core.runs.run import Run
from core.tables.changes import Changes
from core.wording import listed, named
from core.workspace.later_files import (
    KEPT_DAYS,
    LaterFiles,
    find_later_files,
    store_later_files,
    without_file,
)
from core.workspace.presenting import is_presenting

from ..shared import notices, selection
from ..shared.controls import when_changed
from ..shared.text import go_button, plain, show_problem
from .opened_run import explainer_of, identity


def chosen_files(key: str) -> LaterFiles | None:
    if is_presenting() or not (wanted := selection.chosen(key)):
        return None
    if (files := find_later_files(wanted)) is None:
        st.info(f"This link's files are not here. They are kept for {KEPT_DAYS} days.")
        selection.choose(key, None)
    return files


def file_drop(run: Run, key: str, label: str, several: bool) -> LaterFiles | None:
    """An uploader, and below it the files that the link holds under this key."""
    files = chosen_files(key)
    box = f"{key}-{run.id}-{st.session_state.setdefault('upload-round', 0)}"

    def store(dropped: Any) -> None:
        if uploads := [(file.name, file) for file in (dropped if several else [dropped]) if file]:
            with notices.attempting():
                selection.choose(key, store_later_files(uploads, files if several else None).id)
            st.session_state["upload-round"] += 1

    def remove(shown: LaterFiles, name: str) -> None:
        with notices.attempting():
            rest = without_file(shown, name)
            selection.choose(key, rest.id if rest else None)

    uploaded = when_changed(lambda: st.session_state.get(box), store)
    st.file_uploader(label, accept_multiple_files=several, key=box, on_change=uploaded)
    for name in files.hashes if files else []:
        assert files is not None
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(name, width="stretch")
            button = f"remove-{key}-{files.id}-{name}"
            st.button("Remove", button, type="tertiary", on_click=remove, args=(files, name))
    return files


def answering_with(run: Run, files: LaterFiles | None) -> tuple[Any, Changes | None]:
    """If the files cannot be used, the screen ends here."""
    if files is None:
        return explainer_of(run), None
    try:
        return _with_files(identity(run), files.id, run, files, explainer_of(run))
    except InputError as problem:
        show_problem(problem)
        if isinstance(problem, Outdated):
            has_data = selection.current_dataset() is not None
            go_button(*(("Train it again", "train") if has_data else ("Upload its files", "data")))
        st.stop()


def answering(run: Run) -> Any:
    """The explainer with the files that were dropped on Predict, after saying that it has them."""
    if files := chosen_files("files"):
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            said = f"This includes the later data of {listed(map(named, files.hashes))}."
            st.markdown(plain(said), width="stretch")
            st.button("Leave it out", on_click=selection.choose, args=("files", None))
    return answering_with(run, files)[0]


@st.cache_resource(max_entries=2, show_spinner="Reading the new files")
def _with_files(
    identity: str, files_id: str, _run: Run, _files: LaterFiles, _stored: Predictor
) -> tuple[Predictor, Changes | None]:
    return with_files(_run, _stored, _files.paths, list(_files.hashes))
