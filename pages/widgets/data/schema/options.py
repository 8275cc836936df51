"""Below the schema: the notes that need no decision, and the experts' options of one table."""

import streamlit as st

from core.data.networks.schema.parts import address_of
from core.preparation import Prepared
from core.views.sentences.notes import remarks

from ...shared.text import bullets, plain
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
    """Of the table that is open, or else of the only one, or of one that cannot be read."""
    tables = editor.schema.tables
    link = editor.schema.link(editor.opened)
    wishes = [link.table if link else editor.opened]
    wishes += [key for key, table in tables.items() if table.problem or len(tables) == 1]
    table = next((tables[key] for key in wishes if key in tables), None)
    if table is None:
        st.caption("Click a table above for its filters, lists, new columns and reading options.")
        return
    st.markdown(f"More options of **{plain(address_of(table.entry))}**")
    table_options(editor.entry(table), [*editor.schema.ids])
