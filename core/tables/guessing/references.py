"""What the references between tables mean for a network: a column takes its target's type."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

import pandas as pd

from ...recipes.data import ROW
from ..ids import FILLERS, as_ids, is_among
from ..keys import Reference, find_keys, names
from ..table import Table
from .sheets import Sheet, Target, relation_name, type_name

NEARLY_ALL_LISTED = 0.95
MOST_EXCLUDED = 50


def find_references(sheets: list[Sheet]) -> None:
    """Tell each sheet its key, what its columns refer to, and what refers to it."""
    if all(sheet.is_settled for sheet in sheets):
        return
    by_name: dict[str, Sheet] = {}
    tables = []
    for place, sheet in enumerate(sheets):
        if not sheet.is_settled or (sheet.own_type != "@" and sheet.known["subject"] != ROW):
            name = sheet.table.name
            name = f"{place}/{name}" if name in by_name else name  # a file with several types
            by_name[name] = sheet
            tables.append(_as_read(sheet, name))
    schema = find_keys(tables)
    for name, sheet in by_name.items():
        sheet.key = schema.keys[name]
    for name, sheet in by_name.items():
        leaving = schema.leaving(name)
        by_key = {one.target for one in leaving if one.key == schema.keys[one.target]}
        # A second column that names the same row, as a code beside an id, links nothing more.
        for one in leaving:
            if one.key == schema.keys[one.target] or one.target not in by_key:
                _follow(one, sheet, by_name[one.target])
    for one in schema.questions:
        target = Target(by_name[one.target], one.key[0], one.share)
        by_name[one.table].unsure.setdefault(one.columns[0], []).append(target)


def _as_read(sheet: Sheet, name: str) -> Table:
    table = sheet.table
    lists = {column.name: column.separator for column in sheet.columns if column.separator}
    key = (sheet.known["subject"],) if sheet.known else table.primary_key
    cells = table.cells[list(key)] if sheet.is_settled else table.cells
    return replace(table, name=name, cells=cells, lists=lists, primary_key=key)


def _follow(reference: Reference, sheet: Sheet, target: Sheet) -> None:
    if reference.columns[0] in sheet.known.get("nodes", {}):
        return
    # Of a pair such as a year and a team, one part stands for the thing.
    own = max(reversed(reference.key), key=lambda part: _is_about_its_rows(part, target))
    parts = dict(zip(reference.key, reference.columns, strict=True))
    column = parts.pop(own)
    described = target.named(own)
    is_counted = len(parts) == 1 and described is not None and described.integers
    partner = next(iter(parts.values())) if is_counted else None
    sheet.references[column] = Target(target, own, reference.share, partner)
    target.referred.add(own)
    if target is not sheet:
        sheet.is_linked = True
        target.is_linked = True


def _is_about_its_rows(column: str, sheet: Sheet) -> tuple[bool, bool]:
    return names.is_own(column, sheet.table), names.is_id_or_thing(column)


def type_references(sheets: list[Sheet]) -> None:
    """A column has the type of another table's rows only if it refers to them."""
    lists = [one for one in sheets if one.table.has_header and one.lists_nodes and not one.known]
    _keep_lists_apart(lists)
    for sheet in sheets:
        if sheet.table.has_header and not sheet.is_settled:
            _keep_strangers_out(sheet, lists)
    for sheet in sheets:
        nodes = sheet.entry["nodes"]
        for name in sheet.references.keys() & nodes.keys():
            # The ends of an edge list may each hold several types.
            if nodes[name] != "@":
                nodes[name] = type_of(sheet.references[name]) or nodes[name]
        for name, targets in sheet.unsure.items():
            kinds = [kind for kind in map(type_of, targets) if kind and kind != "@"]
            if kinds and nodes.get(name) not in kinds and name != sheet.entry.get("label"):
                sheet.entry.setdefault("unsure", {})[name] = list(dict.fromkeys(kinds))


def type_of(target: Target) -> str | None:
    """`@` if the type has to be looked up for each id; None if the target holds no nodes."""
    passed = []
    while target.column in target.sheet.references and target not in passed:
        passed.append(target)
        target = target.sheet.references[target.column]
    kind: str = target.sheet.entry["nodes"].get(target.column, "@")
    if kind == "@":
        return None
    return "@" if kind.startswith("@") else kind


def _keep_lists_apart(lists: list[Sheet]) -> None:
    """The `id` of `order_items` numbers its own rows, and not the orders."""
    uses = Counter(sheet.own_type for sheet in lists)
    for sheet in lists:
        subject = sheet.entry["subject"]
        column = sheet.named(subject)
        is_counter = not type_name(subject) and (column is None or column.integers)
        others = [type_name(name) for name in sheet.entry["nodes"] if name != subject]
        is_taken = uses[sheet.own_type] > 1 or sheet.own_type in others
        if is_counter and is_taken and sheet.topic and not sheet.own_type.startswith("@"):
            sheet.entry["nodes"][subject] = "_".join(sheet.topic)


def _keep_strangers_out(sheet: Sheet, lists: list[Sheet]) -> None:
    """Rename a column's type if it is only called like the rows of another table."""
    listed = {one.own_type for one in lists if one is not sheet and one.own_type[0] != "@"}
    nodes = sheet.entry["nodes"]
    for name, kind in nodes.items():
        is_own = sheet.lists_nodes and kind == sheet.own_type
        is_known = name in sheet.known.get("nodes", {})
        if kind in listed and not (is_own or is_known or name in sheet.references):
            nodes[name] = "_".join([*sheet.topic, kind])


def join_pairs(sheets: list[Sheet]) -> None:
    """Where a number means nothing without another column, the two together are the id."""
    for sheet in sheets:
        for name, target in sheet.references.items():
            if target.partner:
                _join(sheet.entry, name, target.partner)
                others = (part for part in target.sheet.key if part != target.column)
                _join(target.sheet.entry, target.column, next(others, target.partner))


def _join(entry: dict[str, Any], column: str, partner: str) -> None:
    if column in entry["nodes"]:
        both = f"{column} of {partner}"
        entry.setdefault("derive", {})[both] = {"from": column, "with": partner}
        nodes = entry["nodes"].items()
        entry["nodes"] = {both if name == column else name: kind for name, kind in nodes}
        if entry["subject"] == column:
            entry["subject"] = both


def name_relations(sheets: list[Sheet]) -> None:
    """Two tables that link the same two types, as ratings and wishes do, are two relations."""

    def pairs(sheet: Sheet) -> set[frozenset[str]]:
        nodes = sheet.entry["nodes"]
        others = (nodes[name] for name in nodes if name != sheet.entry["subject"])
        return {frozenset((sheet.own_type, kind)) for kind in others}

    uses = Counter(pair for sheet in sheets for pair in pairs(sheet))
    for sheet in sheets:
        is_shared = any(uses[pair] > 1 for pair in pairs(sheet))
        if is_shared and sheet.references and not sheet.lists_nodes and sheet.table.has_header:
            sheet.entry.setdefault("relation", "_".join(sheet.topic))


def name_links_within_types(sheets: list[Sheet]) -> None:
    """An employee's manager and mentor are two relations, each called after its column."""
    for sheet in sheets:
        entry = sheet.entry
        if sheet.known or entry.get("relation") or not sheet.lists_nodes:
            continue
        for column, kind in entry["nodes"].items():
            name = relation_name(column)
            if name and kind == sheet.own_type and column != entry["subject"]:
                entry.setdefault("relations", {})[column] = name


def keep_strays_out(sheets: list[Sheet]) -> dict[str, dict[str, Any]]:
    """Make no nodes of the ids that a reference has and its target lacks.

    Returns the options of the types that this takes.
    """
    unwanted: dict[str, set[str]] = defaultdict(set)
    for sheet in sheets:
        for name, target in sheet.references.items():
            kind = sheet.entry["nodes"].get(name, "@")
            if kind.startswith("@"):
                continue
            ids = as_ids(sheet.values(name).drop_duplicates())
            listed = as_ids(target.sheet.table[target.column]).str.lower()
            strays = ids[~is_among(ids.str.lower(), listed) & (ids != "")]
            is_filler = is_among(strays, pd.Index(FILLERS))
            if is_filler.any():
                sheet.entry["missing"] = sorted(
                    {*sheet.entry.get("missing", []), *strays[is_filler]}
                )
            # If the target lacks many, it lists only some, and the others are as real.
            is_whole = target.share >= NEARLY_ALL_LISTED and target.sheet.entry.get("name")
            is_none = is_among(strays, pd.Index(["0", "-1"]))
            unwanted[kind].update(strays[~is_filler if is_whole else is_none])
    return {
        kind: {"exclude": sorted(ids)} if len(ids) <= MOST_EXCLUDED else {"listed_only": True}
        for kind, ids in unwanted.items()
        if ids
    }
