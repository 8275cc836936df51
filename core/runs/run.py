"""A run's folder. Its state is derived from its files and its lock, and from nothing else."""

import os
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from filelock import FileLock

from ..analysis.results import Results
from ..errors import InputError, Unreadable
from ..learning.predict_options import CategoryNames, PredictOptions, as_names
from ..models.model import AnyModel
from ..models.registry import MODELS
from ..recipes.naming import with_naming
from ..recipes.recipe import Recipe, check_recipe, later_options
from ..tasks.audiences import USUAL_COUNT
from ..wording import shortened, tag
from ..workspace.locks import LOCK_FILE, is_held, recorded_failure
from ..workspace.presenting import is_presenting
from ..workspace.storage import (
    Stamp,
    drafts_in,
    read_json,
    reading,
    stamp,
    workspace,
    write_json,
    writing,
)
from .about import RUN_FORMATS, About
from .integrity import check_unchanged
from .progress import Progress, append_event, read_progress

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from .given_files import Files
    from .predicting import Only

TITLE_LENGTH = 40  # in a label, so that a list has room for the model and the time
# The files that make up a run. Anything else in its folder is not touched, and not exported.
MEMBER = re.compile(
    r"(run|results|tested|failure)\.json|recipe\.toml|progress\.jsonl|frames/\d+"
    r"|(checkpoint|weights|arrays|frames|refit-weights|refit-arrays)\.safetensors|(data|results)/[a-z0-9_-]+\.parquet"
)
RENAMED = "renamed-"  # before the name of a table of the data: the same, with the later names
State = Literal["queued", "running", "finished", "stopped", "failed", "interrupted"]


class Run:
    """One training run. docs/recipes.md lists its public part."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.about_file = folder / "run.json"
        self.recipe_file = folder / "recipe.toml"
        self.progress_file = folder / "progress.jsonl"
        self.checkpoint_file = folder / "checkpoint.safetensors"
        self.weights_file = folder / "weights.safetensors"
        self.arrays_file = folder / "arrays.safetensors"
        self.refit_weights_file = folder / "refit-weights.safetensors"
        self.refit_arrays_file = folder / "refit-arrays.safetensors"
        self.frames_folder = folder / "frames"
        self.frames_file = folder / "frames.safetensors"
        self.results_file = folder / "results.json"
        self.tested_file = folder / "tested.json"
        self.failure_file = folder / "failure.json"
        self.stop_file = folder / "stop"
        self.log_file = folder / "worker.log"
        self._evaluation: tuple[Stamp, Results] | None = None

    @cached_property
    def about(self) -> About:
        content = read_json(self.about_file)
        if content.get("format") not in RUN_FORMATS:
            what = f"The run has format {content.get('format')}, which this PathLens does not know."
            raise InputError(str(self.folder), what, "Upgrade PathLens.")
        with reading(self.about_file):
            about = About.model_validate(content)
        if about.model not in MODELS:
            what = f"The run is of the model '{about.model}', which this PathLens does not know."
            raise InputError(str(self.folder), what, "Upgrade PathLens.")
        return about

    @property
    def label(self) -> str:
        """Its name, or else its data's title."""
        return self.about.name or self.about.title

    @property
    def model(self) -> AnyModel:
        return MODELS[self.about.model]

    @property
    def id(self) -> str:
        return self.folder.name

    @cached_property
    def full_label(self) -> str:
        """What tells it from other runs comes first, since a narrow list cuts the end off."""
        about = self.about
        title = shortened(about.title, TITLE_LENGTH)
        parts = about.name, title, self.model.name, f"{about.created:%d %b %H:%M}"
        return f"{tag(self.id)} {' · '.join(filter(None, parts))}"

    @property
    def is_trained(self) -> bool:
        """Whether it has results of at least one epoch, and is not being trained further."""
        return self.results_file.exists() and self.evaluation.epochs > 0 and not self.is_active

    @property
    def has_files_of_its_own(self) -> bool:
        """The updates of an earlier release did not add their files to the data set."""
        return bool(self.about.update) and not self.recipe.data.later

    @property
    def first_id(self) -> str:
        """Selections and what-ifs are tied to this, so that they outlive an export."""
        return self.about.first_id or self.id

    def describe(self, about: About) -> None:
        write_json(self.about_file, about.model_dump(mode="json"))
        for name in ("about", "full_label", "recipe"):
            vars(self).pop(name, None)

    @cached_property
    def recipe(self) -> Recipe:
        """With the names that things have now."""
        trained = self.trained_recipe
        names = self.about.names
        if names is None:
            return trained
        content = with_naming(trained.as_dict(), names.naming)
        content["settings"] |= names.settings
        return check_recipe(content, str(self.about_file)).located(trained.origin)

    @cached_property
    def trained_recipe(self) -> Recipe:
        about = self.about
        name = str(self.recipe_file)
        with reading(self.recipe_file):
            content = tomllib.loads(self.recipe_file.read_text(encoding="utf-8-sig"))
            check_unchanged(content, about.recipe_digest, about.model, about.given)
        return check_recipe(content, name).located(self.folder.absolute())

    @property
    def results(self) -> dict[str, Any]:
        """What `train --json` prints."""
        results = {"run": str(self.folder)} | self._read_results()[0]
        if self.about.names:
            results["notes"] = self.about.notes.warnings + self.about.notes.remarks
        return results

    @property
    def evaluation(self) -> Results:
        """The results, as their task's type."""
        now = stamp(self.results_file)
        if self._evaluation is None or self._evaluation[0] != now:
            self._evaluation = now, self._read_results()[1]
        return self._evaluation[1]

    def _read_results(self) -> tuple[dict[str, Any], Results]:
        if not self.results_file.exists():
            remedy = "Wait for it." if self.is_active else "Finish it with `resume`."
            raise InputError(
                str(self.folder), f"This run is {self.state}, and has no results.", remedy
            )
        content = read_json(self.results_file)
        with reading(self.results_file):
            tasks = [task for task in self.model.tasks if task.metric == content.get("metric")]
            if not tasks:
                raise ValueError("they are of another model than the run")
            return content, tasks[0].results.model_validate(content)

    @property
    def state(self) -> State:
        if self.is_active:
            return "queued" if self.progress().stage == "queued" else "running"
        if self.results_file.exists():
            return "stopped" if self.evaluation.stopped else "finished"
        if self.failure_file.exists():
            return "failed"
        return "stopped" if self.stop_file.exists() else "interrupted"

    @property
    def failure(self) -> str | None:
        return recorded_failure(self.failure_file)

    @property
    def is_active(self) -> bool:
        return is_held(self.folder)

    def lock(self) -> FileLock:
        return FileLock(self.folder / LOCK_FILE)

    def stop(self) -> None:
        with writing(self.stop_file):
            self.stop_file.touch()

    def owns(self, path: Path) -> bool:
        return bool(MEMBER.fullmatch(path.relative_to(self.folder).as_posix()))

    def half_written(self) -> list[Path]:
        """The drafts of its own files that a killed process has left."""
        folders = self.folder, self.frames_folder, self.folder / "data", self.folder / "results"
        drafts = (pair for folder in folders for pair in drafts_in(folder).items())
        return [draft for draft, meant in drafts if self.owns(meant)]

    def record(self, **event: Any) -> None:
        append_event(self.progress_file, event)

    def progress(self) -> Progress:
        return read_progress(self.progress_file)

    def table_file(self, group: Literal["data", "results"], name: str) -> Path:
        return self.folder / group / f"{name}.parquet"

    def table(self, group: Literal["data", "results"], name: str) -> "pd.DataFrame":
        import pandas as pd  # not at the top: a worker must start, and take its lock, at once

        path = self.table_file(group, name)
        with reading(path):
            return pd.read_parquet(path)

    def table_names(self, group: Literal["data", "results"]) -> list[str]:
        names = {path.stem for path in (self.folder / group).glob("*.parquet")}
        names |= set(self.evaluation.tables if group == "results" else ())  # none may be missing
        return sorted(names)

    def tables(self, group: Literal["data", "results"]) -> dict[str, "pd.DataFrame"]:
        return {name: self.table(group, name) for name in self.table_names(group)}

    def predict(
        self,
        files: "Files" = (),
        count: int = 10,
        only: "Only | None" = None,
        category: CategoryNames = None,
        new_only: bool = False,
        options: Mapping[str, object] | None = None,
        *,
        not_category: CategoryNames = None,
        again_only: bool = False,
        unsold: int = 0,
    ) -> "pd.DataFrame":
        """The table of the `predict` command. Its `attrs` say what the files brought."""
        from .predicting import predict

        wanted = PredictOptions(
            count,
            category=as_names(category),
            not_category=as_names(not_category),
            new_only=new_only,
            again_only=again_only,
            unsold=unsold,
        )
        return predict(self, files, wanted, only, later_options(options or {}))

    def audience(
        self,
        item: object,
        count: int = USUAL_COUNT,
        new_only: bool = False,
        files: "Files" = (),
        options: Mapping[str, object] | None = None,
    ) -> "pd.DataFrame":
        """The users who are likeliest to have an item soon. It is an id or a whole name."""
        from .questions.audience import audience

        return audience(self, item, count, new_only, files, options)

    def worth(
        self,
        item: object = None,
        count: int | None = None,
        new_only: bool = False,
        files: "Files" = (),
        options: Mapping[str, object] | None = None,
    ) -> "pd.DataFrame":
        """By the size of an audience, how many had the item in a held-out period."""
        from .questions.audience import worth

        return worth(self, item, count, new_only, files, options)

    def related(
        self,
        item: object,
        files: "Files" = (),
        count: int = 10,
        options: Mapping[str, object] | None = None,
    ) -> "pd.DataFrame":
        """The lists of the `related` command as one table, told apart by `relation`."""
        from .questions.related import related

        return related(self, item, files, count, options)

    def refit(self, out: str | os.PathLike[str] | None = None, device: str = "auto") -> "Run":
        """A new run with this one's test, and a second model that has learned from everything."""
        from .api import refit

        return refit(self, out, device)

    @property
    def embeddings(self) -> "pd.DataFrame":
        """A row for each item or node, by its id."""
        from .predicting import embeddings

        return embeddings(self)

    def array(self, name: str, refitted: bool = False) -> "np.ndarray":
        from safetensors import safe_open

        path = self.refit_arrays_file if refitted else self.arrays_file
        with reading(path), safe_open(path, "np") as file:
            found: np.ndarray = file.get_tensor(name)
            return found


def open_run(folder: str | os.PathLike[str]) -> Run:
    """Open a run's folder, from this computer or another."""
    run = Run(Path(folder).absolute())
    if not run.about_file.is_file():
        raise InputError(str(folder), "This is not a run's folder.", "Give the one `train` made.")
    _ = run.about  # says why, if it is damaged or too new
    return run


# By folder, the runs that have opened, each with the stamps that its files then had.
_opened: dict[tuple[str, str], tuple[list[Stamp], Run]] = {}


def find_run(wanted: str) -> Run | None:
    """The workspace's run with this id. If it is there but does not open, this says why."""
    home = workspace("runs")
    is_there = wanted in _ids(home)  # an id comes from a link, so it is never a path
    return _listed(home, wanted) if is_there else None


def list_runs() -> tuple[list[Run], list[Unreadable]]:
    """The workspace's runs, newest first, and what is wrong with those that do not open.

    A run is the same object for as long as its description, recipe and results are unchanged.
    """
    home = workspace("runs")
    runs = []
    problems = []
    for identity in sorted(_ids(home), reverse=True):
        try:
            runs.append(_listed(home, identity))
        except Unreadable as problem:
            problems.append(problem)
    return [run for run in runs if run], problems


def without_trials(runs: list[Run], kept: Run | None = None) -> list[Run]:
    """A study's dozens of runs would bury the others. They stay if there are no others."""
    if all(run.about.trial for run in runs):
        return runs
    return [run for run in runs if not run.about.trial or (kept and run.id == kept.id)]


def usual_run(runs: list[Run]) -> Run | None:
    """The one to open of these, which are newest first. A study's run only if there is no other."""
    return next(iter(without_trials(runs)), None)


def _ids(home: Path) -> list[str]:
    with suppress(OSError), os.scandir(home) as entries:
        return [one.name for one in entries if one.is_dir() and not one.name.startswith(".")]
    return []


def _listed(home: Path, identity: str) -> Run | None:
    key = str(home), identity
    try:
        if key not in _opened or _opened[key][0] != _stamps(_opened[key][1]):
            stamps = _stamps(Run(home / identity))  # first, in case a file changes meanwhile
            run = open_run(home / identity)
            _ = run.recipe
            if run.results_file.exists():
                _ = run.evaluation
            _opened[key] = stamps, run
        run = _opened[key][1]
        return run if not is_presenting() or run.state == "finished" else None
    except InputError as problem:
        raise Unreadable(home / identity, problem) from problem


def _stamps(run: Run) -> list[Stamp]:
    return [stamp(run.about_file), stamp(run.recipe_file), stamp(run.results_file)]
