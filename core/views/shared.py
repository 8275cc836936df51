"""Blocks that the views of several tasks and models have."""

from collections.abc import Iterable, Sequence

import pandas as pd

from ..wording import named
from .address import Address, Changes, about, choosing
from .answers import Attribution
from .blocks import Block, Chart, Column, Group, Link, Network, Table, Text, View
from .controls import Choice, Control, choice
from .figures.drawing import Drawing
from .figures.reasons import brief_waterfall, waterfall
from .sentences.glossary import TERMS, about_metric
from .sentences.reasons import about_even_attention

NO_ATTENTION = "This model has no attention layer. Train one that has."
PERCENT = Column(form=".1%")


def reasons_chart(attribution: Attribution, caption: str, name: str = "reasons") -> Chart:
    numbers = attribution.reasons[["reason", "contribution"]]
    figure = waterfall(attribution.reasons, attribution.total)
    return Chart(
        name, figure, caption, numbers, brief=lambda: brief_waterfall(numbers, attribution.total)
    )


def why_view(attribution: Attribution, controls: Sequence[Control], caption: str) -> View:
    """The start of every model's Why."""
    picture = reasons_chart(attribution, caption)
    return View(attribution.sentence, controls=controls, picture=picture)


def rows_to_open(address: Address, name: str, rows: pd.DataFrame, key: str = "node") -> Table:
    """Ticking a row makes it the chosen one on every screen."""
    return Table(
        name,
        rows,
        on_tick=lambda row: choosing(key, rows["id"].iloc[row]),
        ticked=address.get(key),
    )


def why_link(address: Address, rows: pd.DataFrame, place: str) -> list[Link]:
    """For the chosen node or user, if it is among the rows."""
    chosen = rows[rows["id"] == address.get("node")].head(1)
    return [
        Link(f"See why: {named(name, 24)}", screen="why", key=f"why-{place}")
        for name in chosen.get("name", chosen["id"])
    ]


def clickable_nodes(name: str, drawing: Drawing, height: int, nodes: pd.DataFrame) -> Network:
    """A click on a node asks about it."""

    def open_node(key: str) -> Changes:
        return about(nodes["id"].iloc[int(key)]) if key.isdigit() else {}

    return Network(name, drawing, height, on_click=open_node)


def score_columns(metrics: Iterable[str]) -> dict[str, Column]:
    columns = {"method": Column("Method")}
    for metric in metrics:
        name, meaning = about_metric(metric)
        columns[metric] = Column(name, ".3f", meaning)
    return columns


def head_choice(address: Address, heads: int) -> Choice:
    """Its first option is the mean of all heads."""
    options = ["All", *map(str, range(1, heads + 1))]
    return choice(address, "head", "Head", options, help=TERMS["Head"])


def even_attention(changes: float | None) -> list[Block]:
    if changes is None:
        return []
    sentence = Text(about_even_attention(changes))
    return [Group("card", [Group("row", [sentence, Link("See why", screen="why")])])]
