"""Parquet files, whose typed columns become text."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from .. import limits
from .damage import explaining
from .delimited.heading import column_names
from .delimited.reading import Parsed
from .records import as_text, fields_of, from_records, separator_for

UNPACKED = "bytes when unpacked"


def read_parquet(content: bytes, name: str) -> Parsed:
    with explaining(name, "Parquet file"):
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        limits.check(name, file.metadata.num_rows, limits.ROWS, "rows")
        limits.check(name, file.metadata.num_columns, limits.COLUMNS, "columns")
        _check_unpacked(content, file.metadata, name)
        table = _with_named_index(file.read())
        while any(pa.types.is_struct(kind) for kind in table.schema.types):
            table = table.flatten()
        names = column_names(table.column_names, table.num_columns)
        texts = dict(zip(names, map(_as_text, table.columns), strict=True))
        cells = pa.table({key: column for key, (column, _) in texts.items()}).to_pandas()
        nested = {
            key: one for key, one in zip(names, table.columns, strict=True) if _has_objects(one)
        }
        fields = from_records(dict(enumerate(_fields(nested))), name)
    lists = tuple((key, separator) for key, (_, separator) in texts.items() if separator)
    cells = cells.assign(**{str(key): one for key, one in fields.cells.items() if key not in cells})
    cells.index += 1
    return Parsed(cells, True, lists=lists + fields.lists, opaque=(*nested, *fields.opaque))


def _has_objects(column: pa.ChunkedArray) -> bool:
    is_list = pa.types.is_list(column.type) or pa.types.is_large_list(column.type)
    return bool(is_list and pa.types.is_struct(column.type.value_type))


def _fields(columns: dict[str, pa.ChunkedArray]) -> Iterator[dict[str, Any]]:
    for row in pa.table(columns).to_pylist():
        yield {key: value for name in row for key, value in fields_of(row[name] or [], name)}


def _check_unpacked(content: bytes, about: pyarrow.parquet.FileMetaData, name: str) -> None:
    """Refuse a file that would be too large once it is unpacked.

    The size that the file states counts a text once, however many cells repeat it.
    """
    groups = [about.row_group(number) for number in range(about.num_row_groups)]
    size = sum(group.total_byte_size for group in groups)
    repeated: dict[str, None] = {}
    at_most = 0
    for chunk in (group.column(place) for group in groups for place in range(about.num_columns)):
        if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page:
            repeated[chunk.path_in_schema] = None
            at_most += chunk.total_uncompressed_size * chunk.num_values
    limits.check(name, size, limits.UNPACKED_BYTES, UNPACKED)
    if at_most <= limits.UNPACKED_BYTES:
        return
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(content), read_dictionary=list(repeated))
    size = 0
    for number, path in product(range(len(groups)), repeated):
        (column,) = file.read_row_group(number, [path]).columns
        size += sum(map(_repeated_bytes, column.chunks))
        limits.check(name, size, limits.UNPACKED_BYTES, UNPACKED)


def _repeated_bytes(values: pa.Array) -> int:
    if pa.types.is_dictionary(values.type):
        return int(pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0)
    if pa.types.is_struct(values.type):
        return sum(map(_repeated_bytes, values.flatten()))
    return _repeated_bytes(values.values) if pa.types.is_nested(values.type) else 0


def _with_named_index(table: pa.Table) -> pa.Table:
    """Make a named pandas index a column, and drop an unnamed one.

    Pandas stores an evenly spaced index only as its start, stop and step.
    """
    for index in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"] and index["name"] not in table.column_names:
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == len(table):  # another program may have dropped rows since
                table = table.add_column(0, str(index["name"]), pa.array(numbers))
    return table.drop_columns([n for n in table.column_names if n.startswith("__index_level")])


def _as_text(column: pa.ChunkedArray) -> tuple[pa.ChunkedArray, str | None]:
    """The cells, and what parts their values if they are lists."""
    kind = column.type
    separator = None
    # Arrow would write a large whole float as 1.7e+12, and a decimal 17 as 17.000.
    by_cell = pa.types.is_nested(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    if not (by_cell or isinstance(kind, pa.BaseExtensionType)):
        with suppress(pa.ArrowInvalid):  # bytes that are no text
            return pc.fill_null(pc.cast(column, pa.large_string()), ""), None
    cells = (pc.cast(column, pa.float64()) if kind == pa.float16() else column).to_pylist()
    if pa.types.is_nested(kind):
        separator = separator_for(value for cell in cells for value in cell or [])
    elif any(isinstance(cell, bytes) for cell in cells):
        cells = [(cell or b"").hex() for cell in cells]
    texts = [as_text(cell, separator) for cell in cells]
    return pa.chunked_array([texts], pa.large_string()), separator
