"""A user's history with edits, and how an address holds them.

It has `CHECK.KEPT.EVENTS`: how many of the user's events are kept, then those that follow. Each is
an item's row, which happens now, or `e` and the place of one of the user's events, which keeps its
time and kind. `_MOMENT` follows if the history is asked before the data's last moment.
Rows mean other items in another run, so the check ties them to their user and their names.
"""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...data.histories.histories import Histories
from ...data.histories.sequences import ADDED, History
from ...views.controls import check_of

ROWS = r"(?:\d{1,9}(?:-\d{1,9})*)?"
EVENTS = r"(?:e?\d{1,9}(?:-e?\d{1,9})*)?"
MOMENT = r"(?:_(-?\d{1,12}(?:\.\d{1,9})?))?"
EDITS = re.compile(rf"([0-9a-f]{{8}})\.(\d{{1,9}})\.({EVENTS}){MOMENT}", re.ASCII)
BARE_ROWS = re.compile(rf"none|{ROWS}", re.ASCII)  # what older bookmarks hold


@dataclass(frozen=True)
class Edits:
    histories: Histories
    user: int

    @cached_property
    def own(self) -> History:
        return History.of(self.histories, self.user)

    def read(self, written: str | None) -> History | None:
        """None if they are the edits of another history."""
        if not written:
            return self.own
        if BARE_ROWS.fullmatch(written):
            return self._history(self.own, 0, written)
        parts = EDITS.fullmatch(written)
        if parts is None:
            return None
        check, kept, events, moment = parts.groups()
        own = self.own
        if moment and own.now is not None:
            own = replace(own, now=float(moment))
        kept = min(int(kept), len(own))
        history = self._history(own, kept, events)
        return history if check == self._check(history.items[kept:].tolist()) else None

    def written(self, history: History) -> str | None:
        """Of a history that was made from `own`. None if it is the same."""
        own = self.own
        assert history.places is not None
        shared = min(len(own), len(history))
        # Without times and kinds, an event is only its item.
        is_bare = own.times is None and own.kinds is None
        if is_bare:
            is_kept = history.items[:shared] == own.items[:shared]
        else:
            is_kept = history.places[:shared] == np.arange(shared)
        kept = int(np.cumprod(is_kept).sum())
        moment = "" if history.now == own.now else f"_{history.now:.6f}".rstrip("0").rstrip(".")
        if kept == len(own) == len(history) and not moment:
            return None
        events = "-".join(
            str(item) if is_bare or place == ADDED else f"e{place}"
            for item, place in zip(history.items[kept:], history.places[kept:], strict=True)
        )
        return f"{self._check(history.items[kept:].tolist())}.{kept}.{events}{moment}"

    def _history(self, own: History, kept: int, written: str) -> History:
        order = list(range(kept))
        added: list[int] = []
        for is_own, digits in re.findall(r"(e?)(\d+)", written):
            number = int(digits)
            if is_own and number < len(own):
                order.append(number)
            elif not is_own and number < len(self.histories.known_items):
                order.append(len(own) + len(added))
                added.append(number)
        every = own.then(added)
        events = np.array(order, np.int64)
        # Events that change places swap their times, so that time still runs forward.
        return replace(every[events], times=every[np.sort(events)].times)

    def _check(self, added: list[int]) -> str:
        user = self.histories.users["id"].iloc[self.user]
        return check_of((user, self._own_items + self._described(added)))

    @cached_property
    def _own_items(self) -> list[list[str]]:
        return self._described(self.own.items.tolist())

    def _described(self, items: list[int]) -> list[list[str]]:
        known = self.histories.known_items
        rows = np.array(items, np.int64)
        ids = known["id"].array.take(rows)
        names = known["name"].array.take(rows)
        return [list(pair) for pair in zip(ids, names, strict=True)]
