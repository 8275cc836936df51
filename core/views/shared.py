"""Blocks that the views of several tasks and models have."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from ..wording import distinct, named
from .address import Address, Changes, about, choosing, held
from .answers import Attribution
from .blocks import (
    Block,
    Chart,
    Click,
    Column,
    Folded,
    Group,
    Link,
    Network,
    Table,
    Text,
    View,
    caption,
    side_by_side,
    stack,
)
from .controls import Choice, Control, choice
from .figures.drawing import Drawing
from .figures.reasons import brief_waterfall, waterfall
from .sentences.glossary import TERMS, about_metric
from .sentences.reasons import about_a_bar, about_even_attention

NO_ATTENTION = "This model has no attention layer. Train one that has."
PERCENT = Column(form=".1%")


def reasons_chart(attribution: Attribution, caption: str, opened: int | None = None) -> Chart:
    numbers = attribution.reasons[["reason", "contribution"]]
    figure = waterfall(numbers, attribution.total, opened)
    brief = partial(brief_waterfall, numbers, attribution.total)
    return Chart("reasons", figure, caption, numbers, brief=brief)


def why_view(attribution: Attribution, controls: Sequence[Control], caption: str) -> View:
    """For a model that has nothing to show behind its reasons."""
    picture = reasons_chart(attribution, caption)
    return View(attribution.sentence, controls=controls, picture=picture)


def reasons_to_open(
    attribution: Attribution,
    address: Address,
    how_to_read: str,
    behind: Callable[[pd.Series], Sequence[Block]],
    before: Sequence[Block] = (),
    after: Sequence[Block] = (),
    usual: int = 0,
    keys: Sequence[str] = ("reason",),
) -> Group:
    """The waterfall, and beside it what is `behind` the bar that is clicked.

    `before` and `after` stand there too. Any of the `keys` opens it, at the `usual` bar.
    """
    bars = attribution.reasons
    labels = list(distinct(dict(enumerate(bars["reason"]))).values())
    reason = choice(address, "reason", "Reason", labels, usual)
    chosen = held(address, *keys)

    def open_bar(click: Click) -> Changes:
        return reason.changes(click.place) if click.place in range(len(labels)) else {}

    def opened() -> list[Block]:
        bar = bars.iloc[reason.place]
        share = about_a_bar(bar["contribution"], bars["contribution"].sum())
        return [reason, caption(share), *behind(bar)]

    chart = reasons_chart(attribution, how_to_read, reason.place if chosen else None)
    hint = [] if chosen else [Text("Click a bar to see what is behind it.", "hint")]
    # The hint's own stack keeps the fold in its place when the hint goes.
    beside = stack(stack(*before, *hint), Folded("Behind a reason", opened, chosen), *after)
    return side_by_side(replace(chart, on_click=open_bar), beside, widths=[5, 3])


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
