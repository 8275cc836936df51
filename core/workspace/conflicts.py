"""Whether a change made in a stale tab can still be applied to a draft."""

from typing import Any

from ..recipes.recipe import value_at

Keys = tuple[str | int, ...]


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
    if path[:1] == ("data",) and "events" in data:
        return data["events"], value_at(data, ("read", "sheet"))
    return ()
