"""A trained run with all that its views ask for, each part loaded once."""

import copy
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..analysis.projection import MOST_POINTS
from ..jobs import projections
from ..recipes.data import LaterOptions
from ..recipes.recipe import Origin
from ..runs import load
from ..runs.predicting import check_predicts, with_files
from ..runs.run import Run, list_runs
from ..tables.changes import Changes
from ..tasks.task import Task
from ..views.blocks import SlowProjection

Answer = TypeVar("Answer")
MOST_REMEMBERED = 64
SLOW_METHODS: tuple[projections.Method, ...] = ("t-SNE", "UMAP")


class OpenedRun:
    """The `TrainedRun` of a run's folder. Its problem and explainer are of its model's types."""

    def __init__(
        self,
        run: Run,
        tested: bool = False,
        most_dots: int = MOST_POINTS,
        starts_jobs: bool = False,
    ) -> None:
        """After a refit the second model answers, unless the `tested` one is wanted."""
        self.run = run
        self.id = run.id
        self.model = run.model
        self.results = run.evaluation
        self.most_dots = most_dots
        self.changes: Changes | None = None
        self._tested = tested
        self._starts_jobs = starts_jobs
        self._with_files: Any = None
        self._arrays: dict[str, np.ndarray] = {}
        self._answers: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock = threading.Lock()  # all of the app's tabs share it

    @property
    def task(self) -> Task[Any]:
        return self.model.task_of(self.results)

    @cached_property
    def problem(self) -> Any:
        return load.stored_problem(self.run)

    @cached_property
    def stored_explainer(self) -> Any:
        return load.explainer(self.run, self._tested, self.problem)

    @property
    def explainer(self) -> Any:
        return self._with_files or self.stored_explainer

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return self.run.tables("results")

    @cached_property
    def epochs(self) -> pd.DataFrame:
        return self.run.progress().table()

    @cached_property
    def summary(self) -> dict[str, Any]:
        return self.model.data.parts.summarise(self.problem.data, self.run.recipe)

    def with_files(
        self, origin: Origin, names: Sequence[str], options: LaterOptions
    ) -> "OpenedRun":
        check_predicts(self.run)
        stored = self.stored_explainer
        later = copy.copy(self)
        later._answers = OrderedDict()
        later._with_files, later.changes = with_files(self.run, stored, origin, names, options)
        return later

    def predictions(self) -> pd.DataFrame:
        table: pd.DataFrame = self.explainer.answers()
        return table

    def array(self, name: str) -> np.ndarray:
        if name not in self._arrays:
            self._arrays[name] = self.run.array(name)
        return self._arrays[name]

    def remembered(self, question: Hashable, answer: Callable[[], Answer]) -> Answer:
        with self._lock:
            if question in self._answers:
                self._answers.move_to_end(question)
                known: Answer = self._answers[question]
                return known
        found = answer()
        with self._lock:
            self._answers[question] = found
            if len(self._answers) > MOST_REMEMBERED:
                self._answers.popitem(last=False)
        return found

    def slow_projections(
        self, vectors: np.ndarray, dimensions: int, starts_the_usual: bool
    ) -> Mapping[str, SlowProjection]:
        if starts_the_usual and self._starts_jobs:
            projections.prepare_map(vectors)
        jobs = {
            method: projections.Job.possible(vectors, method, dimensions) for method in SLOW_METHODS
        }
        return {method: job for method, job in jobs.items() if job}

    def variant(self, settings: Mapping[str, Any]) -> Run | None:
        return find_variant(self.run, settings)


def find_variant(run: Run, settings: Mapping[str, Any]) -> Run | None:
    wanted = run.recipe.settings.model_dump() | dict(settings)
    children = (other for other in list_runs()[0] if other.about.original == run.id)
    return next((one for one in children if one.recipe.settings.model_dump() == wanted), None)
