"""Filters follow keys: a row that refers to a removed row goes too.

A filter removes a node if it drops its row from the table that says most about its type. On a
table of links, or on a further table about the same nodes, it drops only what those rows say.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ....recipes.data import ROW, GraphData, GraphTable
from ....tables import rules
from ....tables.identity.leading_zeros import spelled_as_known
from ....tables.ids import as_ids, is_among
from ....tables.notes import Notes
from ....tables.table import Table
from ....wording import counted, listed

LOOKED_UP = "@"
MOST_LISTED = 4
Placed = tuple[int, GraphTable, Table]  # with the entry's place in the recipe


class Rank(IntEnum):
    """How much a table says about its subjects."""

    LINKS = 0  # they recur, so a row is no node
    KEYS = 1
    LABELS = 2
    ROWS = 3
    NAMES = 4


def _no_nodes() -> pd.DataFrame:
    return pd.DataFrame({"type": [], "id": []}, dtype="str").assign(place=np.zeros(0, int))


@dataclass(frozen=True)
class Removals:
    """What the filters have removed so far, which later files must not bring back."""

    ranks: list[int] = field(default_factory=list)  # by entry; none if filters do not follow keys
    nodes: pd.DataFrame = field(default_factory=_no_nodes)  # type, id, and the entry's place

    def ids(self, kind: str) -> pd.Series:
        return self.nodes["id"][self.nodes["type"] == kind]

    def has(self, nodes: pd.DataFrame) -> np.ndarray:
        """For each row of `type` and `id`."""
        found = np.zeros(len(nodes), bool)
        for kind in set(self.nodes["type"].unique()) & set(nodes["type"].unique()):
            found |= (nodes["type"] == kind).to_numpy() & is_among(nodes["id"], self.ids(kind))
        return found

    def as_tables(self) -> dict[str, pd.DataFrame]:
        if not self.ranks:
            return {}
        return {"ranks": pd.DataFrame({"rank": self.ranks}), "removed": self.nodes}

    @classmethod
    def from_tables(cls, tables: Mapping[str, pd.DataFrame]) -> Self:
        if "ranks" not in tables:
            return cls()
        return cls(tables["ranks"]["rank"].tolist(), tables["removed"])


def first_removals(tables: Sequence[tuple[GraphTable, Table]]) -> Removals:
    """Nothing is removed yet. Later files are too small to show what kind of table they are."""
    if not any(entry.where for entry, _ in tables):
        return Removals()
    return Removals([int(_rank(entry, table)) for entry, table in tables])


def follow_filters(
    tables: Sequence[Placed],
    data: GraphData,
    earlier: Removals,
    stored_ids: Mapping[str, pd.Series],
    notes: Notes,
) -> tuple[Removals, list[pd.Index]]:
    """The removed nodes, and each table's rows that go with them. A stored node always stays."""
    if not earlier.ranks:
        return earlier, [pd.Index([]) for _ in tables]
    known = {kind: pd.concat([ids, earlier.ids(kind)]) for kind, ids in stored_ids.items()}
    every = [_Rows(*one, earlier.ranks[one[0]], data, known) for one in tables]
    listings = [rows for rows in every if rows.rank > Rank.LINKS]
    removals = Removals(earlier.ranks)
    while True:
        nodes = _removed(listings, earlier, removals, stored_ids)
        if len(nodes) == len(removals.nodes):
            break
        removals = Removals(earlier.ranks, nodes)
    untyped = _gone_under_any_type(every, removals, stored_ids)
    gone = [rows.going(removals, untyped) for rows in every]
    _note(every, gone, removals, notes)
    return removals, [rows.table.cells.index[own] for rows, own in zip(every, gone, strict=True)]


def _rank(entry: GraphTable, table: Table) -> Rank:
    subject = entry.subject_column
    if entry.nodes.get(subject, LOOKED_UP) == LOOKED_UP or subject in entry.separators:
        return Rank.LINKS
    if entry.name:
        return Rank.NAMES
    if entry.label and not entry.features:
        return Rank.LABELS
    if len(entry.nodes) == 1 and not entry.features and not entry.words:
        return Rank.ROWS
    if subject != ROW and not entry.label and not table[subject][table[subject] != ""].is_unique:
        return Rank.LINKS
    return Rank.ROWS if entry.features else Rank.KEYS


class _Rows:
    def __init__(
        self,
        place: int,
        entry: GraphTable,
        table: Table,
        rank: int,
        data: GraphData,
        known: Mapping[str, pd.Series],
    ) -> None:
        self.place = place
        self.entry = entry
        self.table = table.with_row_numbers() if ROW in entry.nodes else table
        self.rank = rank
        self.data = data
        self.known = known
        self.lists = {table.find(column): mark for column, mark in entry.separators.items()}
        self.types = {self.table.find(column): kind for column, kind in entry.nodes.items()}
        self.subject = self.table.find(entry.subject_column)
        own = self.types.get(self.subject)
        others = [column for column in self.types if column != self.subject]
        # A list loses only that value, and nobody goes because their manager has.
        self.loose = [c for c in others if c in self.lists or (rank and self.types[c] == own)]
        self.keys = [column for column in others if column not in self.loose]
        self._nodes: dict[str, pd.DataFrame] = {}

    @cached_property
    def meets(self) -> np.ndarray:
        """Which rows meet the table's own rules."""
        kept = np.ones(len(self.table.cells), bool)
        for rule in self.entry.where:
            rest = self.table.with_cells(self.table.cells[kept])
            values = self._exploded(rest, rest.find(rule[0]))
            if kept.any():
                met = values.cells.index[rules.meets(values, rule, Notes())]
                kept &= self.table.cells.index.isin(met)
        return kept

    def nodes(self, column: str) -> pd.DataFrame:
        """The type and id of each of a column's values, by row."""
        if column not in self._nodes:
            table = self._exploded(self.table, column)
            kind = self.types[column]
            is_stated = kind == LOOKED_UP or not kind.startswith("@")
            kinds = kind if is_stated else table.keywords(kind[1:], Notes()).array
            ids = as_ids(table[column])
            if kind in self.known and column != ROW:
                ids = spelled_as_known(ids, self.known[kind], table.name, Notes())
            nodes = pd.DataFrame({"type": kinds, "id": ids}, dtype="str")
            folded = [name for name, options in self.data.types.items() if options.fold_case]
            if folded:
                nodes["id"] = ids.mask(nodes["type"].isin(folded), ids.str.casefold())
            self._nodes[column] = nodes
        return self._nodes[column]

    def referring(self, columns: Sequence[str], removals: Removals) -> np.ndarray:
        found = np.zeros(len(self.table.cells), bool)
        kinds = set(removals.nodes["type"].unique())
        for column in columns:
            if self.types[column] in kinds or (kinds and self.types[column].startswith("@")):
                found |= removals.has(self.nodes(column))
        return found

    def going(self, removals: Removals, untyped: pd.Series) -> np.ndarray:
        """The rows that meet the table's rules, and still go."""
        entry = self.entry
        columns = [column for column in (self.subject, *self.keys) if column not in self.lists]
        columns = [column for column in columns if column in self.types]
        if len(self.types) > 1 and not (entry.name or entry.label or entry.features):
            # `listed_only` drops these links by itself, and keeps the nodes at their other ends.
            listed_only = [kind for kind, own in self.data.types.items() if own.listed_only]
            columns = [column for column in columns if self.types[column] not in listed_only]
        found = self.referring(columns, removals)
        for column in columns:
            if self.types[column] == LOOKED_UP and not self.rank:
                found |= is_among(self.nodes(column)["id"], untyped)
        return np.asarray(found & self.meets)

    def lost_links(self, removals: Removals, is_gone: np.ndarray) -> int:
        """Of the rows that stay."""
        staying = self.table.cells.index[self.meets & ~is_gone]
        values = (self.nodes(column) for column in self.loose if len(removals.nodes))
        return sum(int((removals.has(one) & one.index.isin(staying)).sum()) for one in values)

    def _exploded(self, table: Table, column: str) -> Table:
        return rules.explode(table, {column: self.lists[column]} if column in self.lists else {})


def _removed(
    listings: list[_Rows],
    earlier: Removals,
    so_far: Removals,
    stored_ids: Mapping[str, pd.Series],
) -> pd.DataFrame:
    """The nodes whose row is dropped, given those that are removed so far."""
    kept = [rows.meets & ~rows.referring(rows.keys, so_far) for rows in listings]
    dropped = [
        rows.nodes(rows.subject)[~own].assign(place=rows.place)
        for rows, own in zip(listings, kept, strict=True)
        if not own.all()
    ]
    nodes = pd.concat([earlier.nodes, *dropped]).drop_duplicates(ignore_index=True)
    nodes = nodes[nodes["id"] != ""]
    for rows, own in zip(listings, kept, strict=True):
        places = [place for place in nodes["place"].unique() if _outranks(rows, place, earlier)]
        if places:
            keeps = Removals(nodes=rows.nodes(rows.subject)[own])
            nodes = nodes[~(nodes["place"].isin(places) & keeps.has(nodes))]
    for kind, ids in stored_ids.items():
        nodes = nodes[~((nodes["type"] == kind) & is_among(nodes["id"], ids))]
    return nodes.reset_index(drop=True)


def _outranks(rows: _Rows, place: int, removals: Removals) -> bool:
    """Whether a node stays that these rows keep, though the entry at `place` drops it."""
    other = rows.data.tables[place]
    is_same_table = (other.file, other.read) == (rows.entry.file, rows.entry.read)
    # Two equal tables with rules each pick some nodes, as two years' lists of members do.
    is_peer = rows.rank == removals.ranks[place] and bool(rows.entry.where)
    return is_same_table or is_peer or rows.rank > removals.ranks[place]


def _gone_under_any_type(
    every: list[_Rows], removals: Removals, stored_ids: Mapping[str, pd.Series]
) -> pd.Series:
    """For ids whose type is looked up: the removed ones that no remaining node has."""
    ids = removals.nodes["id"]
    if not any(LOOKED_UP in rows.types.values() for rows in every):
        return ids.head(0)
    for rows in every:
        if rows.rank:
            nodes = rows.nodes(rows.subject)
            ids = ids[~is_among(ids, nodes["id"][rows.meets & ~removals.has(nodes)])]
    for stored in stored_ids.values():
        ids = ids[~is_among(ids, stored)]
    return ids


def _note(every: list[_Rows], gone: list[np.ndarray], removals: Removals, notes: Notes) -> None:
    counts = Counter[str]()
    links = 0
    for rows, own in zip(every, gone, strict=True):
        counts[rows.table.name] += int(own.sum())
        links += rows.lost_links(removals, own)
    tables = [(name, count) for name, count in counts.most_common() if count]
    parts = [f"{counted(count, 'row')} of {name}" for name, count in tables[:MOST_LISTED]]
    rest = tables[MOST_LISTED:]
    if rest:
        rows_left = counted(sum(count for _, count in rest), "row")
        parts.append(f"{rows_left} of {counted(len(rest), 'more table')}")
    if links:
        parts.append(counted(links, "link"))
    if parts:
        notes.add(f"What refers to a filtered row went with it: {listed(parts)}.")
