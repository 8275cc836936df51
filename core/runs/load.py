"""The one place that chooses between the two models."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import InputError
from ..graphs.data.network import Network
from ..graphs.data.prepare import prepare_network
from ..graphs.data.profile import summarise_network
from ..graphs.haegnn import problem as graphs
from ..recipes.presets import graph_settings, sequence_settings
from ..recipes.recipe import GraphRecipe, Recipe, check_recipe
from ..recipes.settings import Settings
from ..sequences.data.histories import Histories
from ..sequences.data.prepare import prepare_histories
from ..sequences.data.profile import summarise_histories
from ..sequences.evaluation import problem as sequences
from ..tables.notes import Notes
from ..workspace.storage import reading, reason_of
from .run import Run

if TYPE_CHECKING:
    import torch

    from ..graphs.haegnn.explanations import GraphExplainer
    from ..graphs.haegnn.task import GraphTask
    from ..sequences.sasrec.explanations import SequenceExplainer
    from ..sequences.sasrec.task import SequenceTask

Problem = graphs.GraphProblem | sequences.SequenceProblem


@dataclass(frozen=True)
class Prepared:
    """A recipe's data as it was read. The recipe has every guess about the files written out."""

    data: Histories | Network
    recipe: Recipe
    notes: Notes
    split: dict[str, np.ndarray] | None = None  # what the recipe's files of ids gave, if known

    def with_settings(self, settings: dict[str, Any]) -> "Prepared":
        recipe = check_recipe(self.recipe.as_dict() | {"settings": settings}, "The settings")
        return replace(self, recipe=recipe.located(self.recipe.origin))

    def settings(self) -> Settings:
        """The settings, with the preset's choices for this data filled in."""
        if isinstance(self.recipe, GraphRecipe):
            return graph_settings(self.recipe.settings)
        assert isinstance(self.data, Histories)
        return sequence_settings(self.recipe.settings, *self.data.size)

    def summary(self) -> dict[str, Any]:
        if isinstance(self.data, Network):
            assert isinstance(self.recipe, GraphRecipe)
            counts = summarise_network(self.data, self.recipe)
        else:
            counts = summarise_histories(self.data)
        notes = {"notes": self.notes.warnings + self.notes.remarks, "warnings": self.notes.warnings}
        return {"model": self.recipe.model} | counts | notes


def prepare(recipe: Recipe) -> Prepared:
    notes = Notes()
    if isinstance(recipe, GraphRecipe):
        return Prepared(*prepare_network(recipe, notes), notes)
    return Prepared(*prepare_histories(recipe, notes), notes)


def define_problem(prepared: Prepared, notes: Notes) -> Problem:
    data, recipe = prepared.data, prepared.recipe
    if isinstance(recipe, GraphRecipe):
        assert isinstance(data, Network)
        return graphs.define_problem(data, recipe, notes, prepared.split)
    assert isinstance(data, Histories)
    return sequences.define_problem(data, recipe, notes)


def stored_problem(run: Run) -> Problem:
    recipe, tables = run.recipe, run.tables("data")
    with fitting_together(run):
        if isinstance(recipe, GraphRecipe):
            return graphs.GraphProblem.from_tables(tables, recipe.settings)
        return sequences.SequenceProblem.from_tables(tables, recipe.settings)


@contextmanager
def fitting_together(run: Run) -> Iterator[None]:
    """For putting together files that each open, but may be of different runs."""
    try:
        yield
    except (KeyError, ValueError, RuntimeError) as error:
        what = f"The run is incomplete, or its parts do not fit together ({reason_of(error)})."
        raise InputError(
            str(run.folder), what, "Restore it from a copy, or train again."
        ) from error


def prepared_from(run: Run) -> Prepared:
    """A run's own copy of the data, with the settings as they were given."""
    problem, recipe = stored_problem(run), run.recipe.located({})
    if isinstance(problem, graphs.GraphProblem):
        prepared = Prepared(problem.network, recipe, run.about.reading, problem.split)
    else:
        prepared = Prepared(problem.histories, recipe, run.about.reading)
    return prepared.with_settings(run.about.given)


def make_task(problem: Problem, device: "torch.device") -> "GraphTask | SequenceTask":
    from ..graphs.haegnn.task import GraphTask
    from ..sequences.sasrec.task import SequenceTask

    if isinstance(problem, graphs.GraphProblem):
        return GraphTask(problem, device)
    return SequenceTask(problem, device)


def sequence_explainer(run: Run) -> "SequenceExplainer":
    """A finished or stopped run's model, on the CPU."""
    from ..sequences.sasrec.explanations import SequenceExplainer

    if not isinstance(problem := stored_problem(run), sequences.SequenceProblem):
        what = "This run is of a network, which has no histories."
        raise InputError(str(run.folder), what, "Use `explain`, or give a SASRec run.")
    with fitting_together(run):
        return SequenceExplainer(problem, stored_weights(run), run.array)


def graph_explainer(run: Run) -> "GraphExplainer":
    """A finished or stopped run's model, on the CPU."""
    from ..graphs.haegnn.explanations import GraphExplainer

    if not isinstance(problem := stored_problem(run), graphs.GraphProblem):
        what = "This run is of histories, which have no nodes."
        raise InputError(str(run.folder), what, "Use `recommend`, or give a HAEGNN run.")
    with fitting_together(run):
        return GraphExplainer(problem, stored_weights(run), run.array, run.tables("results"))


def explainer(run: Run) -> "GraphExplainer | SequenceExplainer":
    return (graph_explainer if isinstance(run.recipe, GraphRecipe) else sequence_explainer)(run)


def stored_weights(run: Run) -> dict[str, "torch.Tensor"]:
    import safetensors.torch

    _ = run.results  # says why, if there are none
    with reading(run.weights_file):
        return safetensors.torch.load(run.weights_file.read_bytes())
