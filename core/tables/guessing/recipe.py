"""A recipe for a handful of files."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any

from ...errors import InputError
from ...recipes.data import ReadOptions, TableOptions, each_file
from ...recipes.recipe import FORMAT, Origin, recipe_type, usual_model
from .. import vocabulary
from ..exports.paper_keys import RECORD
from ..exports.recognition import Recognised, recognise
from ..files import by_number, expand, names_a_table, stem_of, suffix_of
from ..formats import arrays
from ..notes import Notes
from ..read import Address, read_table, tables_in
from ..rules import with_new_columns
from ..several import stacked
from ..table import Table
from ..values.numbers import holds_numbers
from .columns import SAMPLE_ROWS, describe_columns
from .graph import guess_entries
from .hgb import by_link_type
from .histories.events import looks_like_events, possible_users
from .histories.logs import PART_OF_A_NAME, LogGuess, short_name
from .known import PAPER_TYPES
from .lists import has_stray_capitals
from .neo4j import mark_shared_id_spaces
from .row_names import with_proposed_names

PROSE = ("readme", "license", "licence", "changelog", "citation")
# The labels in this file of HGB's are scrambled.
SCRAMBLED_LABELS = "label.dat.test_full"
ABOUT_HGB = ("info.dat", "meta.dat", "url.dat", SCRAMBLED_LABELS)
EVENT_FILES = ("ratings", "events", "clicks", "purchases")
NOT_TABLES = (".md", ".pdf", ".png", ".jpg", ".jpeg", ".py", ".sh", ".pl", ".toml", ".docx")
FEW_FEATURES = 8


def guess_recipe(
    origin: Origin, names: Iterable[str], notes: Notes, model: str | None = None
) -> dict[str, Any]:
    """A recipe's content. A role that the files leave in doubt is left out."""
    names = expand(origin, names)
    tables = read_all(origin, names, notes)
    for name in names:
        if PurePosixPath(name).name == SCRAMBLED_LABELS:
            notes.add(f"{name} was left out, since copies of HGB have scrambled labels there.")
    exports = {address: recognise(table) for address, table in tables.items()}
    events = [
        address for address, table in tables.items() if _holds_events(table, exports[address])
    ]
    events = events or [a for a in tables if stem_of(short_name(a)).lower() in EVENT_FILES]
    log = LogGuess(tables, _parts_of_each_table(tables))
    if model is None:
        are_histories = bool(events) and not _are_mere_links(tables, events)
        are_histories = are_histories or log.has_ordered_lines
        are_histories = are_histories or (not events and log.is_in_small_parts())
        model = usual_model("histories" if are_histories else "network")
        kind = "sequences of events" if are_histories else "a graph"
        notes.add(f"The files were taken to be {kind}.")
    are_histories = recipe_type(model, "--model").data_kind == "histories"
    if are_histories:
        largest = max(events or tables, key=lambda address: _size(tables[address]))
        data = log.data(largest, notes)
    else:
        data = _graph_data(tables, names, notes)
        named = [(entry, tables[_first_address(entry)]) for entry in data["tables"]]
        data["tables"] = with_proposed_names(named)
    content = {"format": FORMAT, "model": model, "data": data}
    if model == usual_model("network") and _has_thin_features(tables, data["tables"]):
        notes.add("A few numbers say little, so what a node is linked to describes it too.")
        content["settings"] = {"link_features": True}
    return content


def holds_tables(name: str) -> bool:
    if names_a_table(name):
        return True
    is_prose = stem_of(name).lower() in PROSE and suffix_of(name) in ("", ".txt", ".html", ".cff")
    is_prose |= PurePosixPath(name).name in ABOUT_HGB
    return not is_prose and suffix_of(name) not in (*NOT_TABLES, *arrays.SUFFIXES)


def read_all(origin: Origin, names: list[str], notes: Notes) -> dict[Address, Table]:
    """Every table that can be read. One that cannot is an error only if there is no other."""
    tables: dict[Address, Table] = {}
    problems: list[InputError] = []
    for name in filter(holds_tables, names):
        try:
            addresses = tables_in(origin, name)
        except InputError as problem:
            addresses = []
            problems = [*problems, problem]
        for address in addresses:
            try:
                table = read_table(origin, name, ReadOptions(sheet=address.sheet), Notes())
                tables[address] = with_new_columns(table, TableOptions(), Notes())
            except InputError as problem:
                problems.append(problem)
    if not tables:
        what = "There is no table here."
        remedy = "Give CSV, Excel, Parquet, JSON Lines or GraphML files."
        raise problems[0] if problems else InputError(", ".join(names[:5]) or "Files", what, remedy)
    for unread in problems:
        notes.warn(f"Left out {unread}")
    return tables


def table_entry(address: Address, key: str = "file", read_key: str = "read") -> dict[str, Any]:
    return {key: address.file} | ({read_key: {"sheet": address.sheet}} if address.sheet else {})


def _holds_events(table: Table, exports: list[Recognised]) -> bool:
    sure = [one for one in exports if not one.export.beside]
    if sure:
        return sure[0].export.holds == "events"
    return looks_like_events(table)


def _size(table: Table) -> int:
    return int(table["1"].str.len().sum()) if table.ragged else len(table.cells)


def _are_mere_links(tables: dict[Address, Table], events: list[Address]) -> bool:
    """Whether supposed events are a graph's links: they have no order, and other tables exist."""
    most_rows = max(len(table.cells) for table in tables.values())
    # A small table with dates, and without users, is not what a database is about.
    ordered = (
        table.ragged or any(column.dates for column in describe_columns(table))
        for table in map(tables.__getitem__, events)
        if table.ragged or len(table.cells) > most_rows / 10 or possible_users(table)
    )
    others = [table for address, table in tables.items() if address not in events]
    return len(others) > 1 and not any(ordered)


def _has_thin_features(tables: dict[Address, Table], entries: list[dict[str, Any]]) -> bool:
    are_numbers = [
        holds_numbers(tables[_first_address(entry)], column)
        and column not in entry.get("separators", {})
        for entry in entries
        for column in entry.get("features", [])
    ]
    return 0 < len(are_numbers) <= FEW_FEATURES and all(are_numbers)


def _first_address(entry: dict[str, Any]) -> Address:
    return Address(each_file(entry["file"])[0], entry.get("read", {}).get("sheet"))


def _parts_of_each_table(tables: dict[Address, Table]) -> list[list[Address]]:
    """Group the files that are parts of one table.

    The same shape is not enough, as `writes.csv` and `cites.csv` show. The names must be alike too,
    unless the files are known exports of papers.
    """
    groups: dict[tuple[object, ...], list[Address]] = {}
    for address in sorted(tables, key=lambda address: by_number(address.file)):
        table = tables[address]
        is_papers = any(one.export.holds == "papers" for one in recognise(table))
        name = "" if is_papers else re.sub(PART_OF_A_NAME, "", address.file.lower())
        shape = frozenset(map(str.casefold, table.columns)), table.has_header, table.ragged
        is_part = table.has_header or name != re.sub(r"[\W\d_]", "", address.file.lower())
        groups.setdefault((name if is_part else address.file, address.sheet, shape), []).append(
            address
        )
    return sorted(groups.values(), key=lambda parts: list(tables).index(parts[0]))


def _distinct_rows(parts: list[Table]) -> Table:
    """The parts as one table, in which a node that two files list stands once."""
    if len(parts) == 1:
        return parts[0]
    whole = stacked(parts, Notes())
    name = RECORD if RECORD in whole.opaque else "id"
    key = whole.find(name) if whole.has(name) else None
    is_key = key is not None and all(part[key].is_unique for part in parts)
    return whole.with_cells(whole.cells.drop_duplicates(key if is_key else None))


def _fold_stray_capitals(entry: dict[str, Any], table: Table, notes: Notes) -> list[str]:
    """Find the types whose ids differ only in case, and return them.

    Their columns become the nodes' names too, so that one spelling is kept for display.
    """
    kinds = []
    for column, separator in entry.get("separators", {}).items():
        kind = entry["nodes"].get(column, "@")
        if kind.startswith("@") or column == entry.get("subject") or not table.has(column):
            continue
        if has_stray_capitals(table[column].head(SAMPLE_ROWS), separator):
            notes.add(
                f"{table.name}: values of '{column}' that differ only in case are one {kind}."
            )
            entry.setdefault("names", {}).setdefault(column, column)
            kinds.append(kind)
    return kinds


def _graph_data(tables: dict[Address, Table], names: list[str], notes: Notes) -> dict[str, Any]:
    groups = _parts_of_each_table(tables)
    whole = [_distinct_rows([tables[one] for one in parts]) for parts in groups]
    mark_shared_id_spaces(whole)
    guesses, types = guess_entries(whole)
    entries: list[dict[str, Any]] = []
    folded: list[str] = []
    for parts, table, guessed in zip(groups, whole, guesses, strict=True):
        place = table_entry(parts[0])
        if parts[1:]:
            place["file"] = [one.file for one in parts]
        for entry in guessed:
            folded += _fold_stray_capitals(entry, table, notes)
            entries += by_link_type(place | entry, table, tables.values())
    kinds = [kind for entry in entries for kind in entry["nodes"].values() if kind[0] != "@"]
    if any(one.export.holds == "papers" for table in whole for one in recognise(table)):
        for kind in (kind for kind in PAPER_TYPES if kind in kinds):
            types[kind] = PAPER_TYPES[kind] | types.get(kind, {})
    for kind in folded:
        types.setdefault(kind, {})["fold_case"] = True
    for name in (name for name in names if suffix_of(name) in arrays.SUFFIXES):
        name_words = vocabulary.words_of(stem_of(name))
        owners = {kind for kind in kinds if kind in name_words} or set(kinds)
        role = "labels" if {"label", "y", "class", "target"} & set(name_words) else "features"
        if len(owners) != 1 or types.setdefault(owners.pop(), {}).setdefault(role, name) != name:
            notes.warn(f"What does '{name}' hold, and for which type? Say so under data.types.")
    return {"tables": entries} | ({"types": types} if types else {})
