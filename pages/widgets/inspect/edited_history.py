"""The Playground's history: a user's own, with the edits that the URL holds.

The URL has `CHECK.KEPT.ITEMS`: how many of the user's items are kept, then the rows of those that
follow. Rows mean other items in another run, so the check ties them to their user and their names.
"""

import re
import zlib
from dataclasses import dataclass
from itertools import takewhile

from core.data.histories.histories import Histories

from ..shared import selection

ROWS = r"(?:\d{1,9}(?:-\d{1,9})*)?"
EDITS = re.compile(rf"([0-9a-f]{{8}})\.(\d{{1,9}})\.({ROWS})", re.ASCII)
BARE_ROWS = re.compile(rf"none|{ROWS}", re.ASCII)  # what older bookmarks hold


@dataclass(frozen=True)
class EditedHistory:
    histories: Histories
    user: int

    @property
    def own(self) -> list[int]:
        return list(self.histories.history(self.user).tolist())

    def read(self) -> list[int]:
        written = selection.chosen("history") or ""
        if written and BARE_ROWS.fullmatch(written):
            self.write(history := self._rows(written))
            return history
        if edits := EDITS.fullmatch(written):
            check, kept, added = edits.groups()
            if check == self._check(self._rows(added)):
                return self.own[: int(kept)] + self._rows(added)
        selection.choose("history", None)
        return self.own

    def write(self, history: list[int]) -> None:
        pairs = zip(self.own, history, strict=False)
        kept = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        written = f"{self._check(history[kept:])}.{kept}.{'-'.join(map(str, history[kept:]))}"
        selection.choose("history", None if history == self.own else written)

    def _rows(self, written: str) -> list[int]:
        rows = map(int, re.findall(r"\d+", written))
        return [row for row in rows if row < len(self.histories.known_items)]

    def _check(self, added: list[int]) -> str:
        items = self.histories.known_items.take([*self.own, *added])[["id", "name"]]
        said = self.histories.users["id"].iloc[self.user], items.to_numpy().tolist()
        return f"{zlib.crc32(repr(said).encode()):08x}"
