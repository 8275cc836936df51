"""The `[data]` of a recipe for histories: the log, the tables joined to it, and its items."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from ....recipes.data import Join, SequenceData, Side
from ....wording import first_quoted, quoted
from ... import vocabulary
from ...exports.recognition import recognise
from ...files import by_number, folder_of, names_a_table, stem_of
from ...histories import as_events
from ...joins import joined
from ...keys import Reference
from ...notes import Notes
from ...read import Address, with_name_columns
from ...rules import with_new_columns
from ...several import are_like_records, has_same_shape, stacked
from ...table import Table
from ..columns import describe_columns
from ..known import event_keys
from .amounts import guess_amounts
from .events import (
    guess_descriptions,
    guess_features,
    guess_item_id,
    guess_roles,
    looks_like_events,
    named,
    users_among,
)
from .shops import CATEGORIES, Lines, Shop, called_after

MOST_NAMED = 12
MOSTLY_UNIQUE = 0.9
MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|january|february|march|april|june|july"
MONTH += "|august|september|october|november|december"
# What tells the files of one table apart.
PART_OF_A_NAME = (
    rf"(?<![a-z])({MONTH}|part|copy|train|test|valid|validation|dev|prior)(?![a-z])|[\W\d_]"
)


class LogGuess:
    """`groups` has the files that are, by their names, parts of one table."""

    def __init__(self, tables: dict[Address, Table], groups: list[list[Address]]) -> None:
        self.tables = tables
        self.groups = groups
        self.used: list[Address] = []
        self.parts: dict[str, list[Address]] = {}  # by the name of a whole table

    @cached_property
    def shop(self) -> Shop:
        return Shop([self._whole(parts) for parts in self.groups] if self.groups[1:] else [])

    @cached_property
    def lines(self) -> Lines | None:
        return self.shop.lines()

    @property
    def has_ordered_lines(self) -> bool:
        return self.lines is not None and "time" in self.lines.roles

    def is_in_small_parts(self) -> bool:
        """Whether files that each say too little make up a log together, as a chat's days do."""
        largest = max(self.tables, key=lambda address: len(self.tables[address].cells))
        if not users_among(describe_columns(self.tables[largest])):
            return False
        parts = parts_of_one_log(largest, self.tables)
        return len(parts) > 2 and looks_like_events(self._whole(parts))

    def data(self, likeliest: Address, notes: Notes) -> dict[str, Any]:
        """`likeliest` holds the events, unless they are a shop's lines."""
        data, events = self._from_lines(self.lines) if self.lines else self._from_log(likeliest)
        item = data.item
        if data.layout == "histories":
            events = as_events(events, data.user)
            item = "item"
        about_items = self._about_items(events, item) if item else None
        if about_items:
            data = self._with_items(data, events, *about_items)
        elif data.layout != "histories":
            data = guess_descriptions(data, events, None)
        items = self.tables[about_items[0]] if about_items else None
        amounts = guess_amounts(data, events, items)
        unused = [address for address in self.tables if address not in self.used]
        # Few of a database's tables are about its customers' histories.
        spare = [str(one) for one in unused if names_a_table(one.file)]
        files = [str(one) for one in unused if not names_a_table(one.file)]
        if spare:
            notes.add(f"The histories need nothing of {first_quoted(spare, MOST_NAMED)}.")
        if files:
            notes.warn(f"The model does not learn from {quoted(files, 'or')}: no role was found.")
        return _content(data) | amounts

    def _whole(self, parts: list[Address]) -> Table:
        tables = [self.tables[part] for part in parts]
        whole = stacked(tables, Notes()) if tables[1:] else tables[0]
        self.parts[whole.name] = parts
        return whole

    def _use(self, parts: Sequence[Address], key: str, read_key: str = "read") -> dict[str, Any]:
        self.used += parts
        files = [part.file for part in parts]
        sheet = {read_key: {"sheet": parts[0].sheet}} if parts[0].sheet else {}
        return {key: files if files[1:] else files[0]} | sheet

    def _from_log(self, address: Address) -> tuple[SequenceData, Table]:
        parts = parts_of_one_log(address, self.tables)
        events = self._whole(parts)
        entry = self._use(parts, "events")
        for export in recognise(events):
            entry |= event_keys(export, events) if export.export.holds == "events" else {}
        data = SequenceData.model_validate(entry)
        events = with_new_columns(events, data, Notes()) if data.derive else events
        guessed = guess_roles(events, data)[0]
        role = _role_for_names(events, guessed) if parts[1:] else None
        part = _telling_part(parts, role) if role else None
        if not role or not part or events.has(part):
            return guessed, events
        read = data.read.model_dump(exclude_none=True) | {f"{part}_column": part}
        data = SequenceData.model_validate(entry | {"read": read, role: part})
        tables = [with_name_columns(self.tables[one], one.file, data.read) for one in parts]
        events = with_new_columns(stacked(tables, Notes()), data, Notes())
        return guess_roles(events, data)[0], events

    def _from_lines(self, lines: Lines) -> tuple[SequenceData, Table]:
        events = lines.table
        entry = self._use(self.parts[events.name], "events") | lines.roles
        joins = [self._join(reference, "events") for reference in lines.joins]
        for reference, join in zip(lines.joins, joins, strict=True):
            events = joined(events, self.shop.tables[reference.target], Join(**join), Notes())[0]
        data = SequenceData.model_validate(entry | {"joins": joins})
        return guess_roles(events, data)[0], events

    def _join(self, reference: Reference, side: Side) -> dict[str, Any]:
        place = self._use(self.parts[reference.target], "file")
        return place | {"on": reference.columns[0], "key": reference.key[0], "to": side}

    def _about_items(self, events: Table, item: str) -> tuple[Address, str] | None:
        """The table about the items, and its column of their ids."""
        reference = self.lines.items if self.lines else None
        if not reference and events.foreign_keys:
            reference = self.shop.reference(events, item)
        if reference:
            return self.parts[reference.target][0], reference.key[0]
        others = [
            address
            for address, table in self.tables.items()
            if address not in self.used and not looks_like_events(table)
            if not vocabulary.says(short_name(address), vocabulary.USER)
        ]
        matches = {other: guess_item_id(self.tables[other], events, item) for other in others}

        def fit(other: Address) -> tuple[float, bool, bool]:
            columns = self.tables[other].columns
            is_titled = any(vocabulary.says(name, vocabulary.NAME) for name in columns)
            is_called = vocabulary.says(short_name(other), vocabulary.ITEM)
            return round(matches[other][1], 1), is_called, is_titled

        best = max(others, key=fit, default=None)
        return (best, matches[best][0]) if best and matches[best][1] > 0.2 else None

    def _with_items(
        self, data: SequenceData, events: Table, address: Address, key: str
    ) -> SequenceData:
        items = self.tables[address]
        entry = self._use([address], "items", "items_read") | {"item_id": key}
        data = SequenceData.model_validate(_content(data) | entry | guess_features(items, key))
        data = guess_descriptions(data, events, items)
        has_more = any(other not in self.used for other in self.tables)
        content = _content(data)
        earlier = [items]
        for reference, name in self.shop.lookups_of(items) if has_more else []:
            other = self.shop.tables[reference.target]
            if reference.columns == (key,) or self.parts[other.name][0] in self.used:
                continue
            column = reference.columns[0]
            called = column
            if name != reference.key[0]:
                join = self._join(reference, "items") | {"columns": [name]}
                content.setdefault("joins", []).append(join)
                called = called_after(name, other, earlier)
                earlier.append(other.with_cells(other.cells[[name]]))
            features = content.get("features", [])
            if column in features:  # the name says what the id does, and can be read
                content["features"] = [called if one == column else one for one in features]
            is_category = self.shop.rank_as_category(reference) < len(CATEGORIES)
            if is_category and content.get("category") in (None, column):
                content["category"] = called
            content.setdefault("name", "")  # or a fetched name would pass for the item's own
        return SequenceData.model_validate(content)


def short_name(address: Address) -> str:
    return address.sheet or PurePosixPath(address.file).name


def parts_of_one_log(address: Address, tables: dict[Address, Table]) -> list[Address]:
    """The tables that make up one log with this one.

    They have its shape, and either times or names that differ only in a number.
    """
    table = tables[address]
    is_dated = table.has_header and any(column.dates for column in describe_columns(table))
    alike = [
        other
        for other in tables
        if other.sheet == address.sheet and (is_dated or _bare(other.file) == _bare(address.file))
        if has_same_shape(table, tables[other])
        or (are_like_records(table, tables[other]) and _are_called_alike(address, other))
    ]
    return sorted(alike, key=lambda other: by_number(other.file))


def _bare(name: str) -> str:
    return re.sub(r"\d+", "", name)


def _are_called_alike(address: Address, other: Address) -> bool:
    return _bare(stem_of(address.file)) == _bare(stem_of(other.file))


def _role_for_names(events: Table, data: SequenceData) -> str | None:
    """The role that no column fills, so that the files' names may."""
    if data.layout == "histories" or not events.has_header:
        return None
    columns = describe_columns(events)
    if not data.user or (not users_among(columns) and not data.item):
        return "user"
    item = next((column for column in columns if column.name == data.item), None)
    if item and named([item], vocabulary.ITEM):
        return None
    return "item" if not item or item.distinct == 1 or item.uniqueness > MOSTLY_UNIQUE else None


def _telling_part(parts: list[Address], role: str) -> str | None:
    """`folder` or `file`, if those names differ by more than a date or a number."""
    for part, name_of in (("folder", folder_of), ("file", stem_of)):
        names = {name_of(address.file) for address in parts}
        bare = {re.sub(PART_OF_A_NAME, "", name.lower()) for name in names}
        are_users = role == "user" and all(vocabulary.says(one, vocabulary.USER) for one in names)
        if len(names) > 1 and all(names) and (len(bare) > 1 or are_users):
            return part
    return None


def _content(data: SequenceData) -> dict[str, Any]:
    return data.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)
