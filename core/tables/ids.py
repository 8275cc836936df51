"""Ids are text. This numbers them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Codes = NDArray[np.int32]
FILLERS = ["NULL", "null", "NA", "NaN", "nan", "None", "none", "-", "?", "unknown"]


def as_arrow(values: pd.Series) -> pa.ChunkedArray:
    """The cells as Arrow holds them, without a copy."""
    cells = pa.array(values, pa.large_string())
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def is_among(texts: pd.Series | pd.Index, others: pd.Series | pd.Index) -> NDArray[np.bool_]:
    """As `isin`, which for text walks through `others` in Python."""
    cells, known = (as_arrow(pd.Series(one, dtype="str")) for one in (texts, others))
    return np.array(pc.is_in(cells, known), dtype=bool)


def share_matching(cells: pa.ChunkedArray, pattern: str) -> float:
    """The share of the cells that match a pattern; 0 if there are no cells."""
    return float(pc.mean(pc.match_substring_regex(cells, pattern)).as_py() or 0)


def as_ids(values: pd.Series) -> pd.Series:
    """Cells as ids. A spreadsheet's `17850.0` becomes `17850`."""
    if not values.str.endswith((".0", ".00")).any():
        return values
    return values.str.replace(r"^(-?\d+)\.00?$", r"\1", regex=True)


def encode_ids(values: pd.Series) -> tuple[Codes, pd.Index]:
    """A number for each cell, and the distinct ids in order of first appearance."""
    cells = as_arrow(values)
    numbers = _small_numbers(cells)
    if numbers is not None:
        return _encode_numbers(numbers)
    chunks = pc.dictionary_encode(cells).chunks
    codes = np.concatenate([chunk.indices for chunk in chunks])
    texts = pd.Series(chunks[-1].dictionary, dtype="str")
    ids = as_ids(texts)
    if ids is texts:
        return codes, pd.Index(ids)
    merged, distinct = pd.factorize(ids)
    return merged.astype(np.int32)[codes], pd.Index(distinct)


def _small_numbers(cells: pa.ChunkedArray) -> Codes | None:
    """The ids as numbers, if they are plain ones that can index a table instead of a hash."""
    if not pc.all(pc.ascii_is_decimal(cells)).as_py():
        return None
    padded = pc.and_(pc.starts_with(cells, "0"), pc.not_equal(cells, "0"))
    if pc.any(padded).as_py():
        return None
    try:
        numbers = np.asarray(pc.cast(cells, pa.int32()))
    except pa.ArrowInvalid:
        return None
    return numbers if numbers.max() < 4 * len(numbers) else None


def _encode_numbers(numbers: Codes) -> tuple[Codes, pd.Index]:
    first_row = np.full(numbers.max() + 1, len(numbers), dtype=np.int32)
    np.minimum.at(first_row, numbers, np.arange(len(numbers), dtype=np.int32))
    distinct = numbers[np.sort(first_row[first_row < len(numbers)])]
    code_of = np.empty_like(first_row)
    code_of[distinct] = np.arange(len(distinct))
    return code_of[numbers], pd.Index(pc.cast(distinct, pa.large_string()), dtype="str")
