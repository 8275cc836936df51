"""Files that come from a database, but hold no table that can be read."""

import re

from ...errors import InputError
from ..files import suffix_of
from .database import MAGIC, NO_HEADER, SUFFIXES, damaged

SAMPLE_BYTES = 2**16
COMMENTS = re.compile(rb"(?:\s|;|--[^\n]*+|#[^\n]*+|/\*.*?\*/)*+", re.DOTALL)
OPENING = re.compile(rb"(?i)(PRAGMA|BEGIN|START|CREATE|DROP|INSERT|SET|USE|LOCK|IF)[ ;]|\\\w+ ")
STATEMENT = re.compile(rb"(?im)^[ \t]*(CREATE TABLE|INSERT INTO) [^,;]*(\(|VALUES)")
SERVERS = {
    "PostgreSQL": re.compile(rb"\APGDMP|PostgreSQL|pg_catalog|FROM stdin"),
    "MySQL": re.compile(rb"MySQL|MariaDB|ENGINE ?="),
    "SQL Server": re.compile(rb"\[dbo\]"),
}


def refuse_unreadable_database(content: bytes, name: str) -> None:
    """Before a file is taken for text. One that ends in .db may well be text."""
    start = content[:SAMPLE_BYTES]
    if start.startswith(b"PGDMP"):
        raise _as_dump(start, name)
    if start.startswith(MAGIC):
        raise InputError(name, "Name one table of this database, as in data.zip/shop.db/orders.")
    suffix = suffix_of(name)
    if suffix in SUFFIXES and (suffix != ".db" or b"\0" in start):
        refuse_dump(content, name)
        raise damaged(name, NO_HEADER if start else "it is empty")


def refuse_dump(text: bytes, name: str) -> None:
    start = text[:SAMPLE_BYTES]
    comments = COMMENTS.match(start)
    opens_as_sql = OPENING.match(start, comments.end() if comments else 0)
    if opens_as_sql and (suffix_of(name) == ".sql" or STATEMENT.search(start)):
        raise _as_dump(start, name)


def _as_dump(start: bytes, name: str) -> InputError:
    server = next((server for server, marks in SERVERS.items() if marks.search(start)), None)
    remedy = (
        "Make a SQLite file of it, with: sqlite3 data.sqlite < dump.sql. If it is from another "
        "kind of database, load it there and export each table as a CSV file."
    )
    if server:
        remedy = f"Load it into {server}, and export each table as a CSV file, or all to SQLite."
    return InputError(name, "This is an SQL dump: the commands that build a database.", remedy)
