"""How delimited text is written, and its rows when it is read that way."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import StringIO
from itertools import chain, islice
from typing import NamedTuple

SPACES = " "  # as a delimiter, any run of spaces and tabs
SAMPLE_BYTES = 2**18
SAMPLE_ROWS = 500

csv.field_size_limit(2**30)


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoting: bool = True
    padded: bool = False  # spaces may stand before an opening quote
    comment: str = ""
    newline: str = "\n"

    @property
    def is_one_character(self) -> bool:
        return len(self.delimiter) == 1 and self.delimiter not in ' "\r\n'

    @property
    def delimiter_pattern(self) -> str:
        return r"[ \t]+" if self.delimiter == SPACES else re.escape(self.delimiter)


class Row(NamedTuple):
    first_line: str
    cells: list[str]
    is_comment: bool = False


def rows_of(text: str, dialect: Dialect) -> Iterator[Row]:
    """Each row or comment. A line within a quoted cell is never taken for a comment."""
    lines = StringIO(text, newline="")
    start = 0
    for line in lines:
        if dialect.comment and line.startswith(dialect.comment):
            yield Row(line, [], is_comment=True)
        elif not dialect.quoting or '"' not in line:
            yield Row(line, unquoted_cells(line, dialect))
        elif dialect.is_one_character:
            reader = csv.reader(
                chain([line], lines),
                delimiter=dialect.delimiter,
                skipinitialspace=dialect.padded,
            )
            yield Row(line, next(reader))
        else:
            cells, end = _quoted_cells(text, start, dialect)
            lines.seek(end)
            yield Row(line, cells)
        start = lines.tell()


def first_rows(text: str, dialect: Dialect) -> list[list[str]]:
    """A sample of the first rows. A comment counts as a blank row, so rows keep their numbers."""
    return [row.cells for row in islice(rows_of(text, dialect), SAMPLE_ROWS)]


def sample_of(content: bytes, newline: str) -> str:
    end = content.find(newline.encode(), SAMPLE_BYTES)
    return content[: end if end > 0 else None].decode(errors="replace")


def unquoted_cells(line: str, dialect: Dialect) -> list[str]:
    line = line.rstrip("\r\n")
    if dialect.delimiter == SPACES:
        return re.findall(r"[^ \t]+", line)
    return line.split(dialect.delimiter) if line else []


def _quoted_cells(text: str, start: int, dialect: Dialect) -> tuple[list[str], int]:
    """The row at `start` and where it ends, for the delimiters that `csv` does not know."""
    by_spaces = dialect.delimiter == SPACES
    indent = r"[ \t]*" if by_spaces else ""
    row_end = rf"{indent}(?:\r\n?|\n|\Z)"
    cell = re.compile(
        rf'{indent}(?:"(?P<quoted>(?:[^"]++|"")*+)")?(?P<plain>[^\r\n]*?)'
        rf"(?:(?P<row_end>{row_end})|{dialect.delimiter_pattern})"
    )
    cells = []
    end = start
    for found in cell.finditer(text, start):
        quoted = found["quoted"] or ""
        cells.append(quoted.replace('""', '"') + found["plain"])
        end = found.end()
        if found["row_end"] is not None:
            break
    return cells, end
