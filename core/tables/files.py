"""Names to bytes. Archives are read in place, so a member's name never reaches the disk.

A database is a folder of tables, as a zip is one of files.
"""

import gzip
import re
import shutil
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from io import BufferedIOBase, BytesIO
from pathlib import Path, PurePosixPath
from typing import IO

from ..errors import InputError, offer
from ..recipes.recipe import Origin
from . import limits
from .sqlite import database
from .sqlite.database import Copy, Database, Stamp, stamp

CHUNK = 2**24
GZIP = b"\x1f\x8b"
COPY_ATTEMPTS = 3
DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, struct.error, EOFError)

Place = tuple[Path, str | None]  # a file, and the member if it is an archive


def suffix_of(name: str) -> str:
    return "" if names_a_table(name) else PurePosixPath(name.lower().removesuffix(".gz")).suffix


def stem_of(name: str) -> str:
    path = PurePosixPath(name.replace("\\", "/").removesuffix(".gz"))
    return path.name if names_a_table(name) else path.stem


def folder_of(name: str) -> str:
    """Its own name, without those of the folders around it. Empty if there is none."""
    return PurePosixPath(normalised(name)).parent.name


def names_a_table(name: str) -> bool:
    """Whether a name is like `shop.sqlite/dbo.orders`, whose last part has no suffix."""
    folder = normalised(name).rpartition("/")[0]
    return folder.lower().removesuffix(".gz").endswith(database.SUFFIXES)


def normalised(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./")


def read_bytes(origin: Origin, name: str) -> bytes:
    """A file's content, unpacked. `data.zip/ratings.csv` names a member of an archive."""
    return _content(_locate(origin, name), name)


def whole_file(origin: Origin, name: str) -> bytes:
    """As `read_bytes`, but a database comes with the changes that wait in its journal."""
    if not is_database(origin, name):
        return read_bytes(origin, name)
    opened = open_database(origin, name)
    with _explaining(name):
        return opened.path.read_bytes()


def _content(place: Place, name: str) -> bytes:
    path, member = place
    with _explaining(name):
        limits.check(name, path.stat().st_size, limits.FILE_BYTES, "bytes")
        if member is None and suffix_of(name) != ".zip":
            content = path.read_bytes()
        else:
            with zipfile.ZipFile(path) as archive:
                content = archive.read(_member(archive, member, name))
        return _gunzipped(content, name) if content.startswith(GZIP) else content


def expand(origin: Origin, names: Iterable[str], with_views: bool = False) -> list[str]:
    """The files behind some names: a folder, a zip or a database stands for what it holds.

    Views mostly repeat what the tables hold, so they come only if they are asked for.
    """
    found: list[str] = []
    for name in names:
        if isinstance(origin, Path) and (origin / name).is_dir():
            found += expand(origin, _walk(origin, name), with_views)
        elif suffix_of(name) == ".zip":
            with _explaining(name), zipfile.ZipFile(_locate(origin, name)[0]) as archive:
                members = [f"{name}/{member}" for member in _members(archive, name)]
            limits.check(name, len(members), limits.FILES, "files")
            for member in members:
                found += _tables_or_file(origin, member, with_views)
        else:
            found += _tables_or_file(origin, name, with_views)
        limits.check(name, len(found), limits.FILES, "files")
    return found


def _tables_or_file(origin: Origin, name: str, with_views: bool) -> list[str]:
    if is_database(origin, name):
        opened = open_database(origin, name)
        return [f"{opened.name}/{table}" for table in opened.members(with_views)]
    return [] if database_beside(origin, name) else [name]


def is_database(origin: Origin, name: str) -> bool:
    """By its content, whatever it is called."""
    with suppress(OSError, ValueError, *DAMAGE):  # whoever reads the file says what is wrong
        place = _find(origin, name)
        if place is None:
            return False
        path, member = place
        if member is not None:
            return member in _databases_in(path, stamp(path))
        with path.open("rb") as file:
            return _starts_as_database(file)
    return False


def database_of(origin: Origin, name: str) -> str | None:
    """The database that a name stands for, or names a table of."""
    parts = normalised(name).split("/")
    files = ("/".join(parts[:end]) for end in range(len(parts), 0, -1))
    return next((file for file in files if is_database(origin, file)), None)


def database_beside(origin: Origin, name: str) -> str | None:
    """The database that a file such as `shop.db-wal` is a part of."""
    own = name.rpartition("-")[0]
    return own if name.endswith(database.SIDE_FILES) and is_database(origin, own) else None


def open_database(origin: Origin, name: str) -> Database:
    """Where it lies, unless it is packed or a journal has to be applied. Then it is a copy."""
    for _ in range(COPY_ATTEMPTS):
        with _explaining(name), suppress(FileNotFoundError):  # its program has just closed it
            path, member = _locate(origin, name)
            limits.check(name, path.stat().st_size, limits.FILE_BYTES, "bytes")
            parts = (("", (path, member)), *_journals(origin, name))
            if not parts[1:] and member is None and not _is_gzipped(path):
                return Database(normalised(name), path)
            copy = _copied(name, parts, tuple(stamp(place[0]) for _, place in parts))
            if copy:
                return Database(normalised(name), copy.path, copy)
    raise database.being_written(name)


def _journals(origin: Origin, name: str) -> Iterator[tuple[str, Place]]:
    path, member = _locate(origin, name)
    if member is not None:
        with zipfile.ZipFile(path) as archive:
            members = _members(archive, name)
        yield from (
            (end, (path, member + end)) for end in database.JOURNALS if member + end in members
        )
    elif isinstance(origin, Path):
        # SQLite itself looks at a rollback journal here, as only it can tell if that is in use.
        log = Path(f"{path.resolve()}-wal")
        if log.is_file() and log.stat().st_size:
            yield "-wal", (log, None)
    else:
        beside = {end: origin.get(normalised(name) + end) for end in database.JOURNALS}
        yield from ((end, (file, None)) for end, file in beside.items() if file)


@lru_cache(2)
def _copied(
    name: str, parts: tuple[tuple[str, Place], ...], stamps: tuple[Stamp, ...]
) -> Copy | None:
    """None if the files changed meanwhile."""
    copy = Copy()
    for end, (path, member) in parts:
        target = Path(f"{copy.path}{end}")
        if member is None and not _is_gzipped(path):
            shutil.copyfile(path, target)
        else:
            target.write_bytes(_content((path, member), name))
    if stamps != tuple(stamp(place[0]) for _, place in parts):
        return None
    copy.settle(name)
    return copy


def _is_gzipped(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(GZIP)) == GZIP


def _starts_as_database(file: IO[bytes]) -> bool:
    start = file.read(len(database.MAGIC))
    if start.startswith(GZIP):
        file.seek(0)
        start = gzip.GzipFile(fileobj=file).read(len(database.MAGIC))
    return start == database.MAGIC


@lru_cache(16)
def _databases_in(path: Path, _: Stamp) -> frozenset[str]:
    found = set()
    with zipfile.ZipFile(path) as archive:
        for entry in archive.infolist()[: 10 * limits.FILES]:
            with suppress(RuntimeError, *DAMAGE), archive.open(entry) as file:  # as for a password
                if _starts_as_database(file):
                    found.add(entry.filename.replace("\\", "/"))
    return frozenset(found)


def places_of(origin: Origin, names: Iterable[str]) -> dict[str, Path]:
    """The files that hold whatever of these there is, as an upload's origin has them."""
    if not isinstance(origin, Path):
        return dict(origin)
    places: dict[str, Path] = {}
    for name in names:
        with suppress(InputError):  # whoever reads it says what is wrong
            for one in map(normalised, files_named(origin, name)):
                parts = one.split("/")
                outer = ("/".join(parts[:end]) for end in range(1, len(parts) + 1))
                places |= {file: origin / file for file in outer if (origin / file).is_file()}
    return places


def fits_pattern(name: str, pattern: str) -> bool:
    """`*` and `?` stand for any characters, and for one, within a folder."""
    parts = re.escape(normalised(pattern)).replace(r"\*", "[^/]*").replace(r"\?", "[^/]")
    return bool(re.fullmatch(parts, normalised(name)))


def files_named(origin: Origin, pattern: str) -> list[str]:
    """The file of this name, or else those that fit it as a pattern."""
    whole = normalised(pattern)
    if not {"*", "?"} & set(whole.removeprefix(database_of(origin, whole) or "")):
        return [pattern]
    if isinstance(origin, Path):
        folder = re.split(r"[*?]", whole)[0].rpartition("/")[0]
        archive = re.match(r"(?i).*?\.zip(?=/|$)", folder)
        if archive or is_database(origin, folder):
            there = expand(origin, [archive[0] if archive else folder], with_views=True)
        else:
            paths = (origin / folder).glob(
                whole.removeprefix(folder).lstrip("/").replace("[", "[[]")
            )
            inner = (path.relative_to(origin / folder) for path in paths if path.is_file())
            there = [(Path(folder) / one).as_posix() for one in inner if not is_clutter(str(one))]
    else:
        there = expand(origin, origin, with_views=True)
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


def _find(origin: Origin, name: str) -> Place | None:
    whole = normalised(name)
    cut = whole.lower().find(".zip/") + len(".zip")
    choices: list[tuple[str, str | None]] = [(whole, None)]
    if cut >= len(".zip"):
        choices.append((whole[:cut], whole[cut + 1 :]))
    for outer, member in choices:
        path = origin / outer if isinstance(origin, Path) else origin.get(outer)
        if path is not None and path.is_file():
            return path, member
    return None


def _locate(origin: Origin, name: str) -> Place:
    with _explaining(name):
        place = _find(origin, name)
    if place:
        return place
    whole = normalised(name)
    if names_a_table(whole):
        file = whole.rpartition("/")[0]
        if _find(origin, file):
            raise database.damaged(file, database.NO_HEADER)
        whole = file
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
    try:
        yield
    except (*DAMAGE, NotImplementedError) as error:
        what = f"The archive is damaged, cut short or of an unknown kind ({error})."
        raise InputError(name, what, "Copy or pack it again.") from error
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(name, f"It cannot be read: {reason}.", "Check the path.") from error


def folder_named(name: str, base: Path) -> Path | None:
    try:
        folder = base / Path(name).expanduser()
        return folder if name and folder.is_dir() else None
    except (OSError, RuntimeError):  # too long, or the home of an unknown user
        return None
