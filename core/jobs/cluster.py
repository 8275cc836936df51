"""Training runs on an existing Dask cluster. A run travels as its exported file, both ways."""

import io
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..errors import InputError
from ..runs.archive import packed, unpack
from ..runs.run import Run, open_run
from ..runs.train import claim_run, train_run
from ..wording import counted
from .threads import using_the_workers_cores

CONNECT_SECONDS = 10
SECONDS_WITHOUT_WORKERS = 60
WAITING = "The scheduler has no worker. The study waits a minute for one."
# As text, since bytecode crashes another version of Python. A worker may have a checkout where the
# client has an installed copy, so it finds the package by itself.
ERRAND = """__import__("importlib").import_module(
    "pathlens.core.jobs.cluster"
    if __import__("importlib.util").util.find_spec("pathlens")
    else "core.jobs.cluster"
).train_packed(content, device)"""
# Torch's seed belongs to the process, so a worker's threads have to take turns.
_TURN = threading.Lock()


def check_address(address: str) -> None:
    if address and not re.fullmatch(r"((tcp|tls)://)?(\[[\w:]+\]|\w[\w.-]*):\d{1,5}", address):
        what = f"'{address}' is no scheduler's address."
        raise InputError("--scheduler", what, "Write it as tcp://HOST:8786.")
    if address and not find_spec("distributed"):
        raise InputError("--scheduler", "Dask is not installed.", "Run: pip install distributed")


def spread(
    runs: Iterator[Run],
    address: str,
    device: str,
    should_stop: Callable[[], bool],
    on_run: Callable[[], None],
    on_workers: Callable[[int], None],
) -> None:
    """Train the runs on the cluster's workers. Dask gives a lost worker's run to another."""
    import distributed

    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError, RuntimeError) as error:
        raise _unreachable(address) from error
    away: dict[Any, tuple[Run, ExitStack]] = {}
    staffed = time.monotonic()
    with client, ExitStack() as everything:
        while not should_stop():
            try:
                workers = len(client.nthreads())
            except OSError as error:
                raise _unreachable(address) from error
            on_workers(workers)
            staffed = time.monotonic() if workers else staffed
            if time.monotonic() - staffed > SECONDS_WITHOUT_WORKERS:
                what = f"The scheduler has had no worker for {SECONDS_WITHOUT_WORKERS} seconds."
                remedy = f"Run `dask worker {address}`, and start the study again: it goes on."
                raise InputError(address, what, remedy)
            room = workers + 1 - len(away)
            for run in islice((run for run in runs if not run.is_active), max(room, 0)):
                held = everything.enter_context(ExitStack())
                held.enter_context(claim_run(run))
                arguments = {"content": packed(run), "device": device}
                away[client.submit(eval, ERRAND, arguments, pure=False)] = run, held
            if not away:
                return
            with suppress(TimeoutError, distributed.client.FutureCancelledError):
                distributed.wait(list(away), timeout=1, return_when="FIRST_COMPLETED")
            for future in [future for future in away if future.done()]:
                run, held = away.pop(future)
                if future.cancelled():
                    raise _unreachable(address)
                with suppress(InputError), held:
                    error_there = future.exception()
                    if error_there:
                        raise _failure_there(address, error_there)
                    unpack(io.BytesIO(future.result()), run.folder, address, run.about_file.name)
                on_run()


def train_packed(content: bytes, device: str) -> bytes:
    """On a worker: train an exported run, and return it exported. It records its own failure."""
    with _TURN, TemporaryDirectory() as folder:
        unpack(io.BytesIO(content), Path(folder), "The run")
        run = open_run(folder)
        with suppress(Exception), claim_run(run), using_the_workers_cores():
            train_run(run, device, own_process=True)
        return packed(run)


def _failure_there(address: str, error: BaseException) -> InputError:
    import distributed

    if isinstance(error, distributed.KilledWorker):
        what = f"{counted(error.allowed_failures + 1, 'worker')} died while training this run."
        return InputError(address, what, "They may have too little memory: see their logs.")
    is_missing = isinstance(error, ImportError | AttributeError)
    remedy = "Install this version of PathLens on every worker." if is_missing else "See its log."
    return InputError(address, f"A worker could not train it: {error!r}.", remedy)


def _unreachable(address: str) -> InputError:
    remedy = "Check that it runs, and start the study again: it goes on where it was."
    return InputError(address, "The scheduler cannot be reached.", remedy)
