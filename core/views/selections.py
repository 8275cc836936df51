"""A set of dots, as an address holds it."""

import base64
import zlib
from contextlib import suppress

import numpy as np


def written_loop(rows: list[int], size: int, check: str) -> str | None:
    """A bit for each dot, compressed, so that thousands of them fit into a URL."""
    if not rows:
        return None
    is_caught = np.zeros(size, bool)
    is_caught[rows] = True
    packed = zlib.compress(np.packbits(is_caught).tobytes(), 9)
    return f"{check}.{base64.urlsafe_b64encode(packed).decode()}"


def read_loop(written: str, size: int, check: str) -> np.ndarray:
    own, _, packed = written.partition(".")
    with suppress(ValueError, zlib.error):
        if own == check:
            bits = zlib.decompressobj().decompress(base64.urlsafe_b64decode(packed), size // 8 + 1)
            return np.flatnonzero(np.unpackbits(np.frombuffer(bits, np.uint8))[:size])
    return np.zeros(0, int)
