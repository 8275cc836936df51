"""A stored run's problem and trained model."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..errors import InputError
from ..learning.trained import Trained
from ..models import Explainer, Problem
from ..preparation import Prepared
from ..workspace.storage import reading, reason_of
from .run import Run

if TYPE_CHECKING:
    import torch


def stored_problem(run: Run) -> Problem:
    settings, tables = run.recipe.settings, run.tables("data")
    with _fitting_together(run):
        return run.model.parts.load_problem(tables, settings)


def prepared_from(run: Run) -> Prepared:
    """A run's own copy of the data, with the settings as they were given."""
    problem, recipe = stored_problem(run), run.recipe.located({})
    prepared = Prepared(problem.data, recipe, run.about.reading, problem.reusable_split)
    return prepared.with_settings(run.about.given)


def explainer(run: Run) -> Explainer:
    """A finished or stopped run's model, on the CPU."""
    trained = Trained(stored_weights(run), run.evaluation, run.array, lambda: run.tables("results"))
    problem = stored_problem(run)
    with _fitting_together(run):
        return run.model.parts.make_explainer(problem, trained)


def stored_weights(run: Run) -> dict[str, "torch.Tensor"]:
    import safetensors.torch

    _ = run.evaluation  # says why, if there are none
    with reading(run.weights_file):
        return safetensors.torch.load(run.weights_file.read_bytes())


@contextmanager
def _fitting_together(run: Run) -> Iterator[None]:
    """For putting together files that each open, but may be of different runs."""
    try:
        yield
    except (KeyError, ValueError, RuntimeError) as error:
        what = f"The run is incomplete, or its parts do not fit together ({reason_of(error)})."
        remedy = "Restore it from a copy, or train again."
        raise InputError(str(run.folder), what, remedy) from error
