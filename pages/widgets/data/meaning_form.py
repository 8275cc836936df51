"""The questions about what an event means."""

from collections.abc import Callable, Container
from typing import get_args

import streamlit as st

from core.recipes.data import Doubt, SequenceData
from core.tables.guessing.columns import describe_columns
from core.tables.table import Table

from ..shared.draft import Draft
from ..views.fold import fold
from .table_form import help_for, rule_list

KEYS = ("quantity", "price", "goal", "drop_duplicates", "intended")


def what_counts(data: Draft, columns: list[str]) -> None:
    place = fold("Which events count", "goal", bool(data.get("goal")))
    if place is None:
        return
    with place:
        st.caption(
            "With rules, only the events that meet them are predicted, such as purchases or high "
            "ratings. The model still reads the others."
        )
        rule_list(data, "goal", columns, "Predict only such events")
        is_dropping = bool(data.get("drop_duplicates"))
        st.checkbox(
            "Count doubled rows once",
            help=help_for(SequenceData, "drop_duplicates"),
            **data.control("drop_duplicates", is_dropping),
        )
        data.choices(
            "intended",
            "Do not ask about",
            get_args(Doubt),
            help=help_for(SequenceData, "intended"),
            placeholder="Ask whenever the data gives cause",
        )


def amounts(
    data: Draft, events: Table, read_items: Callable[[], Table | None], taken: Container[str]
) -> None:
    """`taken` are the columns that have another role."""
    place = fold("Quantities and prices", "amounts", bool(data.get("price")))
    if place is None:
        return
    left, right = place.columns(2)
    with left:
        _number_choice(data, "quantity", "How many?", "Always one", [events], taken)
    with right:
        tables = [events, read_items()]
        _number_choice(data, "price", "At what price?", "None: no revenue", tables, taken)


def _number_choice(
    data: Draft, key: str, label: str, none: str, tables: list[Table | None], taken: Container[str]
) -> None:
    columns = (column for table in tables if table for column in describe_columns(table))
    numbers = (column.name for column in columns if column.numeric)
    options = {"": none} | {name: name for name in numbers if name not in taken}
    data.exact_choice(key, label, options, "", help=help_for(SequenceData, key))
