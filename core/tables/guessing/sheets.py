"""A table whose roles in a graph are being guessed."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from .. import vocabulary as words
from ..keys import names
from ..table import Table, split_cells
from .columns import Column, describe_columns

GENERIC = words.ID | words.NAME | names.ENDS | names.COUNTERS | {"list", "node", "s"}


@dataclass(frozen=True)
class Target:
    """What a column refers to."""

    sheet: "Sheet"
    column: str
    share: float
    # If the key is a pair whose parts mean nothing alone, the referring table's other part.
    partner: str | None = None


@dataclass(eq=False)
class Sheet:
    table: Table
    known: dict[str, Any] = field(default_factory=dict)  # what a known export says of the entry
    is_settled: bool = False  # whether that is all
    entry: dict[str, Any] = field(default_factory=dict)
    key: tuple[str, ...] = ()
    references: dict[str, Target] = field(default_factory=dict)  # by column
    unsure: dict[str, list[Target]] = field(default_factory=dict)
    referred: set[str] = field(default_factory=set)  # the columns that references lead to
    is_linked: bool = False  # whether a reference joins it to another table

    def __post_init__(self) -> None:
        self.entry = dict(self.known)

    @cached_property
    def topic(self) -> list[str]:
        return names.topic_of(self.table)

    @cached_property
    def columns(self) -> list[Column]:
        columns = [] if self.is_settled else describe_columns(self.table)
        return [column for column in columns if column.distinct]

    @cached_property
    def id_columns(self) -> dict[str, Column]:
        """By type, the column that is most clearly named like its id."""
        ids = [column for column in reversed(self.columns) if words.says_id(column.name)]
        ids.sort(key=lambda column: names.is_plain_id(column.name))
        return {type_name(column.name): column for column in ids}

    def column(self, meaning: frozenset[str]) -> Column | None:
        return next((c for c in self.columns if words.says_only(c.name, meaning)), None)

    def named(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name == name), None)

    @property
    def own_type(self) -> str:
        return str(self.entry["nodes"][self.entry["subject"]])

    @property
    def lists_nodes(self) -> bool:
        """Whether this table is the list of its subject's type."""
        subject = self.entry["subject"]
        if self.own_type == "@" or subject in self.references:
            return False
        column = self.named(subject)
        return bool(self.known) or subject in self.referred or not column or column.is_key

    def values(self, name: str) -> pd.Series:
        separator = self.entry.get("separators", {}).get(name)
        return split_cells(self.table[name], separator)[1] if separator else self.table[name]


def type_name(column: str) -> str:
    """`actor_1_name`, `ActorIDs` and `actorIDlead` give `actor`; `id` and `source` nothing."""
    kept = [word for word in names.noun_of(column) if word not in GENERIC]
    return "_".join(dict.fromkeys(kept))


def relation_name(column: str) -> str:
    """`manager_id` gives `manager`, and `reportsTo` `reports_to`; `target` and `id_2` nothing."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).lower()
    kept = [word for word in re.findall(r"[^\W\d_]+", spaced) if word not in words.ID | {"ids"}]
    return "_".join(kept) if type_name(column) else ""
