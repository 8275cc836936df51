"""The views of a run's embeddings: their map, and how training moved them."""

import base64
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..analysis.projection import (
    Embedded,
    Projection,
    marked_row,
    nearest,
    principal_components,
    sampled_rows,
)
from ..wording import counted, named
from .address import Address, Changes, choosing
from .blocks import (
    Block,
    Bullets,
    Chart,
    Click,
    Column,
    Computing,
    Download,
    Link,
    Table,
    Text,
    View,
    caption,
    heading,
    row,
    side_by_side,
    stack,
)
from .controls import Choice, Control, Pick, check_of, choice, pick
from .figures.colourings import Colouring, colouring, columns_to_colour_by
from .figures.embeddings import animation, group_colours, placed, point_cloud
from .figures.maps import clearest, named_regions, with_places
from .sentences.glossary import TERMS
from .sentences.maps import about_dots, about_map, about_regions
from .shared import rows_to_open, why_link
from .trained_run import TrainedRun

OVER_THE_EPOCHS = "Over the epochs"
HOW_TO_EXPLORE = "Click a dot to see those nearest to it, or draw a loop round some to list them."
ALIKE = Column(
    form=".2f", help="From -1 to 1: how alike their whole embeddings are (cosine similarity)."
)


@dataclass(frozen=True)
class Dots:
    """One of a run's arrays of vectors, with what its rows stand for."""

    run: TrainedRun[object, object]
    address: Address
    embedded: Embedded
    array: str = "embeddings"
    key: str = "node"  # of the address: the chosen dot's id

    @property
    def vectors(self) -> np.ndarray:
        return self.run.array(self.array)

    @cached_property
    def finder(self) -> Pick:
        label = f"Find one {self.embedded.kind}"
        return pick(self.address, self.key, label, self.embedded.things, usual=None)

    def colours(self, projection: Projection, method: str) -> tuple[list[Control], Colouring]:
        things = self.embedded.things
        ways = columns_to_colour_by(self.embedded)
        if not ways:
            return [], (pd.Series("", things.index), [])
        asked = "clearest", self.array, method, projection.points.shape
        usual = self.run.remembered(asked, lambda: clearest(ways, projection))
        control = choice(self.address, "colour", "Colour by", list(ways), usual)
        groups, order = colouring(ways[control.value], self.embedded.classes)
        return [control], (groups.rename(control.value.removeprefix("Column: ")), order)

    def on_click(self, click: Click) -> Changes:
        things = self.embedded.things
        if click.kind == "lasso":
            return {"loop": _written_loop(click.rows, len(things), self._check)}
        return choosing(self.key, things["id"].iloc[click.rows[0]]) if click.rows else {}

    @property
    def in_the_loop(self) -> np.ndarray:
        return _read_loop(self.address.get("loop", ""), len(self.embedded.things), self._check)

    def stand_in(self, marked: int | None) -> list[Block]:
        """A note, if the ring is not round the chosen one."""
        chosen = self.finder.row
        if chosen is None or marked is None or chosen == marked:
            return []
        wanted, other = map(named, self.embedded.things["name"].take([chosen, marked]))
        said = (
            f"{wanted} is not among the dots drawn. The ring marks {other}, which is most like it."
        )
        return [caption(said)]

    @property
    def _check(self) -> str:
        return check_of((self.run.id, self.array))


def map_view(dots: Dots, tabs: Choice | None = None, has_why: bool = True) -> View:
    embedded = dots.embedded
    depth = choice(dots.address, "depth", "Depth", ["2D", "3D"])
    method_choice, projection, method, waiting = _projected(dots, 2 + depth.place)
    colour_choice, (groups, order) = dots.colours(projection, method)
    points = placed(embedded.things, groups, projection.points, projection.rows)
    said = about_map(len(points), len(embedded.things), embedded.kind, method, projection.explained)
    if order:
        said += f" The colours show {named(str(groups.name))}."
    marked = marked_row(dots.vectors, dots.finder.row, projection.rows)
    figure = point_cloud(points, order, marked)
    regions = ["Regions are named in 2D."]
    if depth.value == "2D":
        asked = "regions", dots.array, method, check_of(projection.rows.tobytes())
        found = dots.run.remembered(asked, lambda: named_regions(embedded, projection))
        figure = with_places(figure, found, points)
        regions = about_regions(found, embedded.kind)
    revision = f"{dots.run.id} {dots.array} {depth.value} {method}"
    caught = dots.in_the_loop
    figure = figure.with_layout(selectionrevision=f"{revision} {dots.address.get('cleared', '')}")
    legend = group_colours(points, order)
    cloud = Chart("embeddings", figure, None, points, dots.on_click, revision, legend)
    if dots.finder.row is None:
        beside = stack(heading("Its regions"), Bullets(regions), Text(HOW_TO_EXPLORE, "hint"))
    else:
        links = why_link(dots.address, embedded.things, "map") if has_why else []
        beside = stack(*_most_alike(dots, dots.finder.row), *links)
    return View(
        said,
        tabs,
        notes=[*waiting, *dots.stand_in(marked)],
        controls=[dots.finder, *colour_choice, depth, method_choice],
        picture=side_by_side(cloud, beside, widths=[5, 2]),
        blocks=_loop_blocks(dots, caught) if len(caught) else [],
    )


def epochs_view(dots: Dots, tabs: Choice | None = None) -> View:
    things = dots.embedded.things
    colour_choice, (groups, order) = dots.colours(principal_components(dots.vectors), "PCA")
    rows = dots.run.array("frame_rows")
    epochs = dots.run.array("frame_epochs").tolist()
    frames = {
        epoch: placed(things, groups, points, rows)
        for epoch, points in zip(epochs, dots.run.array("frames"), strict=True)
    }
    drawn = about_dots(len(rows), len(things), dots.embedded.kind)
    marked = marked_row(dots.vectors, dots.finder.row, rows)
    numbers = pd.concat(frames, names=["epoch"]).reset_index(0)
    return View(
        f"{drawn}. Press Play to see how training moved them, up to epoch {epochs[-1]}.",
        tabs,
        notes=dots.stand_in(marked),
        controls=[dots.finder, *colour_choice],
        picture=Chart("animation", animation(frames, order, marked), numbers=numbers),
    )


def _projected(dots: Dots, dimensions: int) -> tuple[Choice, Projection, str, list[Block]]:
    """The choice of a method, the projection, its method, and what is awaited meanwhile."""
    starts_the_usual = dimensions == 2 and "method" not in dots.address
    slow = dots.run.slow_projections(dots.vectors, dimensions, starts_the_usual)
    methods = [*slow, "PCA"]
    is_under_way = "t-SNE" in slow and (slow["t-SNE"].is_active or bool(slow["t-SNE"].result))
    usual = 0 if is_under_way else len(methods) - 1
    control = choice(dots.address, "method", "Method", methods, usual, help=TERMS["Projection"])
    job = slow.get(control.value)
    result = job.result if job else None
    if result:
        shown = sampled_rows(len(result.rows), dots.run.most_dots)
        result = replace(result, rows=result.rows[shown], points=result.points[shown])
        return control, result, control.value, []
    flat = principal_components(dots.vectors, dimensions, dots.run.most_dots, dots.finder.row)
    return control, flat, "PCA", [Computing(job)] if job else []


def _most_alike(dots: Dots, chosen: int) -> list[Block]:
    rows, cosines = nearest(dots.vectors, chosen)
    alike = pd.DataFrame({"alike": cosines, "name": dots.embedded.things["name"].to_numpy()[rows]})
    return [heading("Most alike"), Table("alike", alike, {"alike": ALIKE})]


def _loop_blocks(dots: Dots, caught: np.ndarray) -> list[Block]:
    things = dots.embedded.things.take(caught)
    # Plotly keeps its own selection until the figure's revision changes.
    cleared = {"loop": None, "cleared": check_of((dots.address.get("cleared"), len(caught)))}
    return [
        heading(f"In the loop: {counted(len(caught), dots.embedded.kind)}"),
        rows_to_open(dots.address, "lasso", things, dots.key),
        row(Link("Clear the selection", cleared), Download("The selection", "selection", things)),
    ]


def _written_loop(rows: list[int], size: int, check: str) -> str | None:
    """A bit for each dot, compressed, so that thousands of them fit into a URL."""
    if not rows:
        return None
    is_caught = np.zeros(size, bool)
    is_caught[rows] = True
    packed = zlib.compress(np.packbits(is_caught).tobytes(), 9)
    return f"{check}.{base64.urlsafe_b64encode(packed).decode()}"


def _read_loop(written: str, size: int, check: str) -> np.ndarray:
    own, _, packed = written.partition(".")
    with suppress(ValueError, zlib.error):
        if own == check:
            bits = zlib.decompressobj().decompress(base64.urlsafe_b64decode(packed), size // 8 + 1)
            return np.flatnonzero(np.unpackbits(np.frombuffer(bits, np.uint8))[:size])
    return np.zeros(0, int)
