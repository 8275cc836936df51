"""A draft with its schema, what is open in it, and the changes that pointing makes."""

import copy
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import streamlit as st

from core.data.networks.network import Network
from core.data.networks.schema import roles
from core.data.networks.schema.measuring import measure_schema, shares_by_type
from core.data.networks.schema.parts import Entry, Schema, SchemaLink, SchemaTable
from core.errors import InputError
from core.preparation import Prepared
from core.recipes.recipe import put
from core.tables.guessing.columns import describe_columns
from core.tables.table import Table
from core.wording import named, plural
from core.workspace.datasets import Dataset
from core.workspace.drafting.corrections import leave_out
from core.workspace.drafting.mending import check_is_as_shown

from ...shared import notices
from ...shared.draft import Draft
from .. import table_form

Content = dict[str, Any]  # of a whole recipe


@dataclass(frozen=True)
class Editor:
    draft: Draft
    schema: Schema
    network: Network | None  # None while the draft has a mistake
    target: str | None

    @classmethod
    def of(cls, draft: Draft, prepared: Prepared | None) -> Self:
        entries: list[Entry] = draft.at("data").get("tables", [])
        if prepared and not all(entry.get("nodes") for entry in entries):
            guessed = prepared.recipe.as_dict()["data"]["tables"]
            pairs = zip(entries, guessed, strict=False)
            entries = [own if own.get("nodes") else guess for own, guess in pairs]
        types = draft.at("data").get("types", {})
        identity = json.dumps([draft.dataset.about.files, entries, types], default=str)
        schema = _measured(identity, draft.dataset, copy.deepcopy(entries), types)
        if prepared and isinstance(prepared.data, Network):
            return cls(draft, schema, prepared.data, prepared.summary()["target"])
        return cls(draft, schema, None, None)

    @property
    def sizes(self) -> dict[str, int]:
        nodes = self.network.nodes if self.network else {}
        return {kind: len(table) for kind, table in nodes.items()}

    def state(self, name: str) -> str:
        return f"schema-{name}-{self.draft.dataset.id}"

    @property
    def opened(self) -> str:
        """The key of the table, type or link that the panel shows, if that is still there."""
        key: str = st.session_state.get(self.state("open"), "")
        is_there = key in self.schema.tables or key in self.schema.types or self.schema.link(key)
        return key if is_there else ""

    @property
    def pointing(self) -> tuple[SchemaTable, str] | None:
        """The column that waits for a table to be linked to."""
        key, column = st.session_state.get(self.state("pointing")) or ("", "")
        table = self.schema.tables.get(key)
        return (table, column) if table and column in table.examples else None

    def open(self, key: str = "") -> None:
        st.session_state[self.state("open")] = key
        st.session_state[self.state("pointing")] = None

    def point(self, table: SchemaTable, column: str) -> None:
        self.open(table.key)
        st.session_state[self.state("pointing")] = table.key, column

    def entry(self, table: SchemaTable) -> Draft:
        return self.draft.at("data", "tables", table.place)

    def first_rows(self, table: SchemaTable) -> Table:
        entry = self.entry(table)
        return table_form.with_new_columns(entry, entry.table("file"))

    def with_entry(self, table: SchemaTable, entry: Entry) -> Content:
        content = copy.deepcopy(self.draft.whole)
        put(content, ("data", "tables", table.place), copy.deepcopy(entry))
        return content

    def store(self, content: Content) -> None:
        """Nothing is stored if another tab has changed the same part meanwhile."""
        parts = (key for key in ("data", "settings") if content.get(key) != self.draft.get(key))
        changes = {key: content.get(key) or None for key in parts}
        if changes:
            self.draft.update(changes)

    def change(self, said: str, make: Callable[[], Content]) -> None:
        self.draft.undoably(said, lambda: self.store(make()))

    def shares(self, table: SchemaTable, column: str) -> dict[str, float]:
        """By type, how much of the column would match."""
        entry = roles.linked(table, column, "any", self._separator(table, column))
        types = self.draft.at("data").get("types", {})
        return shares_by_type(self.draft.dataset.files, entry, column, self.schema, types)

    def link(self, table: SchemaTable, column: str, kind: str) -> None:
        def make() -> Content:
            entry = roles.linked(table, column, kind, self._separator(table, column))
            return self.with_entry(table, entry)

        does = "is linked to the" if kind in self.schema.ids else "makes"
        things = "rows with its ids" if kind.startswith("@") else plural(kind)
        self.open(table.key)
        self.change(f"{named(column)} of {table.title} now {does} {things}.", make)

    def link_to(self, table: SchemaTable, column: str, key: str) -> None:
        kind = self.schema.kind_of(key)
        if kind:
            self.link(table, column, kind)
        else:
            notices.tell(
                f"{named(self.schema.title_of(key))} has no key, so nothing can refer to its rows. "
                "Choose another table, or first give it a key."
            )

    def remove(self, link: SchemaLink) -> None:
        table = self.schema.tables[link.table]

        def make() -> Content:
            return self.with_entry(table, roles.unlinked(self.schema, link))

        self.open(table.key)
        self.change(f"{named(link.column)} of {table.title} is no longer linked.", make)

    def rename(self, old: str, new: str) -> None:
        """In every table, also in those that are left out, so that the links stay."""

        def change() -> None:
            if not new or new.startswith("@"):
                what = "A type needs a name, which does not start with @."
                raise InputError(named(new), what, "Give a word such as author or film.")
            dataset = self.draft.dataset
            check_is_as_shown(dataset, self.draft.whole)
            content = copy.deepcopy(self.draft.whole)
            content["data"]["tables"] = [
                roles.with_renamed_type(table.entry, old, new)
                for table in self.schema.tables.values()
            ]
            self.store(content)
            with dataset.amending() as about:
                for name, entry in about.left_out.items():
                    about.left_out[name] = roles.with_renamed_type(entry, old, new)

        self.draft.undoably(f"The {plural(old)} are now {plural(new)}.", change)

    def leave_out(self, table: SchemaTable) -> None:
        entry = self.draft.at("data", "tables").get(table.place)
        kinds = [kind for kind, home in self.schema.homes.items() if home == table.key]

        def change() -> None:
            dataset = self.draft.dataset
            check_is_as_shown(dataset, self.draft.whole)
            entries = self.draft.at("data").get("tables")
            if self.network:  # else an entry may be too wrong to tell
                entries = roles.without_names_from(entries, kinds, table.place)
                self.draft.at("data").update({"tables": entries})
            leave_out(dataset, entry)

        self.open()
        self.draft.undoably(f"{named(table.title)} is left out, and keeps its choices.", change)

    def _separator(self, table: SchemaTable, column: str) -> str | None:
        rows = self.first_rows(table)
        if not rows.has(column) or column in table.entry.get("nodes", {}):
            return None
        described = describe_columns(rows.with_cells(rows.cells[[column]]))
        return next((one.separator for one in described), None)


@st.cache_resource(max_entries=4, show_spinner="Comparing the tables")
def _measured(
    identity: str, _dataset: Dataset, _entries: list[Entry], _types: dict[str, Entry]
) -> Schema:
    return measure_schema(_dataset.files, _entries, _types)
