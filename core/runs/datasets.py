"""Stored data sets: uploaded files, kept byte for byte under their hashes, and a draft recipe.

A file's name is only a key in the data set's list, so no name or recipe can lead outside it.
"""

import hashlib
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

import tomli_w

from ..errors import InputError
from ..recipes.recipe import MAX_RECIPE_BYTES, Recipe, check_recipe, parse_toml
from ..tables import limits
from ..tables.files import CHUNK, expand, is_clutter, read_bytes, stem_of, suffix_of
from ..tables.notes import Notes
from ..wording import quoted
from .leftovers import clear_unfinished_uploads
from .storage import (
    beside,
    exclusively,
    read_json,
    reading,
    rename,
    workspace,
    write_bytes,
    write_json,
    writing,
)

DATASET_FORMAT = 1
Upload = tuple[str, IO[bytes]]


@dataclass(frozen=True)
class Dataset:
    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def about(self) -> dict[str, Any]:
        about = read_json(self.folder / "dataset.json")
        if about.get("format") != DATASET_FORMAT:
            what = f"The data set has format {about.get('format')}, which is not known here."
            raise InputError(str(self.folder), what, "Upgrade PathLens.")
        return about

    @property
    def title(self) -> str:
        return str(self.draft().get("title") or self.about["title"])

    @property
    def files(self) -> dict[str, Path]:
        uploads = workspace("uploads")
        return {name: uploads / digest for name, digest in self.about["files"].items()}

    def draft(self) -> dict[str, Any]:
        """The recipe as it was last left, which need not be a valid one."""
        path = self.folder / "recipe.toml"
        with reading(path):
            return parse_toml(path.read_bytes(), str(path)) if path.exists() else {}

    def save(self, draft: dict[str, Any]) -> None:
        write_bytes(self.folder / "recipe.toml", tomli_w.dumps(draft).encode())

    def recipe(self) -> Recipe:
        return check_recipe({"title": self.title} | self.draft()).located(self.files)

    def touch(self) -> None:
        """Put it first in the list, which is the one that the app opens with."""
        with suppress(OSError):
            (self.folder / "dataset.json").touch()

    def add(self, uploads: Iterable[Upload]) -> None:
        """A file replaces one of the same name."""
        with exclusively("datasets"):
            files = self.about["files"] | _store(uploads)
            limits.check(self.title, len(files), limits.FILES, "files")
            write_json(self.folder / "dataset.json", self.about | {"files": files})

    def guess(self, model: str | None = None) -> None:
        """Take the recipe that came with the files, or else guess one."""
        from ..tables.guess import guess_recipe

        files = self.files
        draft = None if model else _own_recipe(files)
        draft = draft or guess_recipe(files, sorted(files), Notes(), model)
        self.save({"title": self.title} | draft)

    def unused(self, recipe: Recipe) -> list[str]:
        """A note on the files that a recipe does not read, if there are any."""
        files, used = self.files, recipe.file_names()
        others = [name for name in expand(files, sorted(files)) if name not in used]
        others = [name for name in others if suffix_of(name) != ".toml"]
        return [f"Not used: {quoted(others)}."] if others else []

    def switch(self, model: str) -> None:
        """Read the files for the other model. The choices made for this one are kept."""
        draft, kept = self.draft(), self.about.get("set_aside", {})
        if model in kept:
            self.save(parse_toml(kept[model].encode(), self.title))
        else:
            self.guess(model)
        kept |= {draft["model"]: tomli_w.dumps(draft)} if draft else {}
        write_json(self.folder / "dataset.json", self.about | {"set_aside": kept})

    def structure_sets(self) -> dict[str, list[str]]:
        return dict(self.about.get("structure_sets", {}))

    def keep_structure_set(self, name: str, structures: list[str]) -> None:
        """An empty list removes the set of that name."""
        with exclusively("datasets"):
            sets = {
                k: kept for k, kept in (self.structure_sets() | {name: structures}).items() if kept
            }
            write_json(self.folder / "dataset.json", self.about | {"structure_sets": sets})

    def delete(self) -> None:
        """Runs hold their own copy of the data, and stay."""
        with exclusively("datasets"), writing(self.folder):
            shutil.rmtree(self.folder)
            others, unreadable = list_datasets()
            needed = {path for other in others for path in other.files.values()}
            for path in [] if unreadable else workspace("uploads").iterdir():
                if path not in needed:
                    path.unlink()


def store_dataset(uploads: Iterable[Upload], title: str | None = None) -> Dataset:
    """The same files under the same title give the same data set, with its choices."""
    with exclusively("datasets"):
        files = _store(uploads)
        if not files:
            raise InputError("The upload", "It holds no files but hidden ones.", "Choose tables.")
        limits.check("The upload", len(files), limits.FILES, "files")
        identity = repr((sorted(files.items()), title))
        while True:
            identity = hashlib.sha256(identity.encode()).hexdigest()[:16]
            dataset = Dataset(workspace("datasets") / identity)
            if not (dataset.folder / "dataset.json").exists():
                break
            if dataset.about["files"] == files:
                dataset.touch()
                return dataset
        with writing(dataset.folder):
            dataset.folder.mkdir(exist_ok=True)
        stems = sorted(map(stem_of, files))
        title = title or ", ".join(stems[:2]) + (f" and {len(stems) - 2} more" if stems[2:] else "")
        about = {"format": DATASET_FORMAT, "title": title, "files": files}
        write_json(dataset.folder / "dataset.json", about)
        return dataset


def list_datasets() -> tuple[list[Dataset], list[InputError]]:
    """Most recently used first, and what is wrong with those that do not open."""
    found, problems = [], []
    paths = workspace("datasets").glob("*/dataset.json")
    for path in sorted(paths, key=lambda path: -path.stat().st_mtime_ns):
        try:
            if (dataset := Dataset(path.parent)).about and dataset.title:
                found.append(dataset)
        except InputError as problem:
            problems.append(problem)
    return found, problems


def _store(uploads: Iterable[Upload]) -> dict[str, str]:
    files, folder = {}, workspace("uploads")
    with writing(folder):
        clear_unfinished_uploads()
    for name, stream in uploads:
        name = name.replace("\\", "/")
        if is_clutter(name):
            continue
        limits.check(name, stream.seek(0, 2), limits.FILE_BYTES, "bytes")
        stream.seek(0)
        draft, digest = beside(folder / "upload"), hashlib.sha256()
        with writing(folder):
            try:
                with draft.open("wb") as file:
                    while chunk := stream.read(CHUNK):
                        digest.update(chunk)
                        file.write(chunk)
                rename(draft, folder / digest.hexdigest())
            finally:
                draft.unlink(missing_ok=True)
        files[name] = digest.hexdigest()
    return files


def _own_recipe(files: dict[str, Path]) -> dict[str, Any] | None:
    for name in expand(files, files):
        if suffix_of(name) != ".toml":
            continue
        content = parse_toml(read_bytes(files, name)[: MAX_RECIPE_BYTES + 1], name)
        if "data" in content:
            return check_recipe(content, name).below(PurePosixPath(name).parent).as_dict()
    return None
