"""Controls that edit a data set's recipe. The stored file is the only state, so nothing is lost."""

import copy
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from core.data.kinds import NETWORK, DataKind
from core.data.networks.network import Network
from core.errors import InputError
from core.models.registry import MODELS
from core.preparation import Prepared, define_problem
from core.recipes.data import Files, ReadOptions
from core.recipes.recipe import RECIPES, Recipe, check_recipe, put, value_at
from core.recipes.settings import Invalidates, Settings
from core.tables.notes import Notes
from core.tables.remembering import read_once
from core.tables.several import read_files
from core.tables.table import Table
from core.wording import distinct
from core.workspace.datasets import Dataset
from core.workspace.drafting.corrections import follow_renamed_type
from core.workspace.drafting.drafts import conflicts, for_types, prepare_draft, table_at

from . import controls, notices, selection
from .deleting import say_missing
from .text import dead_end
from .undoing import undoable

Key = str | int
SHOWN_ROWS = 20_000


@dataclass(frozen=True)
class Draft:
    """One table of the recipe, such as `data.tables[2]`."""

    source: Dataset | None  # without one, changes go into `whole` and nowhere else
    whole: dict[str, Any]
    path: tuple[Key, ...] = ()
    scope: str = ""  # keeps its controls apart from another draft's

    @classmethod
    def of(cls, dataset: Dataset) -> "Draft":
        whole = dataset.draft()
        return cls(dataset, whole, scope=f"{dataset.id}-{whole.get('model')}")

    @property
    def dataset(self) -> Dataset:
        assert self.source is not None
        return self.source

    @property
    def data_kind(self) -> DataKind:
        return MODELS[self.whole["model"]].data

    @property
    def settings_type(self) -> type[Settings]:
        return RECIPES[self.whole["model"]].settings_type()

    def at(self, *keys: Key) -> "Draft":
        return replace(self, path=(*self.path, *keys))

    def get(self, key: Key, default: Any = None) -> Any:
        return value_at(self.whole, (*self.path, key), default)

    def update(self, changes: dict[Any, Any]) -> None:
        """`None` removes a key."""
        self._change(lambda stored: changes, overwritten=changes)

    def edit_list(self, key: Key, edit: Callable[[list[Any]], list[Any]]) -> None:
        """Edits the list as it is stored by now, so that no other click or tab is undone."""
        self._change(lambda stored: {key: edit(stored.get(key, [])) or None}, overwritten={})

    def add_to(self, key: Key, value: Any) -> None:
        self.edit_list(key, lambda values: values if value in values else [*values, value])

    def remove_from(self, key: Key, value: Any) -> None:
        self.edit_list(key, lambda values: [other for other in values if other != value])

    def undoably(self, sentence: str, change: Callable[..., None], *arguments: Any) -> None:
        """A callback that makes a change, says so, and offers Undo."""
        if self.source is None:
            before = copy.deepcopy(self.whole)
            change(*arguments)
            notices.tell(sentence, undo=lambda: self.whole.update(before))
            return
        with notices.attempting(), undoable(self.source, [sentence]):
            change(*arguments)

    def key(self, name: Key) -> str:
        return ".".join(map(str, (self.scope, *table_at(self.whole, self.path), *self.path, name)))

    def _change(
        self, make: Callable[["Draft"], dict[Any, Any]], overwritten: dict[Any, Any]
    ) -> None:
        with notices.attempting():
            stored = replace(self, whole=self.source.draft()) if self.source else self
            if conflicts(self.whole, stored.whole, self.path, overwritten):
                what = "These choices were changed in another tab, so yours was not applied."
                raise InputError(self.dataset.title, what, "They are now shown as they are.")
            before = copy.deepcopy(stored.whole)
            for key, value in make(stored).items():
                for content in (stored.whole, self.whole):
                    put(content, (*self.path, key), copy.deepcopy(value))
            if self.source:
                follow_renamed_type(before, stored.whole, self._letters)
                self.source.save(stored.whole)
            notices.dismiss()

    def _letters(self) -> dict[str, str]:
        """Each type's letter, as the draft is stored."""
        with suppress(InputError):
            network = self.prepared().data
            if isinstance(network, Network):
                return network.letters
        return {}

    def control(
        self, name: Key, shown: Any, changes: Callable[[Any], dict[Any, Any]] | None = None
    ) -> dict[str, Any]:
        """Arguments for a widget that shows a value, and stores `changes` of the new one."""

        def store(value: Any) -> None:
            self.store(name, changes(value) if changes else {name: None if value == "" else value})

        return controls.control(self.key(name), shown, store)

    def store(self, name: Key, wanted: dict[Any, Any]) -> None:
        """The changes that follow from a choice. If they reset others, Undo is offered."""
        removed = [key for key in wanted if key != name and wanted[key] is None]
        if any(self.get(key) for key in removed):
            self.undoably("The choices that depended on this one were reset.", self.update, wanted)
        else:
            self.update(wanted)

    def with_resets(self, name: str) -> Callable[[Any], dict[Any, Any]]:
        """The changes that a new value of this setting makes."""
        resets = dict.fromkeys(self.settings_type.reset_by(name))
        return lambda value: {name: value} | resets

    def exact_choice(
        self, name: str, label: str, options: dict[Any, str], default: Any = None, **more: Any
    ) -> None:
        """For a key where "" means none, while leaving it out means a guess."""
        self.choice(name, label, options, default, lambda value: {name: value}, **more)

    def choice(
        self,
        name: str,
        label: str,
        options: Sequence[Any] | dict[Any, str],
        default: Any = None,
        changes: Callable[[Any], dict[Any, Any]] | None = None,
        **more: Any,
    ) -> Any:
        """A select box. `options` may map each value to what it is called."""
        value = self.get(name, default)
        called = dict(options) if isinstance(options, dict) else {one: str(one) for one in options}
        if value is not None:
            called.setdefault(value, str(value))
        called = distinct(called)
        control = self.control(name, value, changes)
        st.selectbox(
            label, list(called), format_func=lambda one: called.get(one, one), **control, **more
        )
        return value

    def choices(
        self,
        name: str,
        label: str,
        options: Sequence[str],
        shown: list[str] | None = None,
        changes: Callable[[Any], dict[Any, Any]] | None = None,
        **more: Any,
    ) -> None:
        shown = list(self.get(name, [])) if shown is None else shown
        control = self.control(name, shown, changes or (lambda values: {name: values or None}))
        st.multiselect(
            label,
            list(dict.fromkeys([*options, *shown])),
            **control,
            select_all=False,
            wrap=True,
            **more,
        )

    def prepared(self) -> Prepared:
        """The data as the recipe reads it, cached until something that affects it changes."""
        recipe = self.dataset.recipe()
        settings = recipe.settings.invalidating(Invalidates.DATA)
        read = recipe.model, recipe.as_dict()["data"]
        identity = json.dumps([self.dataset.about.files, read, settings])
        found = _prepared(identity, recipe, self.dataset)
        if isinstance(found, InputError):
            raise found
        if isinstance(found.data, Network):
            content = for_types(recipe.as_dict(), found.data.nodes)
            recipe = check_recipe(content).located(recipe.origin)
        changes = {"settings": recipe.settings, "title": recipe.title}
        return replace(found, recipe=found.recipe.model_copy(update=changes).located(recipe.origin))

    def checked(self, prepared: Prepared) -> tuple[Notes, InputError | None]:
        """The warnings that a run would have, and why it could not start, if so."""
        recipe = prepared.recipe
        settings = recipe.settings
        relevant = settings.invalidating(Invalidates.WARNINGS)
        identity = [self.dataset.about.files, recipe.model, recipe.as_dict()["data"], relevant]
        # The settings form speaks for the other settings.
        given = settings.model_dump(include=set(relevant), exclude_unset=True)
        return _checked(json.dumps(identity), prepared.with_settings(given))

    def table(self, file_key: str, read_key: str = "read") -> Table:
        """The first rows of the table that one of these keys names."""
        options = json.dumps(self.get(read_key, {}))
        return _first_rows(self.dataset.about.files, self.get(file_key), options, self)


def current_draft() -> Draft:
    """Without a data set, the screen ends here."""
    dataset = selection.current_dataset()
    wanted = selection.missing_dataset()
    if wanted:
        say_missing("data set", wanted)
        dead_end("Choose other data, or upload tables.", "Go to Data", "data")
    if dataset is None or not dataset.draft():
        dead_end("There is no data yet. Upload tables, or pick a sample.", "Go to Data", "data")
    return Draft.of(dataset)


@st.cache_resource(max_entries=2, show_spinner="Reading the files")
def _prepared(identity: str, _recipe: Recipe, _dataset: Dataset) -> Prepared | InputError:
    files = _dataset.files.values()
    try:
        return prepare_draft(_recipe)
    except InputError as problem:
        if not all(path.exists() for path in files):
            raise  # and so is not remembered, since the file may be uploaded again
        return problem


@st.cache_resource(max_entries=8, show_spinner="Checking the data")
def _checked(identity: str, _prepared: Prepared) -> tuple[Notes, InputError | None]:
    notes = _prepared.notes.copy()
    try:
        define_problem(_prepared, notes)
    except InputError as problem:
        return notes, problem
    return notes, None


@st.cache_resource(max_entries=32, show_spinner="Reading the table")
def _first_rows(files: dict[str, str], name: Files, options: str, _draft: Draft) -> Table:
    read = read_once if _draft.data_kind is NETWORK else read_files
    table = read(_draft.dataset.files, name, ReadOptions.model_validate_json(options), Notes())
    return table.with_cells(table.cells.head(SHOWN_ROWS).copy())
