"""The command that gives the answer on screen."""

import shlex

import streamlit as st

from core.views.blocks import Command
from core.workspace.later_files import find_later_files
from core.workspace.presenting import is_presenting

from ..shared import selection
from .fold import show_fold


def show_command(command: Command) -> None:
    if not is_presenting():  # it names a folder of this computer
        show_fold("The same as a command", lambda: _show(command))


def _show(command: Command) -> None:
    run = selection.current_run()
    if run is None:
        return
    files = find_later_files(selection.chosen("files") or "")
    names = list(files.hashes) if files else []
    later = [word for name in names for word in (command.before_a_file, name) if word]
    for assignment in files.options.as_assignments() if files else []:
        later += ["--option", assignment]
    only = find_later_files(selection.chosen("only") or "") if command.takes_only else None
    if only:
        later += ["--only", *only.hashes]
    if files or only:
        st.caption("Run it in the folder that holds the files.")
    words = ["pathlens", command.name, str(run.folder), *later, *command.words]
    st.code(shlex.join(words), language="sh", wrap_lines=True)
