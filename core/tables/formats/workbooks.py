"""Excel and OpenDocument workbooks."""

import re
import zipfile
from functools import reduce
from io import BytesIO

import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...errors import InputError, offer
from ...recipes.data import ReadOptions
from ...wording import quoted
from .. import limits
from ..notes import Notes
from .damage import explaining
from .delimited.dialects import SAMPLE_ROWS
from .delimited.heading import column_names, find_heading
from .delimited.reading import Parsed, note_titles
from .records import as_text


def sheets_of(content: bytes, name: str) -> list[str]:
    """A workbook's visible sheets that hold any cells. A chart's own sheet has none."""
    with explaining(name, "workbook"):
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        shown = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]
        return [sheet for sheet in shown if book.get_sheet_by_name(sheet).height]


def check_extent(content: bytes, name: str) -> None:
    """Calamine lays a sheet out whole, so one stray far-off cell could take all the memory."""
    with explaining(name, "workbook"), zipfile.ZipFile(BytesIO(content)) as archive:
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
    with explaining(name, "workbook"):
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
