"""Ids that a later file writes in another case, as `DONALD TRUMP` for `Donald Trump`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from ...fixes import Fix
from ...wording import counted, quoted
from ..formats.records import LIST_SEPARATOR
from ..ids import is_among
from ..notes import Notes
from ..table import AFTER_INITIALS, COMMAS_AND, SEMICOLONS_AND, Table, split_cells

IGNORE = Fix.setting("Read them as the earlier ids", case="ignore")
KEEP = Fix.setting("Keep them apart", case="keep")
# These name a way to cut a list, and cannot be written between its values.
NO_JOINERS = (AFTER_INITIALS, COMMAS_AND, SEMICOLONS_AND)


@dataclass(frozen=True)
class LetterCase:
    """It has notes of its own, since its fixes are options of the later files and of no table."""

    stated: Literal["ignore", "keep"] | None
    notes: Notes = field(default_factory=Notes)

    def as_known(self, table: Table, known: Mapping[str, pd.Series]) -> Table:
        """`known` has the stored ids of each column. A cell holds one id."""
        for name, ids in known.items():
            column = table.find(name)
            spellings = self._spellings(table[column], ids, f"{table.name}, column '{column}'")
            if not spellings.empty:
                cells = table.cells.assign(**{column: _respelled(table[column], spellings)})
                table = table.with_cells(cells)
        return table

    def lists_as_known(
        self, table: Table, column: str, separator: str, known: pd.Series
    ) -> tuple[Table, str]:
        """The table, and the separator that the column has now."""
        _, values = split_cells(table[column], separator)
        spellings = self._spellings(values, known, f"{table.name}, column '{column}'")
        if spellings.empty:
            return table, separator
        joiner = LIST_SEPARATOR if separator in NO_JOINERS else separator
        lists = _respelled(values, spellings).groupby(level=0).agg(joiner.join)
        return table.with_cells(table.cells.assign(**{column: lists.astype("str")})), joiner

    def _spellings(self, ids: pd.Series, known: pd.Series, where: str) -> pd.Series:
        """By each id that is to be changed, the stored one."""
        distinct = ids.drop_duplicates()
        is_known = is_among(distinct, known)
        unknown = distinct[~is_known & ~distinct.str.isdecimal()]
        nothing = distinct.head(0)
        if self.stated == "keep" or unknown.empty:
            return nothing
        known = known.drop_duplicates()
        folded = known.str.casefold()
        by_folded = known.set_axis(folded)[~folded.duplicated().to_numpy()]
        spellings = unknown.str.casefold().map(by_folded).set_axis(unknown).dropna()
        if spellings.empty:
            return nothing

        twins = known[folded.duplicated(keep=False).to_numpy()]
        is_rewritten = twins.empty and len(spellings) > is_known.sum()
        if not self.stated and not is_rewritten:
            doubt = "Most of its known ids are written as before"
            if not twins.empty:
                doubt = "Some earlier ids differ only in case too"
            self.notes.warn(
                f"{where}: {_found(spellings)} {doubt}, so each counts as new.", IGNORE, KEEP
            )
            return nothing

        is_ambiguous = is_among(spellings, twins)
        if is_ambiguous.any():
            self.notes.warn(
                f"{where}: {_found(spellings[is_ambiguous])} Each fits several earlier ids, and "
                "so counts as new."
            )
        spellings = spellings[~is_ambiguous]
        if not spellings.empty:
            fixes = [] if self.stated else [KEEP]
            self.notes.add(f"{where}: {_found(spellings)} Each was read as the earlier id.", *fixes)
        return spellings


def _found(spellings: pd.Series) -> str:
    return (
        f"{counted(len(spellings), 'id')} matched earlier ones except for upper and lower case, "
        f"such as {quoted(spellings.index[:1])} for {quoted(spellings.head(1))}."
    )


def _respelled(ids: pd.Series, spellings: pd.Series) -> pd.Series:
    return ids.map(spellings).astype("str").where(is_among(ids, spellings.index), ids)
