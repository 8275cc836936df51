"""A table whose roles in a graph are being guessed."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from .. import vocabulary as words
from ..table import Table, split_cells
from .columns import Column

GENERIC = (
    words.ID | words.NAME | words.SOURCE | words.TARGET | {"list", "cited", "citing", "node", "s"}
)
ABBREVIATIONS = {"conf": "conference"}


@dataclass
class Sheet:
    table: Table
    topic: list[str]  # the words of the file's or the sheet's name
    columns: list[Column]
    entry: dict[str, Any] = field(default_factory=dict)
    known: dict[str, Any] = field(default_factory=dict)  # what a known export says of the entry
    is_settled: bool = False  # whether that is all
    foreign_keys: list[str] = field(default_factory=list)

    @cached_property
    def id_columns(self) -> dict[str, Column]:
        """By type, the first column that is named like an id."""
        return {type_name(c.name): c for c in reversed(self.columns) if words.says_id(c.name)}

    def column(self, meaning: frozenset[str]) -> Column | None:
        return next((c for c in self.columns if words.says_only(c.name, meaning)), None)

    @property
    def key(self) -> Column | None:
        """The subject's column, if each row has its own value there."""
        subject = (c for c in self.columns if c.name == self.entry["subject"] and c.is_key)
        return next(subject, None)

    def values(self, name: str) -> pd.Series:
        separator = self.entry.get("separators", {}).get(name)
        return split_cells(self.table[name], separator)[1] if separator else self.table[name]


def type_name(column: str) -> str:
    """`actor_1_name` and `ActorIDs` both give `actor`; `id` and `source` give nothing."""
    kept = [word for word in words.words_of(column) if word not in GENERIC and not word.isdigit()]
    return "_".join(ABBREVIATIONS.get(word, word) for word in dict.fromkeys(kept))
