"""How a recipe's tables were found to be, kept so that later files are read the same way."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from ...recipes.data import ROW, Derivation, ReadOptions
from ..files import stem_of
from ..identity.row_keys import date_columns, row_keys
from ..table import Table


@dataclass(frozen=True)
class Reading:
    columns: list[str]
    has_header: bool
    delimiter: str
    conventions: dict[str, str]
    # If rows stand for users or nodes: each one's `row`, a `digest` of its cells, and its `id`.
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    # If rows have weights that add up: each one's `digest` and `time`, and its `file`'s number.
    seen: pd.DataFrame = field(default_factory=pd.DataFrame)


@dataclass(frozen=True)
class Slot:
    """One of a recipe's tables, as a place that a later file can fill."""

    file: str
    read: ReadOptions
    needed: list[str]
    optional: list[str] = field(default_factory=list)
    as_lists: bool = False
    is_by_row: bool = False
    adds_up: bool = False  # so that a row which comes again must be recognised
    reading: Reading | None = None  # the first runs have none
    describing: Sequence[str] = ()  # the columns with labels, names and the like
    known: Mapping[str, pd.Series] = field(default_factory=dict)  # by column, its stored values
    dispensable: Sequence[str] = ()  # needed columns that the user may say a later file lacks
    is_one_of_several: bool = False  # that are joined by keys, and so have columns in common
    foreign: Sequence[str] = ()  # columns that, unless it had them, show a file to be another table

    @classmethod
    def of(
        cls,
        file: str,
        read: ReadOptions,
        derive: Mapping[str, Derivation],
        needed: Sequence[str | None],
        optional: Sequence[str | None] = (),
    ) -> Self:
        """A recipe's table as a slot. For a derived column, it needs the one that is its source."""

        def origin(column: str) -> str:
            for name in reversed(list(derive)):
                column = derive[name].source if name == column else column
            return column.replace("*", "1") if any(one.after for one in derive.values()) else column

        partners = [one.partner for name, one in derive.items() if name in needed]
        must, may = (
            dict.fromkeys(origin(column) for column in columns if column and column != ROW)
            for columns in ([*needed, *partners], [*optional, *derive])
        )
        rest = [column for column in may if column not in must]
        return cls(file, read, list(must), rest, is_by_row=ROW in needed)

    def first_reading(self, table: Table) -> Reading:
        """Record how the first file was read. The conventions are added as columns are parsed."""
        reading = Reading(table.columns, table.has_header, table.delimiter, table.conventions)
        if self.is_by_row:
            reading = replace(reading, rows=self._rows(table).assign(id=table.ids_of_rows()))
        if self.adds_up:
            keys = row_keys(table, table.columns, date_columns(table))
            reading = replace(reading, seen=keys.assign(file=0))
        return reading

    def with_row_ids(self, table: Table) -> tuple[Table, "Slot"]:
        """Give the rows their ids. A row keeps its id if it is unchanged and has not moved."""
        if not self.is_by_row:
            return table, self
        reading = self.reading or Reading(table.columns, table.has_header, table.delimiter, {})
        rows = self._rows(table)
        known = reading.rows if len(reading.rows) else rows.assign(id="").head(0)
        rows = rows.merge(known, "left", ["row", "digest"])
        stem = stem_of(table.name)
        while known["id"].str.startswith(f"{stem}:").any():
            stem += "+"
        is_new = rows["id"].isna()
        rows["id"] = rows["id"].astype("str").mask(is_new, f"{stem}:" + rows["row"].astype("str"))
        reading = replace(reading, rows=pd.concat([known, rows[is_new]], ignore_index=True))
        ids = rows["id"].set_axis(table.cells.index)
        return replace(table, row_ids=ids), replace(self, reading=reading)

    def _rows(self, table: Table) -> pd.DataFrame:
        cells = table.cells[[table.find(name) for name in self.needed] or table.columns]
        digests = pd.util.hash_pandas_object(cells, index=False).to_numpy()
        return pd.DataFrame({"row": table.cells.index.to_numpy(np.int64), "digest": digests})


def as_tables(readings: Sequence[Reading | None]) -> dict[str, pd.DataFrame]:
    found = {place: one for place, one in enumerate(readings) if one}
    if not found:
        return {}
    described = [
        (place, one.columns, one.has_header, one.delimiter, json.dumps(one.conventions))
        for place, one in found.items()
    ]
    tables = {f"rows-{place}": one.rows for place, one in found.items() if len(one.rows)}
    tables |= {f"seen-{place}": one.seen for place, one in found.items() if len(one.seen)}
    names = ["place", "columns", "has_header", "delimiter", "conventions"]
    return tables | {"readings": pd.DataFrame(described, columns=names)}


def from_tables(tables: Mapping[str, pd.DataFrame]) -> list[Reading | None]:
    found = {
        place: Reading(
            list(columns),
            has_header,
            delimiter,
            json.loads(said),
            tables.get(f"rows-{place}", pd.DataFrame()),
            tables.get(f"seen-{place}", pd.DataFrame()),
        )
        for place, columns, has_header, delimiter, said in tables.get(
            "readings", pd.DataFrame()
        ).to_numpy()
    }
    return [found.get(place) for place in range(max(found, default=-1) + 1)]


def with_readings(slots: Sequence[Slot], readings: Sequence[Reading | None]) -> list[Slot]:
    known = dict(enumerate(readings))
    return [replace(slot, reading=_own_copy(known.get(place))) for place, slot in enumerate(slots)]


def _own_copy(reading: Reading | None) -> Reading | None:
    """A copy of a reading, so that what later files settle does not change the stored run."""
    return reading and replace(reading, conventions=dict(reading.conventions))
