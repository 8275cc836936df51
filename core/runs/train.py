"""Training a run in this process. The caller holds the run's lock."""

import hashlib
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from filelock import Timeout

from ..errors import InputError
from ..learning.devices import device_name, pick_device
from ..workspace.storage import cannot_write, reading, write_bytes, write_json, writing
from .run import Run

OnEpoch = Callable[[dict[str, Any]], None]


@contextmanager
def holding(run: Run) -> Iterator[None]:
    """Take the run's lock, clear what an earlier attempt left, and record any failure."""
    try:
        lock = run.lock().acquire(timeout=2)
    except Timeout:
        raise InputError(str(run.folder), "It is being trained already.", "Wait for it.") from None
    except OSError as error:
        raise cannot_write(run.folder, error) from error
    with lock:
        check_resumable(run)
        run.record(stage="queued")  # first, so that on a full disk nothing is removed
        for leftover in (run.stop_file, run.failure_file, *run.half_written()):
            leftover.unlink(missing_ok=True)
        try:
            yield
        except Exception as error:
            problem = _explained(error)
            message = str(problem or f"Training failed unexpectedly: {error!r}")
            with suppress(InputError):  # on a full disk, the run shows as interrupted
                write_json(run.failure_file, {"message": message})
            if problem is None or problem is error:
                raise
            raise problem from error


def execute(run: Run, device_wanted: str, on_epoch: OnEpoch = lambda record: None) -> None:
    started = time.perf_counter()
    run.record(stage="preparing")

    import safetensors.numpy
    import torch

    from ..learning.checkpoint import Checkpoint, weights_as_bytes
    from ..learning.loop import Hooks, fit
    from . import frames
    from .load import make_task, stored_problem

    device = pick_device(device_wanted)
    task = make_task(stored_problem(run), device)
    state = Checkpoint()
    if run.checkpoint_file.exists():
        with reading(run.checkpoint_file):
            state = Checkpoint.from_bytes(run.checkpoint_file.read_bytes())
    about = {"device": device_name(device), "metric": task.metric}
    run.record(stage="training", after_epoch=state.epoch, baselines=task.baselines(), **about)

    started -= _seconds_of_earlier_legs(run)

    def report(record: dict[str, Any]) -> None:
        if record["epoch"] in frames.EPOCHS:
            with torch.no_grad():
                frames.keep_frame(run, record["epoch"], task.embeddings())
        run.record(**record)
        on_epoch(record)

    def save(checkpoint: Checkpoint) -> None:
        write_bytes(run.checkpoint_file, checkpoint.as_bytes())

    fitted = fit(task, run.recipe.settings, Hooks(report, save, run.stop_file.exists), state)
    run.record(stage="evaluating")
    with writing(run.folder):  # a stopped run has kept its results until now
        run.results_file.unlink(missing_ok=True)
        (run.folder / "results").mkdir(exist_ok=True)
    write_bytes(run.weights_file, weights_as_bytes(task.module.state_dict()))
    with torch.no_grad():
        outcome = task.outcome()
    arrays = outcome.arrays | frames.projected_frames(run, fitted.best_epoch, outcome.embeddings)
    write_bytes(
        run.arrays_file, safetensors.numpy.save(arrays | {"embeddings": outcome.embeddings})
    )
    for name, table in outcome.tables.items():
        write_bytes(run.table_file("results", name), table.to_parquet(index=False))
    seconds = [epoch["seconds"] for epoch in run.progress().epochs]
    timing = {
        "seconds_per_epoch": statistics.fmean(seconds) if seconds else None,
        "seconds": time.perf_counter() - started,
    }
    notes = {
        "notes": run.about.notes.warnings + run.about.notes.remarks,
        "tables": [*outcome.tables],
    }
    about["test_set"] = hashlib.sha256(
        outcome.tables["tally"]["case"].to_numpy().tobytes()
    ).hexdigest()[:16]
    write_json(run.results_file, vars(fitted) | timing | about | outcome.summary | notes)
    if not fitted.stopped:
        run.checkpoint_file.unlink(missing_ok=True)
        frames.drop_frames(run)


def check_resumable(run: Run) -> None:
    if run.results_file.exists() and not run.results["stopped"]:
        raise InputError(str(run.folder), "This run has finished.", "Start a new one.")


def _seconds_of_earlier_legs(run: Run) -> float:
    """A stopped leg has left its whole time, and an interrupted one that of its epochs."""
    stopped = run.results if run.results_file.exists() else {"seconds": 0, "epochs": 0}
    later = run.progress().epochs[stopped["epochs"] :]
    return float(stopped["seconds"] + sum(epoch["elapsed"] for epoch in later))


def _explained(error: Exception) -> InputError | None:
    if isinstance(error, InputError):
        return error
    said = str(error).lower()
    if isinstance(error, MemoryError) or "out of memory" in said or "can't allocate" in said:
        return InputError(
            "Training", "Memory ran out.", "Lower dim or batch_size, or use less data."
        )
    return None
