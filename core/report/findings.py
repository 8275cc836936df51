"""The pieces that every model's part of a report is made of."""

import pandas as pd
from markupsafe import Markup

from ..analysis.projection import Embedded, principal_components
from ..figures.colourings import colouring
from ..figures.embeddings import point_cloud
from ..narration import walkthrough
from ..runs.run import Run
from ..wording import counted
from .page import Section

MAP_POINTS = 4000
CHOSEN = (
    "They were drawn at random from the test: up to three that went well, and one that did not."
)


def draw_examples(went_well: pd.Series) -> list[int]:
    shuffled = went_well.sample(frac=1, random_state=0)
    return [*shuffled.index[shuffled][:3], *shuffled.index[~shuffled][:1]]


def how_it_works(steps: list[walkthrough.Step]) -> Section:
    return Section("How it works, on the first example", drawing=Markup(walkthrough.as_html(steps)))


def map_section(run: Run, embedded: Embedded) -> Section:
    things, kind, classes = embedded.things, embedded.kind, embedded.classes
    values = things[embedded.grouped_by]
    flat, (groups, order) = (
        principal_components(run.array("embeddings"), 2, MAP_POINTS),
        colouring(values, classes),
    )
    points = (
        things.assign(group=groups).take(flat.rows).assign(x=flat.points[:, 0], y=flat.points[:, 1])
    )
    sampled = f", a random sample of {len(things):,}" if len(points) < len(things) else ""
    said = f"The dots are {counted(len(points), kind)}{sampled}. Like ones lie close."
    return Section(
        "A map", [said], figures=[point_cloud(points, order, None).update_layout(dragmode="zoom")]
    )
