"""Giving each core a part of the work of its own."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

# More would mostly wait for each other's Python, and each holds a part in memory.
MOST_THREADS = 8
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
    pool = ThreadPoolExecutor(cores_for(device), initializer=torch.set_num_threads, initargs=(1,))
    try:
        yield from pool.map(work, parts)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)  # or every later thread would start with the pool's one
