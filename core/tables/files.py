"""Names to bytes. Archives are read in place, so a member's name never reaches the disk."""

import gzip
import re
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BytesIO
from pathlib import Path, PurePosixPath
from typing import IO

from ..errors import InputError, offer
from ..recipes.recipe import Origin
from . import limits

CHUNK = 2**24


def suffix_of(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def stem_of(name: str) -> str:
    return PurePosixPath(name.replace("\\", "/").removesuffix(".gz")).stem


def normalised(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./")


def read_bytes(origin: Origin, name: str) -> bytes:
    """A file's content, unpacked. `data.zip/ratings.csv` names a member of an archive."""
    path, member = _locate(origin, name)
    with _explaining(name):
        limits.check(name, path.stat().st_size, limits.FILE_BYTES, "bytes")
        if member is None and suffix_of(name) != ".zip":
            content = path.read_bytes()
        else:
            with zipfile.ZipFile(path) as archive:
                content = archive.read(_member(archive, member, name))
        return _gunzipped(content, name) if content[:2] == b"\x1f\x8b" else content


def expand(origin: Origin, names: Iterable[str]) -> list[str]:
    """The files behind some names: a folder or a zip stands for what it holds."""
    found: list[str] = []
    for name in names:
        if isinstance(origin, Path) and (origin / name).is_dir():
            found += expand(origin, _walk(origin, name))
        elif suffix_of(name) == ".zip":
            with _explaining(name), zipfile.ZipFile(_locate(origin, name)[0]) as archive:
                found += [f"{name}/{member}" for member in _members(archive, name)]
        else:
            found.append(name)
        limits.check(name, len(found), limits.FILES, "files")
    return found


def fits_pattern(name: str, pattern: str) -> bool:
    """`*` and `?` stand for any characters, and for one, within a folder."""
    parts = re.escape(normalised(pattern)).replace(r"\*", "[^/]*").replace(r"\?", "[^/]")
    return bool(re.fullmatch(parts, normalised(name)))


def files_named(origin: Origin, pattern: str) -> list[str]:
    """The file of this name, or else those that fit it as a pattern."""
    whole = normalised(pattern)
    if not {"*", "?"} & set(whole):
        return [pattern]
    if isinstance(origin, Path):
        folder = re.split(r"[*?]", whole)[0].rpartition("/")[0]
        if suffix_of(folder) == ".zip":
            there = expand(origin, [folder])
        else:
            paths = (origin / folder).glob(
                whole.removeprefix(folder).lstrip("/").replace("[", "[[]")
            )
            inner = (path.relative_to(origin / folder) for path in paths if path.is_file())
            there = [(Path(folder) / one).as_posix() for one in inner if not is_clutter(str(one))]
    else:
        there = expand(origin, origin)
    found = [whole] if whole in there else [name for name in there if fits_pattern(name, whole)]
    if not found:
        raise InputError(pattern, "No file fits this pattern.", "Check it against their names.")
    limits.check(pattern, len(found), limits.FILES, "files")
    return sorted(found, key=by_number)


def by_number(name: str) -> str:
    """A key that sorts 2 before 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)


def check_packed(content: bytes, name: str) -> list[str]:
    """Hold a workbook or an .npz, which are zips, to the unpacked limit. Returns the members."""
    with _explaining(name), zipfile.ZipFile(BytesIO(content)) as archive:
        return list(_members(archive, name))


def is_clutter(name: str) -> bool:
    """What operating systems and office programs leave beside people's files."""
    parts = PurePosixPath(name).parts
    is_hidden = any(part.startswith((".", "__MACOSX", "~$")) for part in parts)
    return is_hidden or not {"Thumbs.db", "desktop.ini"}.isdisjoint(parts)


def _walk(origin: Path, name: str) -> list[str]:
    found = []
    for path in (origin / name).rglob("*"):
        inner = path.relative_to(origin / name).as_posix()
        if path.is_file() and not is_clutter(inner):
            found.append((Path(name) / inner).as_posix())
            limits.check(name, len(found), limits.FILES, "files")
    return sorted(found)


def _locate(origin: Origin, name: str) -> tuple[Path, str | None]:
    whole = normalised(name)
    cut = whole.lower().find(".zip/") + len(".zip")
    choices: list[tuple[str, str | None]] = [(whole, None)]
    if cut >= len(".zip"):
        choices.append((whole[:cut], whole[cut + 1 :]))
    with _explaining(name):
        for outer, member in choices:
            path = origin / outer if isinstance(origin, Path) else origin.get(outer)
            if path is not None and path.is_file():
                return path, member
    if isinstance(origin, Path):
        beside = [path.name for path in (origin / whole).parent.glob("*") if path.is_file()]
        raise InputError(name, "There is no such file.", offer(Path(whole).name, beside))
    raise InputError(name, "This file is not part of the upload.", offer(whole, origin))


def _members(archive: zipfile.ZipFile, name: str) -> dict[str, zipfile.ZipInfo]:
    entries = archive.infolist()
    unpacked = sum(entry.file_size for entry in entries)
    limits.check(name, unpacked, limits.UNPACKED_BYTES, "bytes when unpacked")
    named = {entry.filename.replace("\\", "/"): entry for entry in entries if not entry.is_dir()}
    return {member: entry for member, entry in sorted(named.items()) if not is_clutter(member)}


def _member(archive: zipfile.ZipFile, member: str | None, name: str) -> zipfile.ZipInfo:
    members = _members(archive, name)
    if member is None and len(members) == 1:
        return next(iter(members.values()))
    if member is None or member not in members:
        what = "Name one file of this archive, as in data.zip/table.csv."
        raise InputError(name, what, offer(member or "", members))
    if members[member].flag_bits & 1:
        raise InputError(name, "The archive has a password.", "Unpack it first.")
    return members[member]


def chunks_of(stream: IO[bytes] | BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: stream.read(CHUNK), b"")


def _gunzipped(content: bytes, name: str) -> bytes:
    # The trailer gives the size modulo 4 GB only, so a first pass counts and keeps nothing.
    could_be_too_large = len(content) * 1032 > limits.UNPACKED_BYTES
    if could_be_too_large:
        size = 0
        with gzip.open(BytesIO(content)) as stream:
            for chunk in chunks_of(stream):
                size += len(chunk)
                limits.check(name, size, limits.UNPACKED_BYTES, "bytes when unpacked")
    return gzip.decompress(content)


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    damaged = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, struct.error, EOFError)
    try:
        yield
    except (*damaged, NotImplementedError) as error:
        what = f"The archive is damaged, cut short or of an unknown kind ({error})."
        raise InputError(name, what, "Copy or pack it again.") from error
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(name, f"It cannot be read: {reason}.", "Check the path.") from error
