"""Cells that each hold a vector, such as `0,1,0` or `[0.3, -1.2]`."""

import numpy as np
import pandas as pd
from scipy import sparse

from ..table import Table, split_cells
from .numbers import PLAIN

# Stands between a vector's numbers once it is known to be one.
MARK = "\x01"
SAMPLE_CELLS = 200


def holds_vectors(cells: pd.Series, separator: str) -> bool:
    """Whether the cells are vectors: lists of one length, of fractions or of zeros and ones.

    Lists of other numbers may be ids.
    """
    parents, pieces = split_cells(cells[cells != ""].head(SAMPLE_CELLS), separator)
    lengths = np.unique(np.bincount(parents))
    if len(lengths) != 1 or lengths[0] < 2 or not pieces.str.fullmatch(PLAIN).all():
        return False
    return bool(pieces.str.contains(".", regex=False).any() or pieces.isin(["0", "1"]).all())


def marked(table: Table, column: str, separator: str) -> pd.Series:
    cells = table[column].str.strip("[] ").str.replace(separator, MARK, regex=False)
    filled = cells[cells != ""]
    lengths = filled.str.count(MARK)
    wrong = (lengths != lengths.iloc[0]) | filled.str.contains(f"[^-+.eE0-9 {MARK}]")
    if wrong.any():
        what = f"is no list of {lengths.iloc[0] + 1:,} numbers, as the first is."
        raise table.problem(table[column][cells != ""][wrong], what, "Correct it.")
    return cells


def length_of(values: pd.Series) -> int:
    """The length of the vectors, or 0 if the values are not marked as vectors."""
    first = next(filter(None, values), "")
    return first.count(MARK) + 1 if MARK in first else 0


def as_matrix(rows: np.ndarray, values: pd.Series, shape: tuple[int, int]) -> sparse.csr_array:
    """The vectors as a matrix. A row's first one counts; one of another length counts as blank."""
    places = [np.zeros(0, np.int32)] * shape[0]
    numbers = [np.zeros(0, np.float32)] * shape[0]
    for row, text in zip(rows[::-1], values.iloc[::-1], strict=True):
        if text.count(MARK) + 1 == shape[1]:
            vector = np.nan_to_num(_numbers(text), posinf=0, neginf=0)
            places[row] = np.flatnonzero(vector).astype(np.int32)
            numbers[row] = vector[places[row]]
    starts = np.cumsum([0, *map(len, places)])
    return sparse.csr_array((np.concatenate(numbers), np.concatenate(places), starts), shape)


def _numbers(text: str) -> np.ndarray:
    try:
        return np.fromstring(text, np.float32, sep=MARK)
    except ValueError:
        return np.asarray(pd.to_numeric(text.split(MARK), errors="coerce"), np.float32)
