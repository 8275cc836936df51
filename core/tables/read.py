"""Any supported file to a clean table."""

import re
import unicodedata
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..recipes.data import ReadOptions
from ..recipes.recipe import Origin
from .exports.paper_keys import with_paper_keys
from .files import (
    check_packed,
    database_of,
    folder_of,
    normalised,
    open_database,
    read_bytes,
    stem_of,
    suffix_of,
)
from .formats import bibliographies, graph_files, parquet, process_logs, workbooks
from .formats.delimited.reading import Parsed, read_delimited
from .formats.encodings import as_utf8
from .formats.markup import root_name
from .formats.records import is_json, node_link_parts, read_json
from .ids import as_arrow
from .notes import Notes
from .sqlite import dumps
from .sqlite.cells import read_entry
from .table import Table
from .values.numbers import holds_numbers

BLANKS = " \t\r\n\u00a0\u2007\u202f\u200b\u3000\ufeff"
TOTAL = r"(?i)(grand |sub)?(totals?|sum|summe|gesamt|totale|totaal|合计):?"
UNIT = (
    r"[(\[][^\d()\[\]]{1,12}[23]?[)\]]|[$€£¥%#]|EUR|USD|GBP|CHF|°[CF]?|pcs|units?|count|"
    r"years?|days?|h|min|sec|[kcmµ]?[gmlLs][²³]?(/[a-z]+)?|k?Wh?|lbs?"
)
OPENING_FENCE = re.compile(rb"\s*```+\w* *(?=[\r\n])")
CLOSING_FENCE = re.compile(rb"(?<=[\r\n]) *```+ *(?=[\r\n]|\Z)|```\s*\Z")
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
MANY_TABLES = WORKBOOKS | {".graphml", ".gexf", ".xml", ".json", ".cyjs"}
JSON = {".json", ".jsonl", ".ndjson", ".cyjs"}


@dataclass(frozen=True)
class Address:
    """One table: a file, and its sheet where it holds several."""

    file: str
    sheet: str | None = None

    def __str__(self) -> str:
        return f"{self.file} [{self.sheet}]" if self.sheet else self.file


def tables_in(origin: Origin, name: str) -> list[Address]:
    if suffix_of(name) not in MANY_TABLES or database_of(origin, name):
        return [Address(name)]
    content = read_bytes(origin, name)
    kind = _kind_of(content, name)
    if kind == "graph":
        sheets = graph_files.PARTS
    elif kind == "workbook":
        sheets = workbooks.sheets_of(content, name)
    else:
        sheets = node_link_parts(as_utf8(content, None, name, Notes()))
    return [Address(name, sheet) for sheet in sheets] or [Address(name)]


def read_table(
    origin: Origin, name: str, options: ReadOptions, notes: Notes, as_lists: bool = False
) -> Table:
    """`as_lists` says that a row is a list, so that uneven rows of text are no mistake."""
    database = database_of(origin, name)
    if database:
        member = normalised(name)[len(database) + 1 :]
        table = read_entry(open_database(origin, database), member, name, options, notes)
        if table.cells.empty:
            raise InputError(name, "The table has no rows of data.", "Choose another.")
        table = replace(table, cells=_tidied_cells(table.cells))
    else:
        table = _read_file(origin, name, options, notes, as_lists)
    return with_name_columns(with_paper_keys(table), name, options)


def with_name_columns(table: Table, name: str, options: ReadOptions) -> Table:
    """Add what only the name of a file says, as with `general/2024-01-05.json` of a chat."""
    own = re.sub(r" \(\d+\)$", "", stem_of(name))  # the number of a second download
    for column, value in ((options.file_column, own), (options.folder_column, folder_of(name))):
        if not column:
            continue
        if not value:
            what = f"'{column}' is its folder's name, but it lies in none."
            raise InputError(name, what, "Give it with its folder, or in a zip of that.")
        if column.casefold() in map(str.casefold, table.columns):
            raise InputError(name, f"It has a column '{column}' already.", "Choose another name.")
        values = pd.Series(unicodedata.normalize("NFC", value), table.cells.index, dtype="str")
        table = table.with_cells(table.cells.assign(**{column: values}))
    return table


def _read_file(
    origin: Origin, name: str, options: ReadOptions, notes: Notes, as_lists: bool
) -> Table:
    shown = str(Address(name, options.sheet))
    parsed = _parse(read_bytes(origin, name), shown, name, options, notes, as_lists)
    cells = _tidied_cells(parsed.cells)
    table = Table(
        shown,
        cells,
        options,
        parsed.has_header,
        parsed.delimiter,
        parsed.ragged,
        dict(parsed.lists),
        parsed.opaque,
    )
    if len(cells):
        table = _data_rows_only(table, notes)
    if table.cells.empty:
        raise InputError(shown, "The table has no rows of data.", "Add rows below the header.")
    if not table.has_header and not table.ragged and options.header is None:
        notes.add(f"{shown} seems to have no header, so its columns are called 1, 2 and so on.")
    return table


def _kind_of(content: bytes, name: str) -> str:
    """By content first, since files are often saved under the wrong ending."""
    if content.startswith(b"PAR1"):
        return "parquet"
    if content.startswith(b"PK\x03\x04"):
        check_packed(content, name)
        workbooks.check_extent(content, name)
        return "workbook"
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return "workbook"
    root = root_name(content)
    if root == "log":
        return "process log"
    is_graph = root in ("graphml", "gexf") or suffix_of(name) in (".graphml", ".gexf")
    return "graph" if is_graph else "text"


def _parse(
    content: bytes, shown: str, name: str, options: ReadOptions, notes: Notes, as_lists: bool
) -> Parsed:
    match _kind_of(content, name):
        case "parquet":
            return parquet.read_parquet(content, shown)
        case "workbook":
            return workbooks.read_sheet(content, shown, options, notes)
        case "process log":
            return process_logs.read_process_log(content, shown)
        case "graph":
            return graph_files.read_graph(content, shown, options.sheet)
    dumps.refuse_unreadable_database(content, name)
    content = as_utf8(content, options.encoding, shown, notes)
    content = _within_fence(content, shown, notes)
    dumps.refuse_dump(content, name)
    start = content[:1000].lstrip().lower()
    if start.startswith((b"<!doctype", b"<html", b"<?xml")):
        raise InputError(shown, "This is a web page or XML, not a table.", "Save it as CSV.")
    kind = bibliographies.format_of(content)
    if kind:
        return bibliographies.read_bibliography(content, kind, shown, notes)
    if suffix_of(name) in JSON or is_json(content):
        return read_json(content, shown, options.sheet, notes)
    return read_delimited(content, shown, options, notes, as_lists)


def _within_fence(content: bytes, name: str, notes: Notes) -> bytes:
    """Text that was copied from a chat or a README stands between two lines of backticks."""
    opening = OPENING_FENCE.match(content)
    if not opening:
        return content
    for closing in CLOSING_FENCE.finditer(content, opening.end()):
        below = content[closing.end() :].strip()
        is_in_a_cell = content.count(b'"', 0, closing.start()) % 2 == 1
        if below and is_in_a_cell:
            continue
        if below:
            notes.add(f"{name}: skipped the text below the closing ```.")
        return content[opening.end() : closing.start()]
    return content[opening.end() :]


def _tidied_cells(cells: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({key: _tidied(column) for key, column in cells.items()}, copy=False)


def _tidied(column: pd.Series) -> pd.Series:
    if _is_plain(column):
        return column
    column = column.str.strip(BLANKS)
    if column.str.startswith('="').any():  # how exports keep a spreadsheet off leading zeros
        column = column.str.replace(r'^="(.*)"$', r"\1", regex=True)
    plain = column.str.isascii()
    if not plain.all():
        # macOS writes é as two characters, Windows as one; web pages have no-break spaces.
        forms = {
            text: unicodedata.normalize("NFC", text).replace("\u00a0", " ")
            for text in column[~plain].unique()
        }
        changed = {old: new for old, new in forms.items() if old != new}
        if changed:
            column = column.mask(column.isin(changed), column.map(changed)).astype("str")
    return column


def _is_plain(column: pd.Series) -> bool:
    """Whether all cells are ASCII, with no space or quote at either end. It copies nothing."""
    for chunk in as_arrow(column).chunks:
        _, offsets, content = chunk.buffers()
        bounds = np.frombuffer(offsets, np.int64)[chunk.offset : chunk.offset + len(chunk) + 1]
        if len(bounds) < 2 or bounds[0] == bounds[-1]:
            continue
        text = np.frombuffer(content, np.int8)[bounds[0] : bounds[-1]]
        # A blank cell borrows its neighbours' ends, which are checked anyway.
        ends = text.take(np.concatenate([bounds, bounds - 1]) - bounds[0], mode="clip")
        if text.min() < 0 or ends.min() <= ord('"'):
            return False
    return True


def _data_rows_only(table: Table, notes: Notes) -> Table:
    """Drop what a spreadsheet has around its data: gaps, repeated headers and a total."""
    filled = table.cells != ""
    unnamed = [name for place, name in enumerate(table.columns, 1) if name == str(place)]
    empty = [name for name in unnamed if not filled[name].any()]
    table = table.with_cells(table.cells.drop(columns=empty))
    table = table.keep(filled.any(axis=1), "with nothing in any cell", notes)
    if table.cells.empty:
        return table
    if table.has_header:
        repeats = np.ones(len(table.cells), dtype=bool)
        for name in table.columns:
            if name not in unnamed and repeats.any():
                repeats &= (table[name] == name).to_numpy()
        if len(unnamed) < len(table.columns) + len(empty):
            table = table.keep(~repeats, "repeating the header", notes)
    if len(table.cells) > 1 and table.cells.iloc[0].str.fullmatch(":?--+:?").all():
        table = table.keep(np.arange(len(table.cells)) > 0, "of dashes below the header", notes)
    if table.has_header and _starts_with_units(table):
        table = table.keep(np.arange(len(table.cells)) > 0, "of units below the header", notes)
    return _without_total(table, notes)


def _starts_with_units(table: Table) -> bool:
    """Whether the first row holds only units, such as `kg` or `[m/s]`, each above numbers."""
    if len(table.cells) < 3:
        return False
    first = table.cells.iloc[0]
    units = first[~first.isin(["", "-", "\u2013"])]
    if units.empty or not units.str.fullmatch(UNIT).all():
        return False
    below = table.with_cells(table.cells.iloc[1:])
    return all(holds_numbers(below, str(column)) for column in units.index)


def _without_total(table: Table, notes: Notes) -> Table:
    if len(table.cells) <= 1 or len(table.columns) <= 1:
        return table
    last = table.cells.iloc[-1]
    filled = last[last != ""]
    says_total = filled.iloc[:1].str.fullmatch(TOTAL).all()
    only_figures = filled.iloc[1:].str.fullmatch(r"[-+$€£\d.,% ]+").all()
    if not (says_total and only_figures):
        return table
    column = str(filled.index[0])
    word = filled.iloc[0]
    if (table[column] == word).sum() > 1:  # a value like any other
        return table
    kept = np.arange(len(table.cells)) < len(table.cells) - 1
    return table.keep(kept, f"at the end ('{word}') as a total", notes)
