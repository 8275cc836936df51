"""A stored run's problem and trained model."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from ..errors import InputError
from ..learning.trained import Trained, Weights
from ..models.model import Explainer, Problem, Refits, Tables
from ..preparation import Prepared
from ..workspace.storage import reading, reason_of
from .run import RENAMED, Run

if TYPE_CHECKING:
    import pandas as pd
    import torch

    from ..learning.trainable import Refittable


class ResultTables(Mapping[str, "pd.DataFrame"]):
    """The tables of a run's test, each read when it is first asked for, with today's names."""

    def __init__(self, run: Run, problem: Callable[[], Problem] | None = None) -> None:
        self._run = run
        self._problem = problem or partial(stored_problem, run)
        self._names = run.table_names("results")
        self._read = cache(partial(run.table, "results"))

    def __getitem__(self, name: str) -> "pd.DataFrame":
        if name not in self._names:
            raise KeyError(name)
        return self._renamed[name] if name in self._renamed else self._read(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    @cached_property
    def _renamed(self) -> Tables:
        run = self._run
        if run.about.names is None:
            return {}
        task = run.model.task_of(run.evaluation)
        stored = {name: self._read(name) for name in self._names}
        with _fitting_together(run):
            return task.renamed(stored, self._problem(), run.about.names.classes)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def stored_problem(run: Run, as_trained: bool = False) -> Problem:
    """With the names that things have now, or else with those that it was first given."""
    recipe = run.trained_recipe if as_trained else run.recipe
    tables = run.tables("data")
    for name in [name for name in tables if name.startswith(RENAMED)]:
        renamed = tables.pop(name)
        if run.about.names and not as_trained:
            tables[name.removeprefix(RENAMED)] = renamed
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
        lambda: tables or ResultTables(run, lambda: problem),
        is_as_tested=not refitted,
    )
    with _fitting_together(run):
        made: Explainer = run.model.make_explainer(
            problem.on_everything() if refitted else problem, trained
        )
        return made


def tested_trainable(run: Run, problem: Problem, device: "torch.device") -> "Refittable":
    """The first model, as its test left it."""
    task = cast(Refits[Problem], run.model).make_trainable(problem, device)
    with _fitting_together(run):
        task.module.load_state_dict(dict(_weights_in(run, run.weights_file)))
    task.module.eval()
    return task


def stored_weights(run: Run, refitted: bool = False) -> Weights:
    _ = run.evaluation  # says why, if there are none
    return _weights_in(run, run.refit_weights_file if refitted else run.weights_file)


def _weights_in(run: Run, path: Path) -> Weights:
    import safetensors.numpy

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
