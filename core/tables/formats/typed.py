"""Formats whose cells have types: workbooks, Parquet and GraphML. All become text."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from io import BytesIO
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from ...errors import InputError, offer
from ...recipes.data import ReadOptions
from ...wording import quoted
from .. import limits
from ..notes import Notes
from .delimited import SAMPLE_ROWS, Parsed, note_titles
from .heading import column_names, find_heading
from .records import LIST_SEPARATOR, as_text, from_records

GRAPHML_PARTS = ["nodes", "edges"]


def sheets_of(content: bytes, name: str) -> list[str]:
    """A workbook's visible sheets that hold anything."""
    with _explaining(name, "workbook"):
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        return [sheet for sheet in shown if book.get_sheet_by_name(sheet).height]


def check_extent(content: bytes, name: str) -> None:
    """Calamine lays a sheet out whole, so one stray far-off cell could take all the memory."""
    with _explaining(name, "workbook"), zipfile.ZipFile(BytesIO(content)) as archive:
        for member in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                continue
            filled = re.findall(rb'<c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>', archive.read(member))
            letters = max(
                (cell[0] for cell in filled), key=lambda one: (len(one), one), default=b""
            )
            columns = reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0)
            limits.check(name, columns, limits.COLUMNS, "columns")
            limits.check(name, columns * int(filled[-1][1] if filled else 0), limits.CELLS, "cells")


def read_sheet(content: bytes, name: str, options: ReadOptions, notes: Notes) -> Parsed:
    with _explaining(name, "workbook"):
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        chosen = options.sheet
        if chosen is None:
            sheets = sheets_of(content, name) or book.sheet_names
            chosen = sheets[0]
            if len(sheets) > 1:
                notes.add(f"{name}: read the sheet '{chosen}', not {quoted(sheets[1:], 'or')}.")
        if chosen not in book.sheet_names:
            raise InputError(name, f"It has no sheet '{chosen}'.", offer(chosen, book.sheet_names))
        sheet = book.get_sheet_by_name(chosen)
        limits.check(name, sheet.width, limits.COLUMNS, "columns")
        rows = [[as_text(cell) for cell in row] for row in sheet.to_python()]
    if not any(cell.strip() for row in rows[:SAMPLE_ROWS] for cell in row):
        raise InputError(name, f"The sheet '{chosen}' is empty.", "Choose one with rows in it.")
    heading = find_heading(rows[:SAMPLE_ROWS], options.header)
    note_titles(rows[: heading.start], name, notes)
    names = column_names(rows[heading.start] if heading.has_header else None, len(rows[0]))
    first = (sheet.start or (0, 0))[0] + 1
    cells = pd.DataFrame(rows, range(first, first + len(rows)), names, dtype="str")
    return Parsed(cells.iloc[heading.first_data_row :], heading.has_header)


def read_parquet(content: bytes, name: str) -> Parsed:
    with _explaining(name, "Parquet file"):
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        about = file.metadata
        limits.check(name, about.num_rows, limits.ROWS, "rows")
        limits.check(name, about.num_columns, limits.COLUMNS, "columns")
        size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        limits.check(name, size, limits.UNPACKED_BYTES, "bytes when unpacked")
        table = file.read()
        table = table.drop_columns([n for n in table.column_names if n.startswith("__index_level")])
        names = column_names(table.column_names, table.num_columns)
        columns = dict(zip(names, table.columns, strict=True))
        cells = pa.table({key: _column_as_text(one) for key, one in columns.items()}).to_pandas()
    cells.index += 1
    nested = [key for key, column in columns.items() if pa.types.is_nested(column.type)]
    return Parsed(cells, True, lists=tuple((key, LIST_SEPARATOR) for key in nested))


def read_graphml(content: bytes, name: str, part: str | None) -> Parsed:
    import networkx  # slow to import, and needed for this format alone

    if part not in GRAPHML_PARTS:
        raise InputError(name, "Set read.sheet to a part of it.", offer(part or "", GRAPHML_PARTS))
    if b"<!ENTITY" in content:
        raise InputError(name, "It defines XML entities.", "Export it again as plain GraphML.")
    with _explaining(name, "GraphML file"):
        graph = networkx.read_graphml(BytesIO(content), force_multigraph=True)
    if part == "nodes":
        defaults = graph.graph.get("node_default", {})
        records = [
            _with_ends(defaults | attributes, id=n) for n, attributes in graph.nodes(data=True)
        ]
    else:
        defaults = graph.graph.get("edge_default", {})
        records = [
            _with_ends(defaults | attributes, source=source, target=target)
            for source, target, attributes in graph.edges(data=True)
        ]
    return from_records(dict(enumerate(records, start=1)), name)


def _with_ends(attributes: dict[str, Any], **ends: str) -> dict[str, Any]:
    """An attribute that happens to be called `source` must not replace the edge's own."""
    return ends | {f"{k}_attribute" if k in ends else k: value for k, value in attributes.items()}


def _column_as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_nested(column.type) or pa.types.is_floating(column.type):
        # Arrow would write a large whole float as 1.7e+12, which is no longer the same id.
        values = pc.cast(column, pa.float64()) if column.type == pa.float16() else column
        return pa.chunked_array([[as_text(v) for v in values.to_pylist()]], pa.large_string())
    return pc.fill_null(pc.cast(column, pa.large_string()), "")


@contextmanager
def _explaining(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each parser has its own zoo of errors for a damaged file
        what = f"This is no readable {kind} ({error})."
        raise InputError(name, what, "Save it again, without a password.") from error
