"""Stored data sets: a list of uploaded files, and a draft recipe.

A file's name is only a key in the data set's list, so no name or recipe can lead outside it.
"""

import copy
import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import tomli_w
from pydantic import BaseModel

from ..errors import InputError, Unreadable
from ..recipes.recipe import Recipe, check_recipe, file_names, parse_toml
from ..tables import limits
from ..tables.files import expand, fits_pattern, normalised, stem_of
from ..tables.sqlite.database import SIDE_FILES
from ..wording import tag
from .storage import (
    Stamp,
    exclusively,
    read_json,
    reading,
    stamp,
    workspace,
    write_bytes,
    write_json,
    writing,
)
from .trash import Deleted, copy_to_trash, list_trash, move_to_trash
from .uploads import Upload, store_uploads

DATASET_FORMAT = 1
MOST_REMEMBERED = 1024


class About(BaseModel):
    format: Literal[1] = 1
    title: str
    created: datetime | None = None
    files: dict[str, str]  # each name's hash
    files_changed: bool = False  # whether one has ever been replaced or removed
    set_aside: dict[str, str] = {}  # by model, the draft as it was left for another model
    left_out: dict[str, dict[str, Any]] = {}  # by table, the choices that it had
    # By removed file, the draft before its removal and after, in case it is added again.
    removals: dict[str, tuple[str, str]] = {}
    structure_sets: dict[str, list[str]] = {}


@dataclass(frozen=True)
class Dataset:
    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def about_file(self) -> Path:
        return self.folder / "dataset.json"

    @property
    def draft_file(self) -> Path:
        return self.folder / "recipe.toml"

    @property
    def about(self) -> About:
        self._check_stored()
        return _about(self.about_file, stamp(self.about_file))

    @contextmanager
    def amending(self) -> Iterator[About]:
        with exclusively("datasets"):
            about = self.about.model_copy(deep=True)  # others share the one that was read
            yield about
            write_json(self.about_file, about.model_dump(mode="json", exclude_none=True))

    @property
    def title(self) -> str:
        return str(self._shared_draft().get("title") or self.about.title)

    @property
    def label(self) -> str:
        """Two uploads of `weekly.csv` have one title, so this has more."""
        created = self.about.created
        return f"{tag(self.id)} {self.title}" + (f" · {created:%d %b %H:%M}" if created else "")

    @property
    def files(self) -> dict[str, Path]:
        uploads = workspace("uploads")
        return {name: uploads / digest for name, digest in self.about.files.items()}

    def members(self, with_views: bool = False) -> list[str]:
        """The files, with what each archive holds in its place. A damaged one holds nothing."""
        files = self.files
        found = []
        for name in sorted(files):
            with suppress(InputError):
                found += expand(files, [name], with_views)
        return found

    def draft(self) -> dict[str, Any]:
        """The recipe as it was last left, which need not be a valid one."""
        return copy.deepcopy(self._shared_draft())

    def _shared_draft(self) -> dict[str, Any]:
        self._check_stored()
        return _draft(self.draft_file, stamp(self.draft_file))

    def save(self, draft: dict[str, Any]) -> None:
        self._check_stored()
        write_bytes(self.draft_file, tomli_w.dumps(draft).encode())

    def recipe(self) -> Recipe:
        return check_recipe({"title": self.title} | self.draft()).located(self.files)

    def used_files(self, draft: dict[str, Any]) -> list[str]:
        names = file_names(draft)
        files = self.about.files
        used = {file for file in files if any(is_within(name, file) for name in names)}
        used |= {file + end for file in used for end in SIDE_FILES}
        return [file for file in files if file in used]

    def source(self, recipe: Recipe) -> str:
        """A digest of the files that a recipe reads, and of how it reads them."""
        hashes = self.about.files
        used = sorted((name, hashes[name]) for name in self.used_files(recipe.as_dict()))
        said = json.dumps([used, recipe.data.model_dump(mode="json", exclude_defaults=True)])
        return hashlib.sha256(said.encode()).hexdigest()[:16]

    def has_changed_since(self, source: str | None) -> bool:
        """Whether the data differs from that of a run with this `source`.

        A run without one is older than any change that the data set has recorded.
        """
        if source is None:
            return self.about.files_changed or "later" in self.draft().get("data", {})
        try:
            return source != self.source(self.recipe())
        except InputError:  # it was valid when the run was started
            return True

    def touch(self) -> None:
        """Put it first in the list, which is the one that the app opens with."""
        with suppress(OSError):
            self.about_file.touch()

    def add(self, uploads: Iterable[Upload]) -> list[str]:
        """Store uploads, and return their names. A file replaces one of the same name."""
        with self.amending() as about:
            added = store_uploads(uploads)
            limits.check(self.title, len(about.files | added), limits.FILES, "files")
            replaced = [n for n, new in added.items() if about.files.get(n, new) != new]
            if replaced:
                self._keep_in_trash(about, f"before {replaced[0]} was replaced")
            # An earlier database's journal would be applied to this one, and ruin what is read.
            for journal in (name + end for name in replaced for end in SIDE_FILES):
                about.files.pop(journal, None)
            about.files |= added
        return list(added)

    def remove(self, name: str, digest: str) -> None:
        """Remove a file, unless it is no longer the one that was shown, whose hash is `digest`."""
        with self.amending() as about:
            if name in about.files and about.files[name] != digest:
                what = "It has been replaced in another tab, and so was not removed."
                raise InputError(name, what, "The list now shows the new file.")
            if name in about.files:
                self._keep_in_trash(about, f"before {name} was removed")
                del about.files[name]

    def _keep_in_trash(self, about: About, when: str) -> None:
        """Put a copy of the data set in the trash. Files are shared, so that costs little space."""
        with writing(self.folder):
            copy_to_trash("data set", self.folder, f"{self.label}, as it was {when}")
        about.files_changed = True

    def name_structure_set(self, name: str, structures: list[str], formerly: str = "") -> None:
        """Name or rename a set of structures. An empty `name` forgets the set `formerly`."""
        with self.amending() as about:
            sets = about.structure_sets
            if sets.get(name, structures) != structures:
                what = f"The set {', '.join(sets[name])} has this name already."
                raise InputError(f"'{name}'", what, "Choose another name.")
            if sets.get(formerly) == structures:
                del sets[formerly]
            if name:
                sets[name] = structures

    def delete(self) -> Deleted:
        """Runs hold their own copy of the data, and stay."""
        label = self.label if self.folder.exists() else tag(self.id)
        return move_to_trash("data set", self.folder, label)

    def _check_stored(self) -> None:
        if not self.folder.exists():
            what = "It has been deleted, perhaps in another tab, so nothing was changed."
            raise InputError(f"Data set {tag(self.id)}", what)


@lru_cache(MOST_REMEMBERED)
def _about(path: Path, _: Stamp) -> About:
    content = read_json(path)
    if content.get("format") != DATASET_FORMAT:
        what = f"The data set has format {content.get('format')}, which is not known here."
        raise InputError(str(path.parent), what, "Upgrade PathLens.")
    with reading(path):
        return About.model_validate(content)


@lru_cache(MOST_REMEMBERED)
def _draft(path: Path, _: Stamp) -> dict[str, Any]:
    with reading(path):
        return parse_toml(path.read_bytes(), str(path)) if path.exists() else {}


def store_dataset(uploads: Iterable[Upload], title: str | None = None) -> Dataset:
    """The same files under the same title give the same data set, with its choices."""
    with exclusively("datasets"):
        files = store_uploads(uploads)
        limits.check("The upload", len(files), limits.FILES, "files")
        own_title = title or title_for(files)
        for dataset in list_datasets()[0]:
            if (dataset.about.files, dataset.about.title) == (files, own_title):
                dataset.touch()
                return dataset
        dataset = Dataset(workspace("datasets") / _free_id(repr((sorted(files.items()), title))))
        with writing(dataset.folder):
            dataset.folder.mkdir(exist_ok=True)
        now = datetime.now().astimezone().replace(microsecond=0)
        about = About(title=own_title, created=now, files=files)
        write_json(dataset.about_file, about.model_dump(mode="json"))
        return dataset


def _free_id(identity: str) -> str:
    """An id that no data set has, not even in the trash, where runs still refer to it."""
    taken = {deleted.id for deleted in list_trash()}
    while True:
        identity = hashlib.sha256(identity.encode()).hexdigest()[:16]
        if (
            identity not in taken
            and not Dataset(workspace("datasets") / identity).about_file.exists()
        ):
            return identity


def list_datasets() -> tuple[list[Dataset], list[Unreadable]]:
    """Most recently used first, and what is wrong with those that do not open."""
    found = []
    problems = []
    for dataset in map(Dataset, workspace("datasets").glob("*/")):
        try:
            with suppress(FileNotFoundError):  # it is being made, or has just been deleted
                found.append((dataset.about_file.stat().st_mtime_ns, dataset.label, dataset))
        except InputError as problem:
            problems.append(Unreadable(dataset.folder, problem))
    return [dataset for *_, dataset in sorted(found, key=lambda one: -one[0])], problems


def find_dataset(wanted: str | None) -> Dataset | None:
    """None also if it does not open. An id comes from a link, so it is never a path."""
    for folder in workspace("datasets").glob("*/"):
        if folder.name == wanted:
            with suppress(InputError):
                _ = Dataset(folder).label
                return Dataset(folder)
    return None


def title_for(names: Iterable[str]) -> str:
    stems = sorted(map(stem_of, names))
    return ", ".join(stems[:2]) + (f" and {len(stems) - 2} more" if stems[2:] else "")


def is_within(name: str, file: str) -> bool:
    """Whether a recipe's name or pattern is of this file, or of a member of this archive."""
    return f"{normalised(name)}/".startswith(f"{file}/") or fits_pattern(file, name)
