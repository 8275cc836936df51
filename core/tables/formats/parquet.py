"""Parquet files, whose typed columns become text."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from .. import limits
from .damage import explaining
from .delimited import Parsed
from .heading import column_names
from .records import LIST_SEPARATOR, as_text


def read_parquet(content: bytes, name: str) -> Parsed:
    with explaining(name, "Parquet file"):
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        about = file.metadata
        limits.check(name, about.num_rows, limits.ROWS, "rows")
        limits.check(name, about.num_columns, limits.COLUMNS, "columns")
        size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        limits.check(name, size, limits.UNPACKED_BYTES, "bytes when unpacked")
        table = file.read()
        table = table.drop_columns([n for n in table.column_names if n.startswith("__index_level")])
        names = column_names(table.column_names, table.num_columns)
        columns = dict(zip(names, table.columns, strict=True))
        cells = pa.table({key: _column_as_text(one) for key, one in columns.items()}).to_pandas()
    cells.index += 1
    nested = [key for key, column in columns.items() if pa.types.is_nested(column.type)]
    return Parsed(cells, True, lists=tuple((key, LIST_SEPARATOR) for key in nested))


def _column_as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_nested(column.type) or pa.types.is_floating(column.type):
        # Arrow would write a large whole float as 1.7e+12, which is no longer the same id.
        values = pc.cast(column, pa.float64()) if column.type == pa.float16() else column
        return pa.chunked_array([[as_text(v) for v in values.to_pylist()]], pa.large_string())
    return pc.fill_null(pc.cast(column, pa.large_string()), "")
