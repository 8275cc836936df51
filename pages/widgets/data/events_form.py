"""The questions that turn tables into histories."""

from typing import Any

import streamlit as st

from core.recipes.data import ROW, SequenceData
from core.tables.guessing.events import QUESTIONS
from core.tables.read import Address
from core.tables.table import Table

from ..shared.draft import Draft
from . import table_form
from .table_form import help_for

NONE = {"": "None"}
ROLES = ("user", "item", "time", "basket", "name", "category")
LAYOUTS = {"events": "One event", "histories": "One whole history"}
TIES = {"file": "Keep the file's order", "shuffle": "Shuffle them"}


def events_form(data: Draft, guessed: SequenceData | None) -> None:
    """`guessed` is what the recipe's gaps were filled with, if it could be read."""

    def shown(key: str) -> Any:
        return data.get(key, getattr(guessed, key) or "" if guessed else None)

    left, right = st.columns(2)
    with left:
        forgotten = dict.fromkeys((*ROLES, "layout", "where", "derive", "separators"))
        _table_choice(data, "events", "read", "Which table holds the events?", forgotten)
    table = table_form.preview(data, "events")
    if table is None:
        table_form.read_options(data, expanded=True)
        return
    with right:
        layout = data.choice(
            "layout",
            "What is one row?",
            LAYOUTS,
            shown("layout") or "events",
            lambda value: {
                "layout": value,
                "user": None,
                "item": None,
                "time": None,
                "where": None,
            },
        )
    table_form.first_rows(table, {shown(role): role for role in ROLES if shown(role)})
    columns = {name: name for name in table.columns}
    left, right = st.columns(2)
    if layout == "histories":
        starts = {table.columns[0]: "The user", ROW: "The first item"}
        with left:
            data.choice("user", "What does a row start with?", starts, shown("user"))
    else:
        _event_roles(data, columns, {role: shown(role) for role in ROLES})
    with right if layout == "histories" else st.columns(2)[0]:
        least = data.control("min_count", data.get("min_count", 1))
        st.number_input(
            "Fewest events of a user or item", 1, help=help_for(SequenceData, "min_count"), **least
        )
    _about_items(data, table, {key: shown(key) for key in ("item_id", "name", "category")})
    table_form.filters(data, ["user", "item"] if layout == "histories" else table.columns)
    if layout == "events":
        table_form.list_options(data, table)
        table_form.new_columns(data, table)
    table_form.read_options(data)


def _event_roles(data: Draft, columns: dict[str, str], shown: dict[str, str | None]) -> None:
    def ask(role: str, label: str, options: dict[str, str], default: str | None) -> None:
        help_text = help_for(SequenceData, role)
        data.exact_choice(
            role,
            label,
            options,
            default,
            help=help_text,
            placeholder="Choose a column",
        )

    left, right = st.columns(2)
    with left:
        ask(
            "user", QUESTIONS["user"], columns | {ROW: "Each row is its own history"}, shown["user"]
        )
        ask(
            "time",
            "Which column orders the events?",
            columns | {"": "None: the file's order"},
            shown["time"],
        )
    with right:
        ask("item", QUESTIONS["item"], columns, shown["item"])
        ask("basket", "Do events come in baskets?", {"": "No"} | columns, shown["basket"] or "")
    if shown["time"]:
        with right:
            data.choice(
                "ties",
                "Events with the same time",
                TIES,
                "file",
                help=help_for(SequenceData, "ties"),
            )


def _about_items(data: Draft, events: Table, shown: dict[str, str | None]) -> None:
    with st.expander("Names and categories of the items", expanded=bool(data.get("items"))):
        forgotten = dict.fromkeys(("item_id", "name", "category"))
        _table_choice(data, "items", "items_read", "A table about the items", forgotten)
        items = table_form.preview(data, "items", "items_read") if data.get("items") else None
        columns = {name: name for table in (items, events) if table for name in table.columns}
        if items:
            table_form.first_rows(
                items, {c: role.removeprefix("item_") for role, c in shown.items() if c}
            )
            data.choice("item_id", "Its id column", items.columns, shown["item_id"])
        for column, role in zip(st.columns(2), ("name", "category"), strict=True):
            with column:
                data.exact_choice(role, role.capitalize(), NONE | columns, shown[role] or "")
        if data.get("items"):
            table_form.read_options(data, "items_read")


def _table_choice(
    data: Draft, key: str, read_key: str, label: str, forgotten: dict[str, None]
) -> None:
    tables = table_form.addresses(data)
    current = str(Address(data.get(key, ""), data.at(read_key).get("sheet")))

    def changes(name: str) -> dict[str, Any]:
        address = tables.get(name)
        sheet = {"sheet": address.sheet} if address and address.sheet else None
        return {**forgotten, key: address.file if address else None, read_key: sheet}

    options = (NONE if key == "items" else {}) | {name: name for name in tables}
    data.choice(f"{key}-table", label, options, current, changes)
