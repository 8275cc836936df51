"""The schema of a draft. It needs no network, so it is there also while the draft has a mistake."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd
from pydantic import ValidationError

from ....errors import InputError
from ....recipes.data import ROW, GraphTable, each_file
from ....recipes.recipe import Origin
from ....tables import rules
from ....tables.files import stem_of
from ....tables.ids import as_ids, is_among
from ....tables.keys.values import NEARLY_UNIQUE
from ....tables.notes import Notes
from ....tables.remembering import read_once
from ....tables.table import Table
from ....wording import distinct
from ..facts import MOST_TYPES
from ..keys.filters import LOOKED_UP
from .parts import Entry, Schema, SchemaLink, SchemaTable, address_of, subject_of, type_key

EXAMPLES = 3
EXAMPLE_ROWS = 200
TypeOptions = Mapping[str, Entry]  # `data.types`
NO_IDS = pd.Series([], dtype="str")


@dataclass
class _Measured:
    table: SchemaTable
    ids: dict[str, dict[str, pd.Series]] = field(default_factory=dict)  # by column and type
    unsure: dict[str, pd.Series] = field(default_factory=dict)
    keys: dict[str, pd.Series] = field(default_factory=dict)  # by type, before the rules
    is_unique: bool = False

    @property
    def claim(self) -> tuple[bool, bool, int]:
        """To be the table of its type."""
        return self.is_unique, bool(self.table.entry.get("name")), self.table.rows


def measure_schema(origin: Origin, entries: list[Entry], types: TypeOptions) -> Schema:
    keys = distinct({place: f"table:{address_of(one)}" for place, one in enumerate(entries)})
    titles = _titles(entries)
    every = [
        _measure(origin, SchemaTable(keys[place], titles[place], place, entry), types)
        for place, entry in enumerate(entries)
    ]
    homes: dict[str, str] = {}
    ids: dict[str, pd.Series] = {}
    for one in sorted(every, key=lambda one: one.claim, reverse=True):
        for kind in [kind for kind in one.keys if kind not in homes]:
            homes[kind] = one.table.key
            ids[kind] = one.keys[kind]
    mentions = defaultdict(list)
    for by_type in (by_type for one in every for by_type in one.ids.values()):
        for kind in [kind for kind in by_type if kind not in (*homes, LOOKED_UP)]:
            mentions[kind].append(by_type[kind])
    ids |= {kind: pd.concat(pieces).drop_duplicates() for kind, pieces in mentions.items()}
    schema = Schema({one.table.key: one.table for one in every}, [], homes, ids, {})
    links = [link for one in every for link in _links(one, schema, types)]
    beside = {link.target: link.kind for link in links if link.target not in schema.tables}
    return replace(schema, links=links, types=beside)


def shares_by_type(
    origin: Origin, entry: Entry, column: str, schema: Schema, types: TypeOptions
) -> dict[str, float]:
    """For each type, the share of a column's distinct values that are its ids."""
    checked, table = _read(origin, entry)
    values = _distinct(_exploded(_kept(table, checked), checked, column)[column])
    shares = {}
    for kind, known in schema.ids.items():
        own = _as_typed(values, kind, types)
        shares[kind] = float(is_among(own, known).mean()) if own.size else 0.0
    return shares


def _titles(entries: list[Entry]) -> dict[int, str]:
    short = [
        entry.get("read", {}).get("sheet") or stem_of(each_file(entry["file"])[0])
        for entry in entries
    ]
    uses = Counter(short)
    titles = {}
    for place, (entry, title) in enumerate(zip(entries, short, strict=True)):
        more = len(each_file(entry["file"])) - 1
        titles[place] = f"{title} +{more}" if more else title
        if uses[title] > 1:  # a file that is read once for each type or relation
            own = entry.get("relation") or entry.get("nodes", {}).get(subject_of(entry), "@")
            titles[place] += "" if own.startswith("@") else f": {own}"
    return distinct(titles)


def _read(origin: Origin, entry: Entry) -> tuple[GraphTable, Table]:
    try:
        checked = GraphTable.model_validate(entry)
    except ValidationError as error:
        raise InputError(str(address_of(entry)), "One of its options is wrong.") from error
    table = read_once(origin, checked.file, checked.read, Notes())
    try:
        table = rules.with_new_columns(table, checked, Notes())
    except InputError:  # the other columns are needed to mend it
        table = rules.with_new_columns(table, checked.model_copy(update={"derive": {}}), Notes())
    return checked, table.with_row_numbers() if ROW in checked.nodes else table


def _kept(table: Table, entry: GraphTable) -> Table:
    of_rows = [rule for rule in entry.where if rule[0] not in entry.separators]
    try:
        return rules.filtered(table, of_rows, Notes(), expected=None)
    except InputError:  # preparing the network says what is wrong with the rule
        return table


def _measure(origin: Origin, about: SchemaTable, types: TypeOptions) -> _Measured:
    try:
        checked, whole = _read(origin, about.entry)
        table = _kept(whole, checked)
        entry = _as_spelled(about.entry, table)
        nodes = {name: kind for name, kind in entry.get("nodes", {}).items() if table.has(name)}
        ids = {name: _by_type(table, checked, name, kind, types) for name, kind in nodes.items()}
    except InputError as problem:
        return _Measured(replace(about, problem=problem))
    subject = subject_of(entry)
    own = ids.get(subject, {})
    is_listed = bool(own) and LOOKED_UP not in own and subject not in entry.get("separators", {})
    is_unique = is_listed and _is_nearly_unique(table[subject], sum(map(len, own.values())))
    describes = any(entry.get(key) for key in ("name", "label", "features")) or len(nodes) == 1
    has_key = is_listed and (is_unique or describes)
    keys = own if has_key else {}
    # A reference to a row that a rule drops is no wrong reference.
    if has_key and checked.where:
        keys = _by_type(whole, checked, subject, nodes[subject], types)
    for column, kind in entry.get("words", {}).items():
        ids.setdefault(column, {}).setdefault(kind, NO_IDS)
    unsure = {
        name: _distinct(_exploded(table, checked, name)[name])
        for name in entry.get("unsure", {})
        if table.has(name)
    }
    first = table.cells.head(EXAMPLE_ROWS)
    examples = {
        name: [value for value in dict.fromkeys(first[name].tolist()) if value][:EXAMPLES]
        for name in table.columns
        if name != ROW
    }
    about = replace(about, entry=entry, rows=len(table.cells), examples=examples, has_key=has_key)
    return _Measured(about, ids, unsure, keys, is_unique)


def _is_nearly_unique(cells: pd.Series, values: int) -> bool:
    return values > NEARLY_UNIQUE * int((cells != "").sum())


def _as_spelled(entry: Entry, table: Table) -> Entry:
    """A recipe may name a column in another case, or by its number."""

    def own(name: object) -> str:
        return table.find(str(name)) if table.has(str(name)) else str(name)

    spelled = dict(entry)
    for key in ("subject", "label", "weight", "name", "features"):
        if entry.get(key):
            given = entry[key]
            spelled[key] = list(map(own, given)) if isinstance(given, list) else own(given)
    for key in ("nodes", "words", "separators", "unsure"):
        if key in entry:
            spelled[key] = {own(name): value for name, value in entry[key].items()}
    if "names" in entry:
        spelled["names"] = {own(ids): own(name) for ids, name in entry["names"].items()}
    return spelled


def _exploded(table: Table, entry: GraphTable, column: str) -> Table:
    lists = {
        name: mark
        for name, mark in entry.separators.items()
        if table.has(name) and table.find(name) == table.find(column)
    }
    return rules.explode(table, lists)


def _distinct(cells: pd.Series) -> pd.Series:
    ids = as_ids(cells.drop_duplicates())
    return ids[ids != ""].drop_duplicates()


def _as_typed(ids: pd.Series, kind: str, types: TypeOptions) -> pd.Series:
    options = types.get(kind, {})
    if options.get("fold_case"):
        ids = ids.str.casefold().drop_duplicates()
    excluded = pd.Series(list(map(str, options.get("exclude", []))), dtype="str")
    return ids[~is_among(ids, excluded)] if excluded.size else ids


def _by_type(
    table: Table, entry: GraphTable, column: str, kind: str, types: TypeOptions
) -> dict[str, pd.Series]:
    table = _exploded(table, entry, column)
    cells = table[column]
    if kind == LOOKED_UP or not kind.startswith("@"):
        return {kind: _as_typed(_distinct(cells), kind, types)}
    if not table.has(kind[1:]):
        return {}
    kinds = table.keywords(kind[1:], Notes())
    return {
        name: _as_typed(_distinct(cells[(kinds == name).to_numpy()]), name, types)
        for name in kinds.unique()[:MOST_TYPES]
        if name
    }


def _links(one: _Measured, schema: Schema, types: TypeOptions) -> Iterator[SchemaLink]:
    table = one.table
    for column, by_type in one.ids.items():
        if LOOKED_UP in by_type:
            yield from _looked_up(table.key, column, by_type[LOOKED_UP], schema, types)
            continue
        by_target: dict[str, dict[str, pd.Series]] = defaultdict(dict)
        for kind, ids in by_type.items():
            is_own = column == table.subject and schema.homes.get(kind) == table.key
            if kind not in schema.homes or (is_own and table.kind == LOOKED_UP):
                yield SchemaLink(table.key, column, type_key(kind), kind, len(ids))
            elif not is_own:
                by_target[schema.homes[kind]][kind] = ids
        for target, own in by_target.items():
            link = SchemaLink(table.key, column, target, next(iter(own)))
            yield _compared(link, [(ids, schema.ids[kind]) for kind, ids in own.items()])
    for column, values in one.unsure.items():
        offered = [kind for kind in table.entry["unsure"][column] if kind in schema.ids]
        if table.entry["nodes"].get(column) not in offered:
            for kind in offered:
                link = SchemaLink(table.key, column, schema.target_of(kind), kind, is_unsure=True)
                yield _compared(link, [(_as_typed(values, kind, types), schema.ids[kind])])


def _looked_up(
    table: str, column: str, values: pd.Series, schema: Schema, types: TypeOptions
) -> Iterator[SchemaLink]:
    """Its share is of the values that any type has."""
    strangers = values
    targets: dict[str, str] = {}
    for kind, known in schema.ids.items():
        is_folded = types.get(kind, {}).get("fold_case")
        found = is_among(strangers.str.casefold() if is_folded else strangers, known)
        if found.any():
            targets.setdefault(schema.target_of(kind), kind)
            strangers = strangers[~found]
    matching = len(values) - len(strangers)
    for target, kind in targets.items():
        some = tuple(strangers.head(EXAMPLES))
        yield SchemaLink(table, column, target, kind, len(values), matching, some)


def _compared(link: SchemaLink, pairs: Iterable[tuple[pd.Series, pd.Series]]) -> SchemaLink:
    """Each pair has some of the column's ids, and the target's ids of their type."""
    values = 0
    lacking = [NO_IDS]
    for ids, known in pairs:
        values += len(ids)
        lacking.append(ids[~is_among(ids, known)])
    strangers = pd.concat(lacking)
    some = tuple(strangers.head(EXAMPLES))
    return replace(link, values=values, found=values - len(strangers), strangers=some)
