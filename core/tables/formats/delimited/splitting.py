"""All the cells of delimited text whose dialect is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from ....errors import InputError
from ....wording import counted
from ... import limits
from .dialects import SPACES, first_rows, rows_of
from .sniffing import Body, has_comments

BLOCK_BYTES = 2**22


@dataclass(frozen=True)
class Rows:
    cells: pa.Array  # a list for each row
    numbers: NDArray[np.int64]
    comments: list[str]


def is_plain_csv(body: Body) -> bool:
    """Whether Arrow's CSV reader knows the dialect."""
    dialect = body.dialect
    content = body.content
    if dialect.padded or has_comments(body):
        return False
    if dialect.delimiter == SPACES:
        return _has_single_spaces(content)
    return dialect.is_one_character and dialect.delimiter.isascii()


def _has_single_spaces(content: bytes) -> bool:
    """Whether every space stands between two cells, and there is no tab."""
    if b"\t" in content or content.startswith(b" ") or content.endswith(b" "):
        return False
    irregular = [b"  ", b" \n", b"\n "]
    if b"\r" in content:
        irregular += [b" \r", b"\r "]
    return not any(spaces in content for spaces in irregular)


def split_rows(body: Body, skip: int) -> Rows:
    """The rows after the first `skip`, in any dialect."""
    if body.dialect.quoting and b'"' in body.content:
        cells, is_comment, comments = _split_with_quotes(body)
    else:
        cells, is_comment, comments = _split_without_quotes(body)
    numbers = np.arange(len(cells)) + body.rows_above + 1
    cells = cells[skip:]
    numbers = numbers[skip:]
    if comments:
        kept = ~is_comment[skip:]
        return Rows(cells.filter(kept), numbers[kept], comments)
    return Rows(cells, numbers, comments)


def _split_with_quotes(body: Body) -> tuple[pa.Array, NDArray[np.bool_], list[str]]:
    rows = list(rows_of(body.content.decode(), body.dialect))
    cells = pa.array([row.cells for row in rows], pa.large_list(pa.large_string()))
    is_comment = np.array([row.is_comment for row in rows])
    return cells, is_comment, [row.first_line for row in rows if row.is_comment]


def _split_without_quotes(body: Body) -> tuple[pa.Array, NDArray[np.bool_], list[str]]:
    dialect = body.dialect
    whole = pa.array([body.content], pa.large_string())
    lines = pc.split_pattern(whole, dialect.newline).flatten()
    if body.content.endswith(dialect.newline.encode()):
        lines = lines[:-1]
    is_comment = np.zeros(len(lines), bool)
    if dialect.comment:
        is_comment = np.array(pc.starts_with(lines, dialect.comment))
    comments = lines.filter(is_comment).to_pylist()
    if dialect.delimiter == SPACES:
        cells = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    else:
        cells = pc.split_pattern(pc.ascii_rtrim(lines, "\r"), dialect.delimiter)
    return cells, is_comment, comments


def as_columns(rows: Rows, width: int, name: str) -> pd.DataFrame:
    """A short row is padded, and a long one refused."""
    lengths = np.asarray(pc.list_value_length(rows.cells))
    is_long = lengths > width
    surplus = pc.list_slice(rows.cells.filter(is_long), width)
    is_filled = pc.not_equal(pc.utf8_trim_whitespace(surplus.flatten()), "")
    spilled = pc.list_parent_indices(surplus).filter(is_filled)
    if len(spilled):
        raise _too_long(name, rows.numbers[is_long][spilled[0].as_py()], width)
    pieces = rows.cells.flatten()
    starts = np.cumsum(lengths) - lengths
    columns = {}
    for place in range(width):
        wanted = pa.array(starts + place, mask=lengths <= place)
        columns[str(place)] = pc.fill_null(pieces.take(wanted), "")
    cells: pd.DataFrame = pa.table(columns).to_pandas()
    return cells.set_axis(rows.numbers)


def read_plain_csv(body: Body, skip: int, usual: int, width: int, name: str) -> pd.DataFrame:
    """Arrow reads the rows of the usual length; the few others are padded or refused here."""
    cells, uneven = _read_with_arrow(body, usual, name)
    first = body.rows_above + 1
    cells.index = pd.RangeIndex(first, first + len(cells))
    if uneven:
        numbers = np.arange(first, first + len(cells) + len(uneven))
        cells.index = pd.Index(np.delete(numbers, list(uneven)))
        split = {
            first + place: first_rows(text, body.dialect)[0]
            for place, text in uneven.items()
            if place >= skip
        }
        for number, row in split.items():
            if any(cell.strip() for cell in row[width:]):
                raise _too_long(name, number, width)
        if split:
            others = pd.DataFrame([row[:width] for row in split.values()], list(split), dtype="str")
            cells = pd.concat([cells, others.rename(columns=str)]).sort_index().fillna("")
    cells = cells.loc[first + skip :]
    for surplus in cells.columns[width:]:
        spilled = cells[surplus].str.strip() != ""
        if spilled.any():
            raise _too_long(name, cells.index[spilled][0], width)
    wanted = [str(place) for place in range(width)]
    return cells.reindex(columns=wanted, fill_value="").astype("str")


def _read_with_arrow(body: Body, width: int, name: str) -> tuple[pd.DataFrame, dict[int, str]]:
    """The rows of this width, and the text of the others by their places."""
    content = body.content
    dialect = body.dialect
    names = [str(place) for place in range(width)]
    uneven: dict[int, str] = {}
    block = _block_for(content, dialect.newline.encode(), name)

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content if content.endswith((b"\n", b"\r")) else content + b"\n"),
            # Arrow numbers the rows only when it reads on one thread.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=block),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char='"' if dialect.quoting else False,
                newlines_in_values=dialect.quoting and b'"' in content,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid as error:
        remedy = "Check its separator, or save it again as CSV."
        raise InputError(name, f"It cannot be read as a table ({error}).", remedy) from error
    return table.to_pandas(), uneven


def _block_for(content: bytes, newline: bytes, name: str) -> int:
    """Arrow needs each row to fit into a block. A longer row leaves a stretch without a break."""
    block = BLOCK_BYTES
    while any(
        content.find(newline, start, start + block // 2) < 0
        for start in range(0, len(content) - block // 2, block // 2)
    ):
        limits.check(name, block, limits.ROW_BYTES, "bytes in one row")
        block *= 2
    return block


def _too_long(name: str, row: int, width: int) -> InputError:
    return InputError(
        f"{name}, row {row}",
        f"This row has more cells than the table's {counted(width, 'column')}.",
        "Put quotation marks around a cell that holds the separator, or set read.delimiter.",
    )
