"""The current data set's graph, with what has been worked out about its structures."""

import json
from functools import cached_property, lru_cache, partial
from typing import Any

import pandas as pd
import streamlit as st

from core.data.networks.network import Network
from core.data.networks.similarity.semsim import Similarity, check_before_building
from core.data.networks.structures.parsing import parse_structure
from core.data.networks.structures.structure import Structure
from core.errors import InputError
from core.models.haegnn.suggestions.appraisal import Testbed, appraise, testbed_of
from core.models.haegnn.suggestions.ranking import suggest
from core.models.paths import suggestions as link_suggestions
from core.models.paths.counting import PathCounter
from core.models.paths.problem import parse_beside, split_links
from core.models.paths.settings import PathRecipe
from core.recipes.recipe import NetworkRecipe

from ..shared.advice import ask
from ..shared.draft import Draft
from ..shared.text import dead_end

AFFECT_THE_WORTH = {"seed", "target", "split", "classes", "first_label"}
AFFECT_THE_WORTH |= {"relation", "source", "directed", "damping", "folds", "held_out"}


class NodeBench:
    """For structures that lead from the target type back to it."""

    def __init__(self, testbed: Testbed) -> None:
        self.testbed = testbed
        self.graph = testbed.network
        self.start = self.end = testbed.target
        self.similarity = lru_cache(4)(self._similarity)
        self.worth = lru_cache(256)(self._worth)

    @cached_property
    def suggestions(self) -> pd.DataFrame:
        return suggest(self.testbed)

    def parse(self, text: str) -> Structure:
        return parse_structure(text, self.graph, self.start)

    def _similarity(self, structure: Structure) -> Similarity:
        check_before_building(structure, self.graph)
        return Similarity.of(structure, self.graph)

    def _worth(self, structure: Structure) -> dict[str, Any]:
        return appraise(self.similarity(structure), structure, self.testbed)


class LinkBench:
    """For structures that run beside the relation to predict."""

    def __init__(self, counter: PathCounter) -> None:
        self.counter = counter
        self.graph = counter.links.network
        self.start = counter.links.question.source
        self.end = counter.links.question.target
        self.worth = lru_cache(256)(partial(link_suggestions.appraise, counter=counter))

    @cached_property
    def suggestions(self) -> pd.DataFrame:
        return link_suggestions.suggest(self.counter)

    def parse(self, text: str) -> Structure:
        return parse_beside(text, self.counter.links)


Workbench = NodeBench | LinkBench


def current_workbench(draft: Draft) -> Workbench:
    """Unless the data is a readable graph, the screen ends here."""
    try:
        prepared = draft.prepared()
        graph = prepared.data
        recipe = prepared.recipe
        if not isinstance(graph, Network) or not isinstance(recipe, NetworkRecipe):
            dead_end(
                "Structures are for networks, and this data is histories.", "Go to Train", "train"
            )
        settings = recipe.settings.model_dump(include=AFFECT_THE_WORTH)
        identity = json.dumps([draft.dataset.about.files, recipe.as_dict()["data"], settings])
        return _workbench(identity, graph, recipe)
    except InputError as problem:
        ask(draft, problem)
        dead_end("The data needs a correction first.", "Go to Data", "data")


@st.cache_resource(max_entries=2, show_spinner=False)
def _workbench(identity: str, _graph: Network, _recipe: NetworkRecipe) -> Workbench:
    if isinstance(_recipe, PathRecipe):
        return LinkBench(split_links(_graph, _recipe.settings))
    return NodeBench(testbed_of(_graph, _recipe))
