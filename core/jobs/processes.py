"""Processes that outlive whoever started them."""

import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..workspace.storage import workspace, writing

FEW_CORES = 4
CORE = __name__.removesuffix(".jobs.processes")  # `pathlens.core` once installed


def spawn(module: str, arguments: Iterable[object], log_file: Path) -> None:
    """Run a module of `core`. Returns once it has called `announce`, or has ended."""
    detached: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        detached = {
            "creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        }
    needed = {"PATHLENS_HOME": str(workspace("runs").parent), "PYTHONUTF8": "1"}
    with writing(log_file), log_file.open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-u", "-m", f"{CORE}.{module}", *map(str, arguments)],
            cwd=Path(__file__).parents[__name__.count(".")],
            env=_threads() | os.environ | needed,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            **detached,
        )
    assert process.stdout is not None
    with process.stdout:
        process.stdout.readline()
    threading.Thread(target=process.wait, daemon=True).start()  # leaves no zombie behind


def announce() -> None:
    """Tell the starter that the lock is held. Later output goes to the log."""
    with contextlib.suppress(OSError):
        os.write(sys.stdout.fileno(), b"held\n")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())


def _threads() -> dict[str, str]:
    """Leave the app and the browser a core: threads that wait for a busy one run far slower."""
    cores = os.cpu_count() or 1
    return {"OMP_NUM_THREADS": str(max(cores - 1, 1))} if cores <= FEW_CORES else {}
