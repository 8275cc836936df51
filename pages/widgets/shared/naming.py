"""Keeping the chosen data set's runs under the names that it has now."""

from contextlib import suppress

import streamlit as st

from core.errors import InputError
from core.recipes.recipe import Recipe
from core.runs.run import Run, list_runs
from core.workspace.datasets import Dataset

from . import selection

# Each a run's folder and source, with a source of its data set that differs in more than names.
_outdated: set[tuple[str, str | None, str]] = set()


def keep_names_in_step() -> None:
    dataset = selection.current_dataset()
    if dataset is None:
        return
    runs = [run for run in list_runs()[0] if run.about.dataset == dataset.id]
    if not runs:
        return
    try:
        recipe = dataset.recipe()
    except InputError:  # Data says what is wrong with it
        return
    source = dataset.source(recipe)
    for run in runs:
        state = str(run.folder), run.about.source, source
        if run.about.source != source and state not in _outdated:
            with suppress(InputError):  # the run then shows as outdated, and is tried again
                if not _has_followed(run, dataset, recipe):
                    _outdated.add(state)


def _has_followed(run: Run, dataset: Dataset, recipe: Recipe) -> bool:
    from core.runs.names.following import differs_only_in_names, follow_names, moved

    from .draft import Draft

    if not differs_only_in_names(run, dataset, recipe):
        return False
    with st.spinner("Giving the runs their new names"):
        prepared = Draft.of(dataset).prepared()
        if dataset.recipe() != recipe:
            raise InputError(dataset.title, "It was changed in another tab meanwhile.")
        moves = follow_names(run, dataset, recipe, prepared)
    if moves and run.id == selection.chosen("run"):
        selection.change(moved(selection.address(), moves))
    return moves is not None
