"""Several files of one shape, read as one table."""

from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from ..errors import InputError
from ..recipes.data import Files, ReadOptions, each_file
from ..recipes.recipe import Origin
from ..wording import counted, first_quoted
from . import limits
from .files import files_named, suffix_of
from .identity.leading_zeros import has_zeros, spelled_as_known
from .identity.overlap import DAY, NEW, find_repeats, precisions_of
from .identity.row_keys import date_columns, row_keys
from .notes import Notes
from .read import JSON, read_table
from .table import Table

FEWEST_SHARED = 2


def name_of(files: Files) -> str:
    first, *others = each_file(files)
    return f"{first} and {len(others):,} more" if others else first


def read_files(
    origin: Origin, files: Files, options: ReadOptions, notes: Notes, as_lists: bool = False
) -> Table:
    names = list(dict.fromkeys(n for one in each_file(files) for n in files_named(origin, one)))
    tables: list[Table] = []
    for name in names:
        tables.append(read_table(origin, name, options, notes, as_lists))
        limits.check(name_of(names), sum(len(one.cells) for one in tables), limits.ROWS, "rows")
    return stacked(tables, notes) if tables[1:] else tables[0]


def has_same_shape(table: Table, other: Table) -> bool:
    columns, others = ({name.casefold() for name in one.columns} for one in (table, other))
    return columns == others and (table.has_header, table.ragged) == (
        other.has_header,
        other.ragged,
    )


def are_like_records(table: Table, other: Table) -> bool:
    """A JSON file has only the fields that its own records have, so two may differ in some."""
    are_json = all(suffix_of(one.name) in JSON for one in (table, other))
    return are_json and len(set(table.columns) & set(other.columns)) >= FEWEST_SHARED


def _with_all_fields(tables: list[Table]) -> list[Table]:
    if all(has_same_shape(tables[0], one) for one in tables):
        return tables
    if not all(are_like_records(tables[0], one) for one in tables):
        return tables
    fields = list(dict.fromkeys(column for one in tables for column in one.columns))
    lists = {column: mark for one in tables for column, mark in one.lists.items()}
    opaque = tuple(dict.fromkeys(column for one in tables for column in one.opaque))
    cells = (one.cells.reindex(columns=fields, fill_value="").astype("str") for one in tables)
    return [
        replace(one, cells=own, lists=lists, opaque=opaque)
        for one, own in zip(tables, cells, strict=True)
    ]


def stacked(tables: list[Table], notes: Notes) -> Table:
    """The rows are numbered on from file to file."""
    tables = _with_all_fields(tables)
    first = tables[0]
    name = name_of([table.name for table in tables])
    pieces = []
    parts = []
    before = 0
    for table in tables:
        if not has_same_shape(first, table):
            what = (
                f"Its columns are {first_quoted(table.columns, 12)}, unlike those of {first.name}."
            )
            raise InputError(table.name, what, "Leave it out, or export all files alike.")
        cells = table.cells[[table.find(column) for column in first.columns]]
        pieces.append(cells.set_axis(first.columns, axis=1).set_axis(cells.index + before))
        parts.append((table.name, before))
        before += cells.index.max()
    notes.add(f"{counted(len(tables), 'file')} were read as one table: {name}.")
    for column in first.columns:
        _restore_zeros(pieces, column, [table.name for table in tables], notes)
    whole = replace(first, name=name, cells=pd.concat(pieces), parts=tuple(parts))
    dates = date_columns(first)
    if not dates:  # the same row in two files may well be two events
        return whole
    keys = row_keys(whole, whole.columns, dates)
    is_repeat = _repeats_an_earlier_file(keys, [len(piece) for piece in pieces])
    return whole.keep(~is_repeat, "that an earlier file also has", notes)


def _restore_zeros(pieces: list[pd.DataFrame], column: str, names: list[str], notes: Notes) -> None:
    """The files in which a column has leading zeros show how the others should spell it."""
    are_padded = [has_zeros(piece[column]) for piece in pieces]
    if all(are_padded) or not any(are_padded):
        return
    known = pd.concat([piece[column].drop_duplicates() for piece in compress(pieces, are_padded)])
    for piece, name, is_padded in zip(pieces, names, are_padded, strict=True):
        if not is_padded:
            where = f"{name}, column '{column}'"
            piece[column] = spelled_as_known(piece[column], known, where, notes)


def _repeats_an_earlier_file(keys: pd.DataFrame, lengths: list[int]) -> np.ndarray:
    kept: list[tuple[set[int], pd.DataFrame]] = []  # of each file, its days and its new rows
    repeats = []
    for end, length in zip(np.cumsum(lengths), lengths, strict=True):
        rows = keys.iloc[end - length : end]
        rows = rows.assign(precision=precisions_of(rows["time"].to_numpy()))
        days = set(pd.unique(rows["time"] // DAY))
        earlier = [old for old_days, old in kept if not days.isdisjoint(old_days)]
        is_repeat = find_repeats(pd.concat([rows.head(0), *earlier]), rows) != NEW
        kept.append((days, rows[~is_repeat]))
        repeats.append(is_repeat)
    return np.concatenate(repeats)
