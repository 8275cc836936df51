"""The detached process that trains one run: `python -m core.runs.worker RUN DEVICE`."""

import contextlib
import sys

from filelock import FileLock, Timeout

from ..learning.devices import likely_device
from .execution import execute, holding
from .processes import announce
from .run import open_run
from .storage import workspace


def main(folder: str, device: str) -> None:
    run = open_run(folder)
    with holding(run):
        announce()
        turn = FileLock(workspace("locks") / likely_device(device).replace(":", "-"))
        while not run.stop_file.exists():
            with contextlib.suppress(Timeout), turn.acquire(timeout=0.25):
                execute(run, device)
                return


if __name__ == "__main__":
    main(*sys.argv[1:])
