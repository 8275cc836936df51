"""Naming a table's rows by several columns, its own or those of the tables that it refers to."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import pandas as pd

from ....errors import InputError, offer
from ....recipes.data import ROW, GraphData, GraphTable
from ....tables.identity.leading_zeros import spelled_as_known
from ....tables.ids import as_ids
from ....tables.notes import Notes
from ....tables.table import Table
from ....tables.values.texts import joined_texts

LINKED_COLUMNS = ["type", "column", "id", "value"]
Step = tuple[str, str]  # a type, and a column of its table
Tables = Sequence[tuple[GraphTable, Table]]


def own_columns(entry: GraphTable) -> list[str]:
    """Those of the entry's table that its name is made from."""
    if not isinstance(entry.name, list):
        return [entry.name] if entry.name else []
    return [_key_of(entry, part) or part for part in entry.name]


def columns_asked_of(entry: GraphTable, data: GraphData) -> list[str]:
    """Those of the entry's table that other rows are named by."""
    return [column for kind, column in _wanted(data) if _is_about(entry, kind)]


def linked_values(tables: Tables, data: GraphData, stored: pd.DataFrame | None) -> pd.DataFrame:
    """The cells that other rows are named by. Those of later files replace the `stored` ones."""
    pieces = []
    for kind, column in _wanted(data):
        about = [(entry, table) for entry, table in tables if _is_about(entry, kind)]
        having = [(entry, table) for entry, table in about if table.has(column)]
        if not having and stored is None:
            known = [name for _, table in about for name in table.columns]
            what = f"No table that has a row for each {kind} has the column '{column}'."
            raise InputError("name", what, offer(column, known) if known else "Add such a table.")
        for entry, table in having:
            subject = entry.subject_column
            ids = (table.with_row_numbers() if subject == ROW else table)[subject]
            cells = {"id": _ids(ids, kind, data).array, "value": table[column].array}
            pieces.append(pd.DataFrame({"type": kind, "column": column} | cells))
    if stored is not None and len(stored):
        pieces.append(stored)
    if not pieces:
        return pd.DataFrame(columns=LINKED_COLUMNS, dtype="str")
    values = pd.concat(pieces)
    values = values[(values["id"] != "") & (values["value"] != "")]
    return values.drop_duplicates(["type", "column", "id"], ignore_index=True)


def with_names(entry: GraphTable, table: Table, data: GraphData, linked: pd.DataFrame) -> Table:
    """The table with the entry's `name_column`. A comma stands between two tables' parts."""
    if not isinstance(entry.name, list):
        return table
    by_key = groupby(entry.name, lambda part: _key_of(entry, part))
    phrases = [
        joined_texts([_values(entry, table, part, data, linked) for part in parts])
        for _, parts in by_key
    ]
    names = joined_texts(phrases, ", ")
    return table.with_cells(table.cells.assign(**{str(entry.name_column): names}))


def linked_parts(entry: GraphTable, tables: Tables, most_keys: int = 2) -> Iterator[str]:
    """The columns of other tables that could be a part of the entry's name."""
    for key in _keys(entry):
        for other, table in tables:
            if _is_about(other, entry.nodes[key]):
                yield from (f"{key}.{name}" for name in table.columns if name not in other.nodes)
                if most_keys > 1:
                    further = linked_parts(other, tables, most_keys - 1)
                    yield from (f"{key}.{part}" for part in further)


def types_asked(entry: GraphTable, part: str, data: GraphData) -> set[str]:
    """Those whose tables are needed for one part of the entry's name."""
    return {kind for kind, _ in _steps(entry, part, data)}


def _values(
    entry: GraphTable, table: Table, part: str, data: GraphData, linked: pd.DataFrame
) -> pd.Series:
    values = table[_key_of(entry, part) or part]
    for kind, column in _steps(entry, part, data):
        known = linked[(linked["type"] == kind) & (linked["column"] == column)]
        ids = spelled_as_known(_ids(values, kind, data), known["id"], table.name, Notes())
        rows = pd.Index(known["id"]).get_indexer(pd.Index(ids))
        found = known["value"].array.take(rows, allow_fill=True, fill_value="")
        values = pd.Series(found, values.index, dtype="str")
    return values


def _wanted(data: GraphData) -> list[Step]:
    several = [(entry, entry.name) for entry in data.tables if isinstance(entry.name, list)]
    steps = (step for entry, parts in several for one in parts for step in _steps(entry, one, data))
    return list(dict.fromkeys(steps))


def _steps(entry: GraphTable, part: str, data: GraphData) -> list[Step]:
    """`raceId.circuitId.town` is a race's `circuitId`, and then a circuit's `town`."""
    key = _key_of(entry, part)
    if key is None:
        return []
    kind = entry.nodes[key]
    rest = part[len(key) + 1 :]
    for other in data.tables:
        onward = _key_of(other, rest) if _is_about(other, kind) else None
        if onward:
            return [(kind, onward), *_steps(other, rest, data)]
    return [(kind, rest)]


def _key_of(entry: GraphTable, part: str) -> str | None:
    fitting = (key for key in _keys(entry) if part.lower().startswith(f"{key.lower()}."))
    return max(fitting, key=len, default=None)


def _keys(entry: GraphTable) -> list[str]:
    """The columns that each refer to one node of a stated type."""
    return [
        column
        for column, kind in entry.nodes.items()
        if column not in (entry.subject_column, *entry.separators) and not kind.startswith("@")
    ]


def _is_about(entry: GraphTable, kind: str) -> bool:
    subject = entry.subject_column
    return entry.nodes.get(subject) == kind and subject not in entry.separators


def _ids(cells: pd.Series, kind: str, data: GraphData) -> pd.Series:
    ids = as_ids(cells)
    return ids.str.casefold() if kind in data.types and data.types[kind].fold_case else ids
