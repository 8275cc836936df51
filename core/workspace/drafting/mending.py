"""Applying the fix that a warning or a question offers to a data set's draft."""

import copy
from itertools import product
from typing import Any

from ...errors import InputError
from ...fixes import Edit, Fix
from ...recipes.data import each_file
from ...recipes.recipe import put, value_at
from ...tables.guessing.recipe import guess_recipe
from ...tables.notes import Notes
from ...tables.read import Address
from ..datasets import Dataset
from .inventory import newer_databases
from .joined_tables import join_for


def apply_fix(dataset: Dataset, shown: dict[str, Any], fix: Fix) -> None:
    """`shown` is the draft that the fix was offered for. A second click does nothing."""
    draft = mended(shown, fix)
    if dataset.draft() != draft:
        check_is_as_shown(dataset, shown)
        dataset.save(draft)


def mended(content: dict[str, Any], fix: Fix) -> dict[str, Any]:
    content = copy.deepcopy(content)
    for edit in fix.edits:
        _apply(content, edit)
    return content


def use_file(dataset: Dataset, shown: dict[str, Any], name: str) -> None:
    """Give an unused file the role that a guess from it and the files in use would."""
    check_is_as_shown(dataset, shown)
    data = shown["data"]
    used = [file for entry in data.get("tables", []) for file in each_file(entry["file"])]
    used += [file for key in ("events", "items") if key in data for file in each_file(data[key])]
    used += [file for join in data.get("joins", []) for file in each_file(join["file"])]
    if name in newer_databases(dataset):
        dataset.save(shown | {"data": data | {"later": [*data.get("later", []), {"files": name}]}})
        return
    members = [file for file in dict.fromkeys(used) if "*" not in file]
    guessed = guess_recipe(dataset.files, [*members, name], Notes(), shown["model"])["data"]
    changes: dict[str, Any]
    if "tables" in data:
        added = [entry for entry in guessed["tables"] if name in each_file(entry["file"])]
        added = [_with_types(entry, guessed["tables"], data["tables"]) for entry in added]
        changes = {"tables": _with_tables(data["tables"], added, name)} if added else {}
    elif name in each_file(guessed["events"]) and isinstance(guessed["events"], list):
        changes = {"events": [*each_file(data["events"]), name]}
    elif guessed.get("items") == name and "items" not in data:
        changes = {
            key: guessed[key] for key in ("items", "items_read", "item_id") if key in guessed
        }
    else:
        changes = _as_items_or_a_join(data, join_for(dataset, data, Address(name)))
    if not changes:
        what = "No role was found for it beside the files in use."
        raise InputError(name, what, "Choose it on Data, or use only this file.")
    dataset.save(shown | {"data": data | changes})


def _as_items_or_a_join(data: dict[str, Any], join: dict[str, Any]) -> dict[str, Any]:
    """The guess knows nothing of an item column that was chosen by hand."""
    if "items" not in data and (join["to"], join["on"]) == ("events", data.get("item")):
        return {"items": join["file"], "item_id": join["key"]}
    return {"joins": [*data.get("joins", []), join]}


def _with_types(
    added: dict[str, Any], guessed: list[dict[str, Any]], entries: list[dict[str, Any]]
) -> dict[str, Any]:
    """A newly guessed entry, with its types renamed to what the draft already calls them."""
    names = {
        kind: entry["nodes"][column]
        for one, entry in product(guessed, entries)
        if each_file(entry["file"])[0] in each_file(one["file"])
        and (one.get("read"), one.get("where")) == (entry.get("read"), entry.get("where"))
        for column, kind in one["nodes"].items()
        if not (kind + entry.get("nodes", {}).get(column, "@")).count("@")
    }
    return added | {
        "nodes": {column: names.get(kind, kind) for column, kind in added["nodes"].items()}
    }


def _with_tables(
    entries: list[dict[str, Any]], added: list[dict[str, Any]], name: str
) -> list[dict[str, Any]]:
    """The entries with the added ones. A further part of a table joins that table's entry."""
    parts = {file for entry in added for file in each_file(entry["file"])} - {name}
    if not parts:
        return [*entries, *added]
    return [
        entry | {"file": [*files, name]} if parts & set(files) else entry
        for entry, files in ((entry, each_file(entry["file"])) for entry in entries)
    ]


def check_is_as_shown(dataset: Dataset, shown: dict[str, Any]) -> None:
    if dataset.draft() != shown:
        what = "The choices have changed since this was offered, so it was not applied."
        raise InputError(dataset.title, what, "They are now shown as they are.")


def _apply(draft: dict[str, Any], edit: Edit) -> None:
    value = edit.value
    before = value_at(draft, edit.path)
    if edit.how != "set":
        others = [one for one in before or [] if not _is_same(one, value)]
        value = [*others, value] if edit.how == "add" else others or None
    if value is not None or before is not None:
        put(draft, edit.path, value)


def _is_same(one: Any, other: Any) -> bool:
    """A recipe may have a number or a date where the checked recipe has its text."""
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_is_same, one, other))
    return str(one) == str(other)
