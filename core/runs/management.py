"""Renaming, deleting and restoring runs."""

from ..errors import InputError
from ..workspace.storage import exclusively
from ..workspace.trash import Deleted, move_to_trash
from .run import Run, list_runs


def rename_run(run: Run, name: str) -> None:
    run.describe(run.about.model_copy(update={"name": name.strip()}))


def delete_run(run: Run) -> Deleted:
    with exclusively("start"):
        if run.is_active:
            raise InputError(run.label, "It is still being trained.", "Stop it first.")
        return move_to_trash("run", run.folder, run.full_label)


def restore(deleted: Deleted) -> str:
    """Take something out of the trash, and return its id.

    An earlier release gave a deleted data set's id to a new upload of its files. Such a data set is
    restored under a new id, and the runs from before its deletion are tied to that id.
    """
    restored = deleted.restore()
    if deleted.kind == "data set" and restored != deleted.id:
        for run in list_runs()[0]:
            if run.about.dataset == deleted.id and run.about.created <= deleted.when.astimezone():
                run.describe(run.about.model_copy(update={"dataset": restored}))
    return restored
