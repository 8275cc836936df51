"""What to predict: a column of any table, or missing links."""

import copy
import json
from contextlib import suppress
from typing import Any

import streamlit as st

from core.data.networks.keys.target import asking_for
from core.data.networks.schema.parts import SchemaTable
from core.errors import InputError
from core.recipes.data import GraphTable
from core.recipes.recipe import put
from core.screens.data import labelled_table
from core.tables.guessing.columns import first_parts
from core.wording import distinct, named

from ...shared.controls import control
from ...shared.draft import Draft
from ..links_form import ask_about, predicts_links
from ..table_form import help_for
from .editor import Content, Editor

# No column's name has a tab.
MISSING_LINKS = "\tlinks"
FROM_AN_ARRAY = "\tarray"
MOST_COLUMNS = 200


def what_to_predict(editor: Editor) -> None:
    columns = possible_labels(editor)
    options = {"": "Nothing: only learn what is alike", MISSING_LINKS: "Missing links"}
    options |= {option: _called(editor, *pair) for option, pair in columns.items()}
    shown = _present_answer(editor)
    if shown == FROM_AN_ARRAY:
        options[shown] = "The labels of an array"
    options = distinct(options)

    def choose(option: str) -> None:
        if option == MISSING_LINKS:
            editor.draft.undoably("The model now predicts links.", ask_about, editor.draft, True)
        elif option in columns:
            predict(editor, *columns[option])
        elif not option:
            editor.change("Nothing is predicted now.", lambda: _without_labels(editor))

    st.selectbox(
        "What do you want to predict?",
        list(options),
        format_func=lambda one: options.get(one, one),
        help=help_for(GraphTable, "label"),
        **control(editor.draft.key("question"), shown, choose),
    )


def possible_labels(editor: Editor) -> dict[str, tuple[SchemaTable, str]]:
    """Each column that could be predicted, with its table, by its option."""
    return {
        _option(editor, table, column): (table, column)
        for table in editor.schema.tables.values()
        for column in _labels_in(editor, table)
    }


def predict(editor: Editor, table: SchemaTable, column: str) -> None:
    def make() -> Content:
        ask_about(editor.draft, links=False)
        content = editor.with_entry(table, table.entry)
        rows = editor.first_rows(table)
        content = _without_parts(editor, content)
        content = asking_for(content, table.place, column, rows, editor.target)
        part = _parts(editor, table).get(column)
        if part:
            put(content, ("data", "tables", table.place, "derive", column), part)
        return content

    editor.change(f"The model now predicts {named(column)} of {table.title}.", make)


def _present_answer(editor: Editor) -> str:
    if predicts_links(editor.draft):
        return MISSING_LINKS
    table = labelled_table(editor.schema, editor.target)
    if table:
        return _option(editor, table, table.entry["label"])
    return FROM_AN_ARRAY if editor.network and editor.target in editor.network.labels else ""


def _option(editor: Editor, table: SchemaTable, column: str) -> str:
    return f"{column}\t{table.title}" if len(editor.schema.tables) > 1 else column


def _called(editor: Editor, table: SchemaTable, column: str) -> str:
    name = f"column {column}" if column.isdecimal() else column
    return f"{table.title}: {name}" if len(editor.schema.tables) > 1 else name


def _labels_in(editor: Editor, table: SchemaTable) -> list[str]:
    own = [name for name in table.examples if not (table.has_key and name == table.subject)]
    label = [table.entry["label"]] if table.entry.get("label") else []
    return list(dict.fromkeys([*own[:MOST_COLUMNS], *_parts(editor, table), *label]))


def _without_labels(editor: Editor) -> Content:
    ask_about(editor.draft, links=False)
    content = _without_parts(editor, copy.deepcopy(editor.draft.whole))
    for table in editor.schema.tables.values():
        if table.entry.get("label"):
            content = asking_for(content, table.place, "", editor.first_rows(table), editor.target)
    for options in content["data"].get("types", {}).values():
        options.pop("labels", None)
    return content


def _without_parts(editor: Editor, content: Content) -> Content:
    """A column that was only made to be the label goes with that role."""
    for table in editor.schema.tables.values():
        entry = content["data"]["tables"][table.place]
        label = entry.get("label")
        if label in _parts(editor, table):
            others = {name: how for name, how in entry.get("derive", {}).items() if name != label}
            put(entry, ["derive"], others or None)
    return content


def _parts(editor: Editor, table: SchemaTable) -> dict[str, dict[str, Any]]:
    """The columns that could be made of what stands before a mark, as in Europe/Oslo."""
    read = [editor.draft.dataset.about.files, table.entry["file"], table.entry.get("read")]
    marks = _first_parts(json.dumps(read), editor.entry(table))
    return {
        f"{name}, the part before '{mark}'": {"from": name, "split": mark}
        for name, mark in marks.items()
    }


@st.cache_resource(max_entries=1000, show_spinner=False)
def _first_parts(identity: str, _entry: Draft) -> dict[str, str]:
    with suppress(InputError):  # the top of the screen says why it cannot be read
        rows = _entry.table("file")
        first = rows.cells.head(20)
        marked = [name for name in rows.columns if first[name].str.contains("[/>:.-]").any()]
        return first_parts(rows.with_cells(rows.cells[marked]))
    return {}
