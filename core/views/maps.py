"""The views of a run's embeddings: their map, and how training moved them."""

from dataclasses import replace
from functools import partial

import pandas as pd

from ..analysis.projection import Projection, nearest, principal_components, sampled_rows
from ..wording import named
from .blocks import (
    Block,
    Bullets,
    Column,
    Computing,
    Table,
    Text,
    View,
    heading,
    side_by_side,
    stack,
)
from .controls import Choice, choice
from .dots import PLAIN, Dots, Picture
from .figures.colourings import BY_SELECTION
from .figures.embeddings import Cloud, Look, animation, point_cloud
from .figures.figure import Figure
from .figures.maps import named_regions, place_labels, selection_labels
from .selected import detail_blocks, summary_blocks
from .sentences.glossary import TERMS
from .sentences.maps import about_dots, about_map, about_regions
from .shared import why_link

OVER_THE_EPOCHS = "Over the epochs"
HOW_TO_EXPLORE = (
    "Click a dot to see those nearest to it, or draw a loop round some to see what sets them apart."
)
ALIKE = Column(
    form=".2f", help="From -1 to 1: how alike their whole embeddings are (cosine similarity)."
)


def map_view(dots: Dots, tabs: Choice | None = None, has_why: bool = True) -> View:
    embedded = dots.embedded
    depth = choice(dots.address, "depth", "Depth", ["2D", "3D"])
    method_choice, projection, method, waiting = _projected(dots, 2 + depth.place)
    sources = [dots.vectors] if projection.flatten else []
    picture = Picture(dots, (method, depth.value), [projection], sources)
    colouring = picture.colour.value
    drawn = len(picture.rows)
    said = about_map(drawn, len(embedded.things), embedded.kind, method, projection.explained)
    if colouring == BY_SELECTION:
        said += " The colours show the two selections."
    elif colouring != PLAIN:
        said += f" The colours show {named(colouring.removeprefix('Column: '))}."
    regions = ["Regions are named in 2D."]
    found = None
    if depth.value == "2D":
        found = dots.remembered(
            ("regions", method), lambda: named_regions(embedded, dots.traits, projection)
        )
        regions = about_regions(found, embedded.kind)
    labels = [] if found is None else place_labels(found)
    if picture.marks and dots.selections.rows[1:] and depth.value == "2D":
        labels = [*selection_labels(picture.marks.marks, projection.points), *labels]

    def draw(cloud: Cloud, look: Look) -> Figure:
        return point_cloud(cloud, look).with_layout(annotations=labels)

    cloud = replace(
        picture.chart("embeddings", draw),
        numbers=picture.table,
        on_click=dots.on_click,
        legend=picture.legend,
    )
    summary = summary_blocks(dots, picture.rows) if dots.selections.rows else []
    below = detail_blocks(dots) if summary else []
    if dots.finder.row is not None:
        links = why_link(dots.address, embedded.things, "map") if has_why else []
        beside = stack(*_most_alike(dots, dots.finder.row), *links)
        below = [*summary, *below]
    elif summary:
        beside = stack(*summary)
    else:
        beside = stack(heading("Its regions"), Bullets(regions), Text(HOW_TO_EXPLORE, "hint"))
    return View(
        said,
        tabs,
        notes=[*waiting, *picture.notes],
        controls=[*picture.controls, depth, method_choice],
        picture=side_by_side(cloud, beside, widths=[5, 2]),
        blocks=below,
    )


def epochs_view(dots: Dots, tabs: Choice | None = None) -> View:
    rows = dots.run.array("frame_rows")
    epochs = dots.run.array("frame_epochs").tolist()
    frames = [Projection(rows, points, None) for points in dots.run.array("frames")]
    picture = Picture(dots, "epochs", frames)
    drawn = about_dots(len(rows), len(dots.embedded.things), dots.embedded.kind)
    chart = picture.chart("animation", partial(animation, epochs=epochs))
    numbers = partial(picture.stacked_table, "epoch", epochs)
    return View(
        f"{drawn}. Press Play to see how training moved them, up to epoch {epochs[-1]}.",
        tabs,
        notes=picture.notes,
        controls=picture.controls,
        # Each new figure shows the last epoch, so its slider must not stay where it was.
        picture=replace(chart, numbers=numbers, revision=None),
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
    project = partial(principal_components, dots.vectors, dimensions, dots.run.most_dots)
    flat = dots.remembered(("PCA", dimensions), project)
    return control, flat, "PCA", [Computing(job)] if job else []


def _most_alike(dots: Dots, chosen: int) -> list[Block]:
    rows, cosines = nearest(dots.vectors, chosen)
    alike = pd.DataFrame({"alike": cosines, "name": dots.embedded.things["name"].to_numpy()[rows]})
    return [heading("Most alike"), Table("alike", alike, {"alike": ALIKE})]
