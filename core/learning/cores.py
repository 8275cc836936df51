"""Giving each core a part of the work of its own."""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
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
) -> Iterator[Result]:
    """The results in the parts' order, without gradients. Closed early, it drops what is left.

    Torch alone shares out only its own large steps, and leaves the cores idle between them.
    """
    work = torch.no_grad()(work)
    if min(cores_for(device), len(parts)) < 2:
        yield from map(work, parts)
        return
    threads = torch.get_num_threads()
    was_set: list[bool] = []
    pool = ThreadPoolExecutor(cores_for(device), initializer=lambda: was_set.append(_to_one_core()))
    try:
        with _libraries().limit(limits=1, user_api="blas"):
            yield from pool.map(work, parts)
    finally:
        pool.shutdown(cancel_futures=True)
        if any(was_set):
            torch.set_num_threads(threads)  # or every later thread would start with one


def _to_one_core() -> bool:
    """Keep this thread's torch to itself. True if that took `torch.set_num_threads`.

    One call of that makes attention twice as slow on a CPU, for the rest of the process. So it is
    left to processes in which MKL has been given a number of its own, and does not follow OpenMP.
    """
    torch.get_num_threads()  # torch sets a thread up on first use, which would undo the limit
    _libraries().select(prefix=OPENMP_BY_THREAD).limit(limits=1)
    if set(re.findall(r"_max_threads\(\) : (\d+)", torch.__config__.parallel_info())) == {"1"}:
        return False
    torch.set_num_threads(1)
    return True


@cache
def _libraries() -> ThreadpoolController:
    """Finding them takes milliseconds."""
    return ThreadpoolController()
