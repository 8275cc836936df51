"""A database's table or view as text, with the keys that it declares."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError, offer
from ...recipes.data import ReadOptions
from ...wording import quoted
from .. import limits, vocabulary
from ..formats.delimited.heading import column_names
from ..formats.records import as_text
from ..notes import Notes
from ..table import ForeignKey, Table
from .database import Database, Entry, identifier

BATCH_CELLS = 200_000
LONGEST_BLOB = 255  # longer ones are pictures and the like, which are not even fetched
UUID_BYTES = 16
JULIAN_DAY = r"2[34]\d{5}(\.\d+)?"
JULIAN_DAY_OF_1970 = 2_440_587.5
SECONDS = r"\d{9,10}(\.\d+)?"


def read_entry(
    database: Database, member: str, name: str, options: ReadOptions, notes: Notes
) -> Table:
    entries = database.entries()
    entry = _find(entries, member, name)
    with database.connected(name) as connection:
        columns = _columns(connection, entry)
        limits.check(name, len(columns), limits.COLUMNS, "columns")
        reader = _Reader(connection, entry, name)
        cells = reader.cells(columns, notes)
        declared = _declared(connection, entry)
        primary_key = _primary_key(connection, entry)
        foreign_keys = tuple(_foreign_keys(connection, entry, entries, database.name))
    for own, column in columns.items():
        kind = declared.get(own, "").upper()
        if "DATE" in kind or "TIME" in kind or vocabulary.says(column, vocabulary.TIME):
            cells[column] = _with_written_dates(cells[column], name, notes)
    if reader.binary:
        notes.add(f"{name}: the binary data in {quoted(reader.binary)} was left out.")
    return Table(
        name,
        cells,
        options,
        opaque=tuple(reader.binary),
        primary_key=primary_key,
        foreign_keys=foreign_keys,
    )


def _find(entries: list[Entry], member: str, name: str) -> Entry:
    if not member and len(entries) == 1:
        return entries[0]
    found = [one for one in entries if member in (one.member, one.name)]
    found = found or [one for one in entries if one.member.lower() == member.lower()]
    if not found:
        what = f"The database has no table '{member}'."
        if not member:
            what = "Name one table of this database, as in shop.sqlite/orders."
        raise InputError(name, what, offer(member, [entry.member for entry in entries]))
    return found[0]


class _Reader:
    def __init__(self, connection: sqlite3.Connection, entry: Entry, name: str) -> None:
        self.connection = connection
        self.entry = entry
        self.name = name
        self.binary: dict[str, None] = {}  # the columns that lost cells

    def cells(self, columns: dict[str, str], notes: Notes) -> pd.DataFrame:
        if not self.entry.is_stored:
            deadline = time.monotonic() + limits.VIEW_SECONDS
            self.connection.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
        try:
            self._check_rows()
            return self._all(columns)
        except sqlite3.OperationalError as error:
            if getattr(error, "sqlite_errorname", "") == "SQLITE_INTERRUPT":
                what = f"The view takes longer than the limit of {limits.VIEW_SECONDS} seconds."
                remedy = "Store its rows as a table, with CREATE TABLE ... AS SELECT."
                raise InputError(self.name, what, remedy) from error
            if "decode" not in str(error):
                raise
        notes.warn(f"{self.name} has text that is not UTF-8. Such letters were read as \ufffd.")
        self.connection.text_factory = lambda text: text.decode(errors="replace")
        return self._all(columns)

    def _check_rows(self) -> None:
        some = f"SELECT 1 FROM {identifier(self.entry.name)} LIMIT {limits.ROWS + 1}"
        (rows,) = self.connection.execute(f"SELECT count(*) FROM ({some})").fetchone()
        limits.check(self.name, rows, limits.ROWS, "rows")

    def _all(self, columns: dict[str, str]) -> pd.DataFrame:
        values = ", ".join(
            f"CASE typeof({one}) WHEN 'blob' THEN substr({one}, 1, {LONGEST_BLOB + 1}) "
            f"ELSE {one} END"
            for one in map(identifier, columns)
        )
        # An index would give the rows in its own order.
        source = identifier(self.entry.name) + " NOT INDEXED" * self.entry.is_stored
        cursor = self.connection.execute(f"SELECT {values} FROM {source}")
        chunks: dict[str, list[pa.Array]] = {column: [] for column in columns.values()}
        size = 0
        for rows in iter(lambda: cursor.fetchmany(BATCH_CELLS // len(columns)), []):
            for column, batch in zip(chunks, zip(*rows, strict=True), strict=True):
                chunks[column].append(self._texts(batch, column))
                size += chunks[column][-1].nbytes
            limits.check(self.name, size, limits.UNPACKED_BYTES, "bytes when unpacked")
        whole = {key: pa.chunked_array(parts, pa.large_string()) for key, parts in chunks.items()}
        cells: pd.DataFrame = pa.table(whole).to_pandas()
        cells.index += 1
        return cells

    def _texts(self, values: Sequence[object], column: str) -> pa.Array:
        """Each cell has a type of its own, whatever its column declares."""
        kinds = set(map(type, values)) - {type(None)}
        if kinds <= {str} or kinds == {int}:
            return pc.fill_null(pc.cast(pa.array(values), pa.large_string()), "")
        texts = [
            self._blob(value, column) if isinstance(value, bytes) else as_text(value)
            for value in values
        ]
        return pa.array(texts, pa.large_string())

    def _blob(self, value: bytes, column: str) -> str:
        if len(value) > LONGEST_BLOB:
            self.binary[column] = None
            return ""
        with suppress(UnicodeDecodeError):
            if len(value) != UUID_BYTES and value.decode().isprintable():
                return value.decode()
        return value.hex()


def _with_written_dates(values: pd.Series, name: str, notes: Notes) -> pd.Series:
    """SQLite keeps a date as text, as a Julian day or as seconds, and a column may mix them."""
    is_julian = values.str.fullmatch(JULIAN_DAY)
    is_seconds = values.str.fullmatch(SECONDS)
    is_written = values.str.match(r"\d{4}-\d\d-\d\d")
    are_dates = (is_julian | is_seconds | is_written | (values == "")).all()
    is_mixed = is_seconds.any() and is_written.any()
    if not are_dates or not (is_julian.any() or is_mixed) or vocabulary.says_id(str(values.name)):
        return values
    is_number = is_julian | is_seconds
    numbers = values[is_number].astype(float).to_numpy()
    seconds = np.where(is_julian[is_number], (numbers - JULIAN_DAY_OF_1970) * 86_400, numbers)
    moments = np.round(seconds * 1000).astype("datetime64[ms]")
    written = pd.Series(np.datetime_as_string(moments), values.index[is_number], dtype="str")
    held = "Julian days" if is_julian.any() else "seconds since 1970"
    notes.add(f"{name}: the numbers in '{values.name}' were read as {held}.")
    return values.mask(is_number, written.str.removesuffix(".000").str.replace("T", " "))


def _columns(connection: sqlite3.Connection, entry: Entry) -> dict[str, str]:
    """By its name in the database, what a column is called here."""
    cursor = connection.execute(f"SELECT * FROM {identifier(entry.name)} LIMIT 0")
    own = [column[0] for column in cursor.description]
    return dict(zip(own, column_names(own, len(own)), strict=True))


def _declared(connection: sqlite3.Connection, entry: Entry) -> dict[str, str]:
    return dict(connection.execute("SELECT name, type FROM pragma_table_info(?)", [entry.name]))


def _called(connection: sqlite3.Connection, entry: Entry, names: list[str]) -> tuple[str, ...]:
    """Empty if the table lacks one of them, which SQLite lets a declaration get away with."""
    known = {own.lower(): name for own, name in _columns(connection, entry).items()}
    found = tuple(known.get(name.lower(), "") for name in names)
    return found if all(found) else ()


def _primary_key(connection: sqlite3.Connection, entry: Entry) -> tuple[str, ...]:
    query = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
    names = [name for (name,) in connection.execute(query, [entry.name])]
    return _called(connection, entry, names)


def _foreign_keys(
    connection: sqlite3.Connection, entry: Entry, entries: list[Entry], database: str
) -> Iterator[ForeignKey]:
    tables = {one.name.lower(): one for one in entries if one.is_stored}
    query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
    rows = connection.execute(query, [entry.name]).fetchall()
    for (_, table), group in groupby(rows, key=lambda row: row[:2]):
        other = tables.get(table.lower())
        if other is None:
            continue
        pairs = [row[2:] for row in group]
        columns = _called(connection, entry, [column for column, _ in pairs])
        named = [column for _, column in pairs if column]
        key = _called(connection, other, named) if named else _primary_key(connection, other)
        if columns and len(key) == len(columns):
            yield ForeignKey(columns, f"{database}/{other.member}", key)
