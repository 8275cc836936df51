"""What a column's values look like, measured on a table's first rows."""

from dataclasses import dataclass

import pandas as pd
import pyarrow.compute as pc

from ..ids import as_arrow, as_ids, share_matching
from ..table import Table, split_cells
from ..values.numbers import holds_numbers
from ..values.times import holds_dates

SAMPLE_ROWS = 20_000
SEPARATORS = ["|", ";", "->", "→", ",", ">"]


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
    words: float  # per cell
    separator: str | None

    @property
    def is_key(self) -> bool:
        return self.filled > 0.98 and self.uniqueness > 0.95 and self.could_be_ids

    @property
    def could_be_ids(self) -> bool:
        return self.distinct > 0 and not self.dates and (self.integers or not self.numeric)


def describe_columns(table: Table) -> list[Column]:
    if "columns" not in table.measured:
        head = table.with_cells(table.cells.head(SAMPLE_ROWS))
        table.measured["columns"] = [_describe(head, name) for name in head.columns]
    return list(table.measured["columns"])


def overlap(ids: pd.Series, others: pd.Series) -> float:
    """The share of the distinct `ids` that are among `others`."""
    distinct = as_ids(ids[ids != ""].head(10 * SAMPLE_ROWS)).drop_duplicates()
    known = as_ids(others.drop_duplicates())
    return float(distinct.isin(known[known.isin(distinct)]).mean()) if distinct.size else 0.0


def _describe(table: Table, name: str) -> Column:
    column = table[name]
    cells = as_arrow(column)
    cells = cells.filter(pc.not_equal(cells, ""))
    numeric, distinct = holds_numbers(table, name), len(cells.unique())
    values = pd.Series(cells, dtype="str")
    return Column(
        name=name,
        filled=len(cells) / len(column),
        distinct=distinct,
        uniqueness=distinct / max(len(cells), 1),
        numeric=numeric,
        integers=numeric and share_matching(cells, r"^(-?\d+(\.00?)?|NA|null|\?|-)$") == 1,
        dates=holds_dates(values),
        urls=share_matching(cells, "^https?://") == 1,
        words=float(pc.mean(pc.count_substring(cells, " ")).as_py()) + 1 if distinct else 0.0,
        separator=table.lists.get(name) or (None if numeric else _separator(values)),
    )


def _separator(values: pd.Series) -> str | None:
    """The separator of several values in a cell, if the pieces recur as values do."""
    if values.str.fullmatch(r"\d+( \d+)*").all() and values.str.count(" ").mean() > 1.5:
        return " "
    for separator in SEPARATORS:
        having = values.str.contains(separator, regex=False)
        if not having.any() or having.mean() < (0.3 if separator == "," else 0.05):
            continue
        _, pieces = split_cells(values, separator)
        is_sign = separator == ">" and values[having].str.contains(r"^>|>$|>=|<").mean() > 0.5
        if is_sign or pieces.str.count(" ").mean() > 4:
            continue
        # 'Smith, John' and 'Paris, France' always have two pieces; a list's length varies.
        commas = values.str.count(",")
        is_pair = separator == "," and commas.nunique() == 1 and commas.max() < 3
        is_sure = separator not in (",", ">") or values.str.match(r"\[.*\]$").all()
        if is_sure or (not is_pair and pieces.nunique() < 0.8 * len(pieces)):
            return separator
    return None
