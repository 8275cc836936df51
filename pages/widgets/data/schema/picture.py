"""The top of Data for a network: the question, the schema, and its panel."""

from dataclasses import replace
from functools import partial

import streamlit as st

from core.screens.data import tables_picture
from core.tables.notes import Notes
from core.views.address import Changes
from core.views.blocks import Gesture
from core.views.figures.tables import places_for, tables_drawing

from ...shared.text import go_button, problems_shown
from ...views.blocks import show_blocks
from ..links_form import predicts_links, relation_form
from .editor import Editor
from .panels import show_panel
from .question import what_to_predict


def show_schema(editor: Editor, notes: Notes | None) -> None:
    _question(editor)
    picture, panel = st.columns([2, 1], gap="small")
    with picture:
        _picture(editor)
    with panel, st.container(key="panel", gap="xsmall"), problems_shown():
        show_panel(editor, notes)


def _question(editor: Editor) -> None:
    network = editor.network
    if network and predicts_links(editor.draft):
        question, relation, onward = st.columns([5, 10, 5], vertical_alignment="bottom")
        with relation:
            relation_form(editor.draft.at("settings"), network)
    else:
        question, onward = st.columns([2, 1], vertical_alignment="bottom")
    with question:
        what_to_predict(editor)
    if network:
        with onward:
            go_button("Next: choose structures", "structures")


def _picture(editor: Editor) -> None:
    schema = editor.schema
    if not schema.tables:
        return
    places = places_for(schema, st.session_state.get(editor.state("places")))
    st.session_state[editor.state("places")] = places
    offered = [key for key in (*schema.tables, *schema.types) if schema.kind_of(key)]
    drawing = tables_drawing(
        schema, places, editor.sizes, editor.opened, offered if editor.pointing else None
    )
    show_blocks([replace(tables_picture(drawing), on_gesture=partial(_pointed, editor))])


def _pointed(editor: Editor, gesture: Gesture) -> Changes:
    schema = editor.schema
    link = schema.link(gesture.link)
    is_a_box = gesture.node in schema.tables or gesture.node in schema.types
    if link and link.is_unsure:
        editor.link(schema.tables[link.table], link.column, link.kind)
        editor.open()  # the other decisions wait there
    elif link:
        editor.open(link.key)
    elif is_a_box and editor.pointing:
        editor.link_to(*editor.pointing, gesture.node)
    elif is_a_box:
        editor.open(gesture.node)
    return {}
