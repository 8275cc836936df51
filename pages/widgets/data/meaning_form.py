"""The questions about what an event means."""

import streamlit as st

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
    questions = {
        "quantity": ("How many?", "Always one", [events]),
        "price": ("At what price?", "None: no revenue is counted", [events, items]),
    }
    with place:
        for side, (key, (label, none, tables)) in zip(
            st.columns(2), questions.items(), strict=True
        ):
            columns = (column for table in tables if table for column in describe_columns(table))
            options = {"": none} | {one.name: one.name for one in columns if one.numeric}
            with side:
                data.exact_choice(key, label, options, "", help=help_for(SequenceData, key))
