"""Training a run in this process, from its checkpoint to its results.

Torch is imported late, since a worker takes its run's lock at once and may then wait for hours.
"""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from ..errors import InputError
from ..learning.devices import device_name, pick_device
from ..learning.memory import is_out_of_memory, reusing_memory
from ..learning.stages import Moment, Stopwatch, stage, timing
from ..workspace import locks
from ..workspace.storage import read_json, reading, write_bytes, write_json, writing
from .run import Run

if TYPE_CHECKING:
    from ..learning.checkpoint import Checkpoint
    from ..learning.loop import Fit, Hooks
    from ..learning.trainable import Outcome, Refittable, Trainable

OnEpoch = Callable[[dict[str, Any]], None]


class _StoppedEarly(BaseException):
    """Before there is a model to test. No library on the way may take it for an error."""


@contextmanager
def claim_run(run: Run) -> Iterator[None]:
    """Take the run's lock, clear what an earlier attempt left, and record any failure."""
    busy = InputError(str(run.folder), "It is being trained already.", "Wait for it.")
    with locks.holding(run.folder, busy):
        check_resumable(run)
        run.record(stage="queued")  # first, so that on a full disk nothing is removed
        for leftover in (run.stop_file, run.failure_file, *run.half_written()):
            leftover.unlink(missing_ok=True)
        with locks.recording_failure(run.failure_file, "Training"), _advising_on_memory():
            yield


def check_resumable(run: Run) -> None:
    if run.results_file.exists() and not run.evaluation.stopped:
        raise InputError(str(run.folder), "This run has finished.", "Start a new one.")


def train_run(
    run: Run,
    device_wanted: str,
    on_epoch: OnEpoch = lambda record: None,
    own_process: bool = False,
    on_moment: Callable[[Moment], None] = lambda moment: None,
) -> None:
    """Train, test and store a run, which the caller has claimed.

    `own_process` says that PathLens owns the process, and so may tune its memory allocator.
    """

    def report(moment: Moment) -> None:
        run.record(moment=vars(moment), at=time.time())
        on_moment(moment)
        if moment.stage in ("download", "encoding") and run.stop_file.exists():
            raise _StoppedEarly

    with suppress(_StoppedEarly), timing(report) as stopwatch:
        if run.tested_file.exists():
            _refit_tested(run, device_wanted, on_epoch, own_process, stopwatch)
        else:
            _train_and_test(run, device_wanted, on_epoch, own_process, stopwatch)


def _train_and_test(
    run: Run, device_wanted: str, on_epoch: OnEpoch, own_process: bool, stopwatch: Stopwatch
) -> None:
    run.record(stage="preparing")
    with stage("loading"):
        from ..learning.loop import fit
        from . import frames
        from .load import stored_problem
        from .meaning import lacks_meanings, store_meanings

        device = pick_device(device_wanted)
        problem = stored_problem(run, as_trained=True)
        if lacks_meanings(run):
            store_meanings(run, problem, str(device))
            problem = stored_problem(run, as_trained=True)
        state = _checkpoint(run)
    with stage("setup"):
        task = run.model.make_trainable(problem, device)
    with stage("baselines"):
        baselines = task.baselines()
    setup = {"device": device_name(device), "metric": task.metric}
    run.record(stage="training", after_epoch=state.epoch, baselines=baselines, **setup)
    stopwatch.add(_stages_of_earlier_legs(run))
    memory = _memory(task, own_process)
    with stage("training"), memory():
        fitted = fit(task, run.recipe.settings, _hooks(run, task, on_epoch), state)

    run.record(stage="evaluating")
    with stage("test"), memory():
        outcome = _evaluate(run, task, fitted)
    is_refitted = run.recipe.settings.refit and not fitted.stopped
    if is_refitted:
        run.record(stage="refitting")
        with stage("refit"), memory():
            is_refitted = _refit(run, cast("Refittable", task), fitted.best_epoch, on_epoch)
        fitted = replace(fitted, stopped=not is_refitted)
    outcome.summary["refitted"] = is_refitted
    # A run that was still getting better keeps what a longer one needs in order to go on.
    may_go_on = not fitted.stopped and fitted.best_epoch == fitted.epochs
    if may_go_on:
        frames.shelve_frames(run)
    write_json(run.results_file, _results(run, fitted, outcome, setup, stopwatch.seconds()))
    if not fitted.stopped:
        frames.drop_frames(run)
        if not may_go_on:
            run.checkpoint_file.unlink(missing_ok=True)


def _refit_tested(
    run: Run, device_wanted: str, on_epoch: OnEpoch, own_process: bool, stopwatch: Stopwatch
) -> None:
    """Give a copy of a finished run its second model. Stopped, it stays without results."""
    run.record(stage="preparing")
    results = read_json(run.tested_file)
    stopwatch.add(results.get("stages") or {"earlier": results["seconds"]})
    with stage("loading"):
        from .load import stored_problem, tested_trainable

        device = pick_device(device_wanted)
        problem = stored_problem(run, as_trained=True)
    with stage("setup"):
        task = tested_trainable(run, problem, device)
    run.record(stage="refitting")
    with stage("refit"), _memory(task, own_process)():
        if not _refit(run, task, results["best_epoch"], on_epoch):
            return
    stages = stopwatch.seconds()
    results |= {"refitted": True, "stages": stages, "seconds": sum(stages.values())}
    write_json(run.results_file, results)
    run.tested_file.unlink()


def _memory(task: "Trainable", own_process: bool) -> Callable[[], AbstractContextManager[None]]:
    """Memory that is kept for reuse scatters, by up to half of what is in use."""
    return reusing_memory if own_process and not task.fills_memory else nullcontext


def _checkpoint(run: Run) -> "Checkpoint":
    from ..learning.checkpoint import Checkpoint

    if not run.checkpoint_file.exists():
        return Checkpoint()
    with reading(run.checkpoint_file):
        return Checkpoint.from_bytes(run.checkpoint_file.read_bytes())


def _hooks(run: Run, task: "Trainable", on_epoch: OnEpoch) -> "Hooks":
    import torch

    from ..learning.loop import Hooks
    from . import frames

    def report(record: dict[str, Any]) -> None:
        if record["epoch"] in frames.EPOCHS:
            with stage("saving"), torch.no_grad():
                embeddings = task.embeddings()
                if len(embeddings):
                    frames.keep_frame(run, record["epoch"], embeddings)
        run.record(**record)
        on_epoch(record)

    def save(checkpoint: "Checkpoint") -> None:
        with stage("saving"):
            write_bytes(run.checkpoint_file, checkpoint.as_bytes())

    return Hooks(report, save, run.stop_file.exists)


def _evaluate(run: Run, task: "Trainable", fitted: "Fit") -> "Outcome":
    """Test the best weights, and store them with their arrays and tables."""
    import safetensors.numpy
    import torch

    from ..learning.checkpoint import weights_as_bytes
    from .frames import projected_frames

    with writing(run.folder):  # a stopped run has kept its results until now
        run.results_file.unlink(missing_ok=True)
        (run.folder / "results").mkdir(exist_ok=True)
    with stage("saving"):
        write_bytes(run.weights_file, weights_as_bytes(task.module.state_dict()))
    with torch.no_grad():
        outcome = task.outcome()
    with stage("saving"):
        arrays = outcome.arrays | {"embeddings": outcome.embeddings}
        if len(outcome.embeddings):
            arrays |= projected_frames(run, fitted.best_epoch, outcome.embeddings)
        write_bytes(run.arrays_file, safetensors.numpy.save(arrays))
        for name, table in outcome.tables.items():
            write_bytes(run.table_file("results", name), table.to_parquet(index=False))
    return outcome


def _refit(run: Run, tested: "Refittable", epochs: int, on_epoch: OnEpoch) -> bool:
    """Train a second model on everything, and store it. False if it was stopped."""
    import safetensors.numpy
    import torch

    from ..learning.checkpoint import weights_as_bytes
    from ..learning.loop import Hooks, refit

    def report(record: dict[str, Any]) -> None:
        run.record(stage="refitting", refitted=record["refitted"])
        on_epoch(record)

    with stage("setup"):
        task = tested.on_everything()
    if not refit(
        task, run.recipe.settings, epochs, Hooks(report, should_stop=run.stop_file.exists)
    ):
        return False
    with stage("saving"), torch.no_grad():
        write_bytes(run.refit_weights_file, weights_as_bytes(task.module.state_dict()))
        write_bytes(run.refit_arrays_file, safetensors.numpy.save(task.answering_arrays(tested)))
    return True


def _results(
    run: Run, fitted: "Fit", outcome: "Outcome", setup: dict[str, str], stages: dict[str, float]
) -> dict[str, Any]:
    epoch_seconds = [epoch["seconds"] for epoch in run.progress().epochs]
    update = run.about.update
    about_update = {"update": update.model_dump(exclude={"files"})} if update else {}
    return {
        **vars(fitted),
        "seconds_per_epoch": statistics.fmean(epoch_seconds) if epoch_seconds else None,
        "seconds": sum(stages.values()),
        **setup,
        **outcome.summary,
        **about_update,
        "notes": run.about.notes.warnings + run.about.notes.remarks,
        "tables": list(outcome.tables),
        "stages": stages,
    }


def _stages_of_earlier_legs(run: Run) -> dict[str, float]:
    """The time spent before this resume.

    A stopped attempt has recorded its whole time; an interrupted one only that of its epochs.
    """
    seconds: defaultdict[str, float] = defaultdict(float)
    epochs = 0
    if run.results_file.exists():
        results = run.evaluation
        seconds.update(results.stages or {"earlier": results.seconds})
        epochs = results.epochs
    for epoch in run.progress().epochs[epochs:]:
        seconds["training"] += epoch["seconds"]
        seconds["validation"] += max(epoch["elapsed"] - epoch["seconds"], 0)
    return seconds


@contextmanager
def _advising_on_memory() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if is_out_of_memory(error):
            remedy = "Lower dim or batch_size, or use less data."
            raise InputError("Training", "Memory ran out.", remedy) from error
        raise
