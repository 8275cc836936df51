"""The file of ids that limits the answers on Predict."""

from typing import TYPE_CHECKING

import streamlit as st

from core.errors import InputError
from core.runs.only import ids_in_file
from core.tables.notes import Notes
from core.workspace.later_files import LaterFiles

from ..shared import selection
from ..shared.text import bullets, show_problem, warnings
from .later_files import file_drop

if TYPE_CHECKING:
    from core.screens.opened import OpenedRun


def limited_by_a_file(opened: "OpenedRun") -> "OpenedRun":
    """Draws its box. If the file cannot be used, the screen ends here."""
    with st.expander(opened.task.filters.only, expanded=bool(selection.chosen("only"))):
        only = file_drop(opened.run, "only", "A list of ids or names", several=False)
        if only is None:
            return opened
        try:
            limited, notes = opened.remembered(("only", only.id), lambda: _read(opened, only))
        except InputError as problem:
            show_problem(problem)
            st.stop()
        warnings(notes.warnings)
        bullets(notes.remarks)
        return limited


def _read(opened: "OpenedRun", only: LaterFiles) -> tuple["OpenedRun", Notes]:
    notes = Notes()
    ids = ids_in_file(only.paths, next(iter(only.hashes)), opened.explainer.choices, notes)
    return opened.with_only(ids), notes
