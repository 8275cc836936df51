"""Deleting with a named confirmation and Undo, and what stands in the place of a deleted thing."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from core.errors import Unreadable
from core.runs.management import restore
from core.runs.run import find_run
from core.wording import counted, named, tag
from core.workspace.presenting import is_presenting
from core.workspace.trash import Deleted, Kind, find_deleted, move_to_trash

from . import notices, selection
from .text import plain, show_problem

SELECTION_KEYS: dict[Kind, str] = {"run": "run", "data set": "data", "study": "study"}
ITS_SLIDES = "Any slides of it leave the talk until it is restored."


@dataclass(frozen=True)
class WithRuns:
    """A second way to delete a thing. It comes first in what `delete` returns."""

    count: int
    delete: Callable[[], list[Deleted]]


def delete_button(
    kind: Kind,
    identity: str,
    label: str,
    delete: Callable[[], Deleted],
    stays: str,
    with_runs: WithRuns | None = None,
) -> None:
    """`delete` is bound to the thing shown, so a click from a stale tab reaches no other."""
    with st.popover("Delete", icon=":material/delete:", key=f"ask-{kind}-{identity}"):
        said = f"Move {named(label, 200)} to the trash? {stays} {ITS_SLIDES}"
        st.markdown(plain(said))
        st.button(
            f"Delete this {kind}",
            key=f"delete-{kind}-{identity}",
            type="primary",
            on_click=_delete,
            args=(delete,),
        )
        if with_runs and with_runs.count:
            st.button(
                f"Delete it with the {counted(with_runs.count, 'run')} that only it has",
                key=f"delete-with-runs-{identity}-{with_runs.count}",
                on_click=_delete_several,
                args=(with_runs.delete,),
            )


def show_unreadable(kind: Kind, problems: Iterable[Unreadable]) -> None:
    for problem in problems:
        show_problem(problem)
        if not is_presenting():
            name = problem.folder.name
            delete = partial(
                move_to_trash, kind, problem.folder, f"{tag(name)}, which does not open"
            )
            key = f"delete-unreadable-{name}"
            st.button(f"Move this {kind} to the trash", key, on_click=_delete, args=(delete,))


def say_why_no_run(identity: str) -> None:
    try:
        find_run(identity)
        say_missing("run", identity)
    except Unreadable as problem:
        show_unreadable("run", [problem])


def about_missing(kind: Kind, identity: str) -> str:
    deleted = None if is_presenting() else find_deleted(kind, identity)
    if deleted:
        return f"The {kind} {named(deleted.label, 200)} is in the trash."
    return f"The {kind} {named(identity)} is not here. It was deleted, or is on another computer."


def restore_button(kind: Kind, identity: str) -> None:
    deleted = None if is_presenting() else find_deleted(kind, identity)
    if deleted:
        st.button("Restore it", f"restore-{deleted.stamp}", on_click=_restore, args=(deleted,))


def say_missing(kind: Kind, identity: str) -> None:
    st.warning(plain(about_missing(kind, identity)), icon=":material/warning:")
    restore_button(kind, identity)


def _delete(delete: Callable[[], Deleted]) -> None:
    _delete_several(lambda: [delete()])


def _delete_several(delete: Callable[[], list[Deleted]]) -> None:
    with notices.attempting():
        deleted, *runs = delete()
        for one in (deleted, *runs):
            _stop_showing(one)
        along = f", with {counted(len(runs), 'run')}" if runs else ""
        said = f"The {deleted.kind} {named(deleted.label, 200)} is in the trash{along}."
        notices.tell(said, undo=partial(_bring_back, deleted, *runs))


def _stop_showing(deleted: Deleted) -> None:
    key = SELECTION_KEYS[deleted.kind]
    if selection.chosen(key) == deleted.id:
        if deleted.kind == "data set":
            selection.choose_dataset(None)
        else:
            selection.choose(key, None)


def _restore(deleted: Deleted) -> None:
    with notices.attempting():
        _bring_back(deleted)
        notices.dismiss()


def _bring_back(deleted: Deleted, *runs: Deleted) -> None:
    for run in runs:
        restore(run)
    selection.choose(SELECTION_KEYS[deleted.kind], restore(deleted))
