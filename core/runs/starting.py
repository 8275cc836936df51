"""Starting runs in workers that outlive whoever started them."""

import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..learning.devices import likely_device
from .creation import create_run, fingerprint
from .execution import check_resumable
from .models import Prepared
from .run import Run, list_runs
from .storage import workspace

FEW_CORES = 4


def start(prepared: Prepared, device: str = "auto", dataset: str | None = None) -> Run:
    """Start a run, unless the very same one is under way, as after a double click."""
    likely_device(device)
    with FileLock(workspace("locks") / "start"):
        wanted = fingerprint(prepared.recipe)
        for run in list_runs()[0]:
            if run.about["fingerprint"] == wanted and run.is_active:
                return run
        run = create_run(prepared, dataset=dataset)
        _spawn(run, device)
        return run


def resume(run: Run, device: str = "auto") -> None:
    with FileLock(workspace("locks") / "start"):
        if not run.is_active:
            check_resumable(run)
            _spawn(run, device)


def _spawn(run: Run, device: str) -> None:
    """Returns once the worker holds the run's lock."""
    root = Path(__file__).parents[__name__.count(".")]
    detached: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        detached = {
            "creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        }
    with run.log_file.open("ab") as log:
        worker = subprocess.Popen(
            [sys.executable, "-m", f"{__package__}.worker", str(run.folder), device],
            cwd=root,
            env=_threads() | os.environ | {"PATHLENS_HOME": str(workspace("runs").parent)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            **detached,
        )
    assert worker.stdout is not None
    with worker.stdout:
        worker.stdout.readline()
    threading.Thread(target=worker.wait, daemon=True).start()  # leaves no zombie behind


def _threads() -> dict[str, str]:
    """Leave the app and the browser a core: threads that wait for a busy one run far slower."""
    cores = os.cpu_count() or 1
    return {"OMP_NUM_THREADS": str(max(cores - 1, 1))} if cores <= FEW_CORES else {}
