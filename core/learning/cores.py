"""Giving each core a part of the work of its own."""

import re
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock, Thread
from typing import TypeVar

import torch
from threadpoolctl import ThreadpoolController

# More would mostly wait for each other's Python, and each holds a part in memory.
MOST_THREADS = 8
OPENMP_BY_THREAD = ["libgomp", "libiomp", "libomp"]  # their limit holds for one thread only
CPU = torch.device("cpu")
Part = TypeVar("Part")
Result = TypeVar("Result")


def cores_for(device: torch.device) -> int:
    """Within what torch has been allowed. One is enough to feed a GPU."""
    return min(torch.get_num_threads(), MOST_THREADS) if device.type == "cpu" else 1


def on_all_cores(
    work: Callable[[Part], Result], parts: Sequence[Part], device: torch.device = CPU
) -> Generator[Result, None, None]:
    """The results in the parts' order, without gradients. Close it to drop what is left.

    Torch alone shares out only its own large steps, and leaves the cores idle between them.
    """
    work = torch.no_grad()(work)
    if min(cores_for(device), len(parts)) < 2:
        yield from map(work, parts)
        return
    threads = torch.get_num_threads()
    pool = ThreadPoolExecutor(cores_for(device), initializer=_to_one_core, initargs=(threads,))
    with _BLAS.on_one_core():
        try:
            yield from pool.map(work, parts)
        finally:
            pool.shutdown(cancel_futures=True)


def _to_one_core(usual: int) -> None:
    """Keep this thread's torch to itself.

    One call of torch's own setter makes attention twice as slow on a CPU, for the rest of the
    process. So it is left to processes in which MKL has a number of its own, and ignores OpenMP.
    """
    torch.get_num_threads()  # torch sets a thread up on first use, which would undo the limit
    _libraries().select(prefix=OPENMP_BY_THREAD).limit(limits=1)
    if set(re.findall(r"_max_threads\(\) : (\d+)", torch.__config__.parallel_info())) == {"1"}:
        return
    torch.set_num_threads(1)
    # That is also what later threads would start with, unless another one sets it back.
    other = Thread(target=torch.set_num_threads, args=(usual,))
    other.start()
    other.join()


class _Blas:
    """NumPy's limit holds for the whole process, so the last pool to close lifts it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._pools = 0
        self._limit = ExitStack()

    @contextmanager
    def on_one_core(self) -> Iterator[None]:
        with self._lock:
            if not self._pools:
                self._limit.enter_context(_libraries().select(user_api="blas").limit(limits=1))
            self._pools += 1
        try:
            yield
        finally:
            with self._lock:
                self._pools -= 1
                if not self._pools:
                    self._limit.close()


_BLAS = _Blas()


@cache
def _libraries() -> ThreadpoolController:
    """Finding them takes milliseconds."""
    return ThreadpoolController()
