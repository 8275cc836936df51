"""Quantities and prices, from which an event's revenue follows."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ....errors import offer
from ....fixes import Fix
from ....recipes.data import SequenceData
from ....tables.ids import as_ids
from ....tables.notes import Notes
from ....tables.table import Table
from ....tables.values.numbers import numbers_or_nan
from ....wording import counted, quoted

# Recipe keys, and columns of the events. Each with what an event without a number counts as.
AMOUNTS = {"quantity": "one piece", "price": "no revenue"}
NO_PRICES = pd.Series(dtype=np.float64)


def amounts_in(table: Table, data: SequenceData) -> list[str]:
    """Those of `AMOUNTS` whose columns the table has."""
    return [key for key in AMOUNTS if getattr(data, key) and table.has(getattr(data, key))]


def read_amounts(
    table: Table, data: SequenceData, keys: Collection[str], notes: Notes
) -> dict[str, np.ndarray]:
    """By key, a number or NaN for each row. A later file may lack the column."""
    return {key: _numbers(table, getattr(data, key), AMOUNTS[key], notes) for key in keys}


def listed_prices(items: Table, key: str, column: str, notes: Notes) -> pd.Series:
    """By id, the prices that a table about items gives."""
    prices = pd.Series(_numbers(items, column, AMOUNTS["price"], notes), as_ids(items[key]).array)
    prices = prices.dropna()
    return prices[~prices.index.duplicated()]


def check_amounts(events: Table, items: Table | None, data: SequenceData, notes: Notes) -> None:
    """A missing column is no error: it goes with its table, and no model needs it."""
    is_whole = True
    for key, tables in (("quantity", [events]), ("price", [events, items])):
        column = getattr(data, key)
        if column and not any(table and table.has(column) for table in tables):
            is_whole = False
            known = [name for table in tables if table for name in table.columns]
            notes.warn(
                f"There is no column {quoted([column])} for the {key}. {offer(column, known)}",
                Fix.setting(f"Do without a {key}", **{key: None}),
            )
    if data.price and is_whole:
        factors = " times ".join(quoted([one]) for one in (data.quantity, data.price) if one)
        notes.add(f"An event's revenue is {factors}.")
        if "kinds" in data.intended and not data.goal:
            notes.warn(
                "Every kind of event counts, so a mere view brings revenue too.",
                Fix.setting("Do without revenue", price=None, quantity=None),
            )


def _numbers(table: Table, column: str, otherwise: str, notes: Notes) -> np.ndarray:
    numbers = np.full(len(table.cells), np.nan)
    if table.has(column):
        numbers = numbers_or_nan(table, column, notes)
    lacking = np.isnan(numbers)
    if lacking.any():
        (notes.warn if lacking.all() else notes.add)(
            f"{table.name}: {quoted([column])} has no number in "
            f"{counted(int(lacking.sum()), 'row')}. Such a row counts as {otherwise}."
        )
    return numbers
