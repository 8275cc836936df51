"""What a link's weight in a later file does to its stored weight: add to it, or replace it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from ...fixes import Fix
from ...tables import vocabulary
from ...tables.later.repeats import Repeats
from ...tables.notes import Notes
from ...wording import counted

Choice = Literal["add", "replace"]
COUNT_WORDS = (
    "count n num number times frequency freq occurrence quantity qty unit amount spent spend "
    "revenue sale purchase order click view visit play listen download call message trip "
    "bought sold anzahl menge cantidad quantite 数量"
)
JUDGEMENT_WORDS = (
    "rating score star grade rank similarity distance confidence probability price share "
    "average avg mean bewertung 评分"
)
COUNTS = frozenset(COUNT_WORDS.split())
JUDGEMENTS = frozenset(JUDGEMENT_WORDS.split())
# With fewer stored links, a week's counts may cover them all by chance.
FEWEST_FOR_TOTALS = 20
FIXES = (
    Fix.setting("Add them to the earlier weights", weights="add"),
    Fix.setting("Replace the earlier weights", weights="replace"),
)


def may_be_added(column: str) -> bool:
    return not vocabulary.says(column, JUDGEMENTS)


@dataclass(frozen=True)
class LaterWeights:
    """One later table's weights."""

    table: str
    column: str
    stated: Choice | None
    repeats: Repeats
    are_events: bool  # whether each row has a time or an id of its own

    def joined(
        self,
        stored: sparse.csr_array,
        later: sparse.csr_array,
        fresh: sparse.csr_array,
        notes: Notes,
    ) -> sparse.csr_array:
        """The weights of the stored and the later links together.

        `fresh` is `later` without the rows that an earlier file also had.
        """
        added = sparse.csr_array(stored + fresh)
        latest = replaced(stored, later)
        if not _differing(added, latest):
            return latest
        choice, reason, is_sure = self._choice(stored, later)
        grown = stored.multiply(fresh).nnz
        if choice == "add" and not grown:
            notes.add(f"{self.table}: rows that an earlier file also had were not added again.")
            return added
        effect = f"were added to the earlier ones of {counted(grown, 'link')}"
        if choice == "replace":
            effect = f"took the place of the earlier ones of {_restated(stored, later)}"
        said = f"{self.table}: the weights in '{self.column}' {effect}{reason}."
        if choice == "add" and not self.repeats.are_all:
            said += " A row that an earlier file also had cannot be told, and counts twice."
            is_sure = False
        if is_sure:
            notes.add(said)
        else:
            notes.warn(said, *FIXES)
        return added if choice == "add" else latest

    def _choice(
        self, stored: sparse.csr_array, later: sparse.csr_array
    ) -> tuple[Choice, str, bool]:
        if self.stated:
            return self.stated, "", True
        if not may_be_added(self.column):
            return "replace", "", True
        if not np.any((stored - later).data > 1e-9):
            reason = ", as the file has every earlier link with at least its weight"
            return "replace", reason, stored.nnz >= FEWEST_FOR_TOTALS
        if vocabulary.says(self.column, COUNTS):
            return "add", ", as they seem to be counts", self.are_events
        return "replace", ", which is wrong if they are counts", False


def _differing(one: sparse.csr_array, other: sparse.csr_array) -> int:
    return int((abs(one - other) > 1e-9).sum())


def _restated(stored: sparse.csr_array, later: sparse.csr_array) -> str:
    """How many stored links a file has, and how many of their weights it leaves as they are."""
    shared = stored.multiply(later).nnz
    changed = _differing(stored.multiply(later.sign()), later.multiply(stored.sign()))
    unchanged = f" ({shared - changed:,} unchanged)" if changed < shared else ""
    return counted(shared, "link") + unchanged


def replaced(stored: sparse.csr_array, later: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(stored - stored.multiply(later.sign()) + later)
