"""A table's columns, each with some values and its role."""

import streamlit as st

from core.data.networks.schema import roles
from core.data.networks.schema.parts import SchemaTable
from core.data.networks.schema.roles import Role
from core.recipes.data import ROW
from core.wording import distinct, listed, named, plural, shortened

from ...shared.controls import control
from ...shared.text import plain
from .editor import Content, Editor
from .question import predict

LINK = "link:"  # and the type
OWN_TYPE = "type"
CHOICES = {
    Role.KEY: "Key",
    Role.NAME: "Name",
    Role.FEATURE: "Feature",
    Role.LABEL: "Label, to predict",
    Role.NOTHING: "Nothing",
}
OF_EXPERTS = {
    Role.WORDS: "Its words are nodes",
    Role.WEIGHT: "Weight of the links",
    Role.OTHERS_NAME: "Names another column's values",
    Role.TYPES: "Gives another column's type",
    Role.RELATION: "Names the links",
}
BECAME = {
    Role.KEY: "is now the key",
    Role.NAME: "now names the rows",
    Role.FEATURE: "is now a feature",
    Role.NOTHING: "has no role now",
}
MOST_COLUMNS = 30
LONGEST_VALUES = 30


def show_columns(editor: Editor, table: SchemaTable) -> None:
    every = roles.columns_of(table)
    shown = every
    if len(every) > MOST_COLUMNS + 1:
        by_use = sorted(every, key=lambda name: roles.roles_of(table, name) == [Role.NOTHING])
        first = set(by_use[:MOST_COLUMNS])
        shown = [name for name in every if name in first]
        rest = [name for name in every if name not in first]
        key = editor.entry(table).key("another-column")
        other = st.selectbox(f"One of {len(rest):,} more columns", rest, None, key=key)
        shown = [other, *shown] if other else shown
    for column in shown:
        _column(editor, table, column)


def _column(editor: Editor, table: SchemaTable, column: str) -> None:
    own = roles.roles_of(table, column)
    options = _options(editor, table, column)
    shown = str(own[0])
    if own[0] is Role.LINK:
        shown = LINK + table.entry["nodes"][column]
    options.setdefault(shown, OF_EXPERTS.get(own[0]) or _varying(shown.removeprefix(LINK)))
    options = distinct(options)
    entry = editor.entry(table)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.selectbox(
            _heading(table, column, own[1:]),
            list(options),
            format_func=lambda one: options.get(one, one),
            **control(
                entry.key(f"role-{column}"), shown, lambda new: _give(editor, table, column, new)
            ),
        )
        st.button(
            "Link",
            entry.key(f"point-{column}"),
            type="tertiary",
            disabled=column not in table.examples,
            on_click=editor.point,
            args=(table, column),
        )


def _heading(table: SchemaTable, column: str, further: list[Role]) -> str:
    if column == ROW:
        return "**The row's number**"
    name = f"Column {column}" if column.isdecimal() else shortened(column, 40)
    values = ", ".join(table.examples.get(column, ["is not in the table"])) or "is empty"
    also = f" (also {listed(further)})" if further else ""
    return f"**{plain(name)}**{plain(also)} :gray[{plain(shortened(values, LONGEST_VALUES))}]"


def _options(editor: Editor, table: SchemaTable, column: str) -> dict[str, str]:
    if column == ROW:
        return {str(role): CHOICES[role] for role in (Role.KEY, Role.NOTHING)}
    schema = editor.schema
    options = {str(role): called for role, called in CHOICES.items()}
    options[OWN_TYPE] = "A type of its own"
    for kind in dict.fromkeys([*schema.ids, *schema.types.values()]):
        users = [(link.table, link.column) for link in schema.links if link.kind == kind]
        is_own_key = column == table.subject and schema.homes.get(kind) == table.key
        if kind not in schema.homes and users == [(table.key, column)]:
            options.pop(OWN_TYPE, None)
            options[LINK + kind] = f"A type: {plural(kind)}"
        elif not is_own_key:
            options[LINK + kind] = f"Link to {plural(kind)}"
    return options


def _varying(kind: str) -> str:
    if kind == "@":
        return "Link to whatever has the id"
    return f"Link to the type in '{kind[1:]}'" if kind[:1] == "@" else f"Link to {plural(kind)}"


def _give(editor: Editor, table: SchemaTable, column: str, choice: str) -> None:
    if choice == Role.LABEL:
        predict(editor, table, column)
    elif choice == OWN_TYPE:
        editor.link(table, column, roles.new_type(editor.schema, table, column))
    elif choice.startswith(LINK):
        editor.link(table, column, choice.removeprefix(LINK))
    elif choice in BECAME:
        role = Role(choice)

        def make() -> Content:
            return editor.with_entry(table, roles.with_role(editor.schema, table, column, role))

        called = "The row's number" if column == ROW else named(column)
        editor.change(f"{called} of {table.title} {BECAME[role]}.", make)
