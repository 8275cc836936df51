"""Later files on a run's screens: dropping them, and the model that answers with them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

import streamlit as st

from core.errors import InputError, Outdated
from core.fixes import Fix
from core.runs.run import Run
from core.tables.notes import Notes
from core.wording import listed, named
from core.workspace.later_files import (
    KEPT_DAYS,
    LaterFiles,
    find_later_files,
    store_later_files,
)
from core.workspace.presenting import is_presenting

from ..shared import notices, selection
from ..shared.controls import when_changed
from ..shared.text import go_button, plain, show_problem, warnings
from .opened_run import identity, opened_run

if TYPE_CHECKING:
    from core.screens.opened import OpenedRun


def chosen_files(key: str) -> LaterFiles | None:
    wanted = None if is_presenting() else selection.chosen(key)
    if not wanted:
        return None
    files = find_later_files(wanted)
    if files is None:
        st.info(f"This link's files are not here. They are kept for {KEPT_DAYS} days.")
        selection.choose(key, None)
    return files


def file_drop(run: Run, key: str, label: str, several: bool) -> LaterFiles | None:
    """An uploader, and below it the files that the link holds under this key."""
    files = chosen_files(key)
    uploader(run, key, label, files, several)
    if files:
        show_files(files, key)
    return files


def uploader(run: Run, key: str, label: str, files: LaterFiles | None, several: bool) -> None:
    """What is dropped goes into the link under this key: with `files`, or in their place."""
    box = f"{key}-{run.id}-{st.session_state.setdefault('upload-round', 0)}"

    def store(dropped: Any) -> None:
        uploads = [(file.name, file) for file in (dropped if several else [dropped]) if file]
        if uploads:
            with notices.attempting():
                selection.choose(key, store_later_files(uploads, files if several else None).id)
            st.session_state["upload-round"] += 1

    uploaded = when_changed(lambda: st.session_state.get(box), store)
    st.file_uploader(label, accept_multiple_files=several, key=box, on_change=uploaded)


def show_files(files: LaterFiles, key: str) -> None:
    """If one has the name of an earlier one, the screen ends here, with a question."""
    for name in files.hashes:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(name, width="stretch")
            removal = key, partial(files.without, name)
            button = f"remove-{key}-{files.id}-{name}"
            st.button("Remove", button, type="tertiary", on_click=_change, args=removal)
    _show_answers(files, key)
    for name, earlier in list(files.undecided.items())[:1]:
        _ask_add_or_replace(files, key, name, earlier)


def _change(key: str, make: Callable[[], LaterFiles | None]) -> None:
    with notices.attempting():
        files = make()
        selection.choose(key, files.id if files else None)


def _show_answers(files: LaterFiles, key: str) -> None:
    answers = files.options.as_assignments()
    if not answers:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(plain(f"They are read with your answers: {listed(answers)}."), width="stretch")
        forget = key, partial(files.answered, None)
        st.button("Ask again", f"forget-{files.id}", type="tertiary", on_click=_change, args=forget)


def _ask_add_or_replace(files: LaterFiles, key: str, name: str, earlier: str) -> NoReturn:
    warnings(
        [f"Another file is called {named(earlier)} too. Does the new one add to it, or replace it?"]
    )
    with st.container(horizontal=True):
        for label, replaces in (("Use both", False), ("Replace the earlier one", True)):
            decision = key, partial(files.decided, name, replaces)
            st.button(label, f"{label}-{files.id}", on_click=_change, args=decision)
    st.stop()


def warn_about(files: LaterFiles, notes: Notes) -> None:
    """The warnings, and the remarks about what the user may want decided otherwise."""
    for warning in notes.warnings:
        warnings([warning])
        _offer(files, warning, _answers_among(notes.fixes.get(warning, ())))
    for remark in notes.remarks:
        answers = _answers_among(notes.fixes.get(remark, ()))
        if answers:
            st.info(plain(remark))
            _offer(files, remark, answers)


def _answers_among(fixes: Sequence[Fix]) -> list[Fix]:
    """A trained run's recipe cannot be changed, only how the later files are read."""
    return [fix for fix in fixes if not fix.is_about_the_recipe]


def _offer(files: LaterFiles, about: str, fixes: list[Fix]) -> None:
    if not fixes:
        return
    with st.container(horizontal=True):
        for fix in fixes:
            answer = "files", partial(files.answered, fix)
            st.button(plain(fix.label), f"{files.id}-{about}-{fix}", on_click=_change, args=answer)


def answering_with(run: Run, files: LaterFiles | None) -> "OpenedRun":
    """If the files cannot be used, the screen ends here."""
    if files is None:
        return opened_run(run)
    try:
        return _with_files(identity(run), files.id, opened_run(run), files)
    except InputError as problem:
        answers = _answers_among(problem.fixes)
        show_problem(problem, with_remedy=not answers)
        _offer(files, str(problem), answers)
        if isinstance(problem, Outdated):
            has_data = selection.current_dataset() is not None
            go_button(*(("Train it again", "train") if has_data else ("Upload its files", "data")))
        st.stop()


def answering(run: Run) -> "OpenedRun":
    """The run with the files that were dropped on Predict, after saying that it has them."""
    files = chosen_files("files")
    if files:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            said = f"This includes the later data of {listed(map(named, files.hashes))}."
            st.markdown(plain(said), width="stretch")
            st.button("Leave it out", on_click=selection.choose, args=("files", None))
    return answering_with(run, files)


@st.cache_resource(max_entries=2, show_spinner="Reading the new files")
def _with_files(identity: str, files_id: str, _run: "OpenedRun", _files: LaterFiles) -> "OpenedRun":
    return _run.with_files(_files.paths, list(_files.hashes), _files.options)
