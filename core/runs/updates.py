"""A new run with another's settings, on its data together with later files."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path

from ..errors import InputError
from ..preparation import Prepared
from ..recipes.data import Later, LaterOptions
from ..recipes.recipe import Origin, Recipe
from ..tables.files import database_of, expand, normalised, whole_file
from ..workspace.datasets import Dataset, find_dataset
from ..workspace.drafting.later_batches import free_names, store_batch
from .about import UpdateRecord
from .create import check_vacant, create_run
from .identity import digest
from .load import stored_problem
from .predicting import predictor, update_of
from .run import Run, list_runs


def files_digest(origin: Origin, names: Sequence[str], options: LaterOptions | None = None) -> str:
    found = hashlib.sha256()
    for file, tables in _by_file(origin, expand(origin, names)):
        found.update(hashlib.sha256(whole_file(origin, file)).digest())
        found.update("".join(tables).encode())
    if options and options != LaterOptions():
        found.update(options.model_dump_json(exclude_defaults=True).encode())
    return found.hexdigest()[:16]


def _by_file(origin: Origin, names: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Each file, with how its names go on: as `/orders` for a database's table, or not at all."""
    for database, group in groupby(names, key=partial(database_of, origin)):
        if database:
            yield database, [normalised(name).removeprefix(database) for name in group]
        else:
            yield from ((name, [""]) for name in group)


def _for_dataset(
    dataset: Dataset, origin: Origin, names: Sequence[str]
) -> tuple[dict[str, bytes], list[str]]:
    """The files to store, and what the names become there."""
    files = list(_by_file(origin, names))
    contents = {file: whole_file(origin, file) for file, _ in files}
    stored = free_names(dataset, contents)
    renamed = [stored[file] + table for file, tables in files for table in tables]
    return {stored[file]: content for file, content in contents.items()}, list(
        dict.fromkeys(renamed)
    )


def find_update(run: Run, digest: str) -> Run | None:
    """The workspace's run that was made of this one and those files already."""
    later = (other for other in list_runs()[0] if other.about.original == run.id)
    return next(
        (one for one in later if one.about.update and one.about.update.files == digest), None
    )


def dataset_to_extend(run: Run) -> Dataset | None:
    """The run's data set, unless that is gone, or has since been read as another kind of data."""
    dataset = find_dataset(run.about.dataset)
    with suppress(InputError):
        if dataset and dataset.recipe().data_kind == run.recipe.data_kind:
            return dataset
    return None


def create_update(
    run: Run,
    origin: Origin,
    names: Sequence[str],
    folder: Path | None = None,
    options: LaterOptions | None = None,
) -> Run:
    """The files also join the run's data set, if it has one."""
    options = options or LaterOptions()
    if folder:
        check_vacant(folder)
    old = predictor(run)
    update = update_of(run, old, origin, names, options)
    data, changes = update.for_training()
    if not changes.is_anything_new:
        what = " ".join([changes.sentence, *changes.notes.warnings])
        raise InputError(", ".join(names), what, "So there is nothing to update the run with.")
    record = UpdateRecord(
        files=files_digest(origin, names, options),
        sentence=changes.sentence,
        counts=changes.counts,
        before=old.backtest(update),
    )
    dataset = dataset_to_extend(run)
    contents: dict[str, bytes] = {}
    files = changes.files
    if dataset:
        contents, files = _for_dataset(dataset, origin, files)
    answers = changes.settled | options.model_dump(exclude_defaults=True)
    batch = Later(files=files, **answers)
    recipe = run.recipe.with_later([*run.recipe.data.later, batch]).located({})
    notes = run.about.reading.copy()
    notes.extend_with_later(changes.notes)
    prepared = Prepared(data, recipe, notes, stored_problem(run).reusable_split)
    # Spelled out, so that a setting that the run lacks stays as it was before it existed.
    prepared = prepared.with_settings(run.recipe.settings.model_dump(exclude_none=True))
    # No data set has this source, so the run counts as one of other data until it is added.
    source = digest([str(run.about.source), record.files]) if run.about.dataset else None
    updated = create_run(
        prepared,
        folder,
        name=f"Update {len(recipe.data.later)}",
        original=run.id,
        update=record,
        dataset=run.about.dataset,
        source=source,
        terms=run.about.terms,
    )
    if dataset:
        place = store_batch(dataset, contents, batch)
        _tie_if_of_the_same_data(updated, run, dataset, place)
    return updated


def _tie_if_of_the_same_data(updated: Run, run: Run, dataset: Dataset, place: int) -> None:
    """Record that the updated run is of the data set up to the batch at `place`, if it is.

    It is, if the earlier run was of the data set as it stood before that batch.
    """
    recipe = dataset.recipe()
    was_the_same = dataset.source(_up_to(recipe, place)) == run.about.source
    if run.about.source is None:
        was_the_same = not place and not dataset.about.files_changed
    if was_the_same and not run.has_files_of_its_own:
        source = dataset.source(_up_to(recipe, place + 1))
        updated.describe(updated.about.model_copy(update={"source": source}))


def _up_to(recipe: Recipe, batches: int) -> Recipe:
    return recipe.with_later(recipe.data.later[:batches])
