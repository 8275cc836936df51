"""A data set's later files: adding them, or putting a newer export in an older one's place."""

import copy
import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from itertools import count
from pathlib import PurePosixPath
from typing import Any

from ...errors import InputError
from ...preparation import Prepared
from ...recipes.data import Join, Later, LaterOptions, ReadOptions, each_file
from ...recipes.recipe import file_keys, file_names, put
from ...tables.files import fits_pattern, suffix_of
from ...tables.joins import prefix_of
from ...tables.later.matching import bare_name, match_files
from ...tables.later.readings import Slot
from ...tables.notes import Notes
from ...tables.read import MANY_TABLES
from ...tables.table import Table
from ..datasets import Dataset
from .corrections import without_file
from .mending import check_is_as_shown

ALIKE = 0.6  # the share of a table's columns that another export of it has


def free_names(dataset: Dataset, contents: Mapping[str, bytes]) -> dict[str, str]:
    """For each given name, a name in the data set under which the file replaces no other."""
    hashes = dict(dataset.about.files)
    patterns = [name for name in file_names(dataset.draft()) if name not in hashes]
    data = dataset.draft().get("data", {})
    reads = [entry.get("read", {}) for entry in (data, *data.get("tables", []))]
    depth = 2 if any("folder_column" in read for read in reads) else 1
    names = {}
    for given, content in contents.items():
        digest = hashlib.sha256(content).hexdigest()
        own = "/".join(PurePosixPath(given.replace("\\", "/")).parts[-depth:]).lstrip("/")
        # A folder leaves the name itself as it is, by which the file finds its table.
        choices = (f"later-{number}/{own}" if number else own for number in count())
        names[given] = next(
            name
            for name in choices
            if hashes.get(name, digest) == digest
            and not any(fits_pattern(name, pattern) for pattern in patterns)
        )
        hashes[names[given]] = digest
    return names


def store_batch(dataset: Dataset, contents: Mapping[str, bytes], batch: Later) -> int:
    """Add later files, and return their batch's number. A known batch is not added again."""
    dataset.add((name, BytesIO(content)) for name, content in contents.items())
    return add_batch(dataset, batch)


def add_batch(dataset: Dataset, batch: Later) -> int:
    with dataset.amending():
        draft = dataset.draft()
        batches = draft["data"].setdefault("later", [])
        files = [each_file(one["files"]) for one in batches]
        if each_file(batch.files) in files:
            return files.index(each_file(batch.files))
        content = batch.model_dump(mode="json", exclude_defaults=True)
        batches.append({"files": content.pop("files")} | content)
        dataset.save(draft)
        return len(batches) - 1


@dataclass(frozen=True)
class Continuation:
    """An unused file that has the columns of a table in use."""

    name: str
    first_files: list[str]  # of that table, as the draft names them
    later_files: list[str]
    reads: dict[str | None, ReadOptions]  # by the first files' sheet, how this file was read


def continuation_of(dataset: Dataset, prepared: Prepared, name: str) -> Continuation | None:
    slots = prepared.model.data.parts.later_slots(prepared.data, prepared.recipe)
    fitting = _fitting(dataset, slots, name, LaterOptions())
    firsts = {slot.file for slot, _ in fitting}
    if len(firsts) != 1 or not all(_is_alike(slot, table) for slot, table in fitting):
        return None
    named = (each_file(table[key]) for table, key in file_keys(dataset.draft()))
    later = [
        file
        for batch in prepared.recipe.data.later
        for file in each_file(batch.files)
        if {slot.file for slot, _ in _fitting(dataset, slots, file, batch)} == firsts
    ]
    reads = {slot.read.sheet: table.options for slot, table in fitting}
    return Continuation(name, next(files for files in named if files[0] in firsts), later, reads)


def _fitting(
    dataset: Dataset, slots: list[Slot], name: str, options: LaterOptions
) -> list[tuple[Slot, Table]]:
    with suppress(InputError):
        matched = match_files(slots, dataset.files, [name], options, Notes())
        return [(slots[place], table) for place, table in matched.tables]
    return []


def _is_alike(slot: Slot, table: Table) -> bool:
    """Whether a table has most of a slot's columns. A column of ids alone is not enough."""
    if slot.reading is None or slot.as_lists:
        return True
    had = slot.reading.columns
    shared = [column for column in had if table.has(column) and (table[column] != "").any()]
    is_named_alike = table.has_header or bare_name(table.name) == bare_name(slot.file)
    return is_named_alike and len(shared) > ALIKE * len(had)


def use_as_later(dataset: Dataset, shown: dict[str, Any], name: str) -> None:
    if name not in file_names(dataset.draft()):  # else this is a second click
        check_is_as_shown(dataset, shown)
        add_batch(dataset, Later(files=name))


def use_instead(dataset: Dataset, shown: dict[str, Any], newer: Continuation) -> None:
    """Read a newer export with the older one's choices. The older files go to the trash."""
    if newer.name in file_names(dataset.draft()):  # this is a second click
        return
    check_is_as_shown(dataset, shown)
    draft = shown
    for file in newer.later_files:
        draft = without_file(draft, file)
    draft = copy.deepcopy(draft)
    for table, key in file_keys(draft):
        if each_file(table[key]) == newer.first_files:
            if "on" in table:  # the names of its fetched columns must stay
                table["prefix"] = prefix_of(Join.model_validate(table))
            table[key] = newer.name
            _follow_format(table, "items_read" if key == "items" else "read", newer)
    in_archives = {file for file in dataset.files if suffix_of(file) == ".zip"}
    unneeded = set(dataset.used_files(shown)) - set(dataset.used_files(draft)) - in_archives
    for file in sorted(unneeded):
        dataset.remove(file, dataset.about.files[file])
    dataset.save(draft)


def _follow_format(table: dict[str, Any], key: str, newer: Continuation) -> None:
    """Change the stated delimiter, encoding and sheet to those of the newer export."""
    stated = table.get(key, {})
    read = newer.reads.get(stated.get("sheet"))
    if read is None:
        return
    for option in ("delimiter", "encoding"):
        if option in stated:
            put(table, (key, option), getattr(read, option))
    if "sheet" in stated or read.sheet:
        is_workbook = suffix_of(newer.name) in MANY_TABLES
        put(table, (key, "sheet"), read.sheet if is_workbook else None)


def keep_both(dataset: Dataset, name: str, earlier_digest: str, later_digest: str) -> str:
    """A file that has replaced one of its name comes after it instead. Returns its new name."""
    content = dataset.files[name].read_bytes()
    with dataset.amending() as about:
        if about.files.get(name) != later_digest:
            raise InputError(name, "It has been changed again since, so it stays.")
        if not dataset.files[name].with_name(earlier_digest).exists():
            raise InputError(name, "The earlier file went when the trash was emptied.")
        about.files[name] = earlier_digest
    later_name = free_names(dataset, {name: content})[name]
    store_batch(dataset, {later_name: content}, Later(files=later_name))
    return later_name
