"""A trained run with all that its views ask for, each part loaded once."""

import copy
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..analysis.projection import MOST_POINTS
from ..analysis.results import Results
from ..jobs import projections
from ..recipes.data import LaterOptions
from ..recipes.recipe import Origin
from ..runs import load
from ..runs.identity import counterparts, have_same_data
from ..runs.predicting import check_predicts, with_files
from ..runs.run import Run, list_runs
from ..tables.later.changes import Changes
from ..tasks.task import Task
from ..views.blocks import SlowProjection, View
from ..wording import tag
from .latest import Latest

Answer = TypeVar("Answer")
MOST_REMEMBERED = 64
MOST_VIEWS = 16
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
        self.first_id = run.first_id
        self.model = run.model
        self.results = run.evaluation
        self.most_dots = most_dots
        self.changes: Changes | None = None
        self.only: frozenset[str] | None = None
        self._tested = tested
        self._starts_jobs = starts_jobs
        self._with_files: Any = None
        self._necessity: pd.DataFrame | None = None
        self._arrays: dict[str, np.ndarray] = {}
        self._answers = Latest(MOST_REMEMBERED)
        self._views = Latest(MOST_VIEWS)
        self._jobs: dict[Path, tuple[projections.Job, Hashable]] = {}  # each as it was last seen

    @property
    def recipe(self) -> object:
        return self.run.recipe

    @property
    def task(self) -> Task[Any]:
        return self.model.task_of(self.results)

    @cached_property
    def problem(self) -> Any:
        return load.stored_problem(self.run)

    @cached_property
    def stored_explainer(self) -> Any:
        return load.explainer(self.run, self._tested, self.problem, self.tables)

    @property
    def explainer(self) -> Any:
        return self._with_files or self.stored_explainer

    @cached_property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        return load.ResultTables(self.run, lambda: self.problem)

    @cached_property
    def epochs(self) -> pd.DataFrame:
        return self.run.progress().table()

    @cached_property
    def summary(self) -> dict[str, Any]:
        return self.model.data.parts.summarise(self.problem.data, self.run.recipe)

    @property
    def necessity(self) -> pd.DataFrame | None:
        from ..studies.necessity import drops, has_settled, necessity_study

        if self._necessity is None:
            study = necessity_study(Run(self.run.folder))  # it may be newer than `self.run`
            outcomes = study.outcomes() if study else []
            if has_settled(outcomes):
                self._necessity = drops(outcomes).set_index("structure")
        return self._necessity

    @property
    def counterparts(self) -> dict[str, Results]:
        def has_same_data(other: Run) -> bool:
            return self.remembered(("same data", other.id), lambda: have_same_data(self.run, other))

        found = counterparts(self.run, has_same_data)
        return {f"{other.model.name} {tag(other.id)}": other.evaluation for other in found}

    def with_files(
        self, origin: Origin, names: Sequence[str], options: LaterOptions
    ) -> "OpenedRun":
        check_predicts(self.run)
        stored = self.stored_explainer
        later = self._anew()
        later._with_files, later.changes = with_files(self.run, stored, origin, names, options)
        return later

    @property
    def has_later_files(self) -> bool:
        return self.changes is not None

    def with_only(self, ids: frozenset[str]) -> "OpenedRun":
        _ = self.explainer  # so that the copy shares it
        limited = self._anew()
        limited.only = ids
        return limited

    def predictions(self) -> pd.DataFrame:
        table: pd.DataFrame = self.explainer.answers()
        return table

    def array(self, name: str) -> np.ndarray:
        if name not in self._arrays:
            self._arrays[name] = self.run.array(name)
        return self._arrays[name]

    def remembered(self, question: Hashable, answer: Callable[[], Answer]) -> Answer:
        return self._answers.get(question, answer)

    def remembered_view(self, question: Hashable, make: Callable[[], View]) -> View:
        """A map is made anew once a projection that it knows of has started or ended."""
        for job, _ in list(self._jobs.values()):
            self._follow(job)
        return self._views.get(question, make)

    def slow_projections(
        self, vectors: np.ndarray, dimensions: int, starts_the_usual: bool
    ) -> Mapping[str, SlowProjection]:
        if starts_the_usual and self._starts_jobs:
            projections.prepare_map(vectors)
        jobs = {
            method: projections.Job.possible(vectors, method, dimensions) for method in SLOW_METHODS
        }
        for job in filter(None, jobs.values()):
            self._follow(job)
        return {method: job for method, job in jobs.items() if job}

    def variant(self, settings: Mapping[str, Any]) -> Run | None:
        return find_variant(self.run, settings)

    def _anew(self) -> "OpenedRun":
        """A copy that shares what was loaded, and none of the answers."""
        other = copy.copy(self)
        other._answers = Latest(MOST_REMEMBERED)
        other._views = Latest(MOST_VIEWS)
        other._jobs = {}
        return other

    def _follow(self, job: projections.Job) -> None:
        now = job.state
        _, before = self._jobs.get(job.folder, (job, now))
        self._jobs[job.folder] = job, now
        if now != before:
            self._views.clear()


def find_variant(run: Run, settings: Mapping[str, Any]) -> Run | None:
    wanted = run.recipe.settings.model_dump() | dict(settings)
    children = (other for other in list_runs()[0] if other.about.original == run.id)
    return next((one for one in children if one.recipe.settings.model_dump() == wanted), None)
