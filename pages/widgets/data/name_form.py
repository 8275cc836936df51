"""What names the rows of a network's table: its own columns, or those of linked tables."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import streamlit as st

from core.data.networks.naming.rows import linked_parts
from core.errors import InputError
from core.recipes.data import GraphTable, name_parts
from core.recipes.recipe import NetworkRecipe
from core.tables import rules
from core.tables.guessing.row_names import propose_name
from core.tables.notes import Notes
from core.tables.table import Table
from core.wording import listed

from ..shared.draft import Draft
from ..shared.text import plain
from . import table_form


def name_form(entry: Draft, table: Table) -> None:
    place = int(entry.path[-1])
    linked: list[str] = []
    proposed: list[str] = []
    with suppress(InputError):  # the top of the screen says what is wrong
        recipe = entry.dataset.recipe()
        if isinstance(recipe, NetworkRecipe) and recipe.data.tables[place:]:
            entries = recipe.data.tables
            tables = list(_tables_of_nodes(entry, entries, place))
            linked = list(dict.fromkeys(linked_parts(entries[place], tables)))
            stated = [(one.model_dump(exclude_defaults=True), cells) for one, cells in tables]
            proposed = propose_name(entries[place].model_dump(exclude_defaults=True), table, stated)
    shown = name_parts(entry.get("name"))
    table_form.name_choice(entry, "Which columns name it?", shown, table.columns, linked=linked)
    if proposed:
        st.button(
            "Propose a name",
            entry.key(f"name-by-{proposed}"),
            help=plain(f"Made of {listed(proposed)}."),
            type="tertiary",
            icon=":material/lightbulb:",
            on_click=entry.update,
            args=({"name": proposed},),
        )


def _tables_of_nodes(
    draft: Draft, entries: list[GraphTable], place: int
) -> Iterator[tuple[GraphTable, Table]]:
    """The first rows of the tables with a row for each node, up to two keys from this one."""
    kinds = set(entries[place].nodes.values())
    near = [one for one in entries if one.nodes.get(one.subject_column) in kinds]
    kinds |= {kind for one in near for kind in one.nodes.values()}
    for number, entry in enumerate(entries):
        subject = entry.subject_column
        if entry.nodes.get(subject) in kinds:
            table = replace(draft, path=("data", "tables", number)).table("file")
            if table.has(subject) and table[subject].is_unique:
                yield (
                    entry,
                    rules.with_new_columns(table, entry, Notes()) if entry.derive else table,
                )
