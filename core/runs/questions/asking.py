"""A trained run with any later files, ready for a question that its task can answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar, cast

import pandas as pd

from ...errors import InputError
from ...models.model import Predictor
from ...recipes.data import LaterOptions
from ...recipes.recipe import later_options
from ...tables.later.changes import Changes
from ...tables.notes import Notes
from ..given_files import Files, as_files
from ..predicting import noted, predictor, with_files
from ..run import Run

Ability = TypeVar("Ability")


@dataclass(frozen=True)
class Asked(Generic[Ability]):
    task: Ability
    answering: Predictor
    changes: Changes | None
    notes: Notes  # about the files so far; a question adds its own

    def noted(self, table: pd.DataFrame) -> pd.DataFrame:
        return noted(table, self.notes, self.changes)


def asked(
    run: Run,
    ability: Callable[..., Ability],
    lack: str,
    files: Files = (),
    options: LaterOptions | Mapping[str, object] | None = None,
) -> Asked[Ability]:
    task = task_with(run, ability, lack)
    if not isinstance(options, LaterOptions):
        options = later_options(options or {})
    with as_files(files) as (origin, names):
        answering, changes = with_files(run, predictor(run), origin, names, options)
    notes = changes.notes.copy() if changes else Notes()
    return Asked(task, answering, changes, notes)


def task_with(run: Run, ability: Callable[..., Ability], lack: str) -> Ability:
    """`ability` is a class that the run's task must have. Else "A run of X" `lack` is said."""
    task = run.model.task_of(run.evaluation)
    if not isinstance(task, cast(type, ability)):
        raise InputError(str(run.folder), f"A run of {run.model.name} {lack}.", "Use `predict`.")
    return cast(Ability, task)
