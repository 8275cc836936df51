"""Uploads as they were read, so that a change of a column's role reads no file again."""

import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..recipes.data import Files, ReadOptions, each_file
from ..recipes.recipe import Origin
from .notes import Notes
from .several import read_files
from .table import Table

MOST_BYTES = 1_000_000_000
DIGEST = re.compile("[0-9a-f]{64}")


@dataclass(frozen=True)
class _Read:
    table: Table
    notes: Notes
    size: int


_remembered: dict[object, _Read] = {}  # the one that was used last comes last
_lock = threading.Lock()


def read_once(origin: Origin, files: Files, options: ReadOptions, notes: Notes) -> Table:
    """As `read_files`. Only an upload is remembered: it is named by its hash, and never changes."""
    if not isinstance(origin, Mapping) or not all(
        DIGEST.fullmatch(path.name) for path in origin.values()
    ):
        return read_files(origin, files, options, notes)
    key = frozenset(origin.items()), tuple(each_file(files)), options.model_dump_json()
    read = _remembered.get(key)
    if read is None:
        own = Notes()
        table = read_files(origin, files, options, own)
        read = _Read(table, own, int(table.cells.memory_usage().sum()))
    _keep(key, read)
    notes.extend(read.notes)
    table = read.table
    return replace(
        table,
        cells=table.cells.copy(deep=False),
        lists=dict(table.lists),
        conventions=dict(table.conventions),
    )


def _keep(key: object, read: _Read) -> None:
    with _lock:
        _remembered.pop(key, None)
        if read.size <= MOST_BYTES:
            _remembered[key] = read
        while sum(one.size for one in _remembered.values()) > MOST_BYTES:
            del _remembered[next(iter(_remembered))]
