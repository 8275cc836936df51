"""The types of nodes, from the values of their ids."""

from collections import Counter

from ...recipes.data import ROW
from .columns import overlap
from .sheets import Sheet, type_name

MOST_TYPES = 50
# What may stand after a type within an id, and what has to follow then.
TYPE_MARKS = {"::": ".", ":": "[^/ ]", "/": "[^/ ]+$", "_": r"\d+$"}


def type_by_values(sheets: list[Sheet]) -> None:
    """Columns that hold the same ids hold the same type, whatever they are called."""
    for sheet in sheets:
        if not sheet.known:
            _type_by_prefixes(sheet, sheets)
    uses = [(sheet, name) for sheet in sheets for name in sheet.entry["nodes"] if name != ROW]
    types = {sheet.entry["nodes"][name] for sheet, name in uses}
    has_type_column = any(kind.startswith("@") and kind != "@" for kind in types)
    listings = [
        (sheet, name)
        for sheet, name in uses
        if name == sheet.entry["subject"] and sheet.entry["nodes"][name] != "@"
        if sheet.key or sheet.known
    ]
    popularity = Counter(sheet.entry["nodes"][name] for sheet, name in uses)
    for sheet, name in uses:
        nodes = sheet.entry["nodes"]
        if sheet.known.get("nodes", {}).get(name):
            continue
        if nodes[name] != "@" and (nodes[name].startswith("@") or popularity[nodes[name]] > 1):
            continue
        if name not in sheet.table.columns:
            continue
        values = sheet.values(name)
        # Small numbers overlap by chance, so only an untyped column is typed by them.
        if nodes[name] != "@" and values.head(100).str.fullmatch(r"\d*").all():
            if (sheet, name) in listings and not type_name(name):
                _adopt_type(sheet, name, uses)
            continue
        others = [(other, key) for other, key in listings if other is not sheet]
        matches = [(overlap(values, o.values(key)), o.entry["nodes"][key]) for o, key in others]
        share, kind = max(matches, key=lambda match: match[0], default=(0.0, ""))
        is_mixed = sum(part > 0 for part, _ in matches) > 1 and share < 1 and nodes[name] == "@"
        if share > 0.8 and not kind.startswith("@") and not is_mixed:
            nodes[name] = kind
        elif nodes[name] == "@" and share == 0 and not has_type_column:
            prefixes = values.str.extract(r"^([^\W\d_]+)")[0].dropna().str.lower().unique()
            nodes[name] = prefixes[0] if len(prefixes) == 1 else "node"


def _type_by_prefixes(sheet: Sheet, sheets: list[Sheet]) -> None:
    """Take the types from ids such as `Gene::11`, unless a table of nodes gives them."""
    nodes = sheet.entry["nodes"]
    is_edge_list = set(nodes.values()) == {"@"}
    if is_edge_list and any(
        one is not sheet and one.key and "@" not in one.entry["nodes"].values() for one in sheets
    ):
        return
    untyped = [name for name in nodes if nodes[name] in ("@", "node", "entity") and name != ROW]
    for mark, rest in TYPE_MARKS.items():
        pattern = rf"^([^\W\d_][^:/_]{{0,40}}){mark}{rest}"
        prefixes = {
            name: sheet.values(name).drop_duplicates().str.extract(pattern)[0] for name in untyped
        }
        kinds = {kind for found in prefixes.values() for kind in found.dropna().unique()}
        if 1 < len(kinds) <= MOST_TYPES and all(
            one.notna().mean() > 0.99 for one in prefixes.values()
        ):
            if sum(map(len, prefixes.values())) < 2 * len(kinds):
                return
            for name in untyped:
                derived = f"type of {name}"
                sheet.entry.setdefault("derive", {})[derived] = {"from": name, "split": mark}
                nodes[name] = f"@{derived}"
            return


def _adopt_type(sheet: Sheet, name: str, uses: list[tuple[Sheet, str]]) -> None:
    """Give a column the type of another table's column that holds the same ids."""
    taken = {other.entry["nodes"][key] for other, key in uses if not type_name(key)}
    for other, key in uses:
        kind = other.entry["nodes"][key]
        if other is not sheet and kind not in taken and not kind.startswith("@"):
            ours = sheet.values(name)
            theirs = other.values(key)
            if min(overlap(ours, theirs), overlap(theirs, ours)) > 0.8:
                sheet.entry["nodes"][name] = kind
                return
