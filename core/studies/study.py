"""A study: many runs on one copy of the data.

Its folder holds the plan, and an untrained run with the data. Each trial is an ordinary run in the
workspace, found by a hash of its data and settings; so nothing is ever trained twice.
"""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from ..errors import InputError, Unreadable
from ..learning.stages import FITTING
from ..models.registry import alternatives
from ..preparation import Prepared
from ..runs.create import create_run
from ..runs.identity import data_digest, digest
from ..runs.run import Run, list_runs, open_run
from ..wording import tag
from ..workspace.locks import is_held, recorded_failure
from ..workspace.storage import (
    beside,
    exclusively,
    read_json,
    reading,
    rename,
    workspace,
    write_json,
    writing,
)
from ..workspace.trash import Deleted, move_to_trash
from . import variants
from .space import Space
from .variants import Variant

KILLED = "Its worker was killed, perhaps for lack of memory. Start the study again to resume it."


class Trial(Variant):
    key: str


class Search(BaseModel):
    runs: int = Field(ge=2, le=variants.MOST_RUNS)
    space: Space
    start: dict[str, Any]  # the space's settings as given


class _Proposed(BaseModel):
    trials: list[Trial]


class Plan(BaseModel):
    format: Literal[1] = 1
    title: str
    created: datetime
    trials: list[Trial]  # of a search, only the first
    search: Search | None = None

    @property
    def compares_models(self) -> bool:
        return any(trial.model for trial in self.trials)


@dataclass(frozen=True)
class Study:
    folder: Path

    @cached_property
    def plan(self) -> Plan:
        path = self.folder / "study.json"
        with reading(path):
            return Plan.model_validate(read_json(path))

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def label(self) -> str:
        return f"{tag(self.id)} {self.plan.title} · {self.plan.created:%d %b %H:%M}"

    @cached_property
    def base(self) -> Run:
        return open_run(self.folder / "base")

    @property
    def is_active(self) -> bool:
        return is_held(self.folder)

    @property
    def stop_file(self) -> Path:
        return self.folder / "stop"

    @property
    def waiting_file(self) -> Path:
        """It is there while the study's scheduler has no worker."""
        return self.folder / "waiting"

    def problem_file(self, key: str) -> Path:
        """Why a trial got no run; or, for the key "ending", why the study ended."""
        return self.folder / f"{key}.json"

    def problem(self, key: str = "ending") -> str | None:
        return recorded_failure(self.problem_file(key))

    def trials(self) -> list[Trial]:
        """The plan's, and those that a search has proposed so far."""
        path = self.folder / "proposed.json"
        if not path.exists():
            return self.plan.trials
        with reading(path):
            return self.plan.trials + _Proposed.model_validate(read_json(path)).trials

    def add_trials(self, trials: list[Trial]) -> None:
        """The caller has claimed the study."""
        proposed = _Proposed(trials=self.trials()[len(self.plan.trials) :] + trials)
        write_json(self.folder / "proposed.json", proposed.model_dump(mode="json"))

    def runs(self) -> dict[str, Run]:
        """By trial key: the runs that studies have made, and those that this one reuses."""
        by_id = {run.id: run for run in reversed(list_runs()[0])}
        made = {run.about.trial: run for run in by_id.values() if run.about.trial}
        return made | {key: by_id[one] for key, one in self.reused().items() if one in by_id}

    def reuse(self, key: str, run: Run) -> None:
        """Note an existing run as a trial's, without changing it. The study must be claimed."""
        write_json(self.folder / "reused.json", self.reused() | {key: run.id})

    def reused(self) -> dict[str, str]:
        """By trial key, the id of a run that was there already."""
        path = self.folder / "reused.json"
        return {key: str(one) for key, one in read_json(path).items()} if path.exists() else {}

    def outcomes(self) -> list[dict[str, Any]]:
        """For each trial: its run, its state, and its metrics or its error.

        A trial that a search has yet to propose is waiting, and has no settings.
        """
        runs = self.runs()
        rows = []
        is_active = self.is_active
        for trial in self.trials():
            run = runs.get(trial.key)
            error = run.failure if run else self.problem(trial.key)
            state = run.state if run else "failed" if error else "waiting"
            # For a moment, a run that is about to be started looks interrupted too.
            if run and state == "interrupted" and (run.progress_file.exists() or not is_active):
                error = KILLED
            results = run.results if run and state == "finished" else {}
            rows.append(
                trial.model_dump(exclude={"key"})
                | {"run": run and str(run.folder), "state": state, "error": error}
                | {key: results.get(key) for key in ("metric", "test_set", "validation", "test")}
                | {"seconds": results.get("seconds")}
                | {"training_seconds": _training_seconds(results) if results else None}
            )
        for place in range(len(rows), self.plan.search.runs if self.plan.search else 0):
            known = {"variant": variants.try_name(place), "seed": rows[0]["seed"]}
            rows.append(dict.fromkeys(rows[0]) | known | {"state": "waiting"})
        return rows

    def stop(self) -> None:
        with writing(self.stop_file):
            self.stop_file.touch()

    def delete(self) -> Deleted:
        """Delete the study, but not its runs."""
        with exclusively("studies"):
            if self.is_active:
                raise InputError(self.plan.title, "It is still running.", "Stop it first.")
            return move_to_trash("study", self.folder, self.label)


def plan_study(
    prepared: Prepared,
    vary: Iterable[str] = (),
    seeds: int = 1,
    ablation: bool = False,
    **origin: str | None,
) -> Study:
    """The same data and the same plan give the same study, with whatever it has done.

    `origin` is its runs' `About.origin`.
    """
    given = prepared.recipe.as_dict().get("settings", {})
    grid, all_seeds = variants.grid_and_seeds(vary, seeds, prepared.recipe.settings)
    cells = variants.grid_variants(grid)
    planned = []
    varied = {key.partition(".")[0] for key in grid}
    for seed in all_seeds:
        seeded = given | {"seed": seed}
        rows = variants.ablations(prepared.with_settings(seeded)) if ablation else {"": ({}, None)}
        for (row, (first, point)), (cell, second) in product(rows.items(), cells.items()):
            if not varied & set(first):
                name = ", ".join(filter(None, (row, cell))) or variants.BASE
                settings = variants.changed(seeded, first | second)
                place = point.model_copy(update={"line": cell or point.line}) if point else None
                planned.append(Variant(variant=name, seed=seed, settings=settings, point=place))
        variants.check_size(len(planned))
    subjects = ["ablation", *grid] if ablation else list(grid)
    kind = ", ".join(subjects) or "seeds"
    return store_study(prepared, planned, kind, origin)


def store_study(
    prepared: Prepared,
    planned: list[Variant],
    kind: str,
    origin: dict[str, str | None],
    search: Search | None = None,
) -> Study:
    variations = [prepared.with_settings(one.settings, one.model) for one in planned]
    with exclusively("studies"):
        draft = beside(workspace("studies") / "study")
        try:
            base = _first_trainable([prepared, *variations], draft / "base", origin)
            data = data_digest(base)
            keys = [trial_key(data, one) for one in variations]
            trials = [Trial(**dict(one), key=key) for one, key in zip(planned, keys, strict=True)]
            parts = [trial.variant + trial.key for trial in trials]
            parts += [search.model_dump_json()] if search else []
            study = Study(workspace("studies") / digest(parts))
            if not study.folder.exists():
                title = f"{base.about.title}: {kind}"
                plan = Plan(title=title, created=base.about.created, trials=trials, search=search)
                write_json(draft / "study.json", plan.model_dump(mode="json"))
                with writing(study.folder):
                    rename(draft, study.folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return study


def trial_key(data: str, prepared: Prepared) -> str:
    """`data` is the `data_digest` of its data."""
    model = prepared.recipe.model
    # Stored keys name no model: each task had only its first.
    named = [] if model == next(iter(alternatives(model))) else [model]
    return digest([data, prepared.settings().model_dump_json(), *named])


def list_studies() -> tuple[list[Study], list[Unreadable]]:
    """Newest first, and what is wrong with those that do not open."""
    found = []
    problems = []
    for study in map(Study, workspace("studies").glob("[!.]*/")):
        try:
            found.append((study.plan.created.timestamp(), study))
        except InputError as problem:
            problems.append(Unreadable(study.folder, problem))
    return [study for _, study in sorted(found, key=lambda pair: -pair[0])], problems


def _first_trainable(choices: list[Prepared], folder: Path, origin: dict[str, str | None]) -> Run:
    for prepared in choices[:-1]:
        with suppress(InputError):
            return create_run(prepared, folder, **origin)
    return create_run(choices[-1], folder, **origin)


def _training_seconds(results: dict[str, Any]) -> float:
    """Without the test and the judging of structures, which only some models have."""
    stages = results.get("stages")
    if not stages:
        return float(results["epochs"] * (results["seconds_per_epoch"] or 0))
    return float(sum(stages.get(name, 0) for name in FITTING))
