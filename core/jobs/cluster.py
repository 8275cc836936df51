"""Training runs on an existing Dask cluster. A run travels as its exported file, both ways."""

import io
import re
import threading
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

CONNECT_SECONDS = 10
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
) -> None:
    """Dask itself gives a lost worker's run to another."""
    import distributed

    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError, RuntimeError) as error:
        raise _unreachable(address) from error
    away: dict[Any, tuple[Run, ExitStack]] = {}
    with client, ExitStack() as everything:
        while not should_stop():
            try:
                room = len(client.nthreads()) + 1 - len(away)
            except OSError as error:
                raise _unreachable(address) from error
            for run in islice((run for run in runs if not run.is_active), max(room, 0)):
                held = everything.enter_context(ExitStack())
                held.enter_context(claim_run(run))
                away[client.submit(_errand(), packed(run), device, pure=False)] = run, held
            if not away:
                return
            with suppress(TimeoutError, distributed.client.FutureCancelledError):
                distributed.wait(list(away), timeout=1, return_when="FIRST_COMPLETED")
            for future in [future for future in away if future.done()]:
                run, held = away.pop(future)
                if future.cancelled():
                    raise _unreachable(address)
                with suppress(InputError), held:
                    if error_there := future.exception():
                        what = f"The cluster could not train it: {error_there!r}."
                        raise InputError(address, what, "Is PathLens installed on every worker?")
                    unpack(io.BytesIO(future.result()), run.folder, address, run.about_file.name)
                on_run()


def train_packed(content: bytes, device: str) -> bytes:
    """What a worker does. A failure comes back inside the run, as it would be recorded here."""
    with _TURN, TemporaryDirectory() as folder:
        unpack(io.BytesIO(content), Path(folder), "The run")
        run = open_run(folder)
        with suppress(Exception), claim_run(run):
            train_run(run, device, own_process=True)
        return packed(run)


def _errand() -> Callable[[bytes, str], bytes]:
    """An inner function travels as code, so a checkout and an installed copy can work together."""

    def train(content: bytes, device: str) -> bytes:
        from importlib import import_module, util

        package = "pathlens.core" if util.find_spec("pathlens") else "core"
        return bytes(import_module(f"{package}.jobs.cluster").train_packed(content, device))

    return train


def _unreachable(address: str) -> InputError:
    remedy = "Check that it runs, and start the study again: it goes on where it was."
    return InputError(address, "The scheduler cannot be reached.", remedy)
