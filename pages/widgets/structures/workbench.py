"""The current data set's network, with what has been worked out about its structures."""

import json

import streamlit as st

from core.data.networks.network import Network
from core.errors import InputError
from core.models.model import Appraises
from core.models.workbench import Workbench
from core.preparation import Prepared
from core.recipes.recipe import Recipe
from core.recipes.settings import Invalidates

from ..shared.advice import ask
from ..shared.draft import Draft
from ..shared.text import dead_end


def current_workbench(draft: Draft) -> tuple[Appraises[Recipe], Workbench]:
    """The workbench and its model. If there can be none, the screen ends here."""
    try:
        prepared = draft.prepared()
        model = prepared.model
        if not isinstance(prepared.data, Network):
            dead_end(
                "Structures are for networks, and this data is histories.", "Go to Train", "train"
            )
        if not isinstance(model, Appraises):
            dead_end(f"{model.name} uses no structures.", "Go to Train", "train")
        return model, workbench_of(draft, prepared)
    except InputError as problem:
        ask(draft, problem)
        dead_end("The data needs a correction first.", "Go to Data", "data")


def workbench_of(draft: Draft, prepared: Prepared) -> Workbench:
    recipe = prepared.recipe
    settings = recipe.settings.invalidating(Invalidates.WORTH)
    identity = [draft.dataset.about.files, recipe.model, recipe.as_dict()["data"], settings]
    return _workbench(json.dumps(identity), prepared)


@st.cache_resource(max_entries=2, show_spinner=False)
def _workbench(identity: str, _prepared: Prepared) -> Workbench:
    assert isinstance(_prepared.model, Appraises)
    assert isinstance(_prepared.data, Network)
    return _prepared.model.workbench(_prepared.data, _prepared.recipe)
