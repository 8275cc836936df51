"""Carrying a study out, on the local queue or on a cluster.

The app does so in a process of its own: `python -m core.studies.runner STUDY DEVICE SCHEDULER`.
"""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from ..garbage import collect_seldom
from ..jobs import cluster, queue
from ..jobs.processes import announce, spawn
from ..learning.devices import likely_device
from ..preparation import Prepared
from ..runs.create import create_run, new_folder
from ..runs.identity import finished_twins
from ..runs.load import prepared_from
from ..runs.run import Run
from ..workspace.locks import holding, recording_failure
from ..workspace.storage import beside, exclusively, rename, write_json, writing
from .conclusion import has_ended
from .search import next_round
from .study import Study, Trial

SECONDS_BETWEEN_LOOKS = 0.2


def start_study(study: Study, device: str = "auto", scheduler: str = "") -> None:
    likely_device(device)
    cluster.check_address(scheduler)
    with exclusively("studies"):
        if not study.is_active:
            spawn("studies.runner", [study.folder, device, scheduler], study.folder / "log")


@contextmanager
def claim_study(study: Study) -> Iterator[None]:
    """Take the study's lock, clear what an earlier attempt left, and record any failure."""
    busy = InputError(study.plan.title, "It is running already.", "Wait for it.")
    with holding(study.folder, busy):
        with writing(study.folder):
            study.stop_file.unlink(missing_ok=True)
            study.waiting_file.unlink(missing_ok=True)
            for key in ("ending", *(trial.key for trial in study.trials())):
                study.problem_file(key).unlink(missing_ok=True)
        with recording_failure(study.problem_file("ending"), "The study"):
            yield


def run_study(study: Study, device: str, scheduler: str, on_run: Callable[[], None]) -> None:
    """Do what is missing. `on_run` is called whenever a run has ended, or a wait begins."""
    prepared = prepared_from(study.base)

    def note_workers(workers: int) -> None:
        with writing(study.waiting_file):
            if workers:
                study.waiting_file.unlink(missing_ok=True)
            elif not study.waiting_file.exists():
                study.waiting_file.touch()
                on_run()

    def train(trials: list[Trial]) -> None:
        runs = _missing(study, trials, prepared)
        if scheduler:
            cluster.spread(runs, scheduler, device, study.stop_file.exists, on_run, note_workers)
        else:
            _queue(study, runs, device, on_run)

    if study.plan.search:
        _search(study, prepared, train)
    else:
        train(study.trials())


def _search(study: Study, prepared: Prepared, train: Callable[[list[Trial]], None]) -> None:
    """Round by round. The next is proposed only from whole results, so a stop changes nothing."""
    if len(study.trials()) == 1:
        next_round(study, prepared)
    trials = study.trials()
    while trials:
        train(trials)
        # A killed run gets one more chance. If it is too large, it must not end the search.
        states = {one["variant"]: one["state"] for one in study.outcomes()}
        killed = [trial for trial in trials if states[trial.variant] == "interrupted"]
        if killed:
            train(killed)
        outcomes = study.outcomes()[: len(study.trials())]
        if study.stop_file.exists() or not all(map(has_ended, outcomes)):
            return
        if not any(one["validation"] for one in outcomes):  # nothing to steer by
            return
        trials = next_round(study, prepared)


def _queue(study: Study, runs: Iterator[Run], device: str, on_run: Callable[[], None]) -> None:
    for run in runs:
        queue.resume(run, device)
        try:
            while run.is_active:
                if study.stop_file.exists():
                    run.stop()
                time.sleep(SECONDS_BETWEEN_LOOKS)
        except KeyboardInterrupt:
            run.stop()
            raise
        on_run()


def _missing(study: Study, trials: list[Trial], prepared: Prepared) -> Iterator[Run]:
    """Runs are made as they are needed, since each holds a copy of the data."""
    known = study.runs()
    seen = set()
    for trial in trials:
        if study.stop_file.exists():
            continue
        key = trial.key
        if key in seen:
            continue
        seen.add(key)
        try:
            with exclusively("start"):  # another study may have begun the same run meanwhile
                is_known = key in known and known[key].folder.exists()
                run = (known if is_known else study.runs()).get(key)
                if run is None:
                    run = _reused_or_new(study, trial, prepared)
                elif run.state != "finished":
                    run = _reused(study, trial, run) or run
        except InputError as problem:
            write_json(study.problem_file(key), {"message": str(problem)})
            continue
        if run.state != "finished":
            yield run


def _reused_or_new(study: Study, trial: Trial, prepared: Prepared) -> Run:
    """An identical run if there is one. A draft is made first, to resolve the settings."""
    folder = new_folder()
    draft = beside(folder)
    base = study.base.recipe.settings
    # A setting that is newer than the study stays as it was for the study's earlier runs.
    newer = base.model_dump(exclude=base.model_fields_set, exclude_none=True)
    if trial.model not in (None, study.base.about.model):
        newer = {}
    try:
        run = create_run(
            prepared.with_settings(newer | trial.settings, trial.model),
            draft / "run",
            name=f"{trial.variant}, seed {trial.seed}",
            trial=trial.key,
            **study.base.about.origin,
        )
        twin = _reused(study, trial, run)
        if twin:
            return twin
        with writing(folder):
            rename(run.folder, folder)
        return Run(folder.resolve())
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _reused(study: Study, trial: Trial, like: Run) -> Run | None:
    """Of several identical runs, the one that the study was started from; or else the first."""
    twins = finished_twins(like)
    source = study.base.about.original
    twin = min(twins, key=lambda run: run.id != source, default=None)
    if twin:
        study.reuse(trial.key, twin)
    return twin


def main(folder: str, device: str, scheduler: str) -> None:
    study = Study(Path(folder))
    with claim_study(study):
        announce()
        run_study(study, device, scheduler, lambda: None)


if __name__ == "__main__":
    collect_seldom()
    main(*sys.argv[1:])
