"""Several files of one shape, read as one table."""

from dataclasses import replace

import pandas as pd

from ..errors import InputError
from ..recipes.data import Files, ReadOptions, each_file
from ..recipes.recipe import Origin
from ..wording import counted, quoted
from . import limits
from .files import files_named
from .notes import Notes
from .read import read_table
from .table import Table
from .values.times import holds_dates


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


def stacked(tables: list[Table], notes: Notes) -> Table:
    """The rows are numbered on from file to file."""
    first, name = tables[0], name_of([table.name for table in tables])
    pieces, parts, before = [], [], 0
    for table in tables:
        if not has_same_shape(first, table):
            what = f"Its columns are {quoted(table.columns[:12])}, unlike those of {first.name}."
            raise InputError(table.name, what, "Leave it out, or export all files alike.")
        cells = table.cells[[table.find(column) for column in first.columns]]
        pieces.append(cells.set_axis(first.columns, axis=1).set_axis(cells.index + before))
        parts.append((table.name, before))
        before += cells.index.max()
    notes.add(f"{counted(len(tables), 'file')} were read as one table: {name}.")
    whole = replace(first, name=name, cells=pd.concat(pieces), parts=tuple(parts))
    # Without a time, the same row in two files may well be two events.
    if not any(holds_dates(first[column]) for column in first.columns):
        return whole
    return whole.keep(~_stand_in_earlier(pieces), "that an earlier file also has", notes)


def _stand_in_earlier(pieces: list[pd.DataFrame]) -> pd.Series:
    """Two equal rows of one file are two events, and match two of another."""
    digests = [pd.util.hash_pandas_object(piece, index=False) for piece in pieces]
    turns = (pd.DataFrame({"row": one, "turn": one.groupby(one).cumcount()}) for one in digests)
    return pd.concat(turns).duplicated()
