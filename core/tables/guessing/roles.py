"""The role of each column of a table with a header: nodes, a name, the label or a feature."""

import math
from dataclasses import replace
from typing import Literal

import pandas as pd

from ...recipes.data import ROW
from .. import vocabulary as words
from ..keys import names
from ..keys.values import restates
from ..table import split_cells
from ..values.times import holds_year_first_dates
from ..values.vectors import holds_vectors
from .columns import MOST_CLASSES, SAMPLE_ROWS, Column, overlap
from .sheets import Sheet, type_name
from .subjects import (
    DESCRIPTION,
    MOSTLY_UNIQUE,
    ends_of,
    identifies_rows,
    numbers_lines,
    own_type,
    subject_of,
)

Role = Literal["nodes", "feature", "weight"] | None

# So few amounts or durations are classes, such as the lengths of a subscription.
FEW_QUANTITIES = 12
FEW_ROWS = 20
BY_CHANCE = 0.05  # so many of a column's ids may be another's too
MOST_RELATIONS = 10
# With 'id', these words name a thing, as MIMIC's `subject_id` does a patient.
NOT_ALWAYS_LABELS = frozenset({"subject", "target", "party", "field"})
KINDS_OF_LINK = words.RELATION | {"role", "code", "vote", "action"}


def give_roles(sheet: Sheet, sheets: list[Sheet], has_edge_list: bool) -> None:
    # An address is of no use, unless it is the row's id.
    columns = [c for c in sheet.columns if not c.urls or (c.is_key and words.says_id(c.name))]
    title = subject_of(sheet, columns)
    subject = title
    if not sheet.known and not identifies_rows(title, columns, sheet, sheets):
        subject = replace(title, name=ROW, filled=1.0, uniqueness=1.0, numeric=False, dates=False)
    own = own_type(sheet, subject, title)
    entry = sheet.entry
    entry |= {"subject": subject.name, "nodes": {subject.name: own}}
    entry |= {"separators": {}, "features": [], "names": {}}
    rest = [column for column in columns if column.name != subject.name]
    kind = sheet.column(words.KIND | {"node"}) if not type_name(subject.name) else None
    is_generic = own in ("node", "vertex", "vertice", "entity") or len(own) < 3
    is_stated = sheet.known.get("nodes", {}).get(subject.name)
    is_untyped = is_generic or (has_edge_list and own not in words.KNOWN)
    if kind and kind in rest and is_untyped and not is_stated:
        entry["nodes"][subject.name] = f"@{kind.name}"
        rest.remove(kind)
    is_a_title = title.is_key and title is not subject and not title.separator
    name = title.name if is_a_title else _name(sheet, rest, subject, own, has_types=bool(kind))
    entry.setdefault("name", name)
    name_parts = entry["name"] if isinstance(entry["name"], list) else [entry["name"]]
    rest = [c for c in rest if c.name not in name_parts or c.name in sheet.referred]
    label = _label(sheet, rest, subject)
    otherwise = entry.pop("last_label", None)
    entry.setdefault("label", label.name if label else otherwise)
    ends = ends_of(sheet, subject)
    if sheet.references and not subject.is_key and ends:
        rest = _without_what_belongs_to_the_link(sheet, rest, ends)
    for column in rest:
        _place(sheet, column, subject, own, sheets)
    # Prose that stands in for a missing title is still what tells most about its row.
    if subject.uniqueness > MOSTLY_UNIQUE:
        titles = subject.name, *name_parts
        entry["features"] += [c.name for c in columns if c.name in titles and c.is_prose]


def _name(
    sheet: Sheet, columns: list[Column], subject: Column, own: str, has_types: bool
) -> str | list[str] | None:
    if not subject.is_key and subject.name in sheet.references:
        columns = [column for column in columns if type_name(column.name) == own]
    texts = [c for c in columns if not c.numeric and c.name not in sheet.references]
    called = {own, type_name(subject.name)} - {""}
    titles = [c for c in texts if words.says(c.name, words.NAME)]
    titles = [c for c in titles if type_name(c.name) in {"", "full", "display", "primary"} | called]
    titles = [column for column in titles if not words.says(column.name, words.SOURCE)]
    for column in texts:
        is_label = column.name.lower() == "label" and (has_types or column.distinct > 8)
        # As `aisle` beside `aisle_id`.
        is_spelled_out = type_name(column.name) in called and not names.is_id(column.name)
        if column.uniqueness > 0.9 and (is_label or (is_spelled_out and subject.is_key)):
            titles.append(column)
    if words.says(subject.name, words.NAME) and not words.says_id(subject.name):
        titles = [column for column in titles if not words.says(column.name, DESCRIPTION)]
    if subject.words > 1 and subject.name != ROW:  # such a key reads as a name itself
        titles = [column for column in titles if not column.is_prose]
    best = min(titles, key=_wordiness, default=None)
    parts = [
        next((c.name for c in texts if _is_part_of_a_name(c.name, part)), "")
        for part in (words.FORENAME, words.SURNAME)
    ]
    if all(parts) and (best is None or any(_wordiness(best))):
        return parts
    return best.name if best else None


def _is_part_of_a_name(column: str, part: frozenset[str]) -> bool:
    return words.says(column, part) and words.says_only(column, part | {"name"})


def _wordiness(column: Column) -> tuple[bool, bool]:
    """A description names a row only if nothing shorter does."""
    return column.is_prose, words.says(column.name, DESCRIPTION)


def _label(sheet: Sheet, columns: list[Column], subject: Column) -> Column | None:
    named = [c for c in columns if words.says(c.name, words.LABEL) and c.could_be_ids]
    named = [c for c in named if len(type_name(c.name).split("_")) <= 2]  # not 'Area Control / …'
    named = [
        c for c in named if not (names.is_id(c.name) and words.says(c.name, NOT_ALWAYS_LABELS))
    ]
    fitting = [c for c in named if c.separator or c.distinct <= MOST_CLASSES]
    if subject.name in sheet.references and len(sheet.columns) > 2:
        fitting = [column for column in fitting if _follows_from(sheet, column, subject)]

    def rank(column: Column) -> tuple[bool, bool, bool]:
        says_label = words.says(column.name, frozenset({"label"}))
        is_field = "." in column.name
        return says_label and not is_field, words.says_only(column.name, words.LABEL), says_label

    return max(fitting, key=rank, default=None)


def _follows_from(sheet: Sheet, column: Column, subject: Column) -> bool:
    pairs = sheet.table.cells[[subject.name, column.name]].drop_duplicates()
    return pairs.loc[pairs[column.name] != "", subject.name].is_unique


def _without_what_belongs_to_the_link(
    sheet: Sheet, columns: list[Column], ends: list[Column]
) -> list[Column]:
    """A relation's further columns describe neither end. One may weigh its links, or name them."""
    kept = []
    for column in columns:
        name = column.name
        is_weight = column.numeric and words.says_only(name, words.WEIGHT)
        is_an_ends_name = not column.numeric and any(
            type_name(end.name) == type_name(name) for end in ends
        )
        is_kind = words.says(name, KINDS_OF_LINK) and 1 < column.distinct <= MOST_RELATIONS
        if column in ends or is_weight or is_an_ends_name:
            kept.append(column)
        elif is_kind and len(ends) == 1 and column.filled == 1 and name != sheet.entry["label"]:
            sheet.entry.setdefault("relation", f"@{name}")
    return kept


def _place(sheet: Sheet, column: Column, subject: Column, own: str, sheets: list[Sheet]) -> None:
    entry = sheet.entry
    name = column.name
    kind = type_name(name)
    ids = sheet.id_columns.get(kind) if kind else None
    is_linked = name in sheet.references or name in sheet.referred
    if name != entry.get("label"):
        if ids and ids.name != subject.name and not (column.numeric or names.is_id(name)):
            entry["names"][ids.name] = name
            return
        match "nodes" if is_linked else _role(sheet, column, subject, sheets):
            case "nodes":
                entry["nodes"][name] = _type(sheet, column, subject, own)
            case "weight":
                entry["weight"] = name
            case "feature":
                entry["features"].append(name)
                if not (column.separator and holds_vectors(sheet.table[name], column.separator)):
                    return
            case None:
                return
    if column.separator:
        entry["separators"][name] = column.separator


def _role(sheet: Sheet, column: Column, subject: Column, sheets: list[Sheet]) -> Role:
    """Of a column that is no reference."""
    name = column.name
    rows = len(sheet.table.cells)
    is_measure = words.says(name, words.MEASURE)
    is_id = names.is_id(name) or _holds_unnamed_ids(sheet, column, subject)
    is_constant = column.distinct == 1 and rows > (50 if is_id else 5)
    is_quantity = column.quantities and column.distinct > FEW_QUANTITIES
    is_date = column.dates or holds_year_first_dates(name, sheet.table[name])
    if is_date or is_constant or is_quantity:
        return None
    if column.separator:
        if holds_vectors(sheet.table[name], column.separator):
            return "feature"
        if is_measure or words.says(name, frozenset({"unit"})):
            return None
        is_doubtful = sheet.is_linked and not (is_id or names.is_thing(name))
        return None if is_doubtful and _listed(sheet, column).duplicated().mean() < 0.5 else "nodes"
    if column.numeric and not is_id:
        if subject.is_key:
            return None if names.is_personal(name) else "feature"
        return "weight" if words.says_only(name, words.WEIGHT) else None
    if subject.is_key and names.is_personal(name):
        return None
    if column.words > (3 if column.is_key else 6):
        return "feature"
    if is_id:
        return "nodes" if _is_shared_id(sheet, column, subject, sheets) else None
    if column.distinct <= 3 < rows / 10 and (subject.is_key or sheet.references):
        return "feature" if subject.is_key else None
    # In a database, a type must sort many rows into few groups. A lone table has no other links.
    if sheet.is_linked and subject.is_key and not names.is_thing(name):
        is_few = column.distinct <= 10 * math.sqrt(rows)
        return "nodes" if is_few and column.uniqueness <= 0.5 else None
    return "nodes" if column.uniqueness < 0.95 or rows < FEW_ROWS else None


def _listed(sheet: Sheet, column: Column) -> pd.Series:
    """The values in a column's first cells."""
    cells = sheet.table[column.name].head(SAMPLE_ROWS)
    values = split_cells(cells, column.separator)[1] if column.separator else cells
    return values[values != ""]


def _holds_unnamed_ids(sheet: Sheet, column: Column, subject: Column) -> bool:
    """Whether whole numbers stand for things, as under `conference`, or in a bare list of pairs."""
    if not column.integers:
        return False
    if names.is_one_thing(column.name) and column.distinct > 2:
        return True
    is_bare = not sheet.is_linked or len(sheet.columns) == 2
    return is_bare and not subject.is_key and not words.says(column.name, words.MEASURE)


def _is_shared_id(sheet: Sheet, column: Column, subject: Column, sheets: list[Sheet]) -> bool:
    """Whether an id could link anything. A row's number in another system does not."""
    name = column.name
    kind = type_name(name)
    if restates(sheet.table, name) or (not kind and column.integers and sheet.is_linked):
        return False
    if numbers_lines(sheet, name):
        return False
    is_small = len(sheet.table.cells) < FEW_ROWS and not sheet.is_linked
    if not subject.is_key or is_small or column.uniqueness < 0.9:
        return True
    others = (one for one in sheets if one is not sheet and kind in one.id_columns)
    elsewhere = (one.table[one.id_columns[kind].name] for one in others)
    return bool(kind) and any(overlap(sheet.table[name], ids) > BY_CHANCE for ids in elsewhere)


def _type(sheet: Sheet, column: Column, subject: Column, own: str) -> str:
    """By its name. A reference gets its target's type later."""
    name = column.name
    kind = type_name(name)
    if words.says(name, words.SOURCE) and not kind:  # a bibliography's "Source title"
        return "source"
    is_a_mere_stem = len(kind) == 1 or kind == type_name(subject.name) != own
    if names.is_numbered(name) and is_a_mere_stem and subject.is_key:
        return "_".join([own, "".join(words.words_of(name))])
    is_kin = words.says(name, words.SAME_TYPE | {"cited", "citing"}) or kind == own
    if not subject.is_key:
        return own if is_kin or not (kind or column.separator) else kind or name.lower()
    # A paper's references are papers, although the table has only some of them.
    could_be_kin = is_kin and subject.name != ROW and not column.integers
    if could_be_kin and overlap(_listed(sheet, column), sheet.table[subject.name]) > 0:
        return own
    if not kind and column.separator:
        return name.lower()
    return kind if kind not in ("", own) else "_".join([own, *words.words_of(name)[-1:]])
