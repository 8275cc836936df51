"""A recipe's tables as boxes, with their keys, their links and the types that columns make."""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...data.networks.schema.parts import Schema, SchemaLink, SchemaTable
from ...recipes.data import ROW
from ...wording import counted, plural, shortened
from .drawing import Drawing, type_looks
from .grid import Cell, arrange
from .style import MUTED

MOST_IN_FOUR_COLUMNS = 20
NARROW_COLUMNS = 3
WELL_MATCHED = 0.9
FAINT = 0.25
LONGEST_LINE = 60


@dataclass(frozen=True)
class Places:
    wide: dict[str, Cell] = field(default_factory=dict)
    narrow: dict[str, Cell] = field(default_factory=dict)  # for a phone


def places_for(schema: Schema, earlier: Places | None = None) -> Places:
    earlier = earlier or Places()
    keys = [*schema.tables, *schema.types]
    links = [(link.table, link.target) for link in schema.links]
    columns = 3 if len(keys) < 7 else 4 if len(keys) <= MOST_IN_FOUR_COLUMNS else 5
    return Places(
        arrange(keys, links, columns, earlier.wide),
        arrange(keys, links, NARROW_COLUMNS, earlier.narrow),
    )


def tables_drawing(
    schema: Schema,
    places: Places,
    sizes: Mapping[str, int],
    chosen: str = "",
    offered: Collection[str] | None = None,
) -> Drawing:
    """`sizes` has the network's nodes by type, and `chosen` is the key of a box or a link.

    While a column is being linked, the boxes that are not `offered` are faint.
    """
    looks = type_looks(dict.fromkeys([*sizes, *schema.ids]))
    drawing = Drawing(has_boxes=True)

    def add(key: str, kind: str | None, lines: list[str], **more: Any) -> None:
        is_faint = offered is not None and key not in offered and key != chosen
        x, y = places.wide[key]
        drawing.add_node(
            key,
            x,
            y,
            narrow=places.narrow[key],
            label=lines[0],
            lines=[shortened(line, LONGEST_LINE) for line in lines],
            title="\n".join(lines),
            is_ringed=key == chosen,
            opacity=FAINT if is_faint else 1,
            **looks.get(kind or "", {"color": MUTED, "is_hollow": True}),
            **more,
        )

    for key, table in schema.tables.items():
        add(key, table.kind, _lines(table, schema, sizes))
    for key, kind in schema.types.items():
        size = sizes.get(kind, len(schema.ids[kind]))
        add(key, kind, [plural(kind), f"{size:,}"], is_round=True)
    _add_links(drawing, schema, chosen)
    return drawing


def in_percent(share: float) -> str:
    """Neither 100% nor 0%, unless that is so."""
    percent = math.floor(round(100 * share, 6))
    return "<1%" if share and not percent else f"{percent}%"


def about_link(link: SchemaLink, schema: Schema) -> str:
    column = "The row number" if link.column == ROW else f"'{link.column}'"
    column += f" of {schema.title_of(link.table)}"
    if link.found is None:
        return f"{column} makes {plural(link.kind)}."
    if link.share is None:
        return f"{column} has no values."
    target = schema.title_of(link.target)
    said = f"{column} {'may refer' if link.is_unsure else 'refers'} to {target}"
    matching = f"{link.found:,} of its {counted(link.values, 'distinct value')}"
    return f"{said}. That has {matching} ({in_percent(link.share)})."


def _lines(table: SchemaTable, schema: Schema, sizes: Mapping[str, int]) -> list[str]:
    if table.problem:
        return [table.title, "cannot be read"]
    kind = table.kind or ""
    count = counted(table.rows, "row")
    if schema.homes.get(kind) == table.key and kind in sizes:
        count = counted(sizes[kind], kind)
    lines = [table.title, count]
    if table.has_key:
        lines.append(f"key: {_called(table.subject)}")
    if table.entry.get("label"):
        lines.append(f"label: {_called(table.entry['label'])}")
    return lines


def _called(column: str) -> str:
    return "row number" if column == ROW else f"column {column}" if column.isdecimal() else column


def _add_links(drawing: Drawing, schema: Schema, chosen: str) -> None:
    between = Counter(frozenset((link.table, link.target)) for link in schema.links)
    drawn: Counter[frozenset[str]] = Counter()
    for link in schema.links:
        ends = frozenset((link.table, link.target))
        is_chosen = chosen in (link.key, link.table, link.target)
        share = "" if link.share is None else in_percent(link.share) + "?" * link.is_unsure
        # Where the two boxes do not tell which column it is, its name does.
        needs_name = between[ends] > 1 or len(ends) == 1
        named = f"{shortened(_called(link.column), 18)} {share}".strip()
        spread = (2 * drawn[ends] + 1 - between[ends]) / max(between[ends] - 1, 1)  # from -1 to 1
        bow = drawn[ends] if len(ends) == 1 else spread
        drawn[ends] += 1
        drawing.add_edge(
            link.table,
            link.target,
            2.5 if is_chosen else 1.5,
            id=link.key,
            title=about_link(link, schema),
            dashes=link.is_unsure,
            bow=bow if link.table <= link.target else -bow,
            opacity=1 if is_chosen else 0.35 if chosen else 0.8,
            labels=[label for label in (named * needs_name, share) if label],
            is_stressed=link.is_unsure or (link.share is not None and link.share < WELL_MATCHED),
        )
