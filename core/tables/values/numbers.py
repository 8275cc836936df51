"""Numbers as people write them: 1234.5, 1.234,5, $1,234.50, (12), 40%."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...fixes import Fix
from ..ids import as_arrow, share_matching
from ..notes import Notes
from ..table import Table

NO_NUMBER = ["", "na", "n/a", "nan", "null", "none", "-", "?", "#n/a", "\\n"]
PLAIN = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
NUMBER_LIKE = r"[-+]?[\d.,]*\d([eE][-+]?\d+)?"
GROUPED_BY_COMMAS = r"[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?"
GROUPED_BY_POINTS = r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"


def parse_numbers(table: Table, column: str, notes: Notes) -> NDArray[np.float64]:
    """A column's numbers, with NaN for blanks. Anything else is an error that names the cell."""
    values = table[column]
    numbers = numbers_or_nan(table, column, notes)
    unread = values[np.isnan(numbers)]
    if unread.size:
        wrong = unread[~unread.str.lower().isin(NO_NUMBER)]
        if wrong.size:
            remedy = "Correct it, or list it under `missing` if it means no value."
            raise table.unreadable(wrong, "is not a number.", remedy)
    return numbers


def holds_numbers(table: Table, column: str) -> bool:
    # Arrow is asked directly: pandas adds a millisecond a step, and a table may have 5,000 columns.
    cells = as_arrow(table[column])[:2000]
    cells = cells.filter(pc.invert(pc.is_in(pc.utf8_lower(cells), pa.array(NO_NUMBER))))
    if share_matching(cells, r"\d") < 1:
        return False
    if share_matching(cells, f"^{NUMBER_LIKE}$") == 1:
        return True
    return bool(_bare(pd.Series(cells, dtype="str")).str.fullmatch(NUMBER_LIKE).all())


def numbers_or_nan(table: Table, column: str, notes: Notes) -> NDArray[np.float64]:
    values = table[column]
    has_had_commas = table.conventions.get(f"decimal mark of {values.name}") == ","
    if table.options.decimal != "," and table.delimiter != ";" and not has_had_commas:
        try:
            return _finite(values.mask(values == ""))
        except pa.ArrowInvalid:
            pass
    values = _bare(values)
    if _decimal_mark(table, values, notes) == ",":
        values = values.mask(values.str.fullmatch(GROUPED_BY_POINTS), values.str.replace(".", ""))
        values = values.str.replace(",", ".")
    else:
        values = values.mask(values.str.fullmatch(GROUPED_BY_COMMAS), values.str.replace(",", ""))
    return _finite(values.where(values.str.fullmatch(PLAIN)))


def _finite(values: pd.Series) -> NDArray[np.float64]:
    numbers = np.asarray(pc.cast(pa.array(values), pa.float64()))
    return np.where(np.isinf(numbers), np.nan, numbers)


def _bare(values: pd.Series) -> pd.Series:
    values = values.str.replace("[$€£¥%]|EUR|USD|GBP|CHF", "", regex=True).str.strip()
    grouped = values.str.fullmatch(
        "[-+(\u2212]? ?\\d{1,3}([ \u202f'\u2019]\\d{3})*([.,]\\d*)?[-)]?"
    )
    values = values.mask(grouped, values.str.replace("[ \u202f'\u2019]", "", regex=True))
    values = values.str.replace("\u2212", "-")
    return values.str.replace(r"^\((.*)\)$|^([\d.,]+)-$", r"-\1\2", regex=True)


def _decimal_mark(table: Table, values: pd.Series, notes: Notes) -> str:
    if table.options.decimal:
        return table.options.decimal
    marked = values[values.str.fullmatch(r"[-+]?[\d.,]*[.,][\d.,]*([eE][-+]?\d+)?")]
    by_point = marked.str.fullmatch(PLAIN) | marked.str.fullmatch(GROUPED_BY_COMMAS)
    by_comma = marked.str.replace(".", "!").str.replace(",", ".").str.fullmatch(PLAIN)
    by_comma |= marked.str.fullmatch(GROUPED_BY_POINTS)
    if marked.empty:
        return "."
    convention = f"decimal mark of {values.name}"
    if (by_point != by_comma).any():
        is_comma = (by_comma & ~by_point).sum() > (by_point & ~by_comma).sum()
        table.conventions[convention] = "," if is_comma else "."
    if convention in table.conventions:
        return table.conventions[convention]
    # Programs that part cells with semicolons do so because the comma is their decimal mark.
    mark = "," if table.delimiter == ";" else "."
    notes.warn(
        f"{table.name}: '{marked.iloc[0]}' in column '{values.name}' can be read in two ways; "
        f"'{mark}' was taken as the decimal mark.",
        Fix.of("A comma is the decimal mark", "read", "decimal", value=","),
        Fix.of("A point is the decimal mark", "read", "decimal", value="."),
    )
    return mark
