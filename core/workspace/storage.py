"""The workspace, and writing files so that a reader never sees half of one."""

import errno
import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock
from pydantic import ValidationError
from safetensors import SafetensorError

from ..errors import InputError
from .presenting import refuse_if_presenting

RENAME_TRIES = 40
DRAFT = re.compile(r"\.(?P<name>.+)\.[0-9a-f]{8}\.part")
Stamp = tuple[int, ...] | None  # None if there is no file


def workspace(part: str) -> Path:
    home = os.environ.get("PATHLENS_HOME") or platformdirs.user_data_dir("PathLens", False)
    folder = Path(home).expanduser().absolute() / part
    # A workspace that cannot be written can still be looked at; whatever writes to it says why not.
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Every change to the workspace goes through here."""
    refuse_if_presenting("Changing the workspace")
    try:
        yield
    except OSError as error:
        raise cannot_write(path, error) from error


def cannot_write(path: Path, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError):
        what = "Its folder is gone, perhaps deleted in another tab."
        return InputError(str(path), what, "Look for it in the trash, on the Runs screen.")
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    remedy = "Free some space, or choose" if is_full else "Choose"
    remedy += " another folder (PATHLENS_HOME or --out)."
    return InputError(str(path), f"Cannot write here: {error.strerror or error}.", remedy)


def is_nearly_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < 50 * 2**20


@contextmanager
def exclusively(name: str) -> Iterator[None]:
    """One at a time among all the processes that share the workspace."""
    path = workspace("locks") / name
    with writing(path):
        held = FileLock(path).acquire()
    with held:
        yield


def beside(path: Path) -> Path:
    """The name of a draft, which is renamed to `path` once it is whole."""
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")


def drafts_in(folder: Path) -> dict[Path, Path]:
    """What `beside` has named in a folder, each with the path that it was meant for."""
    found = ((path, DRAFT.fullmatch(path.name)) for path in folder.glob(".*.part"))
    return {path: folder / draft["name"] for path, draft in found if draft}


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    draft = beside(path)
    with writing(path):
        try:
            draft.write_bytes(content)
            rename(draft, path)
        finally:
            draft.unlink(missing_ok=True)


def write_json(path: Path, content: Any) -> None:
    write_bytes(path, json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False).encode())


def stamp(path: Path) -> Stamp:
    """Changes when the file does, and is far quicker to get than its content."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def read_json(path: Path) -> dict[str, Any]:
    with reading(path):
        return dict(json.loads(path.read_bytes()))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, TypeError, RecursionError, SafetensorError) as error:
        what = f"This file is missing or damaged ({reason_of(error)})."
        raise InputError(str(path), what, "Restore it from a copy, or start anew.") from error


def reason_of(error: Exception) -> str:
    """One short line."""
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        said = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        return ": ".join(filter(None, (".".join(map(str, first["loc"])), said)))[:200]
    return str(getattr(error, "strerror", None) or error).partition("\n")[0][:200]


def rename(source: Path, target: Path) -> None:
    """Windows refuses for as long as a reader has the target open."""
    for _ in range(RENAME_TRIES):
        try:
            source.replace(target)
            return
        except PermissionError:
            time.sleep(0.05)
    source.replace(target)
