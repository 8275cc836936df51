"""A data set's files: adding and removing them, and what has become of each."""

import copy
import json
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.errors import InputError
from core.recipes.recipe import file_names
from core.tables.files import is_clutter
from core.tables.guessing.recipe import holds_tables
from core.wording import counted, listed, named
from core.workspace.datasets import Dataset, store_dataset
from core.workspace.drafting.corrections import (
    add_files,
    first_guess,
    guess_again,
    read_by_hand,
    remove_file,
)
from core.workspace.drafting.inventory import Fate, fate_of_unused, unused_tables
from core.workspace.drafting.later_batches import (
    Continuation,
    continuation_of,
    keep_both,
    use_as_later,
    use_instead,
)
from core.workspace.drafting.mending import use_file
from core.workspace.uploads import Upload

from ..shared import notices, selection
from ..shared.controls import when_changed
from ..shared.draft import Draft
from ..shared.text import plain, warnings
from ..shared.undoing import undoable

FORMATS = (
    "CSV and other delimited text, Excel, SQLite, Parquet, JSON, RIS, BibTeX, Web of Science and "
    "PubMed text, GraphML, GEXF, XES, RecBole files, NumPy arrays, or a zip of these. A recipe "
    "(.toml) among them is used. Nothing leaves this computer."
)
MOST_NAMED = 5


def uploader(into: Dataset | None) -> None:
    """Store dropped files at once, as a new data set or in an existing one."""
    round_number = st.session_state.setdefault("upload-round", 0)
    as_folder = st.toggle("Choose a whole folder")
    box = f"upload-{into and into.id}-{round_number}"

    def store(dropped: list[UploadedFile]) -> None:
        uploads: list[Upload] = [(file.name, file) for file in dropped]
        if uploads:
            with notices.attempting():
                if into:
                    _add(into, uploads)
                else:
                    _open(store_dataset(uploads))
            st.session_state["upload-round"] += 1

    st.file_uploader(
        "Add or replace files" if into else "Drop all your files here, together",
        accept_multiple_files="directory" if as_folder else True,
        key=box,
        on_change=when_changed(lambda: st.session_state.get(box, []), store),
        help=FORMATS,
    )


def file_list(dataset: Dataset) -> None:
    files = dataset.about.files
    has_draft = bool(dataset.draft())
    for name, fate in _fates(dataset, list(files)).items():
        row = f"{dataset.id}-{name}-{files[name]}"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(plain(f"{named(name, 120)} {fate.said}"), width="stretch")
            if fate.could_be_used:
                st.button(
                    "Use only this file", f"only-{row}", on_click=_guess, args=(dataset, [name])
                )
            elif not has_draft and holds_tables(name):
                st.button(
                    "Say how to read it", f"how-{row}", on_click=_by_hand, args=(dataset, name)
                )
            shown = dataset, name, files[name]
            st.button("Remove", f"remove-{row}", type="tertiary", on_click=_remove, args=shown)


def guess_again_button(dataset: Dataset) -> None:
    about = "Replaces your choices and the title with a new guess from all the files."
    st.button("Guess again", f"guess-{dataset.id}", about, on_click=_guess, args=(dataset, None))


def warn_of_unused_files(draft: Draft) -> None:
    dataset = draft.dataset
    shown = copy.deepcopy(draft.whole)
    unused = unused_tables(dataset)
    for name in unused[:MOST_NAMED]:
        newer = _continuation(json.dumps([dataset.about.files, shown.get("data")]), name, draft)
        if newer:
            unused.remove(name)
            _ask_add_or_replace(draft, shown, newer)
    if not unused:
        return
    hashes = dataset.about.files
    warnings(
        [f"The model learns from {_some(file_names(shown))}, and not from {_some(unused, 'or')}."]
    )
    with st.container(horizontal=True):
        for name in unused[:MOST_NAMED]:
            key = f"{dataset.id}-{name}-{hashes.get(name)}"
            called = plain(named(name))
            use = f"{named(name)} is now used too.", use_file, dataset, shown, name
            st.button(f"Use {called} too", f"use-{key}", on_click=draft.undoably, args=use)
            if name in hashes:
                removal = dataset, name, hashes[name]
                st.button(f"Remove {called}", f"unused-{key}", on_click=_remove, args=removal)


def _ask_add_or_replace(draft: Draft, shown: dict[str, Any], newer: Continuation) -> None:
    dataset = draft.dataset
    digest = dataset.about.files.get(newer.name)
    name = named(newer.name)
    first = _some(newer.first_files)
    older = first
    if newer.later_files:
        older += f" and {counted(len(newer.later_files), 'later file')}"
    warnings(
        [
            f"{name} looks like more of {first}, and is not used yet. Does it add to that data, "
            f"or replace {older}? Your choices and rules stay either way."
        ]
    )
    key = f"{dataset.id}-{newer.name}-{digest}"
    add = f"{name} is now used too.", use_as_later, dataset, shown, newer.name
    swap = f"{name} has replaced {older}.", use_instead, dataset, shown, newer
    with st.container(horizontal=True):
        st.button(f"Use {plain(name)} too", f"use-{key}", on_click=draft.undoably, args=add)
        st.button(f"Replace {plain(older)}", f"replace-{key}", on_click=draft.undoably, args=swap)
        if digest:
            removal = dataset, newer.name, digest
            st.button(f"Remove {plain(name)}", f"unused-{key}", on_click=_remove, args=removal)


@st.cache_resource(max_entries=20, show_spinner="Comparing the files")
def _continuation(identity: str, name: str, _draft: Draft) -> Continuation | None:
    with suppress(InputError):  # the screen says why the files in use cannot be read
        return continuation_of(_draft.dataset, _draft.prepared(), name)
    return None


def _open(dataset: Dataset) -> None:
    selection.choose_dataset(dataset)
    notices.dismiss()
    if dataset.draft():
        notices.tell(
            f"These files are stored already, as {named(dataset.label, 200)}. It is now open, "
            "with the choices that were made for it."
        )


def _add(dataset: Dataset, uploads: list[Upload]) -> None:
    before = dataset.about.files
    said: list[str] = []
    with undoable(dataset, said):
        added = add_files(dataset, uploads)
        if not dataset.draft():
            with suppress(InputError):  # the screen says why
                first_guess(dataset)
        for name, fate in _fates(dataset, added[:MOST_NAMED]).items():
            how = "was replaced" if name in before else "was added"
            if before.get(name) == dataset.about.files[name]:
                how = "has not changed"
            said.append(f"{named(name)} {how}. It {fate.said}")
        rest = added[MOST_NAMED:]
        if rest:
            said.append(f"The list of files has {counted(len(rest), 'more new file')}.")
        hidden = {name for name, _ in uploads if is_clutter(name)}
        if hidden:
            said.append(f"Hidden files are left out: {_some(sorted(hidden))}.")
        after = dataset.about.files
        replaced = [
            (name, before[name], after[name])
            for name in dataset.used_files(dataset.draft())
            if before.get(name, after[name]) != after[name] and holds_tables(name)
        ]
        if replaced:
            said.append("If this is more data, and not a newer export, keep both.")
        notices.tell(*said)  # also if nothing has changed, and there is nothing to undo
    if replaced:
        notices.offer_instead(notices.Action("Keep both", partial(_keep_both, dataset, replaced)))


def _keep_both(dataset: Dataset, replaced: list[tuple[str, str, str]]) -> None:
    said: list[str] = []
    with undoable(dataset, said):
        for name, earlier, later in replaced:
            kept_as = keep_both(dataset, name, earlier, later)
            said.append(f"The earlier {named(name)} is back, and {named(kept_as)} adds to it.")


def _by_hand(dataset: Dataset, name: str) -> None:
    with notices.attempting():
        read_by_hand(dataset, name)


def _remove(dataset: Dataset, name: str, digest: str) -> None:
    said = [f"{named(name)} was removed."]
    with notices.attempting(), undoable(dataset, said):
        if not remove_file(dataset, name, digest):
            said.append(
                "Your choices and settings were about it. They return if it is added again."
            )
        used = file_names(dataset.draft())
        if used:
            said.append(f"The model learns from {_some(used)}.")


def _guess(dataset: Dataset, names: list[str] | None) -> None:
    said = ["Your choices were replaced with a new guess."]
    with notices.attempting(), undoable(dataset, said):
        notices.tell("A new guess gives the choices that you have.")
        guess_again(dataset, names)
        said.append(f"The model learns from {_some(file_names(dataset.draft()))}.")
        selection.choose_dataset(dataset)


def _some(names: list[str], joiner: str = "and") -> str:
    rest = [f"{len(names) - MOST_NAMED:,} more"] * (len(names) > MOST_NAMED)
    return listed([*map(named, names[:MOST_NAMED]), *rest], joiner)


def _fates(dataset: Dataset, names: list[str]) -> dict[str, Fate]:
    used = dataset.used_files(dataset.draft())
    hashes = dataset.about.files
    return {
        name: _fate_of_used(dataset, name)
        if name in used
        else _fate_of_unused(name, hashes[name], dataset)
        for name in names
    }


def _fate_of_used(dataset: Dataset, name: str) -> Fate:
    try:
        Draft.of(dataset).prepared()
    except InputError as problem:
        if problem.where.startswith(name):
            return Fate(f"is in use, but cannot be read as it is. {problem.what}")
    return Fate("is in use.")


@st.cache_resource(max_entries=1000, show_spinner=False)
def _fate_of_unused(name: str, digest: str, _dataset: Dataset) -> Fate:
    return fate_of_unused(_dataset, name)
