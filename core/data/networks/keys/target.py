"""Starting from the question: a column to predict makes its table the target."""

import copy
from typing import Any

from ....recipes.data import ROW
from ....recipes.recipe import put, recipe_type
from ....tables.files import stem_of
from ....tables.guessing.sheets import type_name
from ....tables.several import name_of
from ....tables.table import Table

Entry = dict[str, Any]
# These are written for one target.
OF_A_TARGET = ("structures", "features_from")


def asking_for(
    draft: dict[str, Any], place: int, column: str, table: Table, target: str | None
) -> dict[str, Any]:
    """A copy of a draft that predicts this column of the table at `place`, or with "" none of it.

    `target` is the type that the draft is about so far.
    """
    draft = copy.deepcopy(draft)
    data = draft["data"]
    entry = data["tables"][place]
    settings_type = recipe_type(draft["model"], "The recipe").settings_type()
    if entry.get("label", "") != column:
        data.pop("class_names", None)
        for key in settings_type.reset_by("target"):
            put(draft, ("settings", key), None)
    if not column:
        _without_label(entry)
        return draft
    _with_label(entry, column)
    if _is_about_its_rows(entry, table):
        _with_a_node_for_each_row(entry, data["tables"])
    if not _has_names(entry.get("label_type"), data["tables"]):
        entry.pop("label_type", None)
    kind = _own_type(entry)
    for other in data["tables"]:
        # One question may be spread over files, such as train.csv and test.csv.
        if (_own_type(other), other.get("label")) != (kind, column):
            _without_label(other)
    for options in data.get("types", {}).values():
        options.pop("labels", None)
    put(draft, ("settings", "target"), kind)
    if kind is None or kind != target:
        settings = draft["settings"]
        for key in OF_A_TARGET:
            settings.pop(key, None)
        split = settings.get("split", {})
        if split.get("test") or split.get("by"):  # these are the other type's ids, or its dates
            del settings["split"]
    return draft


def _subject(entry: Entry) -> str:
    return str(entry.get("subject") or next(iter(entry.get("nodes", {})), ""))


def _own_type(entry: Entry) -> str | None:
    """None if it differs from row to row. The labels then tell the target."""
    kind: str = entry.get("nodes", {}).get(_subject(entry), "@")
    return None if kind.startswith("@") else kind


def _has_names(kind: str | None, entries: list[Entry]) -> bool:
    return any(kind and _own_type(entry) == kind and entry.get("name") for entry in entries)


def _without_label(entry: Entry) -> None:
    entry.pop("label", None)
    entry.pop("label_type", None)


def _with_label(entry: Entry, column: str) -> None:
    """What is predicted must not also be a link, a weight or a feature."""
    if entry.get("label") != column:
        _without_label(entry)
    entry["label"] = column
    put(entry, ["features"], [name for name in entry.get("features", []) if name != column] or None)
    if entry.get("weight") == column:
        del entry["weight"]
    if column == _subject(entry):
        return
    kind = entry.get("nodes", {}).pop(column, "@")
    if not kind.startswith("@"):
        entry["label_type"] = kind
    for key in ("names", "words", "relations"):
        others = {name: value for name, value in entry.get(key, {}).items() if name != column}
        put(entry, [key], others or None)
    if isinstance(entry.get("name"), list):
        parts = [part for part in entry["name"] if not part.startswith(f"{column}.")]
        put(entry, ["name"], parts or None)


def _is_about_its_rows(entry: Entry, table: Table) -> bool:
    """Whether the label is of each link, as a rating is, and not of the subject."""
    subject = _subject(entry)
    label = entry["label"]
    is_of_links = len(entry.get("nodes", {})) > 1 and not entry.get("name")
    if not is_of_links or not table.has(subject) or not table.has(label):
        return False
    if not {subject, label}.isdisjoint(entry.get("separators", {})):
        return False
    is_labelled = table[label] != ""
    return bool(table[label][is_labelled].groupby(table[subject][is_labelled]).nunique().max() > 1)


def _with_a_node_for_each_row(entry: Entry, entries: list[Entry]) -> None:
    file = entry.get("read", {}).get("sheet") or stem_of(name_of(entry["file"]))
    kind = type_name(file) or "row"
    if any(kind in other.get("nodes", {}).values() for other in entries):
        kind += "_row"
    entry["nodes"] = {ROW: kind} | entry["nodes"]
    entry["subject"] = ROW
    entry.pop("relation", None)
    entry.pop("weight", None)
