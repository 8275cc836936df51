"""The pieces that every model's part of a report is made of."""

import pandas as pd
from markupsafe import Markup

from ..analysis.projection import Embedded, principal_components
from ..figures.colourings import colouring
from ..figures.embeddings import placed, point_cloud
from ..narration import walkthrough
from ..narration.insights import about_dots
from ..runs.run import Run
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
    flat, things = principal_components(run.array("embeddings"), 2, MAP_POINTS), embedded.things
    groups, order = colouring(things[embedded.grouped_by], embedded.classes)
    cloud = point_cloud(placed(things, groups, flat.points, flat.rows), order, None)
    said = f"{about_dots(len(flat.rows), len(things), embedded.kind)}. Like ones lie close."
    return Section("A map", [said], figures=[cloud.update_layout(dragmode="zoom")])
