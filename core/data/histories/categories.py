"""The categories of items. An item whose cell lists several is in each of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ...tables.guessing.lists import list_separator
from ...tables.table import split_cells

MARK = "|"  # always parts the categories of one item


@dataclass(frozen=True)
class Categories:
    names: pd.Index  # sorted
    members: sparse.csc_array  # (items, names)
    cells: pd.Series  # each item's, whole

    @classmethod
    def of(cls, cells: pd.Series) -> Self:
        """Cells that were stored as the file had them are cut where their form shows a list."""
        cells = cells.fillna("").astype("str").reset_index(drop=True)
        distinct = cells[cells != ""].drop_duplicates()
        is_unmarked = len(distinct) and not distinct.str.contains(MARK, regex=False).any()
        separator = list_separator(distinct) if is_unmarked else None
        items, pieces = split_cells(cells, separator or MARK)
        is_named = (pieces != "").to_numpy()
        codes, names = pd.factorize(pieces[is_named], sort=True)
        entries = np.ones(len(codes), bool), (items[is_named], codes)
        members = sparse.csc_array(entries, shape=(len(cells), len(names)))
        return cls(pd.Index(names), members, cells)

    def having(self, wanted: Iterable[str]) -> np.ndarray:
        """Which items are in any of these, whatever the case. A whole cell also names its items."""
        folded = [name.strip().casefold() for name in wanted]
        columns = np.flatnonzero(self.names.str.casefold().isin(folded))
        is_member = self.members[:, columns].sum(axis=1) > 0
        is_whole = self.cells.str.casefold().isin(folded) & (self.cells != "")
        return np.asarray(is_member | is_whole.to_numpy())


def marked(cells: pd.Series, separator: str) -> pd.Series:
    """Lists with this separator, written with `MARK`."""
    if cells.empty:
        return cells
    rows, pieces = split_cells(cells, separator)
    written = joined(pd.Series(rows), pieces).reindex(range(len(cells)), fill_value="")
    return written.set_axis(cells.index)


def joined(owners: pd.Series, names: pd.Series) -> pd.Series:
    """By owner, one cell with each of its names once."""
    pairs = pd.DataFrame({"owner": owners.array, "name": names.array})
    pairs = pairs[pairs["name"] != ""].drop_duplicates()
    # Summing texts joins them, many times faster than a function for each group.
    cells = (pairs["name"] + MARK).astype(object).groupby(pairs["owner"], sort=False).sum()
    return cells.astype("str").str.removesuffix(MARK)
