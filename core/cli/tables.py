"""Writing a table of answers, and never over a file of the user's own."""

import csv
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from ..errors import InputError
from ..models.registry import MODELS
from ..tables.spreadsheets import guarded
from ..workspace.destination import make_room
from ..workspace.storage import beside, rename, writing

PARQUET = (".parquet", ".pq")
ROWS_AT_ONCE = 500_000


def make_room_for_answers(path: Path, force: bool, header: Sequence[str] = ()) -> None:
    """`header` is that of another table than `predict`'s, which then replaces only its like."""
    if not path.is_dir() and path.suffix.lower() not in ("", ".csv", ".txt", *PARQUET):
        what = f"Answers are written as CSV or Parquet, and not as {path.suffix}."
        raise InputError(str(path), what, "End the name with .csv or .parquet.")
    make_room(path, force, "a table of answers", "answers.csv", partial(_holds_answers, header))


def write_table(table: pd.DataFrame, path: Path) -> None:
    path = path.resolve()
    draft = beside(path)
    table = table.copy(deep=False)
    table.attrs = {}
    with writing(path):
        try:
            if path.suffix.lower() in PARQUET:
                table.to_parquet(draft, index=False)
            else:
                _write_csv(table, draft)
            rename(draft, path)
        finally:
            draft.unlink(missing_ok=True)


def _write_csv(table: pd.DataFrame, path: Path) -> None:
    """Arrow writes millions of rows many times faster than pandas."""
    header = guarded(table.head(0)).to_csv(index=False, lineterminator="\n")
    texts = table.select_dtypes(exclude=["number", "bool", "datetime"])
    is_ascii = header.isascii() and all(cells.str.isascii().all() for _, cells in texts.items())
    with path.open("wb") as file:
        # The byte-order mark is how Excel knows UTF-8, but programs stumble over it.
        file.write(header.encode("ascii" if is_ascii else "utf-8-sig"))
        for first in range(0, len(table), ROWS_AT_ONCE):
            rows = guarded(table.iloc[first : first + ROWS_AT_ONCE])
            options = pyarrow.csv.WriteOptions(include_header=False)
            pyarrow.csv.write_csv(pa.Table.from_pandas(rows, preserve_index=False), file, options)


def _holds_answers(header: Sequence[str], path: Path) -> bool:
    with path.open("rb") as file:
        start = file.readline(2**20)
    columns = []
    with suppress(pa.ArrowException, csv.Error, ValueError):
        if start.startswith(b"PAR1"):
            columns = pyarrow.parquet.read_schema(path).names
        else:
            columns = next(csv.reader([start.decode("utf-8-sig")]))
    if header:
        return columns == list(header)
    tasks = (task for model in MODELS.values() for task in model.tasks)
    return any(task.columns.is_header(columns) for task in tasks)
