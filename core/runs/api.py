"""`train` of the Python API, whose first steps the command line shares."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from ..errors import InputError, offer
from ..learning.devices import likely_device, pick_device
from ..preparation import prepare
from ..recipes.recipe import Recipe, check_recipe, load_recipe, put, setting_path
from ..tables.files import normalised, places_of
from ..tables.guessing.recipe import guess_recipe
from ..tables.notes import Notes
from .create import check_vacant, create_run
from .given_files import AnyPath, Frames, as_files
from .refitting import create_refitted
from .run import Run
from .train import claim_run, train_run


def train(
    recipe: Recipe | AnyPath | Frames,
    out: AnyPath | None = None,
    device: str = "auto",
    *,
    tables: Mapping[str, pd.DataFrame] | None = None,
    settings: Mapping[str, object] | None = None,
) -> Run:
    """Train a recipe, the one at a path, or one that is guessed for some DataFrames.

    `out` is the run's folder; else the workspace's. `tables` stand in for the recipe's files of
    these names.
    """
    with _recipe_of(recipe, tables) as given:
        run = new_run(_with_settings(given, settings or {}), out, device)
    with claim_run(run):
        train_run(run, device)
    return run


def refit(run: Run, out: AnyPath | None, device: str) -> Run:
    pick_device(device)
    refitted = create_refitted(run, None if out is None else Path(out))
    with claim_run(refitted):
        train_run(refitted, device)
    return refitted


def new_run(recipe: Recipe, out: AnyPath | None, device: str) -> Run:
    """Refuse what is quick to refuse, then read the data and make the folder."""
    likely_device(device)
    folder = None if out is None else Path(out)
    if folder:
        check_vacant(folder)
    prepared = prepare(recipe)
    pick_device(device)
    return create_run(prepared, folder)


@contextmanager
def _recipe_of(
    source: Recipe | AnyPath | Frames, tables: Mapping[str, pd.DataFrame] | None
) -> Iterator[Recipe]:
    if not isinstance(source, Recipe | str | os.PathLike):
        if tables:
            raise InputError("tables", "They stand in for a recipe's files.", "Give a recipe.")
        with as_files(source) as (origin, names):
            yield check_recipe(guess_recipe(origin, names, Notes())).located(origin)
        return
    recipe = source if isinstance(source, Recipe) else load_recipe(source)
    if not tables:
        yield recipe
        return
    files = [normalised(name) for name in recipe.file_names()]
    with as_files(tables) as (origin, names):
        for name in names:
            if name not in files:
                raise InputError(name, "The recipe names no such file.", offer(name, files))
        assert not isinstance(origin, Path)
        yield recipe.located(places_of(recipe.origin, files) | dict(origin))


def _with_settings(recipe: Recipe, settings: Mapping[str, object]) -> Recipe:
    if not settings:
        return recipe
    content = recipe.as_dict()
    for key, value in settings.items():
        put(content, ["settings", *setting_path(key)], value)
    return check_recipe(content, "settings").located(recipe.origin)
