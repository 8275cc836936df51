"""Warnings and questions about a draft, each with the buttons that mend it."""

import copy
from collections.abc import Sequence

import streamlit as st

from core.errors import InputError
from core.fixes import Fix
from core.tables.notes import Notes
from core.workspace.mending import apply_fix

from .draft import Draft
from .text import plain, show_problem, warnings


def advise(draft: Draft, notes: Notes) -> None:
    for warning in notes.warnings:
        warnings([warning])
        _buttons(draft, warning, notes.fixes.get(warning, ()))


def ask(draft: Draft, problem: InputError) -> None:
    show_problem(problem, with_remedy=not problem.fixes)
    _buttons(draft, str(problem), problem.fixes)


def _buttons(draft: Draft, about: str, fixes: Sequence[Fix]) -> None:
    if not fixes:
        return
    shown = copy.deepcopy(draft.whole)
    with st.container(horizontal=True):
        for fix in fixes:
            st.button(
                plain(fix.label),
                f"fix-{draft.scope}-{about}-{fix}",
                on_click=draft.undoably,
                args=(f"Done: {fix.label}.", apply_fix, draft.dataset, shown, fix),
            )
