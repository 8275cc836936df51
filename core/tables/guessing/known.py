"""A recipe's keys for the tables that are known exports."""

from collections.abc import Iterator
from typing import Any

from ...recipes.data import ROW
from ..exports.citations import cited_papers
from ..exports.paper_keys import RECORD
from ..exports.recognition import Recognised, matching
from ..formats.records import LIST_SEPARATOR
from ..table import AFTER_INITIALS, Table, split_cells
from .columns import MOST_CLASSES
from .neo4j import first_labels, label_in_header, type_in_header

Entry = dict[str, Any]
CITED = "Cited papers"
ITEMS = "Items"
LINKED = {"authors": "author", "venue": "venue", "keywords": "keyword", "more_keywords": "keyword"}
MOST_TYPES = 30
# The letters of the literature, in which APCPA joins the authors of one conference or journal.
PAPER_TYPES: dict[str, Entry] = {
    "author": {"letter": "A", "fold_case": True},
    "paper": {"letter": "P"},
    "venue": {"letter": "C", "fold_case": True},
    "keyword": {"letter": "K", "fold_case": True},
}


def event_keys(found: Recognised, table: Table) -> Entry:
    entry: Entry = {role: found[role] for role in ("user", "item", "time", "basket") if found[role]}
    item = entry.get("item", "")
    name = found["name"] or item
    entry["name"] = name if name != item and ("page" in name) == ("page" in item) else ""
    joining = found.export.wide.get(item)
    if joining:
        entry |= {"item": ITEMS, "derive": {ITEMS: joining}, "separators": {ITEMS: LIST_SEPARATOR}}
    elif item in table.lists:
        listed = [column for column in (item, entry["name"]) if column in table.lists]
        entry["separators"] = {column: table.lists[column] for column in listed}
        entry |= _without_missing_values(found, table, item)
    return entry | _missing(found, table)


def _without_missing_values(found: Recognised, table: Table, column: str) -> Entry:
    """A rule that drops an export's words for 'no value' from a column of lists.

    The recipe's `missing` cannot do that, since it blanks whole cells only.
    """
    cells = table[column]
    several = cells[cells.str.contains(table.lists[column], regex=False)]
    _, values = split_cells(several, table.lists[column])
    texts = [text for text in found.export.missing if (values == text).any()]
    return {"where": [[column, "not in", texts]]} if texts else {}


def graph_entries(found: Recognised, table: Table) -> Iterator[tuple[Entry, Table | None]]:
    """The recipe's entries for a known export.

    Each comes with the table from which its other columns' roles are still to be guessed, if any.
    """
    if found.export.holds == "papers":
        yield _papers(found, table), None
    elif found.export.holds == "links" and found["source"] and found["target"]:
        yield _links(found, table), None
    elif found.export.holds == "nodes" and found["id"]:
        yield from _nodes(found, table)


def _missing(found: Recognised, table: Table) -> Entry:
    texts = [text for text in found.export.missing if (table.cells == text).any(axis=None)]
    return {"missing": texts} if texts else {}


def _papers(found: Recognised, table: Table) -> Entry:
    keys = [found["id"], RECORD if RECORD in table.opaque else None]
    key = next((name for name in keys if name and (table[name] != "").all()), ROW)
    nodes = {key: "paper"}
    names = {}
    separators = {}
    for role, kind in LINKED.items():
        name = found[role]
        if name:
            if kind != "venue":
                separators[name] = _separator(table, name, kind)
            ids = found["author_ids"] if kind == "author" else None
            if ids and _pair_up(table, ids, name, separators[name]):
                separators[ids] = _separator(table, ids, "id")
            else:
                ids = name
            nodes[ids] = kind
            names[ids] = name
    entry: Entry = {"subject": key, "nodes": nodes, "name": found["title"], "names": names}
    entry["features"] = [found[role] for role in ("title", "abstract", "year") if found[role]]
    references = found["references"]
    if references and (cited_papers(table, references, key) != "").any():
        entry["derive"] = {CITED: {"from": references, "cites": key}}
        nodes[CITED] = "paper"
        separators[CITED] = LIST_SEPARATOR
    sizes = {name: table[name].nunique() for name in found.choices.get("label", [])}
    most = min(MOST_CLASSES, len(table.cells) / 5)
    fitting = [name for name, size in sizes.items() if 2 <= size <= most]
    entry["label"] = max(fitting, key=sizes.__getitem__, default=None)
    return entry | {"separators": separators} | _missing(found, table)


def _separator(table: Table, column: str, kind: str) -> str:
    """The mark between a column's values.

    Older exports put commas between names, which may hold a comma themselves.
    """
    cells = table[column]
    marks = [LIST_SEPARATOR, ";"]
    if kind == "author" and cells.str.contains(r"^[^,]+ [^ ,]+,").mean() > 0.3:
        marks.append(AFTER_INITIALS if cells.str.contains(r"\.,").mean() > 0.3 else ",")
    elif kind == "author":
        marks.append(AFTER_INITIALS)
    used = (mark for mark in marks if cells.str.contains(mark, regex=False).any())
    return table.lists.get(column) or next(used, ";")


def _pair_up(table: Table, ids: str, names: str, separator: str) -> bool:
    """Whether nearly every row has an id for each name. Ids keep namesakes apart."""
    counts = []
    for column, mark in ((ids, _separator(table, ids, "id")), (names, separator)):
        _, pieces = split_cells(table[column], mark)
        counts.append((pieces != "").groupby(level=0).sum())
    return bool((counts[0] == counts[1]).mean() > 0.9)


def _links(found: Recognised, table: Table) -> Entry:
    source = str(found["source"])
    target = str(found["target"])
    nodes = {end: type_in_header(table, end) or "@" for end in (source, target)}
    entry: Entry = {"subject": source, "nodes": nodes, "weight": found["weight"]}
    relation = found["relation"]
    if relation and table[relation].nunique() <= MOST_CLASSES:
        entry["relation"] = f"@{relation}"
    return entry | ({"where": [[source, "!=", ""]]} if (table[source] == "").any() else {})


def _nodes(found: Recognised, table: Table) -> Iterator[tuple[Entry, Table | None]]:
    key = str(found["id"])
    typed = found["type"]
    unused = [*matching(table, found.export.ignore), *filter(None, [typed])]
    for kind, where, rows in _by_type(table, key, typed):
        filled = {name: (rows.cells[name] != "").any() for name in rows.columns}
        chosen = {role: found[role] for role in found.choices}
        roles = {role: name for role, name in chosen.items() if name and filled[name]}
        entry: Entry = {"subject": key, "nodes": {key: kind or found.export.type}, "where": where}
        entry |= {role: roles[role] for role in ("name", "label") if role in roles}
        if not table.has_header:
            lists = [roles[role] for role in ("vector", "label") if role in roles]
            entry["separators"] = {n: "," for n in lists if rows[n].str.contains(",").any()}
            yield entry | {"features": [roles["vector"]] if "vector" in roles else []}, None
            continue
        rest = rows.with_cells(rows.cells.drop(columns=unused))
        if "last_label" in roles:
            rest = rest.with_cells(rest.cells.drop(columns=roles["last_label"]))
            entry["last_label"] = roles["last_label"]
        yield entry, rest


def _by_type(table: Table, key: str, typed: str | None) -> Iterator[tuple[str, list[Any], Table]]:
    """Split a table of nodes by type, as each type has its own columns.

    Yields each type, the rules that pick its rows, and those rows.
    """
    rows = table.cells[table[key] != ""]
    where = [[key, "!=", ""]] if len(rows) < len(table.cells) else []
    stated = type_in_header(table, key)
    if stated or not typed:
        yield stated or label_in_header(key) or "", where, table.with_cells(rows)
        return
    kinds = first_labels(rows[typed])
    if kinds.nunique() > MOST_TYPES:
        yield f"@{typed}", where, table.with_cells(rows)
        return
    for kind, own in rows.groupby(kinds, sort=False):
        rule = [typed, "in", own[typed].unique().tolist()]
        rules = [*where * (kind == ""), rule] if len(own) < len(table.cells) else []
        name = f"type {kind}" if str(kind).isdecimal() else str(kind) or "node"
        yield name, rules, table.with_cells(own)
