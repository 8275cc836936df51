"""Putting a trained run to work: answers for everyone, with or without later files."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import cast

import pandas as pd

from ..data.kinds import Update
from ..data.networks.update import Update as NetworkUpdate
from ..errors import InputError
from ..learning.predict_options import NOTHING_PASSES, PredictOptions
from ..models.model import Embeds, Predictor, Predicts
from ..recipes.data import LaterOptions
from ..recipes.networks import text_model_of
from ..recipes.recipe import Origin
from ..tables.later.changes import Changes
from ..tables.notes import Notes
from .given_files import AnyPath, Files, as_files
from .load import ResultTables, explainer, stored_problem
from .meaning import with_later_meanings
from .only import ids_in_file, ids_in_list
from .run import Run

Only = AnyPath | Iterable[object]  # a file or a DataFrame with ids, or the ids


def check_predicts(run: Run) -> None:
    if not isinstance(run.model, Predicts):
        raise InputError(str(run.folder), f"A run of {run.model.name} cannot take new files.")


def predictor(run: Run, tested: bool = False) -> Predictor:
    check_predicts(run)
    return cast(Predictor, explainer(run, tested))


def update_of(
    run: Run,
    stored: Predictor,
    origin: Origin,
    names: Sequence[str],
    options: LaterOptions | None = None,
) -> Update:
    problem = stored.problem
    update = run.model.data.parts.read_update(problem.data, run.recipe, origin, names, options)
    if text_model_of(problem.settings) and isinstance(update, NetworkUpdate):
        return with_later_meanings(problem, update)
    return update


def with_files(
    run: Run,
    stored: Predictor,
    origin: Origin,
    names: Sequence[str],
    options: LaterOptions | None = None,
) -> tuple[Predictor, Changes | None]:
    if not names:
        return stored, None
    return stored.with_later_files(update_of(run, stored, origin, names, options))


def predict(
    run: Run,
    files: Files,
    wanted: PredictOptions,
    only: Only | None = None,
    options: LaterOptions | None = None,
) -> pd.DataFrame:
    with as_files(files) as (origin, names):
        answering, changes = with_files(run, predictor(run), origin, names, options)
    notes = changes.notes.copy() if changes else Notes()
    ids = None
    if isinstance(only, str | os.PathLike | pd.DataFrame):
        with as_files(only) as (origin, (name,)):
            ids = ids_in_file(origin, name, answering.choices, notes)
    elif only is not None:
        ids = ids_in_list(only, answering.choices, notes)
    table = answering.predict(replace(wanted, only=ids))
    short = table.attrs.get("short", [])
    if table.empty and NOTHING_PASSES in short:
        raise InputError("The filters", "No item passes them all.", "Loosen one.")
    for said in short:
        notes.add(said)
    return noted(table, notes, changes)


def noted(table: pd.DataFrame, notes: Notes, changes: Changes | None) -> pd.DataFrame:
    """The table, with `attrs` that say what must be known beside it."""
    table.attrs = {"warnings": notes.advice_on_later_files, "notes": notes.warnings + notes.remarks}
    if changes:
        table.attrs["notes"].insert(0, changes.sentence)
        table.attrs |= changes.counts | {"unknown": list(changes.unknown.get("id", []))}
    return table


def embedded_things(run: Run) -> pd.DataFrame:
    if not isinstance(run.model, Embeds):
        raise InputError("This run", f"A model of {run.model.name} has no embeddings.")
    problem = stored_problem(run)
    return run.model.embedded(problem, ResultTables(run, lambda: problem)).things


def embeddings(run: Run) -> pd.DataFrame:
    things = embedded_things(run)
    return pd.DataFrame(run.array("embeddings"), pd.Index(things["id"], name="id"))
