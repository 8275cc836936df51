"""What tells a row from others, whatever program has saved it since."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import InputError
from ..notes import Notes
from ..table import Table
from ..values.numbers import holds_numbers, numbers_or_nan
from ..values.times import holds_dates, is_missing_time, parse_times
from .overlap import milliseconds

# Longer numbers are ids, which a float would not tell apart.
MOST_DIGITS = 15


def date_columns(table: Table) -> list[str]:
    return [column for column in table.columns if holds_dates(table[column])]


def row_keys(table: Table, columns: Sequence[str], dates: Sequence[str]) -> pd.DataFrame:
    """A `digest` of each row's values in these columns, and its `time` in the first with dates."""
    # Reading for a comparison must settle nothing about how the table is read for its content.
    table = replace(table, conventions=dict(table.conventions))
    values = {}
    times = np.zeros(len(table.cells), np.int64)
    for column in columns:
        moments = _times(table, column) if column in dates else None
        if moments is None:
            values[column] = _comparable(table, column)
        elif column == dates[0]:
            times = moments
        else:
            values[column] = moments // 86_400_000
    digests: np.ndarray = np.zeros(len(table.cells), np.uint64)
    if values:
        digests = pd.util.hash_pandas_object(pd.DataFrame(values), index=False).to_numpy()
    return pd.DataFrame({"digest": digests, "time": times})


def _times(table: Table, column: str) -> np.ndarray | None:
    """0 where there is none. None if the column cannot be read."""
    has_time = ~is_missing_time(table[column])
    times = np.zeros(len(has_time), np.int64)
    if not has_time.any():
        return times
    with suppress(InputError):
        seconds = parse_times(table.with_cells(table.cells[has_time]), column, Notes()).seconds
        if seconds is not None:
            times[has_time] = milliseconds(seconds)
            return times
    return None


def _comparable(table: Table, column: str) -> np.ndarray:
    """A digest of each cell, in which 2.50 is 2.5, 007 is 7, and TRUE is true."""
    places, distinct = pd.factorize(table[column])
    texts = pd.Series(distinct, dtype="str", name=column)
    is_flag = texts.str.lower().isin(["true", "false"])
    digests = pd.util.hash_array(texts.mask(is_flag, texts.str.lower()).to_numpy(object))
    is_number = texts.str.fullmatch(rf"-?[\d.,]{{1,{MOST_DIGITS}}}").to_numpy()
    cells = table.with_cells(texts[is_number].to_frame())
    if holds_numbers(cells, column):
        numbers = numbers_or_nan(cells, column, Notes())
        is_read = ~np.isnan(numbers)
        digests[np.flatnonzero(is_number)[is_read]] = pd.util.hash_array(numbers[is_read])
    return np.asarray(digests[places])
