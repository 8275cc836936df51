"""A function in a process of its own, which need not import torch and PathLens again."""

import multiprocessing
import os
from pathlib import Path

from core.jobs import worker
from core.learning import loop

HAS_FORK_SERVER = "forkserver" in multiprocessing.get_all_start_methods()
PROCESSES = multiprocessing.get_context("forkserver" if HAS_FORK_SERVER else "spawn")
PROCESSES.set_forkserver_preload([__name__, "core.runs.train", "torch", "sklearn.linear_model"])


def exit_code_of(function, *arguments):
    process = PROCESSES.Process(
        target=_with_environment, args=(dict(os.environ), function, arguments)
    )
    process.start()
    process.join()
    return process.exitcode


def _with_environment(environment, function, arguments):
    os.environ.update(environment)
    function(*arguments)


def dying_worker(folder, name, turn):
    """Ends without any clean-up, halfway through its nth writing of a file."""
    write = Path.write_bytes
    written = []

    def write_or_die(path, content):
        if name in path.name:
            written.append(path)
        if len(written) == turn:
            write(path, content[: len(content) // 2])
            os._exit(9)
        return write(path, content)

    loop.SECONDS_BETWEEN_CHECKPOINTS = 0
    loop.SHARE_OF_CHECKPOINTS = float("inf")
    Path.write_bytes = write_or_die
    worker.main(folder, "cpu")
