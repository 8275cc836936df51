"""Keeping freed memory for the next training step, and telling when it has run out."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

M_TRIM_THRESHOLD = -1
M_MMAP_MAX = -4
USUAL_TRIM_BYTES = 2**26
USUAL_MAPPINGS = 65_536
# Torch passes most of these on as a plain RuntimeError, in each library's own words.
SIGNS_OF_NO_MEMORY = (
    "out of memory",
    "out_of_memory",  # CUDA's driver
    "can't allocate",
    "cannot allocate memory",
    "failed to allocate",
    "not enough memory",  # Windows
    "bad_alloc",  # C++
    "bad allocation",  # C++ on Windows
    "alloc_failed",  # cuBLAS, cuDNN, cuSPARSE, cuSOLVER
    "allocation_failed",  # cuDNN 9, cuRAND
    "invalid buffer size",  # MPS, for one tensor that is too large
    "insufficient memory",  # Metal
)


def says_out_of_memory(message: str) -> bool:
    return any(sign in message.lower() for sign in SIGNS_OF_NO_MEMORY)


def is_out_of_memory(error: Exception) -> bool:
    if isinstance(error, RuntimeError | OSError):
        return says_out_of_memory(str(error))
    return isinstance(error, MemoryError)


@contextmanager
def reusing_memory() -> Iterator[None]:
    """Keep freed memory. glibc returns blocks over 32 MB to the kernel, which clears them again."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_MAX, 0)
    libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)
    try:
        yield
    finally:
        libc.mallopt(M_MMAP_MAX, USUAL_MAPPINGS)
        libc.mallopt(M_TRIM_THRESHOLD, USUAL_TRIM_BYTES)
        libc.malloc_trim(0)
