"""A Plotly figure as plain data, which is far quicker to build than Plotly's own objects."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

Part = Mapping[str, Any]  # a trace, a layout or a piece of one, with the keys of plotly.js
PACKED_FROM = 64  # numbers in an array


@dataclass(frozen=True, eq=False)
class Stock:
    """Something large that several figures draw on. A browser is sent it once."""

    content: Part

    @cached_property
    def json(self) -> str:
        return as_json(self.content)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.json.encode()).hexdigest()[:24]


@dataclass(frozen=True, eq=False)
class Figure:
    """It never changes, so views may share it. Its parts may hold arrays and series."""

    data: Sequence[Part]
    layout: Part
    frames: Sequence[Part] = ()
    stocks: Mapping[str, Stock] = field(default_factory=dict)  # by their roles in `dots.js`

    @property
    def height(self) -> int:
        return int(self.layout["height"])

    def with_layout(self, **changes: Any) -> "Figure":
        return replace(self, layout=merged(self.layout, changes))

    def to_json(self) -> str:
        """All that `drawChart` needs."""
        stocks = ",".join(f'"{role}":{stock.json}' for role, stock in self.stocks.items())
        return f'{self.json_without_stocks[:-1]},"stocks":{{{stocks}}}}}'

    @cached_property
    def json_without_stocks(self) -> str:
        frames = {"frames": self.frames} if self.frames else {}
        return as_json({"data": self.data, "layout": self.layout, **frames})


def merged(part: Part, changes: Part) -> dict[str, Any]:
    """Nested parts are merged too."""
    whole = dict(part)
    for key, value in changes.items():
        is_nested = isinstance(value, Mapping) and isinstance(whole.get(key), Mapping)
        whole[key] = merged(whole[key], value) if is_nested else value
    return whole


def as_json(part: Part) -> str:
    """A missing number becomes null, and nothing in the text can end a script."""
    from plotly.io.json import to_json_plotly

    return str(to_json_plotly(_plain(part), engine="json"))


def packed(numbers: np.ndarray) -> dict[str, str]:
    """As plotly.js reads a typed array. It has none of 64-bit integers."""
    kind: np.dtype[Any]
    if numbers.dtype.kind == "f":
        kind = np.dtype("f4" if numbers.itemsize <= 4 else "f8")
    else:
        ends = int(numbers.min(initial=0)), int(numbers.max(initial=0))
        fitting = (np.dtype(name) for name in ("u1", "u2", "i4"))
        kind = next((one for one in fitting if _holds(one, *ends)), np.dtype("f8"))
    content = np.ascontiguousarray(numbers, kind.newbyteorder("<"))
    shape = {"shape": ",".join(map(str, numbers.shape))} if numbers.ndim > 1 else {}
    return {"dtype": kind.str[1:], "bdata": base64.b64encode(content.data).decode(), **shape}


def _holds(kind: np.dtype[Any], low: int, high: int) -> bool:
    return np.iinfo(kind).min <= low and high <= np.iinfo(kind).max


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        has_parts = bool(value) and isinstance(value[0], Mapping | np.ndarray)
        return [_plain(inner) for inner in value] if has_parts else value
    if isinstance(value, pd.Series | pd.Index | np.ndarray):
        is_numeric = isinstance(value.dtype, np.dtype) and value.dtype.kind in "iuf"
        is_long = value.size >= PACKED_FROM
        return packed(np.asarray(value)) if is_numeric and is_long else value.tolist()
    return value
