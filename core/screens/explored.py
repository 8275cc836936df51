"""The network that Explore shows: a data set's, or a run's with what its model says."""

from dataclasses import replace
from functools import lru_cache, partial

import pandas as pd

from ..data.exploring.items import ITEM, adjacency_of
from ..data.histories.histories import Histories
from ..data.networks.network import Network
from ..data.networks.relations import subject_of
from ..models.model import Embeds, Explains, Paints
from ..recipes.recipe import NetworkRecipe, Recipe
from ..views.explore.explored import MOST_REMEMBERED, Explored, Tint
from ..views.figures.reasons import AGAINST, FOR
from ..views.figures.style import class_colours
from .opened import OpenedRun

OUTCOMES = {"Right": FOR, "Wrong": AGAINST}


def explored_data(data: Histories | Network, recipe: Recipe) -> Explored:
    adjacency = adjacency_of(data)
    if isinstance(data, Histories):
        return Explored(adjacency, ITEM)
    assert isinstance(recipe, NetworkRecipe)
    subject = subject_of(data, recipe)
    class_names = recipe.data.class_names
    structures = getattr(recipe.settings, "structures", None) or ()
    tints = {"Label": _labels(data, subject, class_names)} if subject in data.labels else {}
    return Explored(adjacency, subject, class_names, structures, tints)


@lru_cache(2)
def explored_run(run: OpenedRun) -> Explored:
    model = run.model
    explored = explored_data(run.problem.data, run.run.recipe)
    tints = dict(explored.tints)
    if isinstance(model, Embeds):
        embedded = model.embedded(run.problem, run.tables)
        groups = embedded.things[embedded.grouped_by]
        order = embedded.classes or sorted(set(groups.unique()) - {""})
        if order:
            tints[embedded.grouped_by.capitalize()] = Tint(groups, class_colours(order, groups))
        if "Label" in tints and embedded.outcomes is not None:
            colours = tints[embedded.grouped_by.capitalize()].colours
            tints["Label"] = replace(tints["Label"], colours=colours)
        if embedded.outcomes is not None:
            tints["Right or wrong in the test"] = Tint(embedded.outcomes, OUTCOMES)
    paintings = {}
    if isinstance(model, Paints):
        for which in model.paintings(run.problem):
            paintings[which] = lru_cache(MOST_REMEMBERED)(partial(model.paint, run, which))
    has_why = isinstance(model, Explains) and not explored.is_of_histories
    return replace(explored, tints=tints, paintings=paintings, has_why=has_why)


def _labels(network: Network, kind: str, class_names: dict[str, str]) -> Tint:
    """A node with several labels has the colour of its first."""
    first = network.labels[kind].drop_duplicates("node").set_index("node")["label"]
    groups = first.replace(class_names).reindex(pd.RangeIndex(network.size(kind)), fill_value="")
    return Tint(groups, class_colours(sorted(set(groups.unique()) - {""}), groups))
