"""Naming a table's rows by several columns."""

from ....recipes.data import GraphTable
from ....tables.table import Table
from ....tables.values.texts import joined_texts


def with_names(entry: GraphTable, table: Table) -> Table:
    """The table with the entry's `name_column`."""
    if not isinstance(entry.name, list):
        return table
    names = joined_texts([table[part] for part in entry.name])
    return table.with_cells(table.cells.assign(**{str(entry.name_column): names}))
