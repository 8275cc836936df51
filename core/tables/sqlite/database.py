"""Opening a database without changing it, or leaving a file beside it."""

import shutil
import sqlite3
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from ...errors import InputError

MAGIC = b"SQLite format 3\0"
SUFFIXES = (".sqlite", ".sqlite3", ".sqlitedb", ".db", ".db3", ".s3db", ".sl3")
# The first two hold changes that the database's own file lacks, or has only in part.
JOURNALS = ("-wal", "-journal")
SIDE_FILES = (*JOURNALS, "-shm")
NO_HEADER = "it does not start as a SQLite file does"
LOCK_SECONDS = 2.0
# What a virtual table keeps its index in.
SHADOWS = "data idx content docsize config segments segdir stat node parent rowid"
COPY_IT = 'Close that program, or read a copy made with: sqlite3 FILE ".backup copy.sqlite"'

Stamp = tuple[int, int, int]


class Copy:
    """A temporary folder for a database that cannot be read where it is."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="pathlens-"), "database")
        weakref.finalize(self, shutil.rmtree, self.path.parent, ignore_errors=True)

    def settle(self, name: str) -> None:
        """Apply the journals, so that one file holds everything."""
        with explaining(name), closing(sqlite3.connect(self.path)) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")


@dataclass(frozen=True)
class Entry:
    name: str
    is_stored: bool  # unlike a view or a virtual table, whose rows are computed

    @property
    def member(self) -> str:
        """Its name as a file's, in which a slash or a star would mean something else."""
        return "".join(quote(sign, safe="") if sign in "/\\*?" else sign for sign in self.name)


@dataclass(frozen=True)
class Database:
    name: str
    path: Path
    copy: Copy | None = None  # keeps the path in being

    @contextmanager
    def connected(self, where: str = "") -> Iterator[sqlite3.Connection]:
        before = stamp(self.path)
        # Even a reader would make a log and its index. This one's log is empty, or was applied.
        is_unguarded = has_log(self.path)
        address = f"{self.path.absolute().as_uri()}?mode=ro&immutable={int(is_unguarded)}"
        with (
            explaining(where or self.name),
            closing(sqlite3.connect(address, uri=True, timeout=LOCK_SECONDS)) as connection,
        ):
            connection.execute("PRAGMA trusted_schema = OFF")
            yield connection
        if is_unguarded and stamp(self.path) != before:
            raise being_written(self.name)

    def entries(self) -> list[Entry]:
        query = "SELECT name, type, rootpage FROM sqlite_master WHERE type IN ('table', 'view')"
        with self.connected() as connection:
            rows = connection.execute(query).fetchall()
        found = [Entry(name, bool(page)) for name, _, page in rows]
        virtual = [name for name, kind, page in rows if kind == "table" and not page]
        shadows = {f"{name}_{part}" for name in virtual for part in SHADOWS.split()}
        own = [one for one in found if not one.name.startswith("sqlite_")]
        return sorted((one for one in own if one.name not in shadows), key=lambda one: one.name)

    def members(self, with_views: bool) -> list[str]:
        """Without views, only the tables that have rows, if there are any."""
        entries = self.entries()
        if not entries:
            raise InputError(self.name, "The database has no tables.", "Choose another file.")
        _check_pages(self.name, self.path, stamp(self.path))
        if not with_views:
            with self.connected() as connection:
                filled = [one for one in entries if one.is_stored and _has_rows(connection, one)]
            entries = filled or entries
        return [entry.member for entry in entries]


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def stamp(path: Path) -> Stamp:
    about = path.stat()
    return about.st_ino, about.st_size, about.st_mtime_ns


def has_log(path: Path) -> bool:
    """Whether the database is in WAL mode."""
    with path.open("rb") as file:
        return file.read(20)[19:] == b"\2"


def being_written(name: str) -> InputError:
    return InputError(name, "Another program keeps writing to the database.", COPY_IT)


def damaged(name: str, reason: object) -> InputError:
    what = f"The database is damaged, cut short or encrypted ({reason}). It was not changed."
    return InputError(name, what, "Copy it again, or save what is left with sqlite3's .recover.")


@contextmanager
def explaining(name: str) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError) as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            what = "The database is locked by another program. It was not changed."
            raise InputError(name, what, COPY_IT) from error
        if code.startswith("SQLITE_READONLY"):
            what = "A program stopped while it was writing to the database. It was not changed."
            remedy = "Open it once with that program or sqlite3, which undoes the half-made change."
            raise InputError(name, what, remedy) from error
        if code == "SQLITE_ERROR":
            what = f"SQLite cannot read it: {error}."
            remedy = "Export it as CSV from the program that made it."
            raise InputError(name, what, remedy) from error
        raise damaged(name, error) from error


def _has_rows(connection: sqlite3.Connection, entry: Entry) -> bool:
    return bool(connection.execute(f"SELECT 1 FROM {identifier(entry.name)} LIMIT 1").fetchone())


@lru_cache(64)
def _check_pages(name: str, path: Path, _: Stamp) -> None:
    """Else a guess would go on without the tables that are damaged."""
    with Database(name, path).connected() as connection:
        connection.execute("PRAGMA ignore_check_constraints = ON")
        try:
            (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname.startswith("SQLITE_ERROR"):
                return  # the check needs a function or a collation of the database's own program
            raise
    if verdict != "ok":
        raise damaged(name, verdict.splitlines()[-1])
