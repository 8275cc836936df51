"""What a column is for, and the entry in which it is for something else."""

import copy
from collections.abc import Iterable
from enum import StrEnum

from ....errors import InputError
from ....recipes.data import ROW, GraphData, name_parts
from ....recipes.recipe import put
from ....tables.guessing.sheets import relation_name, type_name
from ..naming.rows import types_asked
from .parts import Entry, Schema, SchemaLink, SchemaTable, subject_of


class Role(StrEnum):
    """A column may have several. The first in this order is the one that is shown."""

    LABEL = "label"
    KEY = "key"
    LINK = "link"
    WORDS = "words"
    WEIGHT = "weight"
    NAME = "name"
    FEATURE = "feature"
    OTHERS_NAME = "name of another column's values"
    TYPES = "type of another column's values"
    RELATION = "name of the links"
    NOTHING = "nothing"


def roles_of(table: SchemaTable, column: str) -> list[Role]:
    entry = table.entry
    is_key = table.has_key and column == table.subject
    has = {
        Role.LABEL: entry.get("label") == column,
        Role.KEY: is_key,
        Role.LINK: column in entry.get("nodes", {}) and not is_key,
        Role.WORDS: column in entry.get("words", {}),
        Role.WEIGHT: entry.get("weight") == column,
        Role.NAME: column in name_parts(entry.get("name")),
        Role.FEATURE: column in entry.get("features", []),
        Role.OTHERS_NAME: column in entry.get("names", {}).values(),
        Role.TYPES: f"@{column}" in entry.get("nodes", {}).values(),
        Role.RELATION: entry.get("relation") == f"@{column}",
    }
    return [role for role, is_so in has.items() if is_so] or [Role.NOTHING]


def columns_of(table: SchemaTable) -> list[str]:
    """Also those that have a role although the table lacks them, so that it can be taken away."""
    entry = table.entry
    given = [*entry.get("nodes", {}), *entry.get("features", []), *entry.get("words", {})]
    given += [entry[key] for key in ("label", "weight", "name") if isinstance(entry.get(key), str)]
    return list(dict.fromkeys([*table.examples, *given, ROW]))


def new_type(schema: Schema, table: SchemaTable, column: str) -> str:
    """A name that no type has yet."""
    of_table = type_name(table.title) or "row"
    of_column = "" if column == ROW else type_name(column)
    taken = {*schema.ids, *(kind for one in schema.tables.values() for kind in _types(one.entry))}
    wishes = [of_column, f"{of_table}_{of_column}"] if of_column else [of_table]
    if column.isdecimal() and column != table.subject:
        wishes = [f"column_{column}"]
    wishes += [f"{wishes[-1]}_{number}" for number in range(2, len(taken) + 3)]
    return next(kind for kind in wishes if kind not in taken)


def linked(table: SchemaTable, column: str, kind: str, separator: str | None = None) -> Entry:
    """`separator` is what stands between the values of its cells, if they seem to be lists."""
    entry = copy.deepcopy(table.entry)
    subject = subject_of(entry) or column
    nodes = entry.get("nodes", {})
    names = entry.get("names", {}).get(column)
    if column != subject:
        _take_roles(entry, column)
    _answer(entry, column)
    entry["nodes"] = nodes | {column: kind}
    if names:
        put(entry, ("names", column), names)
    is_within = table.has_key and column != subject and kind == nodes.get(subject)
    if nodes.get(column) == kind:
        relation = table.entry.get("relations", {}).get(column)
    else:
        relation = relation_name(column) if is_within and not entry.get("relation") else None
    if relation:
        put(entry, ("relations", column), relation)
    if separator:
        entry.setdefault("separators", {}).setdefault(column, separator)
    return _with_subject(entry, subject)


def with_role(schema: Schema, table: SchemaTable, column: str, role: Role) -> Entry:
    """For a key, a name, a feature or nothing."""
    entry = copy.deepcopy(table.entry)
    if role is Role.KEY:
        return _with_key(schema, table, entry, column)
    subject = table.subject
    if not (column == subject and role is Role.NAME):  # a title can be both
        _take_roles(entry, column)
        for other, kind in entry.get("nodes", {}).items():
            if kind == f"@{column}":
                entry["nodes"][other] = new_type(schema, table, other)
        if column == subject:
            subject = _next_subject(schema, table, entry)
    if role is Role.FEATURE:
        entry["features"] = [*entry.get("features", []), column]
    if role is Role.NAME:
        _set_name(entry, dict.fromkeys([*name_parts(entry.get("name")), column]), column)
    return _with_subject(entry, subject)


def unlinked(schema: Schema, link: SchemaLink) -> Entry:
    """A key that referred to another table's stays a key, of a type of its own."""
    table = schema.tables[link.table]
    column = link.column
    words = table.entry.get("words", {})
    if words.get(column) == link.kind:
        entry = copy.deepcopy(table.entry)
        put(entry, ["words"], {name: words[name] for name in words if name != column} or None)
        return entry
    if table.has_key and column == table.subject:
        return linked(table, column, new_type(schema, table, column))
    entry = with_role(schema, table, column, Role.NOTHING)
    others = {key: table.entry[key] for key in ("features", "label") if key in table.entry}
    return entry | copy.deepcopy(others)


def with_renamed_type(entry: Entry, old: str, new: str) -> Entry:
    entry = copy.deepcopy(entry)
    for key in {"nodes", "words"} & entry.keys():
        entry[key] = {column: new if kind == old else kind for column, kind in entry[key].items()}
    for column, kinds in entry.get("unsure", {}).items():
        entry["unsure"][column] = [new if kind == old else kind for kind in kinds]
    if entry.get("label_type") == old:
        entry["label_type"] = new
    return entry


def without_names_from(entries: list[Entry], kinds: Iterable[str], place: int) -> list[Entry]:
    """The entries as they can be read without the one at `place`, the table of these types."""
    gone = set(kinds)
    data = GraphData.model_validate({"tables": entries})
    entries = copy.deepcopy(entries)
    for entry, checked in zip(entries, data.tables, strict=True):
        if entry is entries[place]:
            continue
        if entry.get("label_type") in gone:
            del entry["label_type"]
        if isinstance(checked.name, list):
            kept = [part for part in checked.name if not gone & types_asked(checked, part, data)]
            put(entry, ["name"], kept or None)
    return entries


def _types(entry: Entry) -> list[str]:
    return [kind for key in ("nodes", "words") for kind in entry.get(key, {}).values()]


def _with_key(schema: Schema, table: SchemaTable, entry: Entry, column: str) -> Entry:
    """The new key takes the place and the type of the old one. In a table of links it is new."""
    nodes = entry.get("nodes", {})
    kind = nodes.get(column)
    if kind is None and table.has_key:
        kind = nodes.pop(table.subject)
        if column == ROW and _is_shared(schema, kind):
            kind = new_type(schema, table, ROW)  # the others' ids are no row numbers
    entry["nodes"] = {column: kind or new_type(schema, table, column)} | nodes
    put(entry, ["features"], [name for name in entry.get("features", []) if name != column] or None)
    _answer(entry, column)
    return _with_subject(entry, column)


def _is_shared(schema: Schema, kind: str) -> bool:
    uses = [own for table in schema.tables.values() for own in _types(table.entry)]
    return not kind.startswith("@") and uses.count(kind) > 1


def _next_subject(schema: Schema, table: SchemaTable, entry: Entry) -> str:
    """When the subject has lost its role."""
    if table.has_key and table.subject != ROW:
        kind = table.entry["nodes"][table.subject]
        own = new_type(schema, table, ROW) if _is_shared(schema, kind) else kind
        entry["nodes"] = {ROW: own} | entry.get("nodes", {})
        return ROW
    if not entry.get("nodes"):
        what = "A table needs a key or a link, and this is its last."
        raise InputError(table.title, what, "Make another column the key, or leave the table out.")
    return str(next(iter(entry["nodes"])))


def _with_subject(entry: Entry, subject: str) -> Entry:
    if "subject" in entry or len(entry.get("nodes", {})) > 1:
        entry["subject"] = subject
    return entry


def _answer(entry: Entry, column: str) -> None:
    offers = {name: kinds for name, kinds in entry.get("unsure", {}).items() if name != column}
    put(entry, ["unsure"], offers or None)


def _set_name(entry: Entry, parts: Iterable[str], own: str = "") -> None:
    """Only a list can have the columns of linked tables. `own` is known to be none of those."""
    every = list(parts)
    is_one_column = len(every) == 1 and (every[0] == own or "." not in every[0])
    put(entry, ["name"], every[0] if is_one_column else every or None)


def _take_roles(entry: Entry, column: str) -> None:
    was_link = column in entry.get("nodes", {})
    for key in ("nodes", "words", "relations"):
        others = {name: kind for name, kind in entry.get(key, {}).items() if name != column}
        put(entry, [key], others or None)
    names = {ids: name for ids, name in entry.get("names", {}).items() if column not in (ids, name)}
    put(entry, ["names"], names or None)
    put(entry, ["features"], [name for name in entry.get("features", []) if name != column] or None)
    parts = name_parts(entry.get("name"))
    kept = [one for one in parts if one != column]
    kept = [one for one in kept if not (was_link and one.startswith(f"{column}."))]
    if kept != parts:
        _set_name(entry, kept)
    if entry.get("label") == column:
        del entry["label"]
        entry.pop("label_type", None)
    if entry.get("weight") == column:
        del entry["weight"]
    if entry.get("relation") == f"@{column}":
        del entry["relation"]
    _answer(entry, column)
