"""`train` of the Python API, whose first steps the command line shares."""

import os
from pathlib import Path

from ..learning.devices import likely_device, pick_device
from ..preparation import prepare
from ..recipes.recipe import Recipe, load_recipe
from .create import check_vacant, create_run
from .refitting import create_refitted
from .run import Run
from .train import claim_run, train_run

AnyPath = str | os.PathLike[str]


def train(recipe: Recipe | AnyPath, out: AnyPath | None = None, device: str = "auto") -> Run:
    """Train a recipe, or the one at a path. `out` is the run's folder; else the workspace's."""
    run = new_run(recipe if isinstance(recipe, Recipe) else load_recipe(recipe), out, device)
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
