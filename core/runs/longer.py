"""Going on from a run whose best epoch was its last, in a new run with more epochs."""

import re
from pathlib import Path

from ..errors import InputError
from ..recipes.recipe import with_overrides
from ..recipes.settings import fields_of
from ..wording import counted, shortened
from ..workspace.storage import reading, write_bytes
from .about import RUN_FORMAT
from .create import check_vacant, drafting, new_folder, now
from .frames import hand_on_frames
from .identity import digest
from .integrity import recipe_digest
from .run import Run, list_runs


def more_epochs(run: Run) -> int | None:
    """How many epochs to offer in all, if the run ended while it was still getting better."""
    if run.state != "finished":
        return None
    epochs = run.evaluation.epochs
    if run.evaluation.best_epoch < epochs:
        return None
    offered: int = min(2 * epochs, fields_of(type(run.recipe.settings))["epochs"]["maximum"])
    return offered if offered > epochs else None


def can_go_on(run: Run) -> bool:
    """Whether the run has kept a checkpoint. Finished runs of the first release have not."""
    return run.checkpoint_file.exists()


def check_can_go_on(run: Run, epochs: int) -> None:
    where = str(run.folder)
    state = run.state
    if state != "finished":
        remedy = "Wait for it." if run.is_active else "Resume it without --epochs first."
        raise InputError(where, f"This run is {state}, and has not finished.", remedy)
    results = run.evaluation
    if epochs <= results.epochs:
        what = f"This run has had {counted(results.epochs, 'epoch')} already."
        raise InputError("--epochs", what, "Give a larger number: it counts those too.")
    anew = f"Train its recipe from the start, with --set epochs={epochs}."
    if results.best_epoch < results.epochs:
        what = (
            f"Its best epoch was {results.best_epoch} of {results.epochs}, not the last, so it "
            "kept no checkpoint to go on from."
        )
        raise InputError(where, what, anew)
    if not can_go_on(run):
        what = "It has no checkpoint to go on from; an earlier release of PathLens kept none."
        raise InputError(where, what, anew)


def ties_of_longer(run: Run, epochs: int) -> dict[str, str | None]:
    """The fields of `About` that a longer run gets, whether it goes on or starts again."""
    own = re.sub(r"(^|, )up to [\d,]+ epochs$", "", run.about.name)  # from an earlier round
    name = ", ".join(filter(None, (shortened(own, 95), f"up to {epochs:,} epochs")))
    return run.about.origin | {"name": name, "original": run.id, "longer": _mark(run, epochs)}


def find_longer(run: Run, epochs: int) -> Run | None:
    """The workspace's run that was made for this already, as by another tab."""
    mark = _mark(run, epochs)
    return next((other for other in list_runs()[0] if other.about.longer == mark), None)


def create_longer(run: Run, epochs: int, folder: Path | None = None) -> Run:
    """A copy of the run as it stood before its test, with more epochs to do.

    Nothing is resolved anew, so the checkpoint fits whatever the presets have since become.
    """
    check_can_go_on(run, epochs)
    try:
        recipe = with_overrides(run.trained_recipe, [f"epochs={epochs}"])
    except InputError as problem:
        raise InputError("--epochs", problem.what, problem.remedy) from problem
    changed = ties_of_longer(run, epochs) | {
        "format": RUN_FORMAT,
        "created": now(),
        "fingerprint": _mark(run, epochs),
        "recipe_digest": recipe_digest(recipe.as_dict()),
        "given": run.about.given | {"epochs": epochs},
        "refit": None,
        "necessity": None,
        "trial": None,
    }
    folder = (folder or new_folder()).resolve()
    check_vacant(folder)
    parts = [*(run.folder / "data").glob("*"), run.checkpoint_file, run.progress_file]
    with drafting(folder) as draft:
        for path in filter(run.owns, parts):
            with reading(path):
                content = path.read_bytes()
            write_bytes(draft.folder / path.relative_to(run.folder), content)
        hand_on_frames(run, draft)
        write_bytes(draft.recipe_file, recipe.as_toml().encode())
        draft.describe(run.about.model_copy(update=changed))
    return Run(folder)


def _mark(run: Run, epochs: int) -> str:
    """A digest that identifies 'this run, continued to so many epochs'.

    The run's id alone will not do: outside the workspace, many folders have the same name.
    """
    about = run.about
    return digest([run.id, about.fingerprint, about.created.isoformat(), str(epochs)])
