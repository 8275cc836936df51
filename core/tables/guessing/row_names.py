"""A name for the rows of a table that has only ids: `Lewis Hamilton, Italian Grand Prix 2019`."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

import pandas as pd

from ...recipes.data import ROW, name_parts
from .. import vocabulary as words
from ..keys.names import is_personal
from ..table import Table

Entry = dict[str, Any]
Tables = Sequence[tuple[Entry, Table]]
FORENAMES = ("forename", "firstname", "namefirst", "givenname", "vorname", "prenom")
SURNAMES = ("surname", "lastname", "namelast", "familyname", "nachname")
YEAR = frozenset({"year", "season"})
WORDS = r"[^\d@/:_,;|]{3,40}"
SAMPLE_ROWS = 20_000
MOST_PHRASES = 3
MOST_CANDIDATES = 8
DISTINCT = 0.9  # a name that more rows share would say less than the id


class Phrase(NamedTuple):
    column: str  # of the table that is being named
    parts: list[str]
    has_time: bool


def with_proposed_names(tables: Tables) -> list[Entry]:
    """The entries, each with a name if one can be made. People come first, as others need them."""
    people = [(_with_full_name(entry, table), table) for entry, table in tables]
    names = [propose_name(entry, table, people) for entry, table in people]
    pairs = zip(people, names, strict=True)
    return [entry | {"name": name} if name else entry for (entry, _), name in pairs]


def propose_name(entry: Entry, table: Table, tables: Tables) -> list[str]:
    """The fewest linked names and dates that tell the rows apart. Empty if there is no need."""
    if entry.get("name") or not _needs_a_name(entry, table, tables):
        return []
    own = _full_name(table)
    if own:
        return own
    linked = _linked_phrases(entry, table, tables)[:MOST_CANDIDATES]
    used = (_subject(entry), entry.get("label"))
    times = [Phrase(time, [time], True) for time in _times(table) if time not in used][:1]
    sample = table.cells.head(SAMPLE_ROWS)
    for size in range(1, MOST_PHRASES + 1):
        choices = [one for one in combinations([*linked, *times], size) if one[0] in linked]
        shares = [_distinct(sample, [phrase.column for phrase in one]) for one in choices]
        if max(shares, default=0) >= DISTINCT:
            best = choices[shares.index(max(shares))]
            in_order = sorted(best, key=lambda phrase: phrase.has_time)
            return [part for phrase in in_order for part in phrase.parts]
    return _telling_words(entry, table)


def _telling_words(entry: Entry, table: Table) -> list[str]:
    """A column without a role whose few words differ in every row, as the cities of offices do."""
    used = {*entry["nodes"], *entry.get("features", []), entry.get("label")}
    sample = table.cells.head(SAMPLE_ROWS)
    for column in table.columns:
        is_free = column not in used and not words.says_id(column) and not is_personal(column)
        if is_free and sample[column].is_unique and sample[column].str.fullmatch(WORDS).all():
            return [column]
    return []


def _with_full_name(entry: Entry, table: Table) -> Entry:
    parts = _full_name(table)
    is_wanted = entry.get("name") in (None, *parts) and _has_bare_ids(entry, table)
    return entry | {"name": parts} if parts and is_wanted else entry


def _full_name(table: Table) -> list[str]:
    columns = {"".join(filter(str.isalpha, name.lower())): name for name in table.columns}
    found = [
        [columns[name] for name in names if name in columns] for names in (FORENAMES, SURNAMES)
    ]
    return [names[0] for names in found] if all(found) else []


def _subject(entry: Entry) -> str:
    return str(entry.get("subject") or next(iter(entry.get("nodes", {})), ""))


def _own_type(entry: Entry) -> str:
    return str(entry.get("nodes", {}).get(_subject(entry), "@"))


def _has_bare_ids(entry: Entry, table: Table) -> bool:
    """Whether each row is a node, with an id that no reader would take for a name."""
    subject = _subject(entry)
    if subject == ROW:
        return True
    if not table.has(subject) or subject in entry.get("separators", {}):
        return False
    ids = table[subject].head(SAMPLE_ROWS)
    return ids.is_unique and (words.says_id(subject) or bool(ids.str.isdecimal().all()))


def _needs_a_name(entry: Entry, table: Table, tables: Tables) -> bool:
    kind = _own_type(entry)
    for other, _ in tables:
        nodes = other.get("nodes", {})
        named = [_subject(other)] if other.get("name") else []
        if kind in (nodes.get(column) for column in (*named, *other.get("names", {}))):
            return False
    return not kind.startswith("@") and _has_bare_ids(entry, table)


def _linked_phrases(entry: Entry, table: Table, tables: Tables) -> list[Phrase]:
    skipped = (_subject(entry), entry.get("label"), *entry.get("separators", {}))
    phrases = []
    for key, kind in entry["nodes"].items():
        if key in skipped or kind.startswith("@") or not table.has(key):
            continue
        listings = (pair for pair in tables if _own_type(pair[0]) == kind and pair[0].get("name"))
        listing = next(listings, None)
        if listing:
            name = name_parts(listing[0]["name"])
            time = _telling_time(name, listing[1])
            parts = [f"{key}.{part}" for part in (*name, *time)]
            phrases.append(Phrase(table.find(key), parts, bool(time)))
    return phrases


def _telling_time(name: list[str], table: Table) -> list[str]:
    """The year or date, if it takes one to tell the rows apart, as with yearly races."""
    if not all(map(table.has, name)):
        return []
    columns = [table.find(part) for part in name]
    sample = table.cells.head(SAMPLE_ROWS)
    if _distinct(sample, columns) >= DISTINCT:
        return []
    times = [time for time in _times(table) if time not in columns]
    return [time for time in times if _distinct(sample, [*columns, time]) >= DISTINCT][:1]


def _times(table: Table) -> list[str]:
    """Years come first, since they are shortest."""
    columns = [name for name in table.columns if not words.says(name, words.NOT_EVENT_TIME)]
    years = [name for name in columns if words.says(name, YEAR)]
    return years + [name for name in columns if words.says(name, words.TIME)]


def _distinct(cells: pd.DataFrame, columns: list[str]) -> float:
    return float(1 - cells.duplicated(columns).mean())
