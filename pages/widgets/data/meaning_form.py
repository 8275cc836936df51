"""The questions about what an event means."""

from core.recipes.data import SequenceData
from core.tables.guessing.columns import describe_columns
from core.tables.table import Table

from ..shared.draft import Draft
from ..views.fold import fold
from .table_form import help_for

KEYS = ("quantity", "price")


def amounts(data: Draft, events: Table, items: Table | None) -> None:
    place = fold("Quantities and prices", "amounts", bool(data.get("price")))
    if place is None:
        return
    left, right = place.columns(2)
    with left:
        _number_choice(data, "quantity", "How many?", "Always one", [events])
    with right:
        _number_choice(data, "price", "At what price?", "None: no revenue", [events, items])


def _number_choice(
    data: Draft, key: str, label: str, none: str, tables: list[Table | None]
) -> None:
    columns = (column for table in tables if table for column in describe_columns(table))
    options = {"": none} | {column.name: column.name for column in columns if column.numeric}
    data.exact_choice(key, label, options, "", help=help_for(SequenceData, key))
