"""The detached process that trains one run: `python -m core.jobs.worker RUN DEVICE`."""

import contextlib
import sys

from filelock import FileLock, Timeout

from ..garbage import collect_seldom
from ..learning.devices import likely_device
from ..runs.run import open_run
from ..runs.train import claim_run, train_run
from ..workspace.storage import workspace
from .processes import announce


def main(folder: str, device: str) -> None:
    run = open_run(folder)
    with claim_run(run):
        announce()
        turn = FileLock(workspace("locks") / likely_device(device).replace(":", "-"))
        while not run.stop_file.exists():
            with contextlib.suppress(Timeout), turn.acquire(timeout=0.25):
                train_run(run, device, own_process=True)
                break
    if run.state == "finished" and not run.about.trial and "embeddings" in run.model.screens:
        from .projections import prepare_map

        prepare_map(run.array("embeddings"))


if __name__ == "__main__":
    collect_seldom()
    main(*sys.argv[1:])
