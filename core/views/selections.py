"""Sets of dots that were caught in a loop, as an address holds them."""

import base64
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..analysis.projection import MOST_POINTS, sampled_rows
from .address import Address, Changes

KEYS = ("loop", "second")
CLEARED: Changes = dict.fromkeys(KEYS)
OF_THE_SAMPLE = "s"


@dataclass(frozen=True)
class Selections:
    """None, one or two. They are sets of things, and so hold in any picture of them."""

    address: Address
    size: int  # of all the things
    check: str  # of what they are, so that a selection is never applied to others

    @cached_property
    def rows(self) -> list[np.ndarray]:
        return [rows for rows in map(self._read, self.written) if len(rows)]

    @property
    def written(self) -> tuple[str, ...]:
        return tuple(self.address.get(key, "") for key in KEYS)

    def with_loop(self, caught: Sequence[int]) -> Changes:
        """The first loop stays, and a later one is compared with it. An empty one clears both."""
        if not caught:
            return CLEARED
        if not self.rows:
            return self.only(np.array(caught))
        # The map then opens on the colouring that tells the two apart.
        second = {"second": self._write(np.array(caught)), "colour": None}
        return {**self.only(self.rows[0]), **second}

    def only(self, rows: np.ndarray) -> Changes:
        return {**CLEARED, "loop": self._write(rows)}

    def marks(self, rows: np.ndarray) -> np.ndarray:
        """For each of these rows: 0, or 1 in the first selection, 2 in the second, 3 in both."""
        marks = np.zeros(len(rows), np.uint8)
        for place, selected in enumerate(self.rows):
            marks[np.isin(rows, selected)] += 1 << place
        return marks

    def _write(self, rows: np.ndarray) -> str:
        """A bit for each dot that a map can draw, compressed: at most 3,400 characters."""
        is_caught = np.isin(sampled_rows(self.size, MOST_POINTS), rows)
        packed = zlib.compress(np.packbits(is_caught).tobytes(), 9)
        return f"{self.check}{OF_THE_SAMPLE}.{base64.urlsafe_b64encode(packed).decode()}"

    def _read(self, written: str) -> np.ndarray:
        """One without the mark of the sample has a bit for every thing."""
        check, _, packed = written.partition(".")
        with suppress(ValueError, zlib.error):
            if check.removesuffix(OF_THE_SAMPLE) == self.check:
                rows = sampled_rows(self.size, self.size if check == self.check else MOST_POINTS)
                content = base64.urlsafe_b64decode(packed)
                bits = zlib.decompressobj().decompress(content, len(rows) // 8 + 1)
                is_caught = np.unpackbits(np.frombuffer(bits, np.uint8))[: len(rows)]
                return rows[np.flatnonzero(is_caught)]
        return np.zeros(0, int)
