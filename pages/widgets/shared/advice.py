"""Warnings and questions about a draft, each with the buttons that mend it."""

import copy
from collections.abc import Sequence

import streamlit as st

from core.errors import InputError
from core.fixes import Fix
from core.tables.notes import Notes
from core.views.sentences.notes import Decision, decisions
from core.workspace.drafting.mending import apply_fix

from .draft import Draft
from .text import plain, show_problem, warnings

MOST_IN_VIEW = 3


def advise(draft: Draft, notes: Notes) -> None:
    """The weightiest few are in view, and the others a click away."""
    every = decisions(notes)
    _show(draft, every[:MOST_IN_VIEW])
    if every[MOST_IN_VIEW:]:
        with st.expander(f"{len(every) - MOST_IN_VIEW:,} more to decide"):
            _show(draft, every[MOST_IN_VIEW:])


def _show(draft: Draft, some: Sequence[Decision]) -> None:
    for decision in some:
        warnings([decision.sentence])
        _buttons(draft, decision.sentence, decision.fixes)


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
