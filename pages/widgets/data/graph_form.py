"""What experts can say about a network's table, beyond the roles of its columns."""

from typing import Any

import streamlit as st

from core.data.networks.schema.parts import address_of
from core.recipes.data import GraphTable
from core.tables.guessing.graph import guess_entries
from core.tables.guessing.recipe import table_entry
from core.tables.notes import Notes
from core.tables.read import Address, read_table
from core.wording import named
from core.workspace.drafting.corrections import bring_back, tables_left_out

from ..shared.draft import Draft
from ..shared.text import plain
from ..views.fold import fold
from . import table_form
from .name_form import name_form
from .table_form import help_for

NONE = {"": "None"}


def table_options(entry: Draft, kinds: list[str]) -> None:
    table = table_form.preview(entry, "file")
    if table is not None:
        place = fold("Its first rows", "rows")
        if place:
            with place:
                table_form.first_rows(table, {})
        table_form.filters(entry, table.columns)
        place = fold("Names from several columns, or from linked tables", "names")
        if place:
            with place:
                name_form(entry, table)
        table_form.list_options(entry, table)
        table_form.new_columns(entry, table)
        _link_options(entry, table.columns, kinds)
    table_form.read_options(entry, expanded=table is None)


def add_table(draft: Draft) -> None:
    entries: list[dict[str, Any]] = draft.at("data").get("tables", [])
    with st.popover("Add a table", key=f"ask-table-{len(entries)}", type="tertiary"):
        addresses = table_form.addresses(draft)
        used = [address_of(entry) for entry in entries]
        names = sorted(addresses, key=lambda name: addresses[name] in used)
        name = st.selectbox("Which one?", names, help="A table can be read more than once.")
        if name:
            st.button(
                "Add it",
                f"add-table-{len(entries)}-{name}",
                on_click=draft.undoably,
                args=(f"{named(name)} was added.", _add, draft, addresses[name]),
            )


def _add(draft: Draft, address: Address) -> None:
    if str(address) in tables_left_out(draft.dataset):
        bring_back(draft.dataset, str(address))
        return
    entry = table_entry(address)
    table = read_table(draft.dataset.files, address.file, GraphTable(**entry).read, Notes())
    (guessed,), _ = guess_entries([table])
    draft.at("data").edit_list(
        "tables", lambda stored: [*stored, *(entry | one for one in guessed)]
    )


def _type_choice(parent: Draft, column: str, label: str, types: dict[str, str]) -> None:
    help_text = "The type of thing, such as author or film. Type a word to make a new type."
    parent.choice(column, label, types, accept_new_options=True, help=help_text)


def _link_options(entry: Draft, names: list[str], kinds: list[str]) -> None:
    place = fold("Weights, relations, words, and types that vary", "links")
    if place is None:
        return
    words: dict[str, str] = entry.get("words", {})
    nodes = list(entry.get("nodes", {}))
    subject = entry.get("subject") or next(iter(nodes), None)
    columns = {name: name for name in names}
    stated = {kind: kind for kind in kinds}
    by_column = {f"@{name}": f"Whatever column '{name}' says" for name in names}
    with place:
        left, right = st.columns(2)
        with left:
            entry.choice(
                "weight", "Link weights", NONE | columns, "", help=help_for(GraphTable, "weight")
            )
        with right:
            entry.choice(
                "relation",
                "Name of the links",
                {"": "After the two types"} | by_column,
                "",
                accept_new_options=True,
                help="Type any name.",
            )
        if nodes[1:]:
            entry.choice("subject", "The links start from", nodes, subject)
        entry.choices(
            "words",
            "Make nodes of the words in",
            names,
            list(words),
            lambda chosen: {
                "words": {column: words.get(column, "word") for column in chosen} or None
            },
        )
        for column in words:
            _type_choice(entry.at("words"), column, f"A word of {plain(column)} is a", stated)
        types = stated | {"@": "Look each id up in the other tables"} | by_column
        for column in nodes:
            left, right = st.columns(2)
            with left:
                _type_choice(entry.at("nodes"), column, f"Column {plain(column)} holds", types)
            if column != subject:
                with right:
                    label = f"Names for {plain(column)}"
                    entry.at("names").choice(column, label, NONE | columns, "")
                    entry.at("relations").choice(
                        column,
                        f"Name of the links of {plain(column)}",
                        {"": "As the table's other links"},
                        "",
                        accept_new_options=True,
                        help="Type any name.",
                    )
