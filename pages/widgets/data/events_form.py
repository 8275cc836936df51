"""The questions that turn tables into histories."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from core.errors import InputError
from core.recipes.data import ABOUT_THE_ITEMS, ROW, ReadOptions, SequenceData, name_parts
from core.tables.guessing.histories.events import QUESTIONS, guess_features
from core.tables.notes import Notes
from core.tables.read import Address, read_table
from core.tables.several import name_of
from core.tables.table import Table

from ..shared.draft import Draft
from ..shared.text import plain
from ..views.fold import fold
from . import meaning_form, table_form
from .joins_form import joins_form, sides_of
from .table_form import help_for

NONE = {"": "None"}
ROLES = ("user", "item", "time", "basket", "name", "category")
ABOUT_EACH_ITEM = ("item_id", "name", "category")
LAYOUTS = {"events": "One event", "histories": "One whole history"}
TIES = {
    "file": "Keep the file's order",
    "reverse": "Reverse the file's order",
    "shuffle": "Shuffle them",
}


def events_form(data: Draft, guessed: SequenceData | None) -> None:
    """`guessed` is what the recipe's gaps were filled with, if it could be read."""

    def shown(key: str) -> Any:
        return data.get(key, getattr(guessed, key) or "" if guessed else None)

    left, right = st.columns(2)
    with left:
        shaping = ("layout", "where", "derive", "separators", "joins")
        forgotten = dict.fromkeys((*ROLES, *shaping, *meaning_form.KEYS))
        _table_choice(data, "events", "Which table holds the events?", lambda _: forgotten)
    sides = sides_of(data)
    joined = sides.tables if sides else {}
    table = table_form.preview(data, "events", joined=joined.get("events"))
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
                "goal": None,
            },
        )
    table_form.first_rows(table, _by_column({role: shown(role) for role in ROLES}))
    columns = {name: name for name in table.columns}
    left, right = st.columns(2)
    if layout == "histories":
        starts = {table.columns[0]: "The user", ROW: "The first item"}
        with left:
            data.choice("user", "What does a row start with?", starts, shown("user"))
    else:
        _event_roles(data, columns, {key: shown(key) for key in (*ROLES, "ties")})
    with right if layout == "histories" else st.columns(2)[0]:
        least = data.control("min_count", data.get("min_count", 1))
        st.number_input(
            "Fewest events of a user or item", 1, help=help_for(SequenceData, "min_count"), **least
        )
    joins_form(data, sides)
    about = {key: shown(key) for key in ("item_id", *ROLES)}

    def read_items() -> Table | None:
        if not data.get("items"):
            return None
        return table_form.preview(data, "items", "items_", joined.get("items"))

    _about_items(data, table, read_items, about)
    if layout == "events":
        meaning_form.amounts(data, table, read_items, _by_column(about))
    ruled = ["user", "item"] if layout == "histories" else table.columns
    meaning_form.what_counts(data, ruled)
    table_form.filters(data, ruled)
    if layout == "events":
        table_form.list_options(data, table)
        table_form.new_columns(data, table)
    table_form.read_options(data)


def _by_column(roles: dict[str, Any]) -> dict[str, str]:
    return {column: role for role, columns in roles.items() for column in name_parts(columns)}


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
                shown["ties"] or "file",
                help=help_for(SequenceData, "ties"),
            )


def _about_items(
    data: Draft, events: Table, read_items: Callable[[], Table | None], shown: dict[str, str | None]
) -> None:
    title = "Names, categories and features of the items"
    if data.get("items"):
        title += f" ({plain(name_of(data.get('items')))})"
    place = fold(title, "items")
    if place is None:
        return
    with place:
        _table_choice(data, "items", "A table about the items", partial(_other_items, data))
        items = read_items()
        columns = {name: name for table in (items, events) if table for name in table.columns}
        if items:
            roles = dict.fromkeys(data.get("features", []), "feature")
            roles |= _by_column({key.removeprefix("item_"): shown[key] for key in ABOUT_EACH_ITEM})
            table_form.first_rows(items, roles)
            data.choice("item_id", "Its id column", items.columns, shown["item_id"])
        left, right = st.columns(2)
        with left:
            table_form.name_choice(data, "Name", name_parts(shown["name"]), list(columns), "")
        with right:
            data.exact_choice("category", "Category", NONE | columns, shown["category"] or "")
        taken = {shown[role] for role in ("item_id", "user", "item", "time", "basket")}
        data.choices(
            "features",
            "Features that the model learns from",
            [name for name in columns if name not in taken],
            help=help_for(SequenceData, "features"),
            placeholder="None: every item is learned by itself",
        )
        if items:
            table_form.list_options(data, items, "items_")
            table_form.new_columns(data, items, "items_")
        if data.get("items"):
            table_form.read_options(data, "items_")


def _other_items(data: Draft, address: Address | None) -> dict[str, Any]:
    """The changes for another table about items, whose features are guessed anew."""
    changes: dict[str, Any] = dict.fromkeys(ABOUT_THE_ITEMS)
    changes["joins"] = [join for join in data.get("joins", []) if join.get("to") != "items"] or None
    if address:
        with suppress(InputError):  # the form says why it cannot be read
            options = ReadOptions(sheet=address.sheet)
            items = read_table(data.dataset.files, address.file, options, Notes())
            guessed = guess_features(items, data.get("item"))
            changes |= {key: value or None for key, value in guessed.items()}
    return changes


def _table_choice(
    data: Draft, key: str, label: str, following: Callable[[Address | None], dict[str, Any]]
) -> None:
    """`following` gives the other keys that change with the table."""
    tables = table_form.addresses(data)
    read_key = "items_read" if key == "items" else "read"
    current = str(Address(name_of(data.get(key, "")), data.at(read_key).get("sheet")))

    def changes(name: str) -> dict[str, Any]:
        address = tables.get(name)
        sheet = {"sheet": address.sheet} if address and address.sheet else None
        return {**following(address), key: address.file if address else None, read_key: sheet}

    options = (NONE if key == "items" else {}) | {name: name for name in tables}
    data.choice(f"{key}-table", label, options, current, changes)
