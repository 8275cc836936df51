"""Tables as CSV files in which a spreadsheet finds text, never formulas."""

import pandas as pd


def as_csv(table: pd.DataFrame) -> bytes:
    # The byte-order mark is how Excel knows that the file is UTF-8.
    return guarded(table).to_csv(index=False).encode("utf-8-sig")


def guarded(table: pd.DataFrame) -> pd.DataFrame:
    table = table.set_axis(_as_text(pd.Series(table.columns.astype("str"))), axis=1)
    for place, kind in enumerate(table.dtypes):
        if kind.kind == "O":
            table.isetitem(place, _as_text(table.iloc[:, place].astype("str")).array)
    return table


def _as_text(values: pd.Series) -> pd.Series:
    is_formula = values.str.match(r"\s*[-=+@]|[\t\r]") & ~values.str.fullmatch(r"-\d+(\.\d+)?")
    return values.mask(is_formula, "'" + values)
