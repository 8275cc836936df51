"""Where a table starts among a file's first rows, and whether it has a header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ... import vocabulary

Row = Sequence[str]
MOST_TITLE_ROWS = 30
NUMBER_OR_DATE = re.compile(r"[-+$€£]?\d[\d.,:/ TZ+-]*(e[-+]?\d+)?", re.IGNORECASE)
RECBOLE_TYPE = re.compile(r":(token|float)(_seq)?$")


@dataclass(frozen=True)
class Heading:
    start: int
    has_header: bool

    @property
    def first_data_row(self) -> int:
        return self.start + self.has_header


def find_heading(rows: Sequence[Row], header: bool | None) -> Heading:
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter(count for count in reversed(filled) if count).most_common(1)[0][0]
    top = range(min(len(rows), MOST_TITLE_ROWS))
    plain_start = next((i for i in top if filled[i] >= min(usual, 2)), 0)
    if header is False:
        return Heading(plain_start, False)
    for i in top:
        if filled[i] <= max(filled[:i], default=0):
            continue
        lacks_index_name = not rows[i][0].strip()
        spans_table = filled[i] + lacks_index_name >= usual
        if (
            names_columns(rows[i])
            and (spans_table or filled[i] >= 2)
            and not _is_cut_off(i, filled)
        ):
            return Heading(i, True)
        follows_data = i > plain_start and _is_data(rows[i - 1], rows[i:])
        is_plain_row = (
            follows_data
            or (i > plain_start and i == len(rows) - 1)
            or _is_data(rows[i], rows[i + 1 :])
        )
        if spans_table and not _is_cut_off(i, filled) and not is_plain_row:
            return Heading(i, True)
    start = plain_start
    return Heading(start, header or not _is_data(rows[start], rows[start + 1 :]))


def column_names(header: Row | None, width: int) -> list[str]:
    """Unique names. A column without one is called by its number."""
    names: dict[str, None] = {}
    for number in range(1, width + 1):
        given = header[number - 1] if header and number <= len(header) else ""
        name = RECBOLE_TYPE.sub("", " ".join(given.replace("\ufeff", "").split())) or str(number)
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)


def names_columns(row: Row) -> bool:
    cells = [cell.strip() for cell in row if cell.strip()]
    words = [vocabulary.words_of(RECBOLE_TYPE.sub("", cell)) for cell in cells]
    known = sum(bool(found) and set(found) <= vocabulary.KNOWN for found in words)
    numbers = sum(bool(NUMBER_OR_DATE.fullmatch(cell)) for cell in cells)
    return known > numbers and 2 * known >= len(cells) and (known > 1 or len(cells) == 1)


def _is_cut_off(row: int, filled: list[int]) -> bool:
    """Whether a row belongs to a block of titles that a blank row parts from a wider table."""
    following = filled[row + 1 : row + 8]
    if 0 not in following:
        return False
    gap = following.index(0)
    return next((count for count in following[gap:] if count), 0) > max(filled[: row + gap + 1])


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row looks like those below it, rather than like names for them."""
    alike = unlike = 0
    for place, cell in enumerate(cell.strip() for cell in row):
        column = [other[place].strip() for other in below if place < len(other)]
        column = [value for value in column if value]
        if not cell:
            continue
        numeric = sum(bool(NUMBER_OR_DATE.fullmatch(value)) for value in column) > len(column) * 0.8
        if NUMBER_OR_DATE.fullmatch(cell):
            alike += 1
        elif numeric:
            unlike += 1
        elif cell in column or (_shape(cell) != cell and _shape(cell) in map(_shape, column)):
            alike += 1
        elif set(vocabulary.words_of(cell)) <= vocabulary.KNOWN:
            unlike += 1
    first_is_id = bool(row) and vocabulary.says_only(row[0], vocabulary.ID | vocabulary.USER)
    return alike > unlike and not (unlike and first_is_id)


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)
