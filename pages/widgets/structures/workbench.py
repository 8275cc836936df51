"""The current data set's graph, with what has been worked out about its structures."""

import json
from functools import cached_property, lru_cache
from typing import Any

import pandas as pd
import streamlit as st

from core.errors import InputError
from core.graphs.data.network import Network
from core.graphs.similarity.semsim import Similarity, check_before_building
from core.graphs.structures.structure import Structure
from core.graphs.suggestions.appraisal import Testbed, appraise, testbed_of
from core.graphs.suggestions.ranking import suggest
from core.recipes.recipe import GraphRecipe

from ..shared.advice import ask
from ..shared.draft import Draft
from ..shared.text import dead_end

AFFECT_THE_VOTE = {"seed", "target", "split", "classes", "first_label"}


class Workbench:
    def __init__(self, testbed: Testbed) -> None:
        self.testbed, self.graph, self.target = testbed, testbed.network, testbed.target
        self.similarity = lru_cache(4)(self._similarity)
        self.worth = lru_cache(256)(self._worth)

    @cached_property
    def suggestions(self) -> pd.DataFrame:
        return suggest(self.testbed)

    def _similarity(self, structure: Structure) -> Similarity:
        check_before_building(structure, self.graph)
        return Similarity.of(structure, self.graph)

    def _worth(self, structure: Structure) -> dict[str, Any]:
        return appraise(self.similarity(structure), structure, self.testbed)


def current_workbench(draft: Draft) -> Workbench:
    """Unless the data is a readable graph, the screen ends here."""
    try:
        prepared = draft.prepared()
        graph, recipe = prepared.data, prepared.recipe
        if not isinstance(graph, Network) or not isinstance(recipe, GraphRecipe):
            dead_end(
                "Structures are for networks, and this data is histories.", "Go to Train", "train"
            )
        settings = recipe.settings.model_dump(include=AFFECT_THE_VOTE)
        identity = json.dumps([draft.dataset.about.files, recipe.as_dict()["data"], settings])
        return _workbench(identity, graph, recipe)
    except InputError as problem:
        ask(draft, problem)
        dead_end("The data needs a correction first.", "Go to Data", "data")


@st.cache_resource(max_entries=2, show_spinner=False)
def _workbench(identity: str, _graph: Network, _recipe: GraphRecipe) -> Workbench:
    return Workbench(testbed_of(_graph, _recipe))
