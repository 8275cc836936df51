"""Reading a draft recipe, and telling whether a stale tab's change still applies to it.

Unlike a written recipe, a draft may hold choices about types that are gone.
Those are passed over, not removed, so they apply again when the type comes back.
"""

import copy
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from ...data.networks.network import Network, with_whole_names
from ...data.networks.prepare import UnknownType
from ...preparation import Prepared, prepare
from ...recipes.data import GraphData
from ...recipes.recipe import Recipe, check_recipe, value_at
from ...wording import quoted

Keys = tuple[str | int, ...]


def prepare_draft(recipe: Recipe) -> Prepared:
    """Prepare a draft for the screens, which write a type as `Airport` rather than `Airp`."""
    prepared = _prepared(recipe)
    network = prepared.data
    data = prepared.recipe.data
    if not isinstance(network, Network) or not isinstance(data, GraphData):
        return prepared
    chosen = [kind for kind, options in data.types.items() if options.letter]
    return replace(prepared, data=with_whole_names(network, chosen))


def _prepared(recipe: Recipe) -> Prepared:
    try:
        return prepare(recipe)
    except UnknownType as problem:
        known = problem.known
        content = recipe.as_dict()
    prepared = prepare(check_recipe(for_types(content, known)).located(recipe.origin))
    idle = [kind for kind in content["data"]["types"] if kind not in known]
    prepared.notes.add(f"No table has {quoted(idle, 'or')} now, so those options do nothing.")
    return prepared


def for_types(draft: dict[str, Any], known: Collection[str]) -> dict[str, Any]:
    """A graph's draft without what it says of other types than these."""
    draft = copy.deepcopy(draft)
    types = draft["data"].get("types", {})
    settings = draft.get("settings", {})
    for kind in set(types) - set(known):
        del types[kind]
    if "target" in settings and settings["target"] not in known:
        for name in ("target", *check_recipe(draft).settings.reset_by("target")):
            settings.pop(name, None)
    return draft


def conflicts(
    shown: dict[str, Any], stored: dict[str, Any], path: Keys, changes: dict[Any, Any]
) -> bool:
    """True if the changes at `path` would reach another table, or overwrite a list unseen."""
    if shown.get("model") != stored.get("model") or table_at(shown, path) != table_at(stored, path):
        return True
    for key, new in changes.items():
        now = value_at(stored, (*path, key))
        if isinstance(now, list | dict) and now not in (value_at(shown, (*path, key)), new):
            return True
    return False


def table_at(draft: dict[str, Any], path: Keys) -> tuple[object, ...]:
    """What identifies the table that the choices at a path are about, as its place does not."""
    data = draft.get("data", {})
    if path[:2] == ("data", "tables") and path[2:]:
        entry = value_at(draft, path[:3], {})
        return entry.get("file"), value_at(entry, ("read", "sheet")), len(data.get("tables", []))
    if path[:2] == ("data", "joins") and path[2:]:
        return data.get("events"), value_at(draft, (*path[:3], "file")), len(data.get("joins", []))
    if path[:1] == ("data",) and "events" in data:
        return data["events"], value_at(data, ("read", "sheet"))
    return ()
