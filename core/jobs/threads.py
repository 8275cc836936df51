"""How many threads a run takes on a Dask worker."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit


@contextmanager
def using_the_workers_cores() -> Iterator[None]:
    """Let torch use this worker's share of the cores. Dask would hold it to one thread."""
    import torch
    from threadpoolctl import threadpool_limits

    before = torch.get_num_threads()
    threads = _threads_of_this_worker() or before
    torch.set_num_threads(threads)
    try:
        with threadpool_limits(threads):
            yield
    finally:
        torch.set_num_threads(before)


def share_of_cores(worker: str, workers: Iterable[str], cores: int) -> int:
    """A worker's cores, if those of a machine share them equally. Workers are addresses."""
    machines = [urlsplit(address).hostname for address in {worker, *workers}]
    return max(cores // machines.count(urlsplit(worker).hostname), 1)


def usable_cores() -> int:
    """The physical cores, as torch counts them, within a container's or a batch job's limits."""
    import psutil  # type: ignore[import-untyped]
    from dask.system import CPU_COUNT

    return int(min(CPU_COUNT, psutil.cpu_count(logical=False) or CPU_COUNT))


def _threads_of_this_worker() -> int | None:
    import distributed

    try:
        worker = distributed.get_worker()
    except ValueError:  # this process is no worker
        return None
    asked = os.environ.get("OMP_NUM_THREADS", "")
    is_set_by_dask = bool(worker.nanny) and asked == "1"
    if asked.isdecimal() and int(asked) > 0 and not is_set_by_dask:
        return int(asked)
    workers = distributed.get_client().nthreads()
    return share_of_cores(worker.address, workers, usable_cores())
