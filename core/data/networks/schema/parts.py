"""What a schema consists of. Everything in it was measured on the files."""

import json
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ....errors import InputError
from ....tables.read import Address
from ....tables.several import name_of
from ..keys.filters import LOOKED_UP

Entry = dict[str, Any]  # one of `data.tables`


def address_of(entry: Entry) -> Address:
    return Address(name_of(entry["file"]), entry.get("read", {}).get("sheet"))


def subject_of(entry: Entry) -> str:
    return str(entry.get("subject") or next(iter(entry.get("nodes", {})), ""))


def type_key(kind: str) -> str:
    return f"type:{kind}"


@dataclass(frozen=True)
class SchemaTable:
    key: str  # it stays the same when other tables come and go
    title: str
    place: int  # of its entry
    entry: Entry  # with each column spelled as the table spells it
    rows: int = 0  # that meet its own rules
    examples: dict[str, list[str]] = field(default_factory=dict)  # for each column, some values
    has_key: bool = False  # whether a row stands for a node, and is no mere link
    problem: InputError | None = None

    @property
    def subject(self) -> str:
        return subject_of(self.entry)

    @property
    def kind(self) -> str | None:
        """The type that a column gets if it is linked to this table."""
        kind: str | None = self.entry.get("nodes", {}).get(self.subject) if self.has_key else None
        return LOOKED_UP if kind and kind.startswith("@") else kind


@dataclass(frozen=True)
class SchemaLink:
    """A column that refers to a table's rows, or whose values make a type."""

    table: str
    column: str
    target: str  # the key of a table, or of a type
    kind: str
    values: int = 0  # distinct
    found: int | None = None  # how many of those the target has; None if they make it
    strangers: tuple[str, ...] = ()  # some that it lacks
    is_unsure: bool = False

    @property
    def key(self) -> str:
        return json.dumps([self.table, self.column, self.target, self.is_unsure])

    @property
    def share(self) -> float | None:
        return self.found / self.values if self.values and self.found is not None else None


@dataclass(frozen=True)
class Schema:
    tables: dict[str, SchemaTable]
    links: list[SchemaLink]
    homes: dict[str, str]  # by type, the key of the table that says most about it
    ids: dict[str, pd.Series]  # by type: those of its table, or else all that columns name
    types: dict[str, str]  # by key, the types that stand beside the tables

    def target_of(self, kind: str) -> str:
        return self.homes.get(kind, type_key(kind))

    def title_of(self, key: str) -> str:
        return self.tables[key].title if key in self.tables else self.types[key]

    def kind_of(self, key: str) -> str | None:
        return self.tables[key].kind if key in self.tables else self.types.get(key)

    def link(self, key: str) -> SchemaLink | None:
        return next((one for one in self.links if one.key == key), None)
