"""A user's history with edits, and how an address holds them.

It has `CHECK.KEPT.ITEMS`: how many of the user's items are kept, then the rows of those that
follow. Rows mean other items in another run, so the check ties them to their user and their names.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from ...data.histories.histories import Histories
from ...views.controls import check_of

ROWS = r"(?:\d{1,9}(?:-\d{1,9})*)?"
EDITS = re.compile(rf"([0-9a-f]{{8}})\.(\d{{1,9}})\.({ROWS})", re.ASCII)
BARE_ROWS = re.compile(rf"none|{ROWS}", re.ASCII)  # what older bookmarks hold


@dataclass(frozen=True)
class Edits:
    histories: Histories
    user: int

    @cached_property
    def own(self) -> list[int]:
        return list(self.histories.history(self.user).tolist())

    def read(self, written: str | None) -> list[int] | None:
        """None if they are the edits of another history."""
        if not written:
            return self.own
        if BARE_ROWS.fullmatch(written):
            return self._rows(written)
        parts = EDITS.fullmatch(written)
        if parts is None:
            return None
        check, kept, added = parts.groups()
        if check != self._check(self._rows(added)):
            return None
        return self.own[: int(kept)] + self._rows(added)

    def written(self, history: Sequence[int]) -> str | None:
        if list(history) == self.own:
            return None
        pairs = zip(self.own, history, strict=False)
        kept = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        added = list(history[kept:])
        return f"{self._check(added)}.{kept}.{'-'.join(map(str, added))}"

    def _rows(self, written: str) -> list[int]:
        rows = map(int, re.findall(r"\d+", written))
        return [row for row in rows if row < len(self.histories.known_items)]

    def _check(self, added: list[int]) -> str:
        user = self.histories.users["id"].iloc[self.user]
        return check_of((user, self._own_items + self._described(added)))

    @cached_property
    def _own_items(self) -> list[list[str]]:
        return self._described(self.own)

    def _described(self, items: list[int]) -> list[list[str]]:
        known = self.histories.known_items
        rows = np.array(items, np.int64)
        ids = known["id"].array.take(rows)
        names = known["name"].array.take(rows)
        return [list(pair) for pair in zip(ids, names, strict=True)]
