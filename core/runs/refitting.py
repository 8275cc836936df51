"""A copy of a finished run that gets a second model, without training the first one again."""

from pathlib import Path

from ..errors import InputError
from ..models.model import Refits
from ..recipes.recipe import with_overrides
from ..wording import shortened
from ..workspace.storage import reading, write_bytes
from .about import RUN_FORMAT
from .create import check_vacant, drafting, new_folder, now
from .identity import digest
from .integrity import recipe_digest
from .run import Run, list_runs


def why_no_refit(run: Run) -> str | None:
    if run.state != "finished":
        return f"This run is {run.state}, and has not finished."
    if run.evaluation.refitted:
        return "This run has a second model already."
    if not isinstance(run.model, Refits) or not run.model.task_of(run.evaluation).held_out:
        return "This run has learned from all its data."
    return None


def find_refitted(run: Run) -> Run | None:
    """The workspace's run that was made for this already, as by another tab."""
    mark = _mark(run)
    return next((other for other in list_runs()[0] if other.about.refit == mark), None)


def create_refitted(run: Run, folder: Path | None = None) -> Run:
    """Its results wait in `tested_file` until the second model is trained."""
    obstacle = why_no_refit(run)
    if obstacle:
        raise InputError(str(run.folder), obstacle, "So there is nothing to refit.")
    recipe = with_overrides(run.trained_recipe, ["refit=true"])
    changed = {
        "format": RUN_FORMAT,
        "name": ", ".join(filter(None, (shortened(run.about.name, 95), "on everything"))),
        "created": now(),
        "original": run.id,
        "refit": _mark(run),
        "fingerprint": _mark(run),
        "recipe_digest": recipe_digest(recipe.as_dict()),
        "given": run.about.given | {"refit": True},
    }
    ties = dict.fromkeys(("longer", "necessity", "trial", "sample", "provenance", "first_id"))
    folder = (folder or new_folder()).resolve()
    check_vacant(folder)
    with drafting(folder) as draft:
        (draft.folder / "results").mkdir()
        for path in filter(run.owns, run.folder.rglob("*")):
            copy = draft.folder / path.relative_to(run.folder)
            if copy == draft.about_file or copy.parent == draft.frames_folder:
                continue
            with reading(path):
                content = path.read_bytes()
            write_bytes(draft.tested_file if path == run.results_file else copy, content)
        write_bytes(draft.recipe_file, recipe.as_toml().encode())
        draft.describe(run.about.model_copy(update=changed | ties))
    return Run(folder)


def _mark(run: Run) -> str:
    """The run's id alone will not do: outside the workspace, many folders have the same name."""
    return digest([run.id, run.about.fingerprint, run.about.created.isoformat(), "refit"])
