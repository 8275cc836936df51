"""A title names a row. It is a key only if no other row has it."""

import pandas as pd

from ...recipes.data import ROW
from .. import vocabulary
from ..table import Table


def is_title(column: str, cells: pd.Series) -> bool:
    """Whether a column names its rows in words, where an id would have a code."""
    if column == ROW or vocabulary.says_id(column):
        return False
    has_spaces = cells.head(1000).str.contains(" ").mean() > 0.5
    return vocabulary.says(column, vocabulary.NAME) or bool(has_spaces)


def shared_titles(table: Table, column: str) -> pd.Series:
    """The titles that rows with different content share. Empty if the column holds ids."""
    titles = table[column]
    if not is_title(column, titles):
        return titles.head(0)
    rows = table.cells[titles.duplicated(keep=False) & (titles != "")].drop_duplicates()
    titles = rows[table.find(column)]
    return titles[titles.duplicated()].drop_duplicates()
