"""Whom to tell about an item, and what that was worth in a held-out period."""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

import pandas as pd

from ...recipes.data import LaterOptions
from ...tables.later.changes import Changes
from ...tables.notes import Notes
from ...tasks.audiences import AudienceFinder, FindsAudiences
from ..given_files import Files
from ..load import stored_problem
from ..predicting import noted
from ..run import Run
from .asking import asked, task_with

Options = LaterOptions | Mapping[str, object] | None
LACK = "finds no audience for an item"
# Of each opened run's own data. They need no model, so none is loaded.
_finders: WeakKeyDictionary[Run, AudienceFinder] = WeakKeyDictionary()


def audience(
    run: Run, item: object, count: int, new_only: bool, files: Files = (), options: Options = None
) -> pd.DataFrame:
    finder, notes, changes = _finder(run, files, options)
    return _noted(finder.audience(str(item), count, new_only, notes), notes, changes)


def worth(
    run: Run,
    item: object,
    count: int | None,
    new_only: bool,
    files: Files = (),
    options: Options = None,
) -> pd.DataFrame:
    finder, notes, changes = _finder(run, files, options)
    curve = finder.worth(None if item is None else str(item), count, new_only)
    return _noted(curve, notes, changes)


def _finder(
    run: Run, files: Files, options: Options
) -> tuple[AudienceFinder, Notes, Changes | None]:
    if not isinstance(files, list | tuple) or files:
        later = asked(run, FindsAudiences, LACK, files, options)
        return later.task.audiences(later.answering.problem), later.notes, later.changes
    if run not in _finders:
        _finders[run] = task_with(run, FindsAudiences, LACK).audiences(stored_problem(run))
    return _finders[run], Notes(), None


def _noted(table: pd.DataFrame, notes: Notes, changes: Changes | None) -> pd.DataFrame:
    own = table.attrs
    about_files = noted(table, notes, changes).attrs
    table.attrs = own | about_files | {"warnings": about_files["warnings"] + own["warnings"]}
    return table
