"""A stored run's problem and trained model."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING

from ..errors import InputError
from ..learning.trained import Trained, Weights
from ..models.model import Explainer, Problem, Tables
from ..preparation import Prepared
from ..workspace.storage import reading, reason_of
from .run import Run

if TYPE_CHECKING:
    import pandas as pd


class ResultTables(Mapping[str, "pd.DataFrame"]):
    """The tables of a run's test, each read when it is first asked for."""

    def __init__(self, run: Run) -> None:
        self._names = run.table_names("results")
        self._read = cache(partial(run.table, "results"))

    def __getitem__(self, name: str) -> "pd.DataFrame":
        if name not in self._names:
            raise KeyError(name)
        return self._read(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def stored_problem(run: Run) -> Problem:
    recipe = run.recipe
    tables = run.tables("data")
    with _fitting_together(run):
        problem: Problem = run.model.load_problem(tables, recipe)
        return problem


def prepared_from(run: Run) -> Prepared:
    """A run's own copy of the data, with the settings as they were given."""
    problem = stored_problem(run)
    recipe = run.recipe.located({})
    prepared = Prepared(problem.data, recipe, run.about.reading, problem.reusable_split)
    return prepared.with_settings(run.about.given)


def explainer(
    run: Run, tested: bool = False, problem: Problem | None = None, tables: Tables | None = None
) -> Explainer:
    """A finished or stopped run's model, on the CPU: the one that answers, or the `tested` one."""
    problem = problem or stored_problem(run)
    refitted = run.evaluation.refitted and not tested
    trained = Trained(
        stored_weights(run, refitted),
        run.evaluation,
        partial(run.array, refitted=refitted),
        lambda: tables or run.tables("results"),
        is_as_tested=not refitted,
    )
    with _fitting_together(run):
        made: Explainer = run.model.make_explainer(
            problem.on_everything() if refitted else problem, trained
        )
        return made


def stored_weights(run: Run, refitted: bool = False) -> Weights:
    import safetensors.numpy

    _ = run.evaluation  # says why, if there are none
    path = run.refit_weights_file if refitted else run.weights_file
    with _fitting_together(run), reading(path):
        return Weights(safetensors.numpy.load(path.read_bytes()))


@contextmanager
def _fitting_together(run: Run) -> Iterator[None]:
    """Report files that each open but do not fit together, as those of different runs."""
    try:
        yield
    except (KeyError, ValueError, RuntimeError) as error:
        what = f"The run is incomplete, or its parts do not fit together ({reason_of(error)})."
        remedy = "Restore it from a copy, or train again."
        raise InputError(str(run.folder), what, remedy) from error
