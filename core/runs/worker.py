"""The detached process that trains one run: `python -m core.runs.worker RUN DEVICE`."""

import contextlib
import os
import sys

from filelock import FileLock, Timeout

from ..learning.devices import likely_device
from .execution import execute, holding
from .run import open_run
from .storage import workspace


def main(folder: str, device: str) -> None:
    run = open_run(folder)
    with holding(run):
        # The starter waits for this line, then closes the pipe; later output goes to the log.
        with contextlib.suppress(OSError):
            os.write(sys.stdout.fileno(), b"held\n")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        turn = FileLock(workspace("locks") / likely_device(device).replace(":", "-"))
        while not run.stop_file.exists():
            with contextlib.suppress(Timeout), turn.acquire(timeout=0.25):
                execute(run, device)
                return


if __name__ == "__main__":
    main(*sys.argv[1:])
