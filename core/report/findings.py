"""The pieces that every model's part of a report is made of."""

import json
from dataclasses import replace

import pandas as pd

from ..analysis.projection import Embedded, principal_components, sampled_rows
from ..jobs.projections import Job
from ..runs.run import Run
from ..views.figures.colourings import colouring, columns_to_colour_by
from ..views.figures.embeddings import placed, point_cloud
from ..views.figures.maps import clearest, named_regions, with_places
from ..views.sentences.insights import about_map, about_regions
from ..views.walkthroughs.steps import Step, as_content
from .page import Section

MAP_POINTS = 4000
CHOSEN = (
    "They were drawn at random from the test: up to three that went well, and one that did not."
)


def draw_examples(went_well: pd.Series) -> list[int]:
    shuffled = went_well.sample(frac=1, random_state=0)
    return [*shuffled.index[shuffled][:3], *shuffled.index[~shuffled][:1]]


def how_it_works(steps: list[Step], example: str) -> Section:
    content = {"content": json.dumps(as_content(steps), separators=(",", ":")), "first": 0}
    said = f"These steps follow {example} through the model. Press Next step to go on."
    return Section("How it works", [said], parts=[{"kind": "steps", "content": content}])


def map_section(run: Run, embedded: Embedded) -> Section:
    vectors, things = run.array("embeddings"), embedded.things.assign(**embedded.measures)
    job = Job.possible(vectors, "t-SNE", 2)
    flat = (job and job.result) or principal_components(vectors, 2, MAP_POINTS)
    shown = sampled_rows(len(flat.rows), MAP_POINTS)
    flat = replace(flat, rows=flat.rows[shown], points=flat.points[shown])
    ways = columns_to_colour_by(things, embedded.traits, run.evaluation.task)
    way, values = list(ways.items())[clearest(ways, flat)]
    groups, order = colouring(values, embedded.classes)
    points, regions = placed(things, groups, flat.points, flat.rows), named_regions(embedded, flat)
    cloud = with_places(point_cloud(points, order, None), regions, points)
    method = "t-SNE" if flat.explained is None else "PCA"
    said = [about_map(len(points), len(things), embedded.kind, method, flat.explained)]
    said += [f"The colours show: {way}."]
    figures = [cloud.update_layout(dragmode="zoom")]
    return Section("The map", said, about_regions(regions, embedded.kind), figures)
