"""Which columns hold nodes, of which types, and which describe them."""

from collections import Counter
from itertools import product
from typing import Any

import pandas as pd

from .. import vocabulary as words
from ..exports.recognition import recognise
from ..formats.records import LIST_SEPARATOR
from ..table import Table
from .columns import MOST_CLASSES, overlap
from .known import graph_entries
from .node_types import type_ends
from .references import (
    find_references,
    join_pairs,
    keep_strays_out,
    name_links_within_types,
    name_relations,
    type_references,
)
from .roles import give_roles
from .sheets import GENERIC, Sheet, type_name

Entry = dict[str, Any]
PARTS = {"train", "test", "valid", "validation", "val", "dev", "all", "full", "old", "new"}
FEW_TEXTS = 3


def guess_tables(tables: list[Table]) -> list[Entry]:
    """A `[[data.tables]]` entry, less its `file`, for each table."""
    sheets = [Sheet(table) for table in tables]
    _guess(sheets)
    return [_entry(sheet) for sheet in sheets]


def guess_entries(tables: list[Table]) -> tuple[list[list[Entry]], dict[str, Entry]]:
    """As `guess_tables`, but a known export is read as it is meant, which may take several.

    The options of the types come with them.
    """
    found = [recognise(table) for table in tables]
    names = {None} | {one.export.name for exports in found for one in exports}
    groups = []
    for table, exports in zip(tables, found, strict=True):
        parts = (graph_entries(one, table) for one in exports if one.export.beside in names)
        known = [Sheet(rest or table, entry, not rest) for part in parts for entry, rest in part]
        groups.append(known or [Sheet(table)])
    sheets = [sheet for group in groups for sheet in group]
    _guess(sheets)
    name_links_within_types(sheets)  # only in a new recipe: a structure may use a default name
    types = keep_strays_out(sheets)
    return [[_entry(sheet) for sheet in group] for group in groups], types


def _guess(sheets: list[Sheet]) -> None:
    find_references(sheets)
    others = [one for one in sheets if not one.is_settled and (one.known or not _as_edge_list(one))]
    types = words.KNOWN | _types_in_file_names(sheets)
    for sheet in others:
        if sheet.table.has_header:
            give_roles(sheet, sheets, has_edge_list=len(others) < len(sheets))
        else:
            _by_places(sheet, types)
    type_references(sheets)
    type_ends(sheets)
    name_relations(sheets)
    join_pairs(sheets)
    for sheet in sheets:
        if sheet.entry.get("label") and not sheet.known:
            _allow_several_labels(sheet)


def _entry(sheet: Sheet) -> Entry:
    entry = {key: value for key, value in sheet.entry.items() if value}
    if len(entry["nodes"]) < 2:
        entry.pop("subject", None)
    return entry


def _types_in_file_names(sheets: list[Sheet]) -> set[str]:
    """A word is a type if it names a file, or is in two names such as user_item and item_brand."""
    ends = Counter(word for sheet in sheets if len(sheet.topic) == 2 for word in set(sheet.topic))
    types = {sheet.topic[0] for sheet in sheets if len(sheet.topic) == 1}
    for sheet in sheets:
        is_pair = len(sheet.topic) == 2 and not PARTS & set(sheet.topic)
        is_shared = any(ends[word] > 1 and word in words.KNOWN - GENERIC for word in sheet.topic)
        if is_pair and is_shared:
            types |= set(sheet.topic)
    return types


def _allow_several_labels(sheet: Sheet) -> None:
    """Allow several labels a node if a table of nothing but labels repeats its nodes."""
    entry = sheet.entry
    if len(entry["nodes"]) == 1 and sheet.named(entry["subject"]):
        pairs = sheet.table.cells[[entry["subject"], entry["label"]]].drop_duplicates()
        if pairs[(pairs != "").all(axis=1)].iloc[:, 0].duplicated().mean() > 0.02:
            entry.setdefault("separators", {}).setdefault(entry["label"], LIST_SEPARATOR)


def _as_edge_list(sheet: Sheet) -> bool:
    source = sheet.column(words.SOURCE)
    target = sheet.column(words.TARGET)
    if len(sheet.columns) > 1 and sheet.table.has_header and not (source and target):
        pair = sheet.columns[:2]  # such as id_1 and id_2
        if all(
            c.name[-1].isdigit() and c.name[0].isalpha() and not type_name(c.name) for c in pair
        ):
            source, target = pair
    if not (source and target):
        return False
    nodes = {}
    for end, meaning in ((source, words.SOURCE), (target, words.TARGET)):
        typed = [c for c in sheet.columns if words.says(c.name, meaning)]
        kind = next((c for c in typed if words.says(c.name, words.KIND)), None)
        nodes[end.name] = f"@{kind.name}" if kind else "@"
    sheet.entry = {"subject": source.name, "nodes": nodes}
    meanings = product((words.RELATION, frozenset({"label"})), sheet.columns)
    named = (column for meaning, column in meanings if words.says_only(column.name, meaning))
    relation = next((c for c in named if not _holds_directions(sheet.table[c.name])), None)
    if relation and (relation.uniqueness < 1 or len(sheet.table.cells) < 20):
        sheet.entry["relation"] = f"@{relation.name}"
    elif sheet.topic and sheet.topic[0] not in words.RELATION:
        sheet.entry["relation"] = "_".join(sheet.topic)
    weight = sheet.column(words.WEIGHT)
    if weight and weight.numeric:
        sheet.entry["weight"] = weight.name
    return True


def _holds_directions(values: pd.Series) -> bool:
    """Gephi's `Type` says whether an edge has one."""
    return bool(values.head(1000).str.fullmatch("(?i)(un)?directed|mutual|").all())


def _by_places(sheet: Sheet, types: frozenset[str]) -> None:
    """Without a header the file's name has to tell: `paper_author`, `author`, `author_label`."""
    first, *others = sheet.columns
    if len(others) > 2 and not first.is_key and len(sheet.references) > 1:
        targets = [target.sheet for target in sheet.references.values()]
        subject = max(
            sheet.references, key=lambda name: targets.count(sheet.references[name].sheet)
        )
        sheet.entry = {"subject": subject, "nodes": dict.fromkeys(sheet.references, "@")}
        return
    topic = [word for word in sheet.topic if not word.isdigit()] or ["node"]
    entry = sheet.entry = {"subject": first.name, "nodes": {first.name: topic[0]}}
    has_labels = topic[-1] in words.LABEL
    if len(others) == 2 and not has_labels and not first.is_key:
        middle, last = others
        if not middle.numeric and middle.distinct <= MOST_CLASSES and last.could_be_ids:
            entry |= {"nodes": {first.name: "@", last.name: "@"}, "relation": f"@{middle.name}"}
            return
    for column in others:
        is_second = column is others[0]
        few = column.distinct <= MOST_CLASSES and column.uniqueness < 0.9
        if is_second and has_labels:
            entry["label"] = column.name
        elif is_second and column.could_be_ids and (len(topic) > 1 or not first.is_key):
            # `facebook_combined` names no types; `paper_author` does, or its ids would overlap.
            is_named = {topic[0], topic[-1]} <= types - words.RELATION
            is_apart = overlap(sheet.table[column.name], sheet.table[first.name]) < 0.05
            two_types = len(topic) > 1 and (is_named or is_apart)
            entry["nodes"] |= {column.name: topic[-1] if two_types else "@"}
            if not two_types:
                entry["nodes"][first.name] = "@"
        elif not column.numeric and not few and "name" not in entry:
            entry["name"] = column.name
        elif not column.numeric and few and "label" not in entry and first.is_key:
            if sum(not other.numeric for other in others) <= FEW_TEXTS:  # else it is anyone's guess
                entry["label"] = column.name
        elif column.numeric and not column.dates and len(entry["nodes"]) == 1:
            entry.setdefault("features", []).append(column.name)
