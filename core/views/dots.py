"""What every picture of a run's embeddings has: its dots, their colours, and the chosen one."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from ..analysis.projection import Embedded, Projection, marked_row
from ..analysis.traits import Traits
from ..wording import named
from .address import Address, Changes, choosing
from .blocks import Block, Chart, Click, caption
from .controls import Choice, Control, Pick, check_of, choice, pick
from .figures.colourings import (
    BY_SELECTION,
    MARKED,
    Colouring,
    colouring,
    columns_to_colour_by,
    painted,
)
from .figures.embeddings import Cloud, Look, Marks, Ring, cloud_table
from .figures.figure import Figure
from .figures.maps import clearest, traits_of
from .selections import Selections
from .trained_run import TrainedRun

Answer = TypeVar("Answer")
PLAIN = ""  # the one colouring of dots about which nothing is known


@dataclass(frozen=True)
class Dots:
    """One of a run's arrays of vectors, with what its rows stand for."""

    run: TrainedRun[object, object]
    address: Address
    describe: Callable[[], Embedded]
    array: str = "embeddings"
    key: str = "node"  # of the address: the chosen dot's id

    def remembered(self, what: Hashable, answer: Callable[[], Answer]) -> Answer:
        return self.run.remembered(("dots", self.array, what), answer)

    @cached_property
    def embedded(self) -> Embedded:
        return self.remembered("embedded", self.describe)

    @property
    def vectors(self) -> np.ndarray:
        return self.run.array(self.array)

    @property
    def traits(self) -> Traits:
        return self.remembered("traits", lambda: traits_of(self.embedded))

    @cached_property
    def finder(self) -> Pick:
        label = f"Find one {self.embedded.kind}"
        return pick(self.address, self.key, label, self.embedded.things, usual=None)

    @cached_property
    def colourings(self) -> Mapping[str, Colouring]:
        def every() -> dict[str, Colouring]:
            embedded = self.embedded
            ways = columns_to_colour_by(embedded) or {PLAIN: pd.Series("", embedded.things.index)}
            return {name: colouring(cells, embedded.classes) for name, cells in ways.items()}

        return self.remembered("colourings", every)

    @cached_property
    def selections(self) -> Selections:
        check = check_of((self.run.first_id, self.array))
        return Selections(self.address, len(self.embedded.things), check)

    def on_click(self, click: Click) -> Changes:
        things = self.embedded.things
        if click.kind == "lasso":
            return self.selections.with_loop(click.rows)
        return choosing(self.key, things["id"].iloc[click.rows[0]]) if click.rows else {}


@dataclass(frozen=True)
class Picture:
    """Some of the dots, in one or more projections of the same rows."""

    dots: Dots
    name: Hashable  # tells it from the other pictures of these dots
    projections: Sequence[Projection]
    sources: Sequence[np.ndarray] = ()  # each projection's vectors, if it can place any of them

    @property
    def rows(self) -> np.ndarray:
        return self.projections[0].rows

    @cached_property
    def cloud(self) -> Cloud:
        return self.dots.remembered(("cloud", self.name), self._cloud)

    @cached_property
    def colour(self) -> Choice:
        def judge() -> int:
            return clearest(self.cloud.paints, self.projections[-1].points)

        options = list(self.cloud.paints)
        if self.dots.selections.rows[1:]:
            options = [BY_SELECTION, *(option for option in options if option != PLAIN)]
            return choice(self.dots.address, "colour", "Colour by", options)
        usual = self.dots.remembered(("clearest", self.name), judge)
        return choice(self.dots.address, "colour", "Colour by", options, usual)

    @cached_property
    def marks(self) -> Marks | None:
        selections = self.dots.selections
        return Marks(selections.marks(self.rows)) if selections.rows else None

    @property
    def legend(self) -> dict[str, str]:
        return Look(self.colour.value, marks=self.marks).legend(self.cloud)

    @property
    def controls(self) -> list[Control]:
        return [self.dots.finder, *([] if self.colour.value == PLAIN else [self.colour])]

    @cached_property
    def marked(self) -> int | None:
        """The row that has the ring."""
        chosen = self.dots.finder.row
        return chosen if self.sources else marked_row(self.dots.vectors, chosen, self.rows)

    @property
    def notes(self) -> list[Block]:
        chosen = self.dots.finder.row
        if chosen is None or self.marked is None or chosen == self.marked:
            return []
        wanted, other = map(named, self.dots.embedded.things["name"].take([chosen, self.marked]))
        said = (
            f"{wanted} is not among the dots drawn. The ring marks {other}, which is most like it."
        )
        return [caption(said)]

    def chart(self, name: str, draw: Callable[[Cloud, Look], Figure]) -> Chart:
        figure = draw(self.cloud, Look(self.colour.value, self._ring(), self.marks))
        return Chart(name, figure, revision=f"{self.dots.run.id} {self.dots.array} {self.name}")

    def table(self, arrangement: int = 0) -> pd.DataFrame:
        if self.marks and self.colour.value == BY_SELECTION:
            groups = np.array(MARKED)[self.marks.marks]
        else:
            groups = self.dots.colourings[self.colour.value][0].to_numpy()[self.rows]
        return cloud_table(self.cloud, groups, arrangement)

    def stacked_table(self, column: str, names: Sequence[Hashable]) -> pd.DataFrame:
        """Of all arrangements, which have these names."""
        tables = {name: self.table(place) for place, name in enumerate(names)}
        return pd.concat(tables, names=[column]).reset_index(0)

    def _cloud(self) -> Cloud:
        things = self.dots.embedded.things[["id", "name"]].take(self.rows).set_axis(self.rows)
        paints = {
            name: painted(groups.take(self.rows), order)
            for name, (groups, order) in self.dots.colourings.items()
        }
        return Cloud(things, [projection.points for projection in self.projections], paints)

    def _ring(self) -> Ring | None:
        row = self.marked
        if row is None:
            return None
        places = [
            projection.flatten(self.sources[place][row])
            if projection.flatten and self.sources
            else projection.points[self.rows.searchsorted(row)]
            for place, projection in enumerate(self.projections)
        ]
        return Ring(self.dots.embedded.things["name"].iloc[row], places)
