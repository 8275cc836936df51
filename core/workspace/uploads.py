"""Uploaded files, each kept once, byte for byte, under its hash."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from ..errors import InputError
from ..tables import limits
from ..tables.files import chunks_of, is_clutter
from .storage import beside, drafts_in, read_json, reading, remove, rename, workspace, writing

Upload = tuple[str, IO[bytes]]


def store_uploads(uploads: Iterable[Upload], place: str = "uploads") -> dict[str, str]:
    """Store the files, and return each name's hash. The caller holds the data sets' lock."""
    files = {}
    folder = workspace(place)
    with writing(folder):
        clear_unfinished_uploads()
    for name, stream in uploads:
        name = name.replace("\\", "/")
        if is_clutter(name):
            continue
        limits.check(name, stream.seek(0, 2), limits.FILE_BYTES, "bytes")
        stream.seek(0)
        draft = beside(folder / "upload")
        digest = hashlib.sha256()
        with writing(folder):
            try:
                with draft.open("wb") as file:
                    for chunk in chunks_of(stream):
                        digest.update(chunk)
                        file.write(chunk)
                rename(draft, folder / digest.hexdigest())
            finally:
                draft.unlink(missing_ok=True)
        files[name] = digest.hexdigest()
    if not files:
        raise InputError("The upload", "It holds no files but hidden ones.", "Choose tables.")
    return files


def clear_unfinished_uploads() -> None:
    """The caller holds the data sets' lock, so no upload is under way."""
    for draft in drafts_in(workspace("uploads")):
        remove(draft)


def unneeded_uploads(datasets: Iterable[Path]) -> list[Path]:
    """The uploads that none of these data sets uses. Empty if one of them does not open."""
    needed: set[str] = set()
    for path in filter(Path.exists, (folder / "dataset.json" for folder in datasets)):
        try:
            with reading(path):
                needed.update(dict(read_json(path).get("files", 0)).values())
        except InputError:
            return []
    return [path for path in workspace("uploads").glob("[!.]*") if path.name not in needed]
