"""Delimited text as a table: of columns, or of one list a row."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ....errors import InputError
from ....fixes import Fix
from ....recipes.data import ReadOptions
from ....wording import counted
from ... import limits
from ...notes import Notes
from .dialects import SPACES, first_rows, sample_of, unquoted_cells
from .heading import RECBOLE_TYPE, Heading, column_names, find_heading, names_columns
from .sniffing import Body, find_body
from .splitting import as_columns, is_plain_csv, read_plain_csv, split_rows

HISTORY_SEPARATOR = "\t"
PADDING = b"\x1a\0"  # what old programs put at the end of a file


@dataclass(frozen=True)
class Parsed:
    cells: pd.DataFrame  # indexed by row number in the file
    has_header: bool
    delimiter: str = ""
    ragged: bool = False
    lists: tuple[tuple[str, str], ...] = ()  # columns that the format itself marks as lists
    opaque: tuple[str, ...] = ()


def read_delimited(
    content: bytes, name: str, options: ReadOptions, notes: Notes, as_lists: bool
) -> Parsed:
    """Read UTF-8 text. Rows of many different lengths come back as one column of lists."""
    content = content.rstrip(PADDING)
    if not content or content.isspace():
        raise InputError(name, "The file is empty.", "Choose a file with rows in it.")
    body = find_body(content, name, options)
    newline = body.dialect.newline
    if len(content) > limits.ROWS:  # else there is no need to count
        limits.check(name, body.content.count(newline.encode()) - 1, limits.ROWS, "rows")
    rows = first_rows(sample_of(body.content, newline), body.dialect)
    rows = [[cell.replace("\0", "") for cell in row] for row in rows]
    if not any(cell.strip() for row in rows for cell in row):
        raise InputError(name, "The file starts with nothing but empty rows.", "Remove them.")
    parsed, comments = _parse(body, rows, name, options, notes, as_lists)
    _note_comments(body, comments, name, notes)
    if options.comment is None:
        _check_comments(body, comments, len(parsed.cells.columns), name, notes)
    if b"\0" in content:
        notes.add(f"{name}: removed {counted(content.count(0), 'NUL character')}.")
        parsed = _with_replaced(parsed, "\0", "")
    if newline != "\n":
        parsed = _with_replaced(parsed, newline, "\n")
    return parsed


def _parse(
    body: Body, rows: list[list[str]], name: str, options: ReadOptions, notes: Notes, as_lists: bool
) -> tuple[Parsed, list[str]]:
    """The table, and the comment lines found among its rows. `rows` are the body's first rows."""
    has_header = options.header
    if _are_long_histories(rows, as_lists):
        return _as_lists(body, names_columns(rows[0][:99]) if has_header is None else has_header)
    limits.check(name, max(map(len, rows)), limits.COLUMNS, "columns")
    heading = find_heading(rows, has_header)
    if _is_ragged(rows, heading) or (as_lists and not names_columns(rows[heading.start])):
        return _as_lists(body, _has_titles(rows) if has_header is None else has_header)
    note_titles(rows[: heading.start], name, notes)
    return _as_table(body, rows, heading, name, notes)


def _as_table(
    body: Body, rows: list[list[str]], heading: Heading, name: str, notes: Notes
) -> tuple[Parsed, list[str]]:
    delimiter = body.dialect.delimiter
    skip = heading.first_data_row
    header = rows[heading.start] if heading.has_header else None
    widths = [len(row) for row in rows[skip:] if row] or [len(header or "")]
    usual = Counter(widths).most_common(1)[0][0]
    if header and min(widths) == max(widths) == len(header) + 1 and _is_from_r(body):
        header = ["", *header]
        notes.add(f"{name}: the first column has no header, and was taken as R's row names.")
    width = len(header) if header else max(widths)
    if not header and delimiter == "\t":  # a tab is never a stray, so a later row may be longer
        width = max(width, min(_most_tabs(body.content) + 1, width + 1))
    limits.check(name, max(width, usual), limits.COLUMNS, "columns")
    comments = []
    if is_plain_csv(body):
        cells = read_plain_csv(body, skip, usual, width, name)
    else:
        split = split_rows(body, skip)
        cells = as_columns(split, width, name)
        comments = split.comments
    cells.columns = pd.Index(column_names(header, width))
    typed = [(cell, RECBOLE_TYPE.search(cell)) for cell in header or []]
    lists = tuple((cell[: found.start()], " ") for cell, found in typed if found and found[2])
    return Parsed(cells, heading.has_header, delimiter, lists=lists), comments


def _as_lists(body: Body, has_header: bool) -> tuple[Parsed, list[str]]:
    split = split_rows(body, int(has_header))
    lines = pc.binary_join(split.cells, pa.scalar(HISTORY_SEPARATOR, pa.large_string()))
    cells = pa.table({"1": lines}).to_pandas().set_axis(split.numbers)
    return Parsed(cells, has_header, body.dialect.delimiter, ragged=True), split.comments


def _with_replaced(parsed: Parsed, old: str, new: str) -> Parsed:
    columns = {key: column.str.replace(old, new) for key, column in parsed.cells.items()}
    return replace(parsed, cells=pd.DataFrame(columns))


def _note_comments(body: Body, comments: list[str], name: str, notes: Notes) -> None:
    skipped = body.comments_above + len(comments)
    if skipped:
        lines = counted(skipped, "comment line")
        notes.add(f"{name}: skipped {lines} starting with '{body.dialect.comment}'.")


def _check_comments(body: Body, comments: list[str], width: int, name: str, notes: Notes) -> None:
    """Warn of comments with as many cells as a row: `# 1 Hits,u7,2024` may well be a row."""
    if width < 2 or body.dialect.delimiter == SPACES:
        return
    like_rows = [line for line in comments if len(unquoted_cells(line, body.dialect)) == width]
    if like_rows:
        notes.warn(
            f"{name}: skipped {counted(len(like_rows), 'comment line')} with as many cells as a "
            f"row, such as '{like_rows[0].strip()[:80]}'.",
            Fix.of("They are rows", "read", "comment", value=""),
            Fix.of("They are comments", "read", "comment", value=body.dialect.comment),
        )


def note_titles(rows: list[list[str]], name: str, notes: Notes) -> None:
    titles = sum(any(cell.strip() for cell in row) for row in rows)
    if titles:
        notes.add(f"{name}: skipped {counted(titles, 'row')} above the table.")


def _is_from_r(body: Body) -> bool:
    """R writes quoted row numbers without a header cell for them."""
    second = body.content.find(body.dialect.newline.encode()) + 1
    return body.content.startswith(f'"1"{body.dialect.delimiter}'.encode(), second)


def _most_tabs(content: bytes) -> int:
    """The tabs in the first row that ends in a list of numbers, such as features; else 0."""
    found = re.search(rb"(?m)^[^\n]*\t[-\d.e]+,[-\d.,e]+\r?$", content) if b"," in content else None
    return found[0].count(b"\t") if found else 0


def _are_long_histories(rows: list[list[str]], as_lists: bool) -> bool:
    """Whether rows with more cells than a table may have are histories.

    If all are equally long they are a matrix instead, unless lists were asked for.
    """
    longest = max(rows, key=len)
    if len(longest) <= limits.COLUMNS:
        return False
    is_even = len(rows) > 1 and len({len(row) for row in rows if row}) == 1
    return as_lists or not is_even


def _is_ragged(rows: list[list[str]], heading: Heading) -> bool:
    first = rows[heading.start]
    below = rows[heading.start + 1 :]
    if names_columns(first):
        widths = [len(row) for row in below if row]
        return len(set(widths)) > 2 and max(widths) > len(first) + 1
    # A header's words do not come again as values; a first history's items do.
    is_header = heading.has_header and not any(set(first) & set(row) - {""} for row in below)
    if is_header and len(first) >= max(map(len, below), default=0):
        return False
    widths = [len(row) for row in (below if is_header else rows[heading.start :]) if row]
    if max(widths) == min(widths) + 1 and all(
        "," in row[-1] for row in rows if len(row) == max(widths)
    ):
        return False  # some rows end in a list, as nodes with features do
    varied = Counter(widths).most_common(1)[0][1] < 0.8 * len(widths)
    return varied and (not is_header or len(set(widths)) > 2)


def _has_titles(rows: list[list[str]]) -> bool:
    digits = [any(map(str.isdigit, "".join(row))) for row in rows if row]
    return not digits[0] and all(digits[1:])
