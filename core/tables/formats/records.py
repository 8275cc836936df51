"""Records with typed and nested values, as JSON has them, turned into text cells."""

import datetime
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

import pandas as pd
import pyarrow as pa

from ...errors import InputError, offer
from .. import limits
from ..notes import Notes
from .delimited.reading import Parsed
from .json_graphs import graph_lists, holds_records

LIST_SEPARATOR = "|"
SPARE_SEPARATOR = "¦"
MANY_KEYS = 100
LEVELS = "levels of lists or objects within each other"
START = re.compile(rb'\s*(\{"|(\[\s*)?\{\s*"[^"\n]*"\s*:)')


def is_json(content: bytes) -> bool:
    return bool(START.match(content))


def read_json(content: bytes, name: str, part: str | None, notes: Notes) -> Parsed:
    """JSON Lines, an array of objects, or one object around such arrays, columns or rows by id."""
    limits.check(name, content.count(b"\n") - 1, limits.ROWS, "rows")
    lines = {n: line for n, line in enumerate(content.splitlines(), start=1) if line.strip()}
    first = next(iter(lines.values()), b"{}").strip()
    if len(lines) != 1 and first.startswith(b"{") and first.endswith(b"}"):
        records = {number: _parsed(line, name, number) for number, line in lines.items()}
    else:
        records = dict(enumerate(_unwrapped(_parsed(content, name, 1), name, part), start=1))
    for number, record in records.items():
        if not isinstance(record, dict):
            remedy = 'Write one object a row, such as {"user": "a", "item": "b"}.'
            raise InputError(f"{name}, row {number}", "This is not a JSON object.", remedy)
    return from_records(records, name)


def node_link_parts(content: bytes) -> list[str]:
    """The names of a graph's two lists, as NetworkX, D3, Cytoscape or VOSviewer write it."""
    if any(key in content for key in (b'"links"', b'"edges"', b'"source"')):
        with suppress(ValueError, RecursionError):
            return list(graph_lists(json.loads(content)))
    return []


def from_records(records: dict[int, dict[str, Any]], name: str) -> Parsed:
    _check_nesting(list(records.values()), name)
    rows = []
    keys: set[str] = set()
    separators: dict[str, str] = {}
    opaque: dict[str, None] = {}
    for record in records.values():
        flat = dict(_flattened(record))
        rows.append(flat)
        keys.update(flat)
        limits.check(name, len(keys), limits.COLUMNS, "columns")
        for key, value in flat.items():
            if holds_records(value):
                opaque[key] = None
            if isinstance(value, list) and separators.get(key) != SPARE_SEPARATOR:
                separators[key] = separator_for(value)
    columns: dict[str, list[str]] = defaultdict(lambda: [""] * len(rows))
    for place, row in enumerate(rows):
        for key, value in row.items():
            columns[key][place] = as_text(value, separators.get(key))
    texts = {_whole(key): _as_array(column) for key, column in columns.items()}
    cells = pa.table(texts).to_pandas() if texts else pd.DataFrame(index=range(len(rows)))
    cells.index = pd.Index(list(records))
    lists = tuple((_whole(key), separator) for key, separator in separators.items())
    return Parsed(cells, True, lists=lists, opaque=tuple(map(_whole, opaque)))


def _as_array(texts: list[str]) -> pa.Array:
    try:
        return pa.array(texts, pa.large_string())
    except UnicodeEncodeError:
        return pa.array(map(_whole, texts), pa.large_string())


def _whole(text: str) -> str:
    """Replace half characters, as of a text cut off within an emoji. UTF-8 cannot hold them."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def separator_for(values: Iterable[object]) -> str:
    clashes = any(LIST_SEPARATOR in as_text(value) for value in values)
    return SPARE_SEPARATOR if clashes else LIST_SEPARATOR


def as_text(value: object, separator: str | None = None) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            if math.isnan(value):
                return ""
            return str(int(value)) if value.is_integer() else repr(value)
        case Decimal():
            return re.sub(r"\.0*$|(\.\d*?)0+$", r"\1", f"{value:f}")
        case datetime.date() | datetime.time():
            return value.isoformat()
        case list():
            return (separator or LIST_SEPARATOR).join(map(as_text, value))
    return str(value)


def _parsed(text: bytes, name: str, row: int) -> Any:
    try:
        # Numbers stay as written, so that long ids and times keep every digit.
        return json.loads(text, parse_int=str, parse_float=str)
    except RecursionError:
        raise limits.exceeded(f"{name}, row {row}", limits.NESTING, LEVELS) from None
    except ValueError as error:
        where = f"{name}, row {row + getattr(error, 'lineno', 1) - 1}"
        what = f"This is not valid JSON ({getattr(error, 'msg', error)})."
        raise InputError(where, what, "Mend it, or export the file again.") from error


def _check_nesting(level: list[Any], name: str) -> None:
    for _ in range(limits.NESTING):
        inner = (one.values() if isinstance(one, dict) else one for one in level)
        level = [value for values in inner for value in values if isinstance(value, dict | list)]
    if level:
        raise limits.exceeded(name, limits.NESTING, LEVELS)


def _unwrapped(whole: Any, name: str, part: str | None) -> list[Any]:
    graph = graph_lists(whole) if part else {}
    if part in graph:
        return graph[part]
    if not isinstance(whole, dict):
        return whole if isinstance(whole, list) else [whole]
    tables = [key for key, value in whole.items() if holds_records(value)]
    if tables:
        if part not in tables and (part or len(tables) > 1):
            raise InputError(name, "Set read.sheet to one of its lists.", offer(part or "", tables))
        return list(whole[part or tables[0]])
    columns = [dict(enumerate(v)) if isinstance(v, list) else v for v in whole.values()]
    are_even = all(isinstance(c, dict) and c.keys() == columns[0].keys() for c in columns)
    if not columns:
        return [whole]
    if (
        len(whole) > max(MANY_KEYS, len(columns[0]) if are_even else 0)
        or (not are_even and all(map(str.isdecimal, whole)))
        or _are_rows_by_name(whole)
    ):
        rows = (value if isinstance(value, dict) else {"value": value} for value in whole.values())
        return [{"id": key} | row for key, row in zip(whole, rows, strict=True)]
    if are_even:
        return [{key: c[row] for key, c in zip(whole, columns, strict=True)} for row in columns[0]]
    return [whole]


def _are_rows_by_name(whole: dict[str, Any]) -> bool:
    """Whether an object's values are rows: many objects that have the same few fields.

    Columns would be few, and their keys would be row numbers.
    """
    if not all(isinstance(value, dict) for value in whole.values()):
        return False
    fields = {key for value in whole.values() for key in value}
    return len(whole) > 2 * len(fields) and not any(map(str.isdecimal, fields))


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        name = f"{prefix}{key}".strip()
        if isinstance(value, dict) and key.endswith("inverted_index"):
            yield name, _uninverted(value)
        elif isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield name, value
        if holds_records(value):
            yield from fields_of(value, name)


def fields_of(objects: list[Any], name: str) -> Iterator[tuple[str, Any]]:
    """A list of objects as a list for each field. Pairs of a key and a value become columns."""
    objects = [one for one in objects if isinstance(one, dict)]
    if all(one.keys() == {"key", "value"} for one in objects):
        for one in objects:
            given = [value for _, value in _flattened({"": one["value"]}) if value is not None]
            yield f"{name}.{one['key']}", next(iter(given), None)
        return
    rows = [dict(_flattened(one, f"{name}.")) for one in objects]
    for key in dict.fromkeys(key for row in rows for key in row):
        values = [row.get(key) for row in rows]
        if any(isinstance(value, list) for value in values):
            values = [one for value in values if isinstance(value, list) for one in value]
        yield key, values


def _uninverted(places: dict[str, Any]) -> str:
    """OpenAlex gives a text as the places of each word."""
    words = (
        (int(place), word)
        for word, found in places.items()
        for place in (found if isinstance(found, list) else [])
        if str(place).isdecimal()
    )
    return " ".join(word for _, word in sorted(words))
