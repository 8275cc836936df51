"""Columns that refer to the rows of another table, found by their values."""

from collections import Counter
from itertools import permutations

from .columns import Column, overlap
from .sheets import Sheet

FEWEST_IDS = 10
MATCH = 0.9


def follow_foreign_keys(sheets: list[Sheet]) -> None:
    for listing, other in permutations([one for one in sheets if one.table.has_header], 2):
        _follow_shared_name(listing, other)
    listings = [
        sheet for sheet in sheets if sheet.key and sheet.entry["nodes"][sheet.key.name] != "@"
    ]
    for sheet in (sheet for sheet in sheets if all(sheet is not one for one in listings)):
        if not sheet.table.has_header and len(sheet.columns) > 3:
            _link_listings(sheet, listings)
        elif len(listings) == 1 and set(sheet.entry["nodes"].values()) == {"@"}:
            _choose_key(listings[0], sheet)


def drop_lone_keys(sheets: list[Sheet]) -> None:
    """Stop treating a row's second id as a node if no other column holds it: it links nothing."""
    uses = Counter(kind for sheet in sheets for kind in sheet.entry["nodes"].values())
    for sheet in (one for one in sheets if len(one.table.cells) >= 2 * FEWEST_IDS):
        nodes = sheet.entry["nodes"]
        for column in sheet.columns:
            is_lone = column.uniqueness == 1 and uses[nodes.get(column.name)] == 1
            is_second = sheet.key and column is not sheet.key and not column.separator
            if is_lone and is_second and not nodes[column.name].startswith("@"):
                del nodes[column.name]
                sheet.entry.get("names", {}).pop(column.name, None)


def _follow_shared_name(listing: Sheet, other: Sheet) -> None:
    """Join two tables by a column that is the key of one and recurs in the other."""
    recurring = {
        c.name: c for c in other.columns if c.uniqueness < 0.5 and c.distinct >= FEWEST_IDS
    }
    for key in (c for c in listing.columns if c.is_key and c.name in recurring):
        kind = listing.entry["nodes"][listing.entry["subject"]]
        is_joined = kind in other.entry["nodes"].values() or kind.startswith("@")
        if is_joined or _share(other, recurring[key.name], listing, key.name) <= MATCH:
            continue
        if listing.entry["subject"] != key.name:
            kind = listing.topic[-1] if listing.topic else kind
            _rekey(listing, key.name, kind)
        entry = other.entry
        entry["nodes"][key.name] = kind
        entry["features"] = [name for name in entry.get("features", []) if name != key.name]
        other.foreign_keys.append(key.name)
        if len(other.foreign_keys) == 2 and not other.key and not entry.get("label"):
            _as_links(other)
        return


def _as_links(sheet: Sheet) -> None:
    """Read a table as links if its rows only join two things.

    A further column of a few values names each link's relation.
    """
    nodes = sheet.entry["nodes"]
    ends = sheet.foreign_keys
    rest = [column for column in sheet.columns if column.name in nodes.keys() - ends]
    if len(rest) <= 1 and all(column.distinct <= FEWEST_IDS for column in rest):
        sheet.entry = {"subject": ends[0], "nodes": {end: nodes[end] for end in ends}}
        if rest:
            sheet.entry["relation"] = f"@{rest[0].name}"


def _rekey(listing: Sheet, key: str, kind: str) -> None:
    entry = listing.entry
    others = {
        name: held for name, held in entry["nodes"].items() if name not in (entry["subject"], key)
    }
    entry |= {"subject": key, "nodes": {key: kind} | others}
    entry["features"] = [name for name in entry.get("features", []) if name != key]


def _link_listings(sheet: Sheet, listings: list[Sheet]) -> None:
    """Find the links of a wide table without a header: the columns with other tables' ids."""
    nodes = {}
    for column in sheet.columns:
        if column.could_be_ids and column.distinct >= FEWEST_IDS:
            shares = [(_share(sheet, column, one, one.entry["subject"]), one) for one in listings]
            share, listing = max(shares, key=lambda pair: pair[0], default=(0.0, sheet))
            if share > MATCH:
                nodes[column.name] = listing.entry["nodes"][listing.entry["subject"]]
    if len(nodes) > 1:
        kinds = list(nodes.values())
        subject = max(nodes, key=lambda name: kinds.count(nodes[name]))
        sheet.entry = {"subject": subject, "nodes": nodes}


def _choose_key(listing: Sheet, edges: Sheet) -> None:
    """Switch a table of nodes to another of its keys, if the edge list uses that one."""
    entry = listing.entry
    old = listing.entry["subject"]
    ends = [column for column in edges.columns if column.name in edges.entry["nodes"]]

    def match(key: str) -> float:
        return min(_share(edges, end, listing, key) for end in ends)

    if match(old) > MATCH:
        return
    best = max((column.name for column in listing.columns if column.is_key), key=match)
    if match(best) > MATCH:
        _rekey(listing, best, entry["nodes"][old])


def _share(sheet: Sheet, column: Column, listing: Sheet, key: str) -> float:
    return overlap(sheet.table[column.name], listing.table[key])
