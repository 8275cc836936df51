"""Tables with one history a row."""

import pandas as pd

from ..recipes.data import ROW
from .formats.delimited.reading import HISTORY_SEPARATOR
from .table import Table, split_cells


def as_events(table: Table, user: str | None) -> Table:
    """One history a row, turned into the columns `user` and `item`, one event a row."""
    cells = table.cells
    if user != ROW and not table.ragged:
        first = table.find(user or table.columns[0])
        cells = cells[[first, *(name for name in table.columns if name != first)]]
    joined = cells.iloc[:, 0]
    for name in cells.columns[1:]:
        joined = joined + HISTORY_SEPARATOR + cells[name]
    rows, pieces = split_cells(joined, HISTORY_SEPARATOR)
    is_first = ~pieces.index.duplicated()
    users = pieces[is_first] if user != ROW else pd.Series(table.ids_of_rows())
    events = pd.DataFrame({"user": users.array.take(rows), "item": pieces.array}, pieces.index)
    return table.with_cells(events[(pieces != "").to_numpy() & (~is_first | (user == ROW))])
