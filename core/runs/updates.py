"""A new run with another's settings, on its data together with later files."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..graphs.data.network import Network
from ..models import Problem, Split
from ..preparation import Prepared
from ..recipes.recipe import Origin
from ..tables.files import expand, read_bytes
from .answers import growth_of, predictor
from .create import check_vacant, create_run
from .load import stored_problem
from .run import Run, Update, list_runs


def files_digest(origin: Origin, names: Sequence[str]) -> str:
    digest = hashlib.sha256()
    for name in expand(origin, names):
        digest.update(hashlib.sha256(read_bytes(origin, name)).digest())
    return digest.hexdigest()[:16]


def find_update(run: Run, digest: str) -> Run | None:
    """The workspace's run that was made of this one and those files already."""
    later = (other for other in list_runs()[0] if other.about.original == run.id)
    return next(
        (one for one in later if one.about.update and one.about.update.files == digest), None
    )


def create_update(
    run: Run, origin: Origin, names: Sequence[str], folder: Path | None = None
) -> Run:
    if folder:
        check_vacant(folder)
    old = predictor(run)
    growth = growth_of(run, old, origin, names)
    data, changes = growth.for_training()
    if not changes.is_anything_new:
        what = " ".join([changes.sentence, *changes.notes.warnings])
        raise InputError(", ".join(names), what, "So there is nothing to update the run with.")
    update = Update(
        files=files_digest(origin, names),
        sentence=changes.sentence,
        counts=changes.counts,
        before=old.hindsight(growth),
    )
    notes = run.about.reading.copy()
    notes.extend(changes.notes)
    prepared = Prepared(data, run.recipe.located({}), notes, _split_of(stored_problem(run), data))
    # Spelled out, so that a setting that the run lacks stays as it was before it existed.
    prepared = prepared.with_settings(run.recipe.settings.model_dump(exclude_none=True))
    return create_run(
        prepared, folder, name="Updated", original=run.id, update=update, **run.about.origin
    )


def _split_of(old: Problem, data: object) -> Split | None:
    """For a split from files of ids: it stays, and newly labelled nodes join its training part."""
    split, target = old.reusable_split, getattr(old.settings, "target", None)
    if not split or not isinstance(data, Network) or target not in data.labels:
        return None
    later = np.setdiff1d(data.labels[target]["node"], old.data.labels[target]["node"])
    return split | {"train": np.union1d(split["train"], later)}
