"""Delimited text: finding its separator, and reading it with Arrow."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from io import StringIO
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from ...errors import InputError
from ...recipes.data import ReadOptions
from ...wording import counted
from .. import limits
from ..files import suffix_of
from ..notes import Notes
from .heading import RECBOLE_TYPE, Heading, column_names, find_heading, names_columns

SAMPLE_BYTES = 2**18
BLOCK_BYTES = 2**22
SAMPLE_ROWS = 500
CANDIDATES = ["\t", "::", ";", ",", "|"]
TYPED_IDS = r'(?m)^"?[^\W\d][\w ]*::[^,;:\n]+[,;](.*[,;])?"?[^\W\d][\w ]*::'  # Gene::1,Drug::2
# Arrow splits at one character, so longer separators are swapped for this one first.
STAND_IN = "\x1f"
HISTORY_SEPARATOR = "\t"

csv.field_size_limit(2**30)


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
    content = content.rstrip(b"\x1a\0")
    if b"\0" in content:
        notes.add(f"{name}: removed {counted(content.count(0), 'NUL character')}.")
        content = content.replace(b"\0", b"")
    if b"\n" not in content[:SAMPLE_BYTES]:
        content = content.replace(b"\r", b"\n")
    if not content or content.isspace():
        raise InputError(name, "The file is empty.", "Choose a file with rows in it.")
    limits.check(name, content.count(b"\n") - 1, limits.ROWS, "rows")
    declared = re.match(rb'"?sep=(.)"?[,;]*\r?\n', content)
    if declared:
        content = b"\n" + content[declared.end() :]
    content = _without_comments(content, options.comment, name, notes)
    delimiter = options.delimiter or (declared[1].decode() if declared else None)
    delimiter = (delimiter or _guess_delimiter(content, name)).replace("\\t", "\t")
    content, separator = _with_one_character(content, delimiter)
    quoting = _quotes_are_balanced(content, separator, name)
    rows = _split(_sample(content), separator, quoting)
    if not any(cell.strip() for row in rows for cell in row):
        raise InputError(name, "The file starts with nothing but empty rows.", "Remove them.")
    if _are_long_histories(rows, as_lists):
        skip = int(options.header if options.header is not None else names_columns(rows[0][:99]))
        cells = _as_lists(content, separator, quoting, skip)
        return Parsed(cells, bool(skip), delimiter, ragged=True)
    limits.check(name, max(map(len, rows)), limits.COLUMNS, "columns")
    heading = find_heading(rows, options.header)
    if _is_ragged(rows, heading) or (as_lists and not names_columns(rows[heading.start])):
        skip = int(heading.has_header if options.header is not None else _has_titles(rows))
        return Parsed(
            _as_lists(content, separator, quoting, skip), bool(skip), delimiter, ragged=True
        )
    header = rows[heading.start] if heading.has_header else None
    note_titles(rows[: heading.start], name, notes)
    widths = [len(row) for row in rows[heading.first_data_row :] if row] or [len(header or "")]
    usual = Counter(widths).most_common(1)[0][0]
    if header and min(widths) == max(widths) == len(header) + 1 and _is_from_r(content, separator):
        header = ["", *header]
        notes.add(f"{name}: the first column has no header, and was taken as R's row names.")
    width = len(header) if header else max(widths)
    if not header and separator == "\t":  # a tab is never a stray, so a later row may be longer
        width = max(width, min(_most_tabs(content) + 1, width + 1))
    limits.check(name, max(width, usual), limits.COLUMNS, "columns")
    cells = _read_rows(content, separator, quoting, heading.first_data_row, usual, width, name)
    cells.columns = pd.Index(column_names(header, width))
    typed = [(cell, RECBOLE_TYPE.search(cell)) for cell in header or []]
    lists = tuple((cell[: found.start()], " ") for cell, found in typed if found and found[2])
    return Parsed(cells, heading.has_header, delimiter, lists=lists)


def note_titles(rows: list[list[str]], name: str, notes: Notes) -> None:
    if titles := sum(any(cell.strip() for cell in row) for row in rows):
        notes.add(f"{name}: skipped {counted(titles, 'row')} above the table.")


def _is_from_r(content: bytes, separator: str) -> bool:
    """R writes quoted row numbers without a header cell for them."""
    return content[:SAMPLE_BYTES].partition(b"\n")[2].startswith(f'"1"{separator}'.encode())


def _sample(content: bytes) -> str:
    end = content.find(b"\n", SAMPLE_BYTES)
    return content[: end if end > 0 else None].decode(errors="replace")


def _split(
    text: str, separator: str, quoting: bool, most: int | None = SAMPLE_ROWS
) -> list[list[str]]:
    style = csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE
    lines = StringIO(text, newline="")
    return list(islice(csv.reader(lines, delimiter=separator, quoting=style), most))  # type: ignore[arg-type]


def _without_comments(content: bytes, comment: str | None, name: str, notes: Notes) -> bytes:
    if comment is None and content.startswith(b"%") and not content[1:2].isalnum():
        comment = "%"
    if comment is None:
        lines = [line for line in _sample(content).splitlines() if line.strip()]
        marked = [line for line in lines if line.startswith("#")]
        # '#123,...' and '#,user,item' are rows; '# exported today' is not.
        prose = [line for line in marked if re.match(r"#+(\s[^,;\t]|\s*$)", line)]
        if not prose or len(marked) == len(lines):
            return content
        titles = re.split("[,;]", marked[-1].lstrip("# "))
        below = lines[len(marked)]
        if (
            len(titles) > 1
            and len(titles) == len(re.split("[,;]", below))
            and names_columns(titles)
        ):
            content = content.replace(marked[-1].encode(), marked[-1].lstrip("# ").encode(), 1)
        comment = "#" if len(prose) > len(marked) / 2 else "# "
    if not comment:
        return content
    content, skipped = re.subn(rb"(?m)^" + re.escape(comment.encode()) + rb"[^\n]*", b"", content)
    if skipped:
        notes.add(f"{name}: skipped {counted(skipped, 'comment line')} starting with '{comment}'.")
    return content


def _guess_delimiter(content: bytes, name: str) -> str:
    sample = _sample(content)

    def evenness(delimiter: str) -> tuple[float, float, int]:
        swapped, separator = _with_one_character(sample.encode(), delimiter)
        by_quoting = (_split(swapped.decode(), separator, quoting) for quoting in (True, False))
        found = []
        for rows in by_quoting:
            widths = [len(row) for row in rows if row] or [1]
            several = Counter(width for width in widths if width > 1)
            width, count = several.most_common(1)[0] if several else (1, 0)
            found.append((count / len(widths), several.total() / len(widths), width))
        return found[0] if found[0][0] > 0.5 or '"' not in sample else max(found)

    scores = {delimiter: evenness(delimiter) for delimiter in CANDIDATES}
    if re.search(TYPED_IDS, sample) and max(scores[","][0], scores[";"][0]) == 1:
        scores["::"] = 0, 0, 0
    for delimiter in ("\t", "::"):
        if scores[delimiter][0] > 0.9 or scores[delimiter][1] == 1:
            return delimiter
    best = max(CANDIDATES, key=lambda d: (scores[d][0], scores[d][2]))
    if scores[best][0] >= 0.5:
        return best
    widest = max(CANDIDATES, key=lambda delimiter: scores[delimiter][1])
    if scores[widest][1] > 0.6:
        return widest
    tokens = sample.split()[:5000]
    mostly_ids = sum(any(map(str.isdigit, token)) for token in tokens) > len(tokens) * 0.6
    even, split, _ = evenness(" ")
    recurring = even < 0.8 and len(set(tokens)) < 0.7 * len(tokens)
    if split > 0.6 and (mostly_ids or ((even > 0.95 or recurring) and suffix_of(name) != ".csv")):
        return " "
    if scores[best][0] > 0.3:
        return best
    # One column: stray commas in it must not part its cells.
    return "\t" if "," in sample and '"' not in sample else ","


def _with_one_character(content: bytes, delimiter: str) -> tuple[bytes, str]:
    if delimiter == " ":
        content = content.replace(b"\t", b" ").replace(b"\r\n", b"\n")
        while b"  " in content:
            content = content.replace(b"  ", b" ")
        return content.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip(b" "), " "
    if len(delimiter.encode()) > 1 or delimiter in '"\r\n':
        return content.replace(delimiter.encode(), STAND_IN.encode()), STAND_IN
    padded = f'{delimiter} "'.encode()
    if padded in content[:SAMPLE_BYTES] and f'{delimiter}"'.encode() not in content[:SAMPLE_BYTES]:
        content = content.replace(padded, f'{delimiter}"'.encode())
    return content, delimiter


def _quotes_are_balanced(content: bytes, separator: str, name: str) -> bool:
    """Whether quotes enclose cells. An open one would silently swallow the rows after it."""
    if b'"' not in content:
        return True
    edge = re.escape(separator.encode())
    # Each match is a well-quoted cell or, failing that, a quote that opens a cell in vain.
    cells = rb'"(?<![^\n\r%s]")(?:(?:[^"]++|"")*+"(?= *(?:[\r\n%s]|\Z))|())' % (edge, edge)
    for match in re.finditer(cells, content):
        if match[1] is None:
            continue
        if separator in ("\t", STAND_IN):
            return False
        line = content[match.start() : match.start() + 10_000].partition(b"\n")[0]
        if line.count(b'"') % 2:
            row = content.count(b"\n", 0, match.start()) + 1
            what = 'A cell opens with a quotation mark (") that is never closed.'
            raise InputError(f"{name}, row {row}", what, "Close it or remove it.")
    return True


def _most_tabs(content: bytes) -> int:
    """In a row that ends in a list of numbers, as a node with features does."""
    found = re.search(rb"(?m)^[^\n]*\t[-\d.e]+,[-\d.,e]+\r?$", content) if b"," in content else None
    return found[0].count(b"\t") if found else 0


def _are_long_histories(rows: list[list[str]], as_lists: bool) -> bool:
    """No table has so many columns. Equally long rows of few values are a matrix, though."""
    longest = max(rows, key=len)
    if len(longest) <= limits.COLUMNS:
        return False
    is_even = len(rows) > 1 and len({len(row) for row in rows if row}) == 1
    return as_lists or not is_even


def _is_ragged(rows: list[list[str]], heading: Heading) -> bool:
    first, below = rows[heading.start], rows[heading.start + 1 :]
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


def _as_lists(content: bytes, separator: str, quoting: bool, skip: int) -> pd.DataFrame:
    if quoting and b'"' in content:
        lines = [
            HISTORY_SEPARATOR.join(row) for row in _split(content.decode(), separator, True, None)
        ]
    else:
        lines = (
            content.decode().replace(separator, HISTORY_SEPARATOR).removesuffix("\n").split("\n")
        )
    return pd.DataFrame({"1": lines}, index=range(1, len(lines) + 1), dtype="str").iloc[skip:]


def _read_rows(
    content: bytes, separator: str, quoting: bool, skip: int, usual: int, width: int, name: str
) -> pd.DataFrame:
    """Arrow reads the rows of the usual length; the few others are padded or refused here."""
    names = [str(place) for place in range(usual)]
    uneven: dict[int, str] = {}
    block = _block_for(content, name)

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number] = row.text
        return "skip"

    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content if content.endswith(b"\n") else content + b"\n"),
            # Arrow numbers the rows only when it reads on one thread.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=block),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char='"' if quoting else False,
                newlines_in_values=quoting and b'"' in content,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid as error:
        remedy = "Check its separator, or save it again as CSV."
        raise InputError(name, f"It cannot be read as a table ({error}).", remedy) from error
    cells: pd.DataFrame = table.to_pandas()
    cells.index = pd.RangeIndex(1, len(cells) + 1)
    if uneven:
        numbers = np.arange(1, len(cells) + len(uneven) + 1)
        cells.index = pd.Index(np.delete(numbers, np.array(list(uneven)) - 1))
        split = {n: _split(text, separator, quoting)[0] for n, text in uneven.items() if n > skip}
        for number, row in split.items():
            if any(cell.strip() for cell in row[width:]):
                raise _too_long(name, number, width)
        if split:
            others = pd.DataFrame([row[:width] for row in split.values()], list(split), dtype="str")
            cells = pd.concat([cells, others.rename(columns=str)]).sort_index().fillna("")
    cells = cells.loc[skip + 1 :]
    for surplus in cells.columns[width:]:
        if (spilled := cells[surplus].str.strip() != "").any():
            raise _too_long(name, cells.index[spilled][0], width)
    wanted = [str(place) for place in range(width)]
    return cells.reindex(columns=wanted, fill_value="").astype("str")


def _block_for(content: bytes, name: str) -> int:
    """Arrow needs each row to fit into a block. A longer row leaves a stretch without a break."""
    block = BLOCK_BYTES
    while any(
        content.find(b"\n", start, start + block // 2) < 0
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
