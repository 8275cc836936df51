"""Below the schema: the notes that need no decision, and the experts' options of one table."""

import streamlit as st

from core.data.networks.schema.parts import address_of
from core.preparation import Prepared
from core.screens.data import labelled_table
from core.views.sentences.notes import remarks
from core.wording import distinct

from ...shared.controls import control
from ...shared.text import bullets
from ...views.fold import fold
from ..graph_form import table_options
from .editor import Editor


def show_remarks(prepared: Prepared | None) -> None:
    if prepared is None:
        return
    sentences = remarks(prepared.notes)
    place = fold(f"What was found, dropped or assumed ({len(sentences)})", "remarks")
    if place:
        with place, st.container(key="notes"):
            bullets(sentences)


def show_options(editor: Editor) -> None:
    """Of the table that is open, or else of one that cannot be read, or of the target's."""
    schema = editor.schema
    tables = schema.tables
    if not tables:
        return
    link = schema.link(editor.opened)
    labelled = labelled_table(schema, editor.target)
    wishes = [link.table if link else editor.opened]
    wishes += [key for key, table in tables.items() if table.problem]
    wishes += [labelled.key if labelled else "", schema.homes.get(editor.target or "", ""), *tables]
    table = next(tables[key] for key in wishes if key in tables)
    if len(tables) > 1:
        called = distinct({key: str(address_of(one.entry)) for key, one in tables.items()})
        st.selectbox(
            "More options of the table",
            list(called),
            format_func=lambda key: called.get(key, key),
            **control(editor.state("options"), table.key, editor.open),
        )
    table_options(editor.entry(table), [*schema.ids])
