"""What a column's values look like, measured on a table's first rows."""

from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..ids import FILLERS, as_arrow, as_ids, is_among, share_matching
from ..keys.names import is_thing
from ..table import Table
from ..values.numbers import holds_numbers
from ..values.texts import UNSPACED
from ..values.times import holds_dates
from ..vocabulary import says, says_id
from .lists import list_separator

SAMPLE_ROWS = 20_000
SAMPLE_CHARACTERS = 2_000_000
MOST_CLASSES = 50
MOST_WORDS_OF_A_TITLE = 15
AMOUNT = r"(?i)^[-+]?[$€£¥] ?\d[\d.,]* ?(k|m|b|bn|thousand|million|billion)?$"
DURATION = r"^\+?\d+:[0-5]\d(:[0-5]\d|\.\d+|:[0-5]\d\.\d+)$"
DURATION_IN_UNITS = r"^(\d+ ?(h|hrs?|hours?|mins?|minutes?|secs?) ?)+(\d+ ?[ms])?$"
# It could as well be a chapter and a verse, so the column's name has to agree.
SHORT_DURATION = r"^(\d+:)?\d+:[0-5]\d$"
DURATION_WORDS = frozenset({"duration", "length", "runtime", "time"})
NO_VALUE = pa.array(["", *FILLERS], pa.large_string())


@dataclass(frozen=True)
class Column:
    name: str
    filled: float  # the share of cells with a value
    distinct: int
    uniqueness: float  # distinct values per filled cell
    numeric: bool
    integers: bool
    dates: bool
    urls: bool
    quantities: bool  # amounts or durations that are no plain numbers, such as $56.7M or 0:16:17
    words: float  # per cell
    separator: str | None

    @property
    def is_key(self) -> bool:
        return self.filled > 0.98 and self.uniqueness > 0.95 and self.could_be_ids

    @property
    def is_prose(self) -> bool:
        return self.words > MOST_WORDS_OF_A_TITLE and not self.separator

    @property
    def could_be_ids(self) -> bool:
        return self.distinct > 0 and not self.dates and (self.integers or not self.numeric)


def describe_columns(table: Table) -> list[Column]:
    if "columns" not in table.measured:
        head = table.with_cells(table.cells.head(SAMPLE_ROWS))
        named = (name for name in head.columns if name not in table.opaque)
        table.measured["columns"] = [_describe(head, name) for name in named]
    return list(table.measured["columns"])


def overlap(ids: pd.Series, others: pd.Series) -> float:
    """The share of the distinct `ids` that are among `others`."""
    distinct = as_ids(ids[ids != ""].head(10 * SAMPLE_ROWS)).drop_duplicates()
    known = as_ids(others.drop_duplicates())
    return float(is_among(distinct, known).mean()) if distinct.size else 0.0


def _describe(table: Table, name: str) -> Column:
    column = table[name]
    cells = as_arrow(column)
    cells = cells.filter(pc.invert(pc.is_in(cells, NO_VALUE)))
    numeric = holds_numbers(table, name)
    distinct = len(cells.unique())
    fitting = SAMPLE_CHARACTERS * len(cells) // max(cells.nbytes, 1)
    values = pd.Series(cells[: max(fitting, 20)], dtype="str")
    return Column(
        name=name,
        filled=len(cells) / len(column),
        distinct=distinct,
        uniqueness=distinct / max(len(cells), 1),
        numeric=numeric,
        integers=numeric and share_matching(cells, r"^(-?\d+(\.00?)?|NA|null|\?|-)$") == 1,
        dates=holds_dates(values),
        urls=share_matching(cells, "^https?://") == 1,
        quantities=not numeric and _holds_quantities(name, cells),
        words=_words_per_cell(cells) if distinct else 0.0,
        separator=table.lists.get(name) or (None if numeric else list_separator(values)),
    )


def _holds_quantities(name: str, cells: pa.ChunkedArray) -> bool:
    if says_id(name):
        return False
    patterns = [AMOUNT, DURATION, DURATION_IN_UNITS]
    if says(name, DURATION_WORDS):
        patterns.append(SHORT_DURATION)
    if any(share_matching(cells, pattern) > 0.9 for pattern in patterns):
        return True
    # Numbers with a few words among them, such as places in a race and 'Retired'.
    return not is_thing(name) and share_matching(cells.unique(), r"^[-+]?\d+(\.\d+)?$") > 0.8


def _words_per_cell(cells: pa.ChunkedArray) -> float:
    """Without spaces, two characters make about one word."""
    spaces = pc.mean(pc.count_substring_regex(cells, f" |{UNSPACED}{{2}}")).as_py()
    return float(spaces) + 1 - share_matching(cells, f"{UNSPACED}{{2}}")


def first_parts(table: Table) -> dict[str, str]:
    """By column, a mark before which many values, such as `Europe/Oslo`, fall into few classes."""
    if "first parts" not in table.measured:
        table.measured["first parts"] = _first_parts(table)
    return dict(table.measured["first parts"])


def _first_parts(table: Table) -> dict[str, str]:
    found: dict[str, str] = {}
    for column in describe_columns(table)[:200]:
        if column.distinct > MOST_CLASSES and not (column.numeric or column.dates or column.urls):
            values = table[column.name].head(SAMPLE_ROWS)
            for mark in ("/", ">", ":", ".", "-"):
                parts = values[values != ""].str.partition(mark)
                if (parts[1] != "").mean() > 0.9 and 2 <= parts[0].nunique() <= MOST_CLASSES:
                    found.setdefault(column.name, mark)
    return found
