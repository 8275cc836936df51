"""The questions that turn tables into a network."""

from dataclasses import replace
from typing import Any

import streamlit as st

from core.data.networks.keys.target import asking_for
from core.data.networks.network import Network
from core.recipes.data import ROW, GraphTable, name_parts
from core.recipes.recipe import put
from core.tables.guessing.columns import first_parts
from core.tables.guessing.graph import guess_entries
from core.tables.guessing.recipe import table_entry
from core.tables.guessing.sheets import type_name
from core.tables.notes import Notes
from core.tables.read import Address, read_table
from core.tables.table import Table
from core.wording import named
from core.workspace.corrections import address_of, leave_out

from ..shared.draft import Draft
from ..shared.text import plain, problems_shown
from ..views.fold import fold
from . import table_form
from .links_form import predicts_links, relation_form, what_to_predict
from .name_form import name_form
from .table_form import help_for

NONE = {"": "None"}


def graph_form(draft: Draft, network: Network | None, target: str | None) -> None:
    tables = draft.at("data", "tables")
    entries: list[dict[str, Any]] = draft.at("data").get("tables", [])
    names = [str(address_of(entry)) for entry in entries]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        place = st.selectbox(
            f"Table ({len(names)} in use)",
            range(len(names)),
            next((n for n, one in enumerate(entries) if _is_about(one, target)), 0),
            format_func=lambda number: f"{number + 1}. {names[number]}",
            key=_table_box(draft, entries),
            persist_state="session",
        )
        said = f"{named(names[place])} is left out. Add a table brings it back with its choices."
        st.button(
            "Leave out",
            tables.at(place).key("leave-out"),
            disabled=len(names) < 2,
            on_click=draft.undoably,
            args=(said, leave_out, draft.dataset, entries[place]),
        )
        _add_table(draft, entries)
    entry = tables.at(place)
    table = table_form.preview(entry, "file")
    if table is not None:
        kinds = [
            kind
            for one in entries
            for key in ("nodes", "words")
            for kind in one.get(key, {}).values()
        ]
        stated = sorted({kind for kind in kinds if not kind.startswith("@")})
        _roles(entry, table, stated, network, target)
        table_form.filters(entry, table.columns)
        table_form.list_options(entry, table)
        table_form.new_columns(entry, table)
    table_form.read_options(entry, expanded=table is None)


def _is_about(entry: dict[str, Any], kind: str | None) -> bool:
    nodes = entry.get("nodes", {})
    is_described = any(entry.get(key) for key in ("name", "label", "features"))
    return is_described and nodes.get(entry.get("subject") or next(iter(nodes), "")) == kind


def _table_box(draft: Draft, entries: list[dict[str, Any]]) -> str:
    return f"table-{draft.dataset.id}-{[str(address_of(entry)) for entry in entries]}"


def _add_table(draft: Draft, entries: list[dict[str, Any]]) -> None:
    with st.popover("Add a table", key=f"ask-table-{len(entries)}"):
        addresses = table_form.addresses(draft)
        used = [address_of(entry) for entry in entries]
        names = sorted(addresses, key=lambda name: addresses[name] in used)
        address = addresses[st.selectbox("Which one?", names)]
        if st.button("Add it", f"add-table-{len(entries)}-{address}"):
            with problems_shown():
                earlier = draft.dataset.about.left_out.get(str(address))
                added = (
                    [earlier] if earlier and earlier not in entries else _guessed(draft, address)
                )
                st.session_state[_table_box(draft, [*entries, *added])] = len(entries)
                draft.at("data").edit_list("tables", lambda stored: [*stored, *added])
                st.rerun()


def _guessed(draft: Draft, address: Address) -> list[dict[str, Any]]:
    entry = table_entry(address)
    table = read_table(draft.dataset.files, address.file, GraphTable(**entry).read, Notes())
    (guessed,), _ = guess_entries([table])
    return [entry | one for one in guessed]


def _roles(
    entry: Draft, table: Table, kinds: list[str], network: Network | None, target: str | None
) -> None:
    nodes: dict[str, str] = entry.get("nodes", {})
    subject = entry.get("subject") or next(iter(nodes), None)
    linked = [column for column in nodes if column != subject]
    roles = dict.fromkeys(entry.get("features", []), "feature") | nodes
    roles |= dict.fromkeys(name_parts(entry.get("name")), "name")
    roles |= {entry.get(role): role for role in ("label", "weight") if entry.get(role)}
    table_form.first_rows(table, roles)
    columns = {name: name for name in table.columns}
    types = {kind: kind for kind in kinds} | {"@": "Look each id up in the other tables"}
    types |= {f"@{name}": f"Whatever column '{name}' says" for name in table.columns}

    parts = {
        f"{name}, the part before '{mark}'": {"from": name, "split": mark}
        for name, mark in first_parts(table).items()
    }
    earlier = entry.get("label") if entry.get("label") in parts else None

    def new_subject(column: str) -> dict[str, Any]:
        kind = nodes.get(column) or nodes.get(subject or "") or type_name(column) or "node"
        kept = nodes if column in nodes else {c: nodes[c] for c in linked}
        return {"subject": column, "nodes": {column: kind} | kept}

    def new_links(chosen: list[str]) -> dict[str, Any]:
        own = {subject: nodes[subject]} if subject in nodes else {}
        added = {c: nodes.get(c) or type_name(c) or f"column_{c}" for c in chosen}
        names = {ids: name for ids, name in entry.get("names", {}).items() if ids in added}
        return {"nodes": own | added, "subject": subject, "names": names or None}

    def new_label(column: str) -> dict[str, Any]:
        derived = {name: how for name, how in entry.get("derive", {}).items() if name != earlier}
        derived |= {column: parts[column]} if column in parts else {}
        whole = asking_for(entry.whole, int(entry.path[-1]), column, table, target)
        put(whole, (*entry.path, "derive"), derived or None)
        return whole

    left, right = st.columns(2)
    with left:
        options = columns | {ROW: "Its row number"}
        entry.choice(
            "subject",
            "Which column is the row about?",
            options,
            subject,
            new_subject,
            help=help_for(GraphTable, "subject"),
        )
        name_form(entry, table)
    with right:
        if subject:
            _type_choice(entry.at("nodes"), subject, "What is one row?", types)
        what_to_predict(entry, columns | {name: name for name in parts}, new_label)
    if network and predicts_links(entry):
        relation_form(replace(entry, path=("settings",)), network)
    others = [name for name in table.columns if name != subject]
    entry.choices("nodes", "Which columns link it to other things?", others, linked, new_links)
    for place in range(0, len(linked), 3):
        for column, name in zip(st.columns(3), linked[place : place + 3], strict=False):
            with column:
                _type_choice(entry.at("nodes"), name, f"Column {plain(name)} holds", types)
    entry.choices(
        "features", "Which columns describe it?", others, help="Numbers, categories or free text."
    )
    _link_options(entry, columns, linked, types)


def _type_choice(parent: Draft, column: str, label: str, types: dict[str, str]) -> None:
    help_text = "The type of thing, such as author or film. Type a word to make a new type."
    parent.choice(column, label, types, accept_new_options=True, help=help_text)


def _link_options(
    entry: Draft, columns: dict[str, str], linked: list[str], types: dict[str, str]
) -> None:
    words: dict[str, str] = entry.get("words", {})
    place = fold("Weights, relations, words and more names", "links")
    if place is None:
        return
    with place:
        left, right = st.columns(2)
        with left:
            entry.choice(
                "weight", "Link weights", NONE | columns, "", help=help_for(GraphTable, "weight")
            )
        with right:
            relations = {"": "After the two types"} | {
                k: v for k, v in types.items() if k[1:] and k[0] == "@"
            }
            entry.choice(
                "relation",
                "Name of the links",
                relations,
                "",
                accept_new_options=True,
                help="Type any name.",
            )
        entry.choices(
            "words",
            "Make nodes of the words in",
            list(columns),
            list(words),
            lambda chosen: {
                "words": {column: words.get(column, "word") for column in chosen} or None
            },
        )
        for column in words:
            plain_types = {kind: kind for kind in types if not kind.startswith("@")}
            _type_choice(entry.at("words"), column, f"A word of {plain(column)} is a", plain_types)
        for column in linked:
            entry.at("names").choice(column, f"Names for {plain(column)}", NONE | columns, "")
