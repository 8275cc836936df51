"""The other columns of a table about items or nodes, kept only to colour pictures by."""

from collections.abc import Collection

import pandas as pd

from .notes import Notes
from .table import Table
from .values.numbers import holds_numbers, numbers_or_nan
from .vocabulary import says_id

MOST_TRAITS = 40


def traits_of(table: Table, used: Collection[str | None]) -> pd.DataFrame:
    """The columns without a role: quantities as numbers, and texts whose values recur."""
    skipped = {table.find(column) for column in used if column}
    found = pd.DataFrame(index=pd.RangeIndex(len(table.cells)))
    for column in [name for name in table.columns if name not in skipped][:MOST_TRAITS]:
        sample = table[column].head(2000)
        if holds_numbers(table, column) and not says_id(column):
            found[column] = numbers_or_nan(table, column, Notes())
        elif 2 * sample[sample != ""].nunique() <= len(sample):
            found[column] = table[column].array
    return found


def aligned(pieces: list[pd.DataFrame], ids: pd.Index) -> pd.DataFrame:
    """From pieces indexed by id, a row for each of `ids`. The first mention of a column counts."""
    joined = pd.concat([piece[~piece.index.duplicated()].reindex(ids) for piece in pieces], axis=1)
    return joined.loc[:, ~joined.columns.duplicated()].reset_index(drop=True)
