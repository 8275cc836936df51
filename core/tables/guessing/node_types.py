"""The types of nodes, from the values of their ids."""

from ...recipes.data import ROW
from .columns import overlap
from .references import type_of
from .sheets import Sheet

MOST_TYPES = 50
# What may stand after a type within an id, and what has to follow then.
TYPE_MARKS = {"::": ".", ":": "[^/ ]", "/": "[^/ ]+$", "_": r"\d+$"}


def type_ends(sheets: list[Sheet]) -> None:
    """Give the ends of an edge list a type, unless each id has to be looked up."""
    lists = [sheet for sheet in sheets if sheet.lists_nodes and sheet.entry["subject"] != ROW]
    for sheet in sheets:
        if not sheet.known and not (lists and set(sheet.entry["nodes"].values()) == {"@"}):
            _type_by_prefixes(sheet)
    kinds = [kind for sheet in sheets for kind in sheet.entry["nodes"].values()]
    has_type_column = any(kind.startswith("@") and kind != "@" for kind in kinds)
    for sheet in (sheet for sheet in sheets if not sheet.known):
        nodes = sheet.entry["nodes"]
        for name in [name for name in nodes if nodes[name] == "@"]:
            ids = sheet.values(name)
            others = (one.values(one.entry["subject"]) for one in lists if one is not sheet)
            homes = sum(overlap(ids, listed) > 0 for listed in others)
            target = sheet.references.get(name)
            kind = target and type_of(target)
            if target and kind and (target.share == 1 or homes == 1):
                nodes[name] = kind
            elif not homes and not has_type_column:
                prefixes = ids.str.extract(r"^([^\W\d_]+)")[0].dropna().str.lower().unique()
                nodes[name] = prefixes[0] if len(prefixes) == 1 else "node"


def _type_by_prefixes(sheet: Sheet) -> None:
    """Take the types from ids such as `Gene::11`."""
    nodes = sheet.entry["nodes"]
    untyped = [name for name in nodes if nodes[name] in ("@", "node", "entity") and name != ROW]
    untyped = [name for name in untyped if nodes[name] == "@" or name not in sheet.references]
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
