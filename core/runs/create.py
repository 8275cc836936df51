"""Making a run's folder, with all that training and later viewing need."""

import hashlib
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..preparation import Prepared, define_problem
from ..recipes.networks import text_model_of
from ..recipes.recipe import Recipe
from ..tables.files import stem_of
from ..tables.notes import Notes
from ..workspace.encoders.finding import check_within_reach
from ..workspace.samples import terms_of
from ..workspace.storage import beside, rename, workspace, write_bytes, writing
from .about import About
from .integrity import recipe_digest
from .run import Run


def check_vacant(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(str(folder), "Something is here already.", "Give a new or empty folder.")


def fingerprint(recipe: Recipe) -> str:
    return hashlib.sha256(f"{recipe.as_toml()}{recipe.origin}".encode()).hexdigest()[:16]


def now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)


def new_folder() -> Path:
    """Names sort by time."""
    time = datetime.now()
    return (
        workspace("runs")
        / f"{time:%Y%m%d-%H%M%S}-{time.microsecond // 1000:03d}{secrets.token_hex(2)}"
    )


def create_run(prepared: Prepared, folder: Path | None = None, **more: Any) -> Run:
    """The folder appears whole or not at all. `more` are fields of `About`."""
    notes = Notes()
    notes.extend(prepared.notes)
    problem = define_problem(prepared, notes)
    recipe = prepared.recipe.model_copy(update={"settings": problem.settings})
    folder = (folder or new_folder()).resolve()
    check_vacant(folder)
    if text_model_of(problem.settings):
        check_within_reach(text_model_of(problem.settings))
    about = About(
        model=recipe.model,
        title=recipe.title or stem_of(recipe.main_file),
        created=now(),
        fingerprint=fingerprint(prepared.recipe),
        recipe_digest=recipe_digest(recipe.as_dict()),
        given=prepared.recipe.as_dict().get("settings", {}),
        notes=notes,
        reading=prepared.notes,
        terms=more.pop("terms", None) or terms_of(prepared.recipe),
        **more,
    )
    with drafting(folder) as draft:
        for table_name, table in problem.as_tables().items():
            table.to_parquet(draft.table_file("data", table_name), index=False)
        write_bytes(draft.recipe_file, recipe.as_toml().encode())
        draft.describe(about)
    return Run(folder)


@contextmanager
def drafting(folder: Path) -> Iterator[Run]:
    """An empty run to fill, which then takes the folder's place."""
    draft = Run(beside(folder))
    try:
        with writing(folder):
            (draft.folder / "data").mkdir(parents=True)
            yield draft
            if not folder.exists():
                rename(draft.folder, folder)
            else:  # it may be someone's working directory, so it is filled, not replaced
                for part in sorted(draft.folder.iterdir(), key=draft.about_file.__eq__):
                    rename(part, folder / part.name)
    finally:
        shutil.rmtree(draft.folder, ignore_errors=True)
