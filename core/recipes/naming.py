"""The keys of `[data]` that only say what things are called. No model learns from them."""

import copy
from collections.abc import Iterable
from typing import Any

from .recipe import put

OF_THE_DATA = ("name", "class_names")
OF_A_TABLE = ("name", "names", "label_type")

Naming = dict[str, Any]  # as `[data]`, with only those keys


def naming_of(content: dict[str, Any]) -> Naming:
    data = content["data"]
    naming = _only(data, OF_THE_DATA)
    naming["tables"] = [_only(entry, OF_A_TABLE) for entry in data.get("tables", [])]
    return naming


def with_naming(content: dict[str, Any], naming: Naming) -> dict[str, Any]:
    """A copy of a recipe with these names in place of its own."""
    content = copy.deepcopy(content)
    data = content["data"]
    for key in OF_THE_DATA:
        put(data, [key], naming.get(key))
    for entry, own in zip(data.get("tables", []), naming["tables"], strict=False):
        for key in OF_A_TABLE:
            put(entry, [key], own.get(key))
    return content


def without_guesses(naming: Naming, content: dict[str, Any]) -> Naming:
    """A run's recipe spells out what was guessed. This leaves out all that may have been."""
    tables: list[Naming] = []
    for entry, own in zip(content["data"].get("tables", []), naming["tables"], strict=False):
        stated = ["name", "names"] if entry.get("nodes") else []
        stated += ["label_type"] if "label_type" in entry else []
        tables.append(_only(own, stated))
    return _only(naming, ("class_names",)) | {"tables": tables}


def _only(table: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    return {key: table[key] for key in keys if key in table}
