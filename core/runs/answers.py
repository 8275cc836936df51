"""Putting a trained run to work: answers for everyone, with or without later files."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import cast

import pandas as pd

from ..errors import InputError
from ..learning.answering import Wishes
from ..models import Growth, Predictor
from ..recipes.data import ReadOptions
from ..recipes.recipe import Origin
from ..tables.changes import Changes
from ..tables.ids import as_ids, is_among
from ..tables.notes import Notes
from ..tables.read import read_table
from ..tables.vocabulary import ID, ITEM, MEASURE, says, says_only
from ..wording import counted, quoted
from .load import explainer, stored_problem
from .run import Run

AnyPath = str | os.PathLike[str]
Files = AnyPath | Iterable[AnyPath]
Only = AnyPath | Iterable[object]  # a file of ids, or the ids


def predictor(run: Run, tested: bool = False) -> Predictor:
    if "predict" not in run.model.screens:
        raise InputError(str(run.folder), f"A run of {run.model.name} cannot take new files.")
    return cast(Predictor, explainer(run, tested))


def names_of(files: Files) -> list[str]:
    names = [files] if isinstance(files, str | os.PathLike | pd.DataFrame) else list(files)
    if not all(isinstance(one, str | os.PathLike) for one in names):
        raise InputError("files", "These must be paths.", "Save a DataFrame with to_parquet first.")
    return [os.fspath(one) for one in names]


def growth_of(run: Run, stored: Predictor, origin: Origin, names: Sequence[str]) -> Growth:
    return run.model.data.parts.grow(stored.problem.data, run.recipe, origin, names)


def with_files(
    run: Run, stored: Predictor, origin: Origin, names: Sequence[str]
) -> tuple[Predictor, Changes | None]:
    return (
        stored.with_later_files(growth_of(run, stored, origin, names)) if names else (stored, None)
    )


def predict(
    run: Run,
    files: Files,
    count: int,
    only: Only | None,
    category: str | None,
    new_only: bool,
    on_progress: Callable[[int, int], None] = Wishes.on_progress,
) -> pd.DataFrame:
    if count < 1:
        raise InputError("count", f"{count} answers are too few.", "Ask for 1 or more.")
    answering, changes = with_files(run, predictor(run), Path(), names_of(files))
    notes, ids = changes.notes.copy() if changes else Notes(), None
    if isinstance(only, str | os.PathLike):
        ids = ids_in_file(Path(), os.fspath(only), answering.choices, notes)
    elif only is not None:
        ids = _known(
            [pd.Series(list(map(str, only)), dtype="str")], answering.choices, "The list", notes
        )
    table = answering.predict(Wishes(count, ids, category, new_only, on_progress))
    table.attrs = {"warnings": notes.warnings, "notes": notes.warnings + notes.remarks}
    if changes:
        table.attrs["notes"].insert(0, changes.sentence)
        table.attrs |= changes.counts | {"unknown": list(changes.unknown.get("id", []))}
    return table


def embeddings(run: Run) -> pd.DataFrame:
    things = stored_problem(run).embedded(run.tables("results")).things
    return pd.DataFrame(run.array("embeddings"), pd.Index(things["id"], name="id"))


def ids_in_file(origin: Origin, name: str, choices: pd.DataFrame, notes: Notes) -> frozenset[str]:
    """Those of the column that has most of the choices' ids, or else of their names."""
    # A header is no id, and so does no harm; an id that was taken for a header would be lost.
    table = read_table(origin, name, ReadOptions(header=False), Notes())
    columns = [table[column] for column in table.columns]
    if table.ragged:
        columns = [columns[0].str.split("\t").explode().astype("str")]
    return _known(columns, choices, name, notes, may_have_header=True)


def _known(
    columns: list[pd.Series],
    choices: pd.DataFrame,
    where: str,
    notes: Notes,
    may_have_header: bool = False,
) -> frozenset[str]:
    def fit(pair: tuple[pd.Series, str]) -> tuple[bool, bool, bool, int]:
        """Small numbers, such as quantities, match ids by chance; headers and texts do not."""
        cells, key = pair
        if not len(found := choices[key][is_among(choices[key], cells)]):
            return False, False, False, 0
        are_texts = len(found) > len(cells) / 4 and not found.str.isdecimal().all()
        header = cells.iloc[0]
        return says_only(header, ITEM | ID), are_texts, not says(header, MEASURE), len(found)

    distinct = [as_ids(cells[cells != ""]).drop_duplicates() for cells in columns]
    cells, key = max(((cells, key) for key in ("id", "name") for cells in distinct), key=fit)
    ids = choices["id"][is_among(choices[key], cells)]
    if ids.empty:
        what = f"It holds no id that the run knows, such as {quoted(choices['id'].head(3), 'or')}."
        raise InputError(where, what, "Give a list of ids or of whole names.")
    unknown = cells.iloc[int(may_have_header) :][lambda rest: ~is_among(rest, choices[key])]
    rest = f" The run knows none of its other {len(unknown):,}, such as {quoted(unknown.head(3))}."
    column = f", by its column that starts with '{cells.iloc[0]}'" * (len(columns) > 1)
    said = f"{where} limits the answers to {counted(len(ids), 'id')}{column}."
    notes.add(said + rest * bool(len(unknown)))
    return frozenset(ids)
