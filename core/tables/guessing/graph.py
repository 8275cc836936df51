"""Which columns hold nodes, of which types, and which describe them."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise, product
from typing import Any

import pandas as pd

from ...recipes.data import ROW
from .. import vocabulary as words
from ..exports.recognition import recognise
from ..files import stem_of
from ..formats.records import LIST_SEPARATOR
from ..table import Table
from ..values.vectors import holds_vectors
from .columns import MOST_CLASSES, Column, describe_columns, overlap
from .foreign_keys import drop_lone_keys, follow_foreign_keys
from .known import graph_entries
from .node_types import type_by_values
from .sheets import ABBREVIATIONS, GENERIC, Sheet, type_name
from .titles import shared_titles

PARTS = {"train", "test", "valid", "validation", "val", "dev", "all", "full", "old", "new"}
DESCRIPTION = frozenset({"description"})
FEW_TEXTS = 3
MOSTLY_UNIQUE = 0.8
# So few amounts or durations are classes, such as the lengths of a subscription.
FEW_QUANTITIES = 12
DEFAULT_SHEET = r"(?i)(sheet|tabelle|feuille?|hoja|foglio|blad|planilha|лист|工作表|シート|) ?\d*"


def guess_tables(tables: list[tuple[str, Table]]) -> list[dict[str, Any]]:
    """A `[[data.tables]]` entry, less its `file`, for each file name and table."""
    return _guessed([_sheet(file, table) for file, table in tables])


def guess_entries(tables: list[tuple[str, Table]]) -> list[list[dict[str, Any]]]:
    """As `guess_tables`, but a known export is read as it is meant, which may take several."""
    found = [recognise(table) for _, table in tables]
    names = {None} | {one.export.name for exports in found for one in exports}
    groups = []
    for (file, table), exports in zip(tables, found, strict=True):
        parts = (graph_entries(one, table) for one in exports if one.export.beside in names)
        known = [_sheet(file, rest or table, entry, not rest) for p in parts for entry, rest in p]
        groups.append(known or [_sheet(file, table)])
    entries = iter(_guessed([sheet for group in groups for sheet in group]))
    return [[next(entries) for _ in group] for group in groups]


def _sheet(
    file: str, table: Table, known: dict[str, Any] | None = None, is_settled: bool = False
) -> Sheet:
    named = table.options.sheet or ""
    topic = words.words_of(stem_of(file) if re.fullmatch(DEFAULT_SHEET, named) else named)
    columns = [] if is_settled else [one for one in describe_columns(table) if one.distinct]
    topic = [ABBREVIATIONS.get(word, word) for word in topic]
    return Sheet(table, topic, columns, dict(known or {}), known or {}, is_settled)


def _guessed(sheets: list[Sheet]) -> list[dict[str, Any]]:
    others = [one for one in sheets if not one.is_settled and (one.known or not _as_edge_list(one))]
    # A word is a type if it names a file, or stands in two names such as user_item and item_brand.
    ends = Counter(word for sheet in sheets if len(sheet.topic) == 2 for word in set(sheet.topic))
    topics = {sheet.topic[0] for sheet in sheets if len(sheet.topic) == 1}
    for sheet in sheets:
        is_pair = len(sheet.topic) == 2 and not PARTS & set(sheet.topic)
        if is_pair and any(
            ends[word] > 1 and word in words.KNOWN - GENERIC for word in sheet.topic
        ):
            topics |= set(sheet.topic)
    for sheet in others:
        if sheet.table.has_header:
            _by_names(sheet, sheets, has_edge_list=len(others) < len(sheets))
        else:
            _by_places(sheet, words.KNOWN | topics)
    follow_foreign_keys([sheet for sheet in sheets if not sheet.known])
    type_by_values(sheets)
    drop_lone_keys(sheets)
    for sheet in sheets:
        if sheet.entry.get("label") and not sheet.known:
            _allow_several_labels(sheet)
        if len(sheet.entry["nodes"]) < 2:
            sheet.entry.pop("subject", None)
    return [{key: value for key, value in sheet.entry.items() if value} for sheet in sheets]


def _allow_several_labels(sheet: Sheet) -> None:
    """Allow several labels a node if a table of nothing but labels repeats its nodes."""
    entry = sheet.entry
    if len(entry["nodes"]) == 1 and entry["subject"] != ROW:
        pairs = sheet.table.cells[[entry["subject"], entry["label"]]].drop_duplicates()
        if pairs[(pairs != "").all(axis=1)].iloc[:, 0].duplicated().mean() > 0.02:
            entry.setdefault("separators", {}).setdefault(entry["label"], LIST_SEPARATOR)


def _topic_name(sheet: Sheet) -> str:
    # In `saga-book1-nodes`, the other words say which graph it is, and not what its nodes are.
    numbered = {word for word, after in pairwise(sheet.topic) if after.isdigit()}
    if "node" in sheet.topic and not (set(sheet.topic) - numbered) & (words.KNOWN - GENERIC):
        return "node"
    kept = [word for word in sheet.topic if not word.isdigit()]
    return next((w for w in kept if w in words.KNOWN and w not in GENERIC), kept[0] if kept else "")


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


def _by_names(sheet: Sheet, sheets: list[Sheet], has_edge_list: bool) -> None:
    # An address is of no use, unless it is the row's id.
    columns = [c for c in sheet.columns if not c.urls or (c.is_key and words.says_id(c.name))]
    known = sheet.known
    subject = _subject(columns or sheet.columns)
    title = subject
    if known:
        subject = next(column for column in sheet.columns if column.name == known["subject"])
        title = subject
    elif not _identifies_rows(subject, columns, sheet, sheets):
        subject = replace(subject, name=ROW, filled=1.0, uniqueness=1.0, numeric=False, dates=False)
    kind = sheet.column(words.KIND | {"node"}) if not type_name(subject.name) else None
    own = type_name(title.name) if subject.name != ROW or title.is_key else ""
    if not own or (
        not words.says(own, words.KNOWN)
        and _topic_name(sheet) in words.KNOWN
        and not words.says_id(subject.name)
    ):
        own = _topic_name(sheet) or "node"
    stated = known.get("nodes", {}).get(subject.name)
    own = stated or (_topic_name(sheet) if known and _topic_name(sheet) in words.KNOWN else own)
    entry = sheet.entry = known | {"subject": subject.name, "nodes": {subject.name: own}}
    entry |= {"separators": {}, "features": [], "names": {}}
    rest = [column for column in columns if column is not subject]
    is_generic = own in ("node", "vertex", "vertice", "entity") or len(own) < 3
    if (
        not stated
        and kind
        and kind in rest
        and (is_generic or (has_edge_list and own not in words.KNOWN))
    ):
        entry["nodes"][subject.name] = f"@{kind.name}"
        rest.remove(kind)
    titles = [c for c in rest if words.says(c.name, words.NAME) and not c.numeric]
    titles = [c for c in titles if type_name(c.name) in ("", own, "full", "display", "primary")]
    titles = [column for column in titles if not words.says(column.name, words.SOURCE)]
    titles += [
        c
        for c in rest
        if c.name.lower() == "label"
        and c.uniqueness > 0.9
        and not c.numeric
        and (kind or c.distinct > 8)
    ]
    if words.says(subject.name, words.NAME) and not words.says_id(subject.name):
        titles = [column for column in titles if not words.says(column.name, DESCRIPTION)]
    if title.is_key and title is not subject and not title.separator:
        titles = [title]
    if titles:
        entry.setdefault("name", min(titles, key=_wordiness).name)
    label = _label([c for c in rest if c.name != entry.get("name")])
    otherwise = entry.pop("last_label", None)
    entry.setdefault("label", label.name if label else otherwise)
    for column in rest:
        if column.name != entry.get("name"):
            _place(sheet, column, subject, own)


def _wordiness(column: Column) -> tuple[bool, bool]:
    """A description names a row only if nothing shorter does."""
    return column.words > 15, words.says(column.name, DESCRIPTION)


def _identifies_rows(
    subject: Column, columns: list[Column], sheet: Sheet, sheets: list[Sheet]
) -> bool:
    if subject.separator:
        return False
    if len(columns) > 3 and not (subject.is_key or words.says_id(subject.name)):
        return False
    # In a table of links, which has no lists, a title stands in as many rows as it has links.
    has_a_row_each = subject.is_key or any(column.separator for column in columns)
    if not has_a_row_each or shared_titles(sheet.table, subject.name).empty:
        return True
    elsewhere = (
        other.table[c.name] for other in sheets if other is not sheet for c in other.columns
    )
    return any(overlap(cells, sheet.table[subject.name]) > 0.5 for cells in elsewhere)


def _subject(columns: list[Column]) -> Column:
    def rank(column: Column) -> tuple[bool, ...]:
        is_code = (
            column is columns[0] and column.is_key and column.words == 1 and not column.numeric
        )
        identifies = words.says_id(column.name) or is_code
        names = words.says(column.name, words.NAME)
        is_key = column.is_key and not column.separator and not column.quantities
        is_key &= identifies or not column.numeric or column is columns[0]
        is_row_number = column.name == "1"
        names_rows = names and not type_name(column.name) and column.uniqueness > MOSTLY_UNIQUE
        return (
            is_key and not is_row_number,
            is_key and identifies,
            is_key and names,
            names_rows and not is_key,
            identifies,
            not words.says(column.name, DESCRIPTION),
        )

    return max([column for column in columns if not column.separator] or columns, key=rank)


def _label(columns: list[Column]) -> Column | None:
    named = [c for c in columns if words.says(c.name, words.LABEL) and c.could_be_ids]
    named = [c for c in named if len(type_name(c.name).split("_")) <= 2]  # not 'Area Control / …'
    fitting = [c for c in named if c.separator or c.distinct <= MOST_CLASSES]

    def rank(column: Column) -> tuple[bool, bool, bool]:
        says_label = words.says(column.name, frozenset({"label"}))
        is_field = "." in column.name
        return says_label and not is_field, words.says_only(column.name, words.LABEL), says_label

    return max(fitting, key=rank, default=None)


def _place(sheet: Sheet, column: Column, subject: Column, own: str) -> None:
    """Give one more column its role: nodes, names of nodes, a weight, a feature, or none."""
    entry = sheet.entry
    name = column.name
    kind = type_name(column.name)
    ids = sheet.id_columns.get(kind)
    is_text = column.words > (3 if column.is_key else 6) and not column.separator
    is_few = column.distinct <= 3 < len(sheet.table.cells) / 10
    is_measure = words.says(name, words.MEASURE)
    is_id = words.says_id(name)
    is_id |= not subject.is_key and column.integers and not is_measure
    is_constant = column.distinct == 1 and len(sheet.table.cells) > (50 if is_id else 5)
    is_quantity = column.quantities and column.distinct > FEW_QUANTITIES
    if name == entry.get("label"):
        pass
    elif ids and ids is not column and ids is not subject and not column.numeric and kind:
        entry["names"][ids.name] = name
    elif column.dates or is_constant or is_quantity:
        return
    elif column.separator and holds_vectors(sheet.table[name], column.separator):
        entry["features"].append(name)
        entry["separators"][name] = column.separator
    elif column.separator and (is_measure or words.says(name, frozenset({"unit"}))):
        return
    elif column.numeric and not is_id:
        if subject.is_key:
            entry["features"].append(name)
        elif words.says_only(name, words.WEIGHT):
            entry["weight"] = name
    elif is_text or (subject.is_key and not (is_id or column.separator) and is_few):
        entry["features"].append(name)
    elif column.separator or is_id or column.uniqueness < 0.95 or len(sheet.table.cells) < 20:
        is_own = words.says(name, words.SAME_TYPE) or not (kind or column.separator)
        entry["nodes"][name] = own if is_own else kind or name.lower()
        if words.says(name, words.SOURCE) and not kind:  # a bibliography's "Source title"
            entry["nodes"][name] = "source"
    else:
        return
    if column.separator and name not in entry["features"]:
        entry["separators"][name] = column.separator
