"""Finding keys and references. Values decide, and names break ties."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from .. import vocabulary as words
from ..table import Table
from . import names
from .names import Agreement
from .schema import Certainty, Reference, Schema
from .values import (
    FEW_VALUES,
    Values,
    combinations_in,
    counts_lines,
    restates,
    sample_of,
    share_alike,
    share_among,
)

NEARLY_ALL = 0.9
MOST = 0.8
# Under one name, tables that were sampled apart still belong together.
SOME = 0.2
# Further to the right, only columns that are named like ids are looked at.
FIRST_COLUMNS = 50
# A key that is not named like one stands near the left.
KEY_COLUMNS = 3
PAIR_COLUMNS = 6
MOST_OFFERED = 3
# In fewer rows, a column may well be unique by accident.
FEWEST_ROWS = 20


@dataclass(frozen=True)
class Match:
    column: Values
    key: Values
    agreement: Agreement
    share: float  # estimated, unless the names agree wholly

    @property
    def coverage(self) -> float:
        """The share of the key's values that the column has."""
        return self.share * len(self.column.ids) / len(self.key.distinct)

    @property
    def rank(self) -> tuple[bool, Agreement, float, bool, float]:
        fit = self.share >= NEARLY_ALL, self.agreement, round(self.share, 2)
        return *fit, _is_own(self.key), self.coverage

    def as_reference(self, certainty: Certainty) -> Reference:
        source = self.column.table.name, (self.column.column,)
        share = share_among(self.column.ids, self.key.distinct)
        return Reference(*source, self.key.table.name, (self.key.column,), share, certainty)


def find_keys(tables: Sequence[Table]) -> Schema:
    """The schema of tables with distinct names. What they declare outranks what is found."""
    columns = {table.name: _columns(table) for table in tables}
    references = [one for table in tables for one in _declared(table, tables)]
    taken = {(one.table, column) for one in references for column in one.columns}
    questions: list[Reference] = []
    keys: list[Values] = []
    # Of two unique columns with the same values, the one with the weaker claim refers to the other.
    possible = [one for own in columns.values() for one in own if one.could_be_ids]
    for column in sorted(possible, key=_claim, reverse=True):
        if (column.table.name, column.column) in taken:
            continue
        matches = sorted(_matches(column, keys), key=lambda one: one.rank, reverse=True)
        found = next(filter(_is_sure, matches), None)
        if found:
            references.append(found.as_reference(Certainty.FOUND))
            continue
        offered = list(filter(_is_worth_asking, matches))[:MOST_OFFERED]
        if offered and not counts_lines(column.table, column.column):
            questions += [one.as_reference(Certainty.ASKED) for one in offered]
        if _could_be_key(column):
            keys.append(column)
    chosen = {table.name: _key(table, columns[table.name], references) for table in tables}
    for table in tables:
        if len(chosen[table.name]) == 2:
            references += list(_to_pair(table, chosen[table.name], columns, references))
    by_name = {table.name: table for table in tables}

    def place(one: Reference) -> tuple[int, int]:
        return list(by_name).index(one.table), by_name[one.table].columns.index(one.columns[0])

    settled = {(one.table, column) for one in references for column in one.columns}
    questions = [one for one in questions if (one.table, one.columns[0]) not in settled]
    return Schema(chosen, tuple(sorted(references, key=place)), tuple(sorted(questions, key=place)))


def _columns(table: Table) -> list[Values]:
    if table.ragged or table.cells.empty:
        return []
    return [
        Values(table, column)
        for place, column in enumerate(table.columns)
        if column in table.primary_key
        or (column not in table.opaque and (place < FIRST_COLUMNS or names.is_id(column)))
    ]


def _declared(table: Table, tables: Sequence[Table]) -> Iterator[Reference]:
    """Those of a table's foreign keys whose tables and columns are here."""
    for foreign in table.foreign_keys:
        target = next((one for one in tables if one.name == foreign.table), None)
        if target is None:
            continue
        wanted = foreign.key
        is_whole = all(map(table.has, foreign.columns)) and all(map(target.has, wanted))
        if is_whole and len(wanted) == len(foreign.columns):
            columns = tuple(map(table.find, foreign.columns))
            key = tuple(map(target.find, wanted))
            known = combinations_in(target.cells, key)
            share = share_among(combinations_in(table.cells, columns), known)
            yield Reference(table.name, columns, target.name, key, share, Certainty.DECLARED)


def _is_declared(column: Values) -> bool:
    return column.table.primary_key == (column.column,)


def _is_own(column: Values) -> bool:
    if not column.name:
        return column.place == 0
    return _is_declared(column) or names.is_own(column.name, column.table)


def _could_be_key(column: Values) -> bool:
    if _is_declared(column):
        return True
    if names.is_an_end(column.name, column.table) or not column.is_nearly_unique:
        return False
    if not column.ids.size or (column.place > 0 and names.is_personal(column.name)):
        return False
    if not column.are_numbers or column.place == 0 or names.is_id(column.name):
        return True
    return column.place < KEY_COLUMNS and not words.says(column.name, words.MEASURE)


def _claim(column: Values) -> tuple[bool, bool, bool, int, bool, int]:
    """How strongly a column claims to be the list of its values."""
    if not _could_be_key(column):
        return False, False, False, 0, False, 0
    is_about_them = names.noun_of_table(column.table) == tuple(names.topic_of(column.table))
    size = len(column.distinct)
    return True, _is_declared(column), _is_own(column), size, is_about_them, -column.place


def _matches(column: Values, keys: list[Values]) -> Iterator[Match]:
    table = column.table
    if not keys or not column.ids.size or restates(table, column.column):
        return
    for key in keys:
        is_within = key.table is table
        if is_within and share_alike(table, column.column, key.column) > 0.5:
            continue  # another system's id for the same row
        fit = names.agreement(table, column.column, key.table, key.column, column.are_numbers)
        # A short list may hold few of a long column's values, which probes would miss.
        is_named = fit == Agreement.WHOLE
        share = share_among(column.ids if is_named else column.probes, key.distinct)
        if is_named or share >= MOST:
            yield Match(column, key, fit, share)


def _is_sure(match: Match) -> bool:
    column = match.column
    if match.agreement == Agreement.WHOLE:
        return max(match.share, match.coverage) >= SOME
    if match.share < MOST:
        return False
    if match.agreement == Agreement.PART or not column.could_match_by_chance(match.key):
        return True
    if match.agreement != Agreement.SILENT or match.key.table is column.table:
        return False
    # No name says which key is meant, or that this is a reference at all.
    if names.noun_of(column.name):
        return match.coverage >= MOST
    if column.name:
        return True
    is_in_a_list = Values(column.table, column.table.columns[0]).is_nearly_unique
    return not is_in_a_list and _is_own(match.key) and len(column.ids) >= FEW_VALUES


def _is_worth_asking(match: Match) -> bool:
    column = match.column
    name = column.name
    if match.agreement == Agreement.OPPOSED or (_could_be_key(column) and _is_own(column)):
        return False
    if match.agreement == Agreement.WHOLE:
        return names.is_id(name) or (column.column == match.key.column and _is_own(match.key))
    is_within = match.key.table is column.table
    if match.share < NEARLY_ALL or len(column.ids) < 3 or not _is_own(match.key):
        return False
    points = names.points_elsewhere(name)
    could_be_kin = points or words.says(name, words.SAME_TYPE)
    if not names.noun_of(name) or (is_within and not could_be_kin):
        return False
    if points or names.is_id(name) or names.is_one_thing(name):
        return match.coverage >= SOME and not column.is_nearly_unique
    # A measurement seldom takes just the values that a key has.
    return match.share == 1 and match.coverage >= NEARLY_ALL and not names.is_count(name)


def _key(table: Table, columns: list[Values], references: list[Reference]) -> tuple[str, ...]:
    if table.primary_key and all(map(table.has, table.primary_key)):
        return tuple(map(table.find, table.primary_key))
    uses = Counter(one.key for one in references if one.target == table.name)
    referring = {one.columns for one in references if one.table == table.name}

    def rank(column: Values) -> tuple[int, bool, bool, bool, bool, int]:
        is_id = names.is_id(column.name)
        is_other = names.are_opposed(names.noun_of(column.name), names.noun_of_table(table))
        is_chance = len(table.cells) < FEWEST_ROWS and not (is_id or _is_own(column))
        used = 0 if is_other or is_chance else uses[(column.column,)]
        is_free = (column.column,) not in referring
        is_telling = is_id and not names.is_counter(column.name)
        return used, _is_own(column), column.is_unique, is_free, is_telling, -column.place

    def is_key(column: Values) -> bool:
        if not (column.could_be_ids and _could_be_key(column)):
            return False
        is_named = _is_own(column) or (column.column,) in uses
        is_likely = names.is_id(column.name) or column.place < KEY_COLUMNS
        return is_named or (column.is_unique and is_likely)

    best = max(filter(is_key, columns), key=rank, default=None)
    return (best.column,) if best else _pair(table, columns)


def _pair(table: Table, columns: list[Values]) -> tuple[str, ...]:
    parts = [
        one.column
        for one in columns[:PAIR_COLUMNS]
        if (one.could_be_ids or one.holds_dates) and not one.is_list
        if one.place < KEY_COLUMNS or names.is_id(one.name)
    ]
    for pair in combinations(parts, 2):
        rows = (sample_of(table), table.cells)
        if all(len(combinations_in(cells, pair)) == len(cells) for cells in rows):
            return pair
    return ()


def _to_pair(
    target: Table,
    key: tuple[str, ...],
    columns: dict[str, list[Values]],
    references: list[Reference],
) -> Iterator[Reference]:
    """The references to a key of two columns. Their names have to agree."""
    referring = {name for one in references if one.table == target.name for name in one.columns}
    own = [name for name in key if name not in referring and names.is_id_or_thing(name)]
    if not own or not target.has_header:
        return  # a relation between other tables' rows
    known = combinations_in(target.cells, key)
    for name, others in columns.items():
        if name == target.name:
            continue
        taken = {one.columns for one in references if one.table == name}
        fitting = [[one for one in others if names.could_mean(one.name, part)] for part in key]
        for first, second in product(*fitting):
            pair = first.column, second.column
            table = first.table
            if first is second or pair in taken or any(restates(table, one) for one in pair):
                continue
            values = combinations_in(table.cells, pair)
            share = share_among(values, known)
            is_listed_there = any(names.is_own(one, table) for one in own)
            if share >= NEARLY_ALL and not is_listed_there:
                yield Reference(name, pair, target.name, key, share, Certainty.FOUND)
