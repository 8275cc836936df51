"""A table's values as text, where no grid formats them."""

import pandas as pd

from .blocks import Column


def in_a_cell(value: object, column: Column | None) -> str:
    if value is None or value is pd.NA:
        return ""
    if not isinstance(value, float):
        return str(value)
    return "" if pd.isna(value) else format(value, (column and column.form) or ".3f")
