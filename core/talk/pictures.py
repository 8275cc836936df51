"""Each kind of picture in a form that fits a slide."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from ..views.blocks import (
    Bullets,
    Chart,
    Column,
    Group,
    Network,
    Picture,
    Steps,
    Table,
    Text,
    View,
    flattened,
)
from ..views.cells import in_a_cell
from ..wording import shortened

MOST_ROWS = 10
MOST_COLUMNS = 7
LONGEST_CELL = 60


def as_shown(block: Picture) -> tuple[dict[str, Any], str]:
    """The picture, and a sentence if a part of it is left out."""
    if isinstance(block, Chart):
        figure = block.brief() if block.brief else block.figure
        return {"type": "chart", "figure": figure.to_json(), "legend": _legend(block)}, ""
    if isinstance(block, Network):
        return {"type": "network", "drawing": block.drawing.as_dict()}, ""
    if isinstance(block, Steps):
        return {"type": "steps", "content": block.content, "first": block.first}, ""
    return _table(block)


def listed_points(points: Iterable[str]) -> dict[str, Any] | None:
    items = [point.strip() for point in points if point.strip()]
    return {"type": "lists", "lists": [{"heading": "", "items": items}]} if items else None


def as_lists(view: View) -> dict[str, Any] | None:
    """For a view whose picture is made of words: a list under each of its headings."""
    lists: list[dict[str, Any]] = [{"heading": "", "items": []}]
    shown = [view.picture] if isinstance(view.picture, Group) else [view.picture, *view.blocks]
    for block in flattened(shown):
        if isinstance(block, Text) and block.style == "heading":
            lists.append({"heading": block.text, "items": []})
        elif isinstance(block, Text) and block.style == "paragraph":
            lists[-1]["items"].append(block.text)
        elif isinstance(block, Bullets):
            lists[-1]["items"] += block.sentences
    lists = [one for one in lists if one["items"]]
    return {"type": "lists", "lists": lists} if lists else None


def _legend(block: Chart) -> list[tuple[str, str]]:
    return [(shortened(name, 40), colour) for name, colour in block.legend.items()]


def _usual_column(cells: pd.Series) -> Column:
    """Counts and ranks are often stored as fractions, since some are missing."""
    are_whole = cells.dtype.kind == "f" and cells.dropna().round().equals(cells.dropna())
    return Column(form=".0f" if are_whole else None)


def _table(block: Table) -> tuple[dict[str, Any], str]:
    whole = block.rows
    if "name" in whole and "id" in whole:
        whole = whole.drop(columns="id")
    rows = whole.iloc[:MOST_ROWS, :MOST_COLUMNS]
    columns = [block.columns.get(str(name)) or _usual_column(cells) for name, cells in rows.items()]
    head = [
        shortened(str(column.label or name), LONGEST_CELL)
        for name, column in zip(rows.columns, columns, strict=True)
    ]
    cells = [
        [shortened(in_a_cell(*one), LONGEST_CELL) for one in zip(row, columns, strict=True)]
        for row in rows.itertuples(index=False)
    ]
    are_numbers = [kind.kind in "iuf" for kind in rows.dtypes]
    cuts = [
        f"the first {shown} of {size:,} {what}"
        for shown, size, what in zip(rows.shape, whole.shape, ("rows", "columns"), strict=True)
        if shown < size
    ]
    left_out = f"These are {' and '.join(cuts)}." if cuts else ""
    return {"type": "table", "head": head, "rows": cells, "areNumbers": are_numbers}, left_out
