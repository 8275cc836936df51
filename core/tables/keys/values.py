"""A column's values as sorted numbers, so that any two columns are compared quickly."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..ids import FILLERS, as_arrow, as_ids, share_matching
from ..table import Table, split_cells
from ..values.times import holds_dates
from . import names

Codes = NDArray[np.int64]

SAMPLE_ROWS = 2_000
# Real tables list a few rows twice.
NEARLY_UNIQUE = 0.95
LONGEST_ID = 300
MOST_DIGITS = 18
FEW_VALUES = 10
PROBES = 500
# A deleted line leaves a gap in its group.
MOST_FULL = 0.9
# Values that mean 'none' in a column of references.
NO_REFERENCE = [*FILLERS, "-1"]


def as_codes(cells: pd.Series) -> Codes:
    """A whole number stands for itself, and any other text gets a negative hash."""
    texts = as_arrow(cells)
    if _are_numbers(texts).all():
        return np.asarray(pc.cast(texts, pa.int64()))
    encoded = pc.dictionary_encode(texts).combine_chunks()
    distinct = as_arrow(as_ids(pd.Series(encoded.dictionary, dtype="str")))
    is_number = _are_numbers(distinct)
    hashes = pd.util.hash_array(distinct.to_numpy(), categorize=False)
    codes: Codes = (hashes | np.uint64(2**63)).view(np.int64)
    codes[is_number] = np.asarray(pc.cast(distinct.filter(is_number), pa.int64()))
    return np.asarray(codes[np.asarray(encoded.indices)])


def _are_numbers(texts: pa.ChunkedArray) -> NDArray[np.bool_]:
    """`007` is none, since it is another id than `7`."""
    is_decimal = np.asarray(pc.ascii_is_decimal(texts), bool)
    if not is_decimal.any():
        return is_decimal
    lengths = np.asarray(pc.binary_length(texts))
    is_padded = np.asarray(pc.starts_with(texts, "0"), bool) & (lengths > 1)
    return np.asarray(is_decimal & ~is_padded & (lengths <= MOST_DIGITS))


NO_CODES = as_codes(pd.Series(NO_REFERENCE, dtype="str"))


def sorted_distinct(codes: Codes) -> Codes:
    ordered = np.sort(codes)
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_first]


def share_among(codes: Codes, known: Codes) -> float:
    """`known` must be sorted."""
    if not (codes.size and known.size):
        return 0.0
    places = np.searchsorted(known, codes).clip(max=len(known) - 1)
    return float((known[places] == codes).mean())


def combinations_in(cells: pd.DataFrame, columns: Sequence[str]) -> Codes:
    """The distinct combinations of some columns' values, in the rows that have them all."""
    rows = cells[list(columns)]
    rows = rows[(rows != "").all(axis=1)]
    mixed = np.zeros(len(rows), np.uint64)
    for place in range(len(columns)):
        codes = as_codes(rows.iloc[:, place]).view(np.uint64)
        mixed = pd.util.hash_array(mixed) + codes
    return sorted_distinct(mixed.view(np.int64))


def sample_of(table: Table) -> pd.DataFrame:
    """Rows from all over a table, since the first ones of a sorted table are much alike."""
    if "spread rows" not in table.measured:
        size = len(table.cells)
        rows = np.random.default_rng(0).choice(size, min(size, SAMPLE_ROWS), replace=False)
        table.measured["spread rows"] = table.cells.take(np.sort(rows))
    sample: pd.DataFrame = table.measured["spread rows"]
    return sample


def restates(table: Table, column: str) -> bool:
    """Whether a column is only another number or code of what an id beside it stands for.

    `order_number` beside `order_id` is, and so is a `teamIDretro` that often equals `teamID`.
    """
    noun = names.noun_of(column)
    if not noun or names.is_plain_id(column):
        return False
    ids = (one for one in table.columns if names.is_plain_id(one) and names.noun_of(one) == noun)
    plain = next(ids, None)
    if plain is None:
        return False
    return not names.has_role(column) or share_alike(table, column, plain) > 0.3


def counts_lines(table: Table, column: str) -> bool:
    """Whether a column only numbers the rows of each group, as an `item_id` may an order's lines.

    Groups of one size could as well each have all the things, so their sizes have to differ.
    """
    ids = [one for one in table.columns if one != column and names.is_id(one)]
    if len(ids) < 2 or not sample_of(table)[column].str.fullmatch(r"\d{1,3}").all():
        return False
    numbers = pd.Series(as_codes(table[column]))
    first = numbers.min()
    if first not in (0, 1):
        return False
    for group in ids:
        groups = as_codes(table[group])
        found = numbers.groupby(groups).agg(["size", "max"])
        is_full = found["max"] - first + 1 == found["size"]
        if len(found) >= FEW_VALUES and found["size"].nunique() > 1 and is_full.mean() > MOST_FULL:
            return len(combinations_in(table.cells, (group, column))) == len(table.cells)
    return False


def share_alike(table: Table, column: str, other: str) -> float:
    """In how many of a column's filled rows another column has the same value."""
    sample = sample_of(table)
    filled = sample[sample[column] != ""]
    return float((filled[column] == filled[other]).mean()) if len(filled) else 0.0


class Values:
    """One column. What needs all of its rows is worked out only when it is asked for."""

    def __init__(self, table: Table, column: str) -> None:
        self.table = table
        self.column = column
        self.name = names.name_in(table, column)
        self.place = table.columns.index(column)
        self.is_list = column in table.lists
        self._sample = self._filled(sample_of(table)[column])

    @cached_property
    def holds_dates(self) -> bool:
        return holds_dates(self._sample) and not self._sample.str.isdecimal().all()

    @cached_property
    def could_be_ids(self) -> bool:
        cells = as_arrow(self._sample)
        if not len(cells) or pc.mean(pc.binary_length(cells)).as_py() > LONGEST_ID:
            return False
        are_fractions = share_matching(cells, r"^-?\d*[.,]\d*[1-9]\d*$") > 0.05
        return not self.holds_dates and (names.is_id(self.name) or not are_fractions)

    @cached_property
    def distinct(self) -> Codes:
        return sorted_distinct(as_codes(self._filled(self.table.cells[self.column])))

    @cached_property
    def ids(self) -> Codes:
        """The distinct values that may refer to something."""
        if not share_among(NO_CODES, self.distinct):
            return self.distinct
        return self.distinct[~np.isin(self.distinct, NO_CODES)]

    @cached_property
    def probes(self) -> Codes:
        """Evenly spaced ids, enough to tell how many of them a key has."""
        return self.ids[:: max(1, len(self.ids) // PROBES)]

    @cached_property
    def are_numbers(self) -> bool:
        return bool((self.ids >= 0).sum() > len(self.ids) / 2)

    @cached_property
    def is_unique(self) -> bool:
        return self.is_nearly_unique and len(self.distinct) == len(self.table.cells)

    @cached_property
    def is_nearly_unique(self) -> bool:
        if self.is_list or self._sample.nunique() < 0.9 * len(sample_of(self.table)):
            return False
        return len(self.distinct) > NEARLY_UNIQUE * len(self.table.cells)

    def could_match_by_chance(self, key: "Values") -> bool:
        """Small whole numbers are among any counter's values, and `Y` and `N` among many codes."""
        is_few = len(self.ids) < FEW_VALUES
        if not self.are_numbers:
            return is_few and bool(self._sample.str.fullmatch(r"\D\D?").all())
        if is_few and self.ids[-1] < 1000:
            return True
        lowest = key.ids[0]
        is_far_from_zero = lowest >= 10_000 and key.ids[-1] < 2 * lowest
        if is_far_from_zero and not self.is_nearly_unique:
            return False
        # If the numbers next to these match as well, a match shows nothing.
        return share_among(self.probes + 1, key.distinct) > 0.5

    def _filled(self, cells: pd.Series) -> pd.Series:
        if self.is_list:
            _, cells = split_cells(cells, self.table.lists[self.column])
        is_filled = cells != ""
        return cells if is_filled.all() else cells[is_filled]
