"""Beside the schema: what needs a decision, or else the table, type or link that was clicked."""

import streamlit as st

from core.data.networks.schema.parts import SchemaLink, SchemaTable, address_of, type_key
from core.tables.effects import examples
from core.tables.notes import Notes
from core.views.figures.tables import about_link, in_percent
from core.views.sentences.notes import decisions
from core.wording import counted, named, plural, quoted
from core.workspace.drafting.corrections import bring_back, tables_left_out
from core.workspace.drafting.inventory import unused_tables

from ...shared.advice import advise
from ...shared.controls import control
from ...shared.text import plain, show_problem
from ..files import warn_of_unused_files
from ..graph_form import add_table
from .columns import show_columns
from .editor import Editor

MOST_SUGGESTED = 8


def show_panel(editor: Editor, notes: Notes | None) -> None:
    """Without `notes` the draft has a mistake, which the top of the screen asks about."""
    schema = editor.schema
    opened = editor.opened
    link = schema.link(opened)
    is_the_only_table = list(schema.tables) == [opened]
    if editor.pointing:
        _pointing(editor, *editor.pointing)
    elif not opened or is_the_only_table:
        _overview(editor, notes)
    elif link:
        _back(editor, notes)
        _link(editor, link)
    elif opened in schema.types:
        _back(editor, notes)
        _type(editor, schema.types[opened])
    else:
        with st.container(horizontal=True, horizontal_alignment="distribute"):
            _back(editor, notes)
            table = schema.tables[opened]
            key = editor.entry(table).key("leave-out")
            st.button("Leave out", key, type="tertiary", on_click=editor.leave_out, args=(table,))
        _table(editor, table)


def _waiting(editor: Editor, notes: Notes | None) -> int:
    return len(decisions(notes)) + bool(unused_tables(editor.draft.dataset)) if notes else 0


def _back(editor: Editor, notes: Notes | None) -> None:
    waiting = _waiting(editor, notes)
    st.button(
        f"Back: {counted(waiting, 'thing')} to decide" if waiting else "Back",
        editor.state("back"),
        type="tertiary",
        icon=":material/warning:" if waiting else ":material/arrow_back:",
        on_click=editor.open,
    )


def _overview(editor: Editor, notes: Notes | None) -> None:
    draft = editor.draft
    tables = list(editor.schema.tables.values())
    st.empty()  # a panel's first part stays in view, and a warning may be too tall for that
    if notes:
        advise(draft, notes)
        warn_of_unused_files(draft)
    if len(tables) == 1:
        _table(editor, tables[0])
    else:
        if notes and not _waiting(editor, notes):
            st.markdown("**Nothing needs a decision.**")
        is_unsure = any(link.is_unsure for link in editor.schema.links)
        st.caption(
            "Click a table to see its columns and what each is for. Click a link to change or "
            "remove it." + " A dashed link is unsure: a click confirms it." * is_unsure
        )
    for name in tables_left_out(draft.dataset):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(plain(f"{named(name)} is left out."), width="stretch")
            st.button(
                "Bring back",
                editor.state(f"bring-back-{name}"),
                type="tertiary",
                on_click=draft.undoably,
                args=(f"{named(name)} is back.", bring_back, draft.dataset, name),
            )
    add_table(draft)


def _table(editor: Editor, table: SchemaTable) -> None:
    address = plain(address_of(table.entry))
    if table.problem:
        st.markdown(f"**{address}**")
        show_problem(table.problem)
        return
    st.markdown(f"**{address}** has {counted(table.rows, 'row')}.")
    if table.kind and table.kind != "@":
        _name_of_type(editor, table.kind, "What is one row?")
    elif not table.has_key and table.subject:
        st.caption(
            plain(f"Each row links its {named(table.subject)} to what its other links name.")
        )
    show_columns(editor, table)


def _name_of_type(editor: Editor, kind: str, label: str) -> None:
    key = editor.draft.key(f"type-{kind}")
    st.text_input(
        label,
        help="The type of thing, such as author or film. Another type's name joins the two.",
        **control(key, kind, lambda new: _rename(editor, kind, new.strip())),
    )
    if editor.network and kind in editor.network.nodes:
        st.caption(plain(f"Such as {examples(editor.network.nodes[kind]['name'])}"))


def _rename(editor: Editor, old: str, new: str) -> None:
    was_open = editor.opened == type_key(old)
    editor.rename(old, new)
    if was_open:
        editor.open(type_key(new))


def _type(editor: Editor, kind: str) -> None:
    _name_of_type(editor, kind, "What is one of them?")
    for link in editor.schema.links:
        if link.target == type_key(kind):
            label = plain(about_link(link, editor.schema))
            key = editor.state(f"open-{link.key}")
            st.button(label, key, type="tertiary", on_click=editor.open, args=(link.key,))


def _link(editor: Editor, link: SchemaLink) -> None:
    table = editor.schema.tables[link.table]
    st.markdown(plain(about_link(link, editor.schema)))
    if link.strangers:
        st.caption(plain(f"Among those that it lacks: {quoted(link.strangers)}."))
    with st.container(horizontal=True):
        st.button(
            "Link it to another table",
            editor.state(f"change-{link.key}"),
            disabled=link.column not in table.examples.keys() & table.entry.get("nodes", {}),
            on_click=editor.point,
            args=(table, link.column),
        )
        key = editor.state(f"remove-{link.key}")
        st.button("Remove the link", key, on_click=editor.remove, args=(link,))


def _pointing(editor: Editor, table: SchemaTable, column: str) -> None:
    st.info(plain(f"Click the table that {named(column)} of {table.title} refers to."))
    st.button("Cancel", editor.state("cancel"), on_click=editor.open, args=(table.key,))
    shares = editor.shares(table, column)
    if column == table.subject and editor.schema.homes.get(table.kind or "") == table.key:
        shares.pop(table.kind or "")
    best = sorted(shares, key=shares.__getitem__, reverse=True)[:MOST_SUGGESTED]
    best = [kind for kind in best if shares[kind]]
    st.caption("How many of its distinct values match:" if best else "No table has its values.")
    for kind in best:
        st.button(
            plain(f"{plural(kind)}: {in_percent(shares[kind])}"),
            editor.entry(table).key(f"link-{column}-{kind}"),
            type="tertiary",
            on_click=editor.link,
            args=(table, column, kind),
        )
