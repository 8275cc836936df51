"""The changes to a data set's draft that reach further than one key. Each can be undone."""

import copy
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, Self

import tomli_w

from ...data.networks.schema.parts import address_of
from ...errors import InputError
from ...models.registry import alternatives
from ...recipes.data import ABOUT_THE_ITEMS, each_file
from ...recipes.recipe import (
    MAX_RECIPE_BYTES,
    check_recipe,
    file_keys,
    file_names,
    parse_toml,
    put,
    recipe_type,
    settings_for,
    usual_model,
)
from ...recipes.settings import Role
from ...tables.files import read_bytes, suffix_of
from ...tables.guessing.recipe import guess_recipe
from ...tables.notes import Notes
from ...wording import distinct
from ..datasets import About, Dataset, is_within, title_for
from ..storage import workspace
from ..uploads import Upload


@dataclass(frozen=True)
class Snapshot:
    about: About
    draft: dict[str, Any]

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        return cls(dataset.about, dataset.draft())


def undo(dataset: Dataset, before: Snapshot, after: Snapshot) -> None:
    with dataset.amending() as about:
        if Snapshot.of(dataset) not in (before, after):
            raise InputError("Undo", "The data set has been changed again since, so it stays.")
        if not all((workspace("uploads") / one).exists() for one in before.about.files.values()):
            raise InputError("Undo", "The earlier file went when the trash was emptied.")
        vars(about).update(vars(before.about))
        dataset.save(before.draft)


def first_guess(dataset: Dataset) -> None:
    """Take the recipe that came with the files, or else guess one."""
    if not _take_own_recipe(dataset, dataset.members()):
        guess_again(dataset)


def guess_again(dataset: Dataset, names: list[str] | None = None) -> None:
    """The model, the columns and the title, from these files or from all."""
    draft = _guessed(dataset, names)
    dataset.save({"title": title_for(dataset.used_files(draft))} | draft)
    with dataset.amending() as about:
        about.set_aside = {}
        about.left_out = {}


def switch_model(dataset: Dataset, model: str) -> None:
    """Read the files for another model. The choices made for this one are kept.

    Two models of one kind of data share how the files are read, and two of one task also share
    the settings that both have.
    """
    draft = dataset.draft()
    former = draft.get("model", model)
    if draft and former == model:
        return
    other = parse_toml(dataset.about.set_aside.get(model, "").encode(), dataset.title)
    kinds = {recipe_type(one, dataset.title).data_kind for one in (model, former)}
    if draft and len(kinds) == 1:
        settings = other.get("settings", {})
        if model in alternatives(former):
            shared = settings_for(former, settings)
            own = {key: value for key, value in settings.items() if key not in shared}
            settings = own | settings_for(model, draft.get("settings", {}))
        other = draft | {"model": model, "settings": settings}
    elif not other or not _has_its_files(dataset, other):
        other = _guessed(dataset, None, model)
    dataset.save(other | {"title": dataset.title})
    if draft:
        with dataset.amending() as about:
            about.set_aside.pop(former, None)  # the latest stands last
            about.set_aside[former] = tomli_w.dumps(draft)


def switch_task(dataset: Dataset, usual: str) -> None:
    """To the model that was last used for the task of this one, or else to this one."""
    used = [model for model in dataset.about.set_aside if model in alternatives(usual)]
    switch_model(dataset, used[-1] if used else usual)


def add_files(dataset: Dataset, uploads: list[Upload]) -> list[str]:
    """Store uploads, and return their names. A recipe among them becomes the draft."""
    added = dataset.add(uploads)
    for name in added:
        _take_back_removal(dataset, name)
    with suppress(InputError):  # the list of files says what is wrong with it
        _take_own_recipe(dataset, added)
    return added


def remove_file(dataset: Dataset, name: str, digest: str) -> bool:
    """Remove a file. Returns whether the other choices stayed: they do if files are left."""
    before = dataset.draft()
    title = dataset.title
    is_own_title = title != title_for(dataset.used_files(before))
    dataset.remove(name, digest)
    rest = without_file(before, name)
    dataset.save(rest)
    if not rest:
        with suppress(InputError):  # the screen says so, and asks for files
            first_guess(dataset)
            if is_own_title and before:
                dataset.save(dataset.draft() | {"title": title})
    if before and dataset.draft() != before:
        with dataset.amending() as about:
            about.removals[name] = tomli_w.dumps(before), tomli_w.dumps(dataset.draft())
    return bool(rest) or not before


def read_by_hand(dataset: Dataset, name: str) -> None:
    """A draft for a file that no guess could read, so that the form can say how."""
    content = {"model": usual_model("histories"), "data": {"events": name}}
    dataset.save({"title": dataset.title} | content)


def leave_out(dataset: Dataset, entry: dict[str, Any]) -> None:
    """Take a table out of the draft. Its choices are kept in `left_out`, in case it returns."""
    draft = dataset.draft()
    tables = draft.get("data", {}).get("tables", [])
    if entry in tables and len(tables) > 1:
        # A file may be read several times, once for each type or relation.
        names = distinct(dict(enumerate([*tables_left_out(dataset), str(address_of(entry))])))
        with dataset.amending() as about:
            about.left_out[names[len(names) - 1]] = entry
        tables.remove(entry)
        dataset.save(draft)


def tables_left_out(dataset: Dataset) -> dict[str, dict[str, Any]]:
    """By what each is called, its entry."""
    tables = dataset.draft().get("data", {}).get("tables", [])
    in_use = [(address_of(entry), entry.get("where")) for entry in tables]
    return {
        name: entry
        for name, entry in dataset.about.left_out.items()
        if tables and _has_its_files(dataset, {"data": {"tables": [entry]}})
        if (address_of(entry), entry.get("where")) not in in_use
    }


def bring_back(dataset: Dataset, name: str) -> None:
    """A table that was left out returns with its choices. A second click does nothing."""
    entry = tables_left_out(dataset).get(name)
    if entry:
        draft = dataset.draft()
        draft["data"]["tables"].append(entry)
        dataset.save(draft)
        with dataset.amending() as about:
            del about.left_out[name]


def follow_renamed_type(
    before: dict[str, Any], after: dict[str, Any], letters: Callable[[], dict[str, str]]
) -> None:
    """If a change of the draft renamed one type, move its options to the new name."""
    gone = _types(before) - _types(after)
    new = _types(after) - _types(before)
    if len(gone) != 1 or len(new) != 1 or file_names(before) != file_names(after):
        return
    (old_name,) = gone
    (new_name,) = new
    settings = after.get("settings", {})
    options = after["data"].get("types", {}).pop(old_name, {})
    has_structures = settings.get("structures") or settings.get("features_from")
    letter = letters().get(old_name) if has_structures else None
    if letter:
        options.setdefault("letter", letter)  # the structures are written with this letter
    if options:
        put(after, ("data", "types", new_name), options)
    settings_type = recipe_type(after["model"], "The recipe").settings_type()
    for key in settings_type.marked(Role.NODE_TYPE):
        if settings.get(key) == old_name:
            settings[key] = new_name


def own_recipe(dataset: Dataset, name: str) -> dict[str, Any] | None:
    """The content of an uploaded recipe; None if the file is no recipe."""
    if suffix_of(name) != ".toml":
        return None
    content = parse_toml(read_bytes(dataset.files, name)[: MAX_RECIPE_BYTES + 1], name)
    if "data" not in content:
        return None
    return check_recipe(content, name).below(PurePosixPath(name).parent).as_dict()


def _take_back_removal(dataset: Dataset, name: str) -> None:
    """A file that is removed and added again gets its choices back, unless others were made."""
    with dataset.amending() as about:
        drafts = about.removals.pop(name, ())
        if drafts:
            before, after = (parse_toml(text.encode(), dataset.title) for text in drafts)
            if dataset.draft() == after and _has_its_files(dataset, before):
                dataset.save(before)


def _take_own_recipe(dataset: Dataset, names: list[str]) -> bool:
    draft = next(filter(None, (own_recipe(dataset, name) for name in names)), None)
    if draft:
        dataset.save({"title": dataset.title} | draft)
    return bool(draft)


def _guessed(dataset: Dataset, names: list[str] | None, model: str | None = None) -> dict[str, Any]:
    names = names or dataset.members() or sorted(dataset.files)
    return guess_recipe(dataset.files, names, Notes(), model)


def _has_its_files(dataset: Dataset, draft: dict[str, Any]) -> bool:
    files = dataset.files
    return all(any(is_within(name, file) for file in files) for name in file_names(draft))


def without_file(draft: dict[str, Any], file: str) -> dict[str, Any]:
    """A copy of a draft that no longer reads the file; empty if nothing is left to read."""
    draft = copy.deepcopy(draft)
    data = draft.get("data", {})
    settings = draft.get("settings", {})
    for table, key in file_keys(draft):
        # A pattern stays for the other files that fit it.
        rest = [n for n in each_file(table[key]) if "*" in n or not is_within(n, file)]
        if rest and isinstance(table[key], list):
            table[key] = rest if rest[1:] else rest[0]
        elif not rest:
            del table[key]
            if key == "items":
                for about in ("items_read", *ABOUT_THE_ITEMS):
                    data.pop(about, None)
            elif table is settings.get("split"):
                del settings["split"]
    joins = data.get("joins", [])
    if joins and "file" not in joins[0] and joins[0].get("to") != "items":
        return {}  # as without the events, since their user or time came from there
    if any("file" not in join and join.get("to") == "items" for join in joins):
        data.pop("category", None)
        data.pop("features", None)
    joins = [
        one for one in joins if "file" in one and ("items" in data or one.get("to") != "items")
    ]
    put(data, ["joins"], joins or None)
    if "tables" in data:
        data["tables"] = [entry for entry in data["tables"] if "file" in entry]
    put(data, ["later"], [batch for batch in data.get("later", []) if "files" in batch] or None)
    return draft if data.get("events") or data.get("tables") else {}


def _types(draft: dict[str, Any]) -> set[str]:
    tables = draft.get("data", {}).get("tables", [])
    named = (table.get(key, {}).values() for table in tables for key in ("nodes", "words"))
    return {kind for kinds in named for kind in kinds if not kind.startswith("@")}
