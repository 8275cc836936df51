"""Which network Explore shows."""

import json

import streamlit as st

from core.errors import InputError
from core.preparation import Prepared
from core.screens.explored import explored_data, explored_run
from core.views.explore.explored import Explored
from core.workspace.presenting import is_presenting

from ..shared import selection
from ..shared.advice import ask
from ..shared.draft import current_draft
from ..shared.text import dead_end
from ..views.pinning import offer_pins
from .opened_run import is_outdated, opened_run, trained_run


def current_explored() -> Explored:
    """A trained run's, unless the data has changed since. If there is none, the screen ends."""
    run = selection.current_run()
    is_of_a_run = run is not None and run.is_trained and not is_outdated(run)
    if is_of_a_run or is_presenting() or (run is None and selection.chosen("run")):
        run = trained_run()
        offer_pins("explore", run=run.id)
        return explored_run(opened_run(run))
    draft = current_draft()
    offer_pins("explore", data=draft.dataset.id)
    try:
        prepared = draft.prepared()
        identity = json.dumps([draft.dataset.about.files, prepared.recipe.as_dict()])
        return _explored(identity, prepared)
    except InputError as problem:
        ask(draft, problem)
        dead_end("The data needs a correction first.", "Go to Data", "data")


@st.cache_resource(max_entries=2, show_spinner=False)
def _explored(identity: str, _prepared: Prepared) -> Explored:
    return explored_data(_prepared.data, _prepared.recipe)
