"""The pictures by which the papers compare: lines over a setting, times, and embeddings."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ..analysis.projection import Embedded, Projection, principal_components, sampled_rows
from ..jobs.projections import Job
from ..models.model import Embeds
from ..runs.run import Run
from ..studies.conclusion import Outcomes, has_ended
from ..studies.summary import by_metric
from ..views.blocks import Block, Chart, Column, Computing, Folded, Table, Text, heading
from ..views.figures import comparisons
from ..views.figures.colourings import Paint, colouring, columns_to_colour_by, painted
from ..views.figures.embeddings import Cloud, Look, clouds_side_by_side
from ..views.figures.maps import clearest
from ..views.sentences.comparisons import TIMES, about_a_series, about_progress, about_times
from ..views.sentences.glossary import METRICS
from ..views.sentences.maps import about_dots
from ..wording import counted, named
from .opened import OpenedRun

MOST_DOTS = 2000
MOST_PANELS = 3
WHISKERS = "Whiskers are the standard deviation over seeds."


def metrics_of(outcomes: Outcomes) -> list[str]:
    """The task's main metric, and those of its papers' that the runs have."""
    finished = next(one for one in outcomes if one["test"])
    run = Run(Path(finished["run"]))
    task = run.model.task_of(run.evaluation)
    return [name for name in (task.metric, *task.paper_metrics) if name in run.evaluation.test]


def metric_columns(metrics: Sequence[str]) -> dict[str, Column]:
    return {name: Column(METRICS[name][0], ".3f", METRICS[name][1]) for name in metrics}


def series_blocks(outcomes: Outcomes, metrics: Sequence[str]) -> list[Block]:
    """A section for each axis."""
    placed = [one for one in outcomes if one["point"]]
    lines = list(dict.fromkeys(one["point"]["line"] for one in placed))
    blocks: list[Block] = []
    for axis in dict.fromkeys(one["point"]["axis"] for one in placed):
        own = [one for one in placed if one["point"]["axis"] == axis]
        blocks += _series(own, metrics, lines)
    return blocks


def time_blocks(models: pd.DataFrame, metric: str) -> list[Block]:
    if len(models) < 2:
        return []
    numbers = models[["variant", "seconds", metric, f"{metric}_spread"]]
    chart = Chart("times", comparisons.score_against_time(models, metric), TIMES, numbers)
    return [heading("Score against training time"), Text(about_times(models)), chart]


def embedding_blocks(alone: Outcomes) -> list[Block]:
    """Of each model's run with the first seed."""
    firsts = (one for one in alone if one["seed"] == alone[0]["seed"] and one["test"])
    runs = [Run(Path(one["run"])) for one in firsts]
    runs = [run for run in runs if isinstance(run.model, Embeds)]
    if len(runs) < 2:
        return []
    return [Folded("The embeddings side by side", partial(_side_by_side, runs))]


def _series(outcomes: Outcomes, metrics: Sequence[str], lines: list[str]) -> list[Block]:
    points = by_metric(outcomes, metrics)
    if len(points) < 2:
        return []
    axis = outcomes[0]["point"]["axis"]
    said = about_a_series(points, metrics[0])
    if not all(map(has_ended, outcomes)):
        said = about_progress(int(points["runs"].sum()), len(outcomes))
    is_one_line = len({one["point"]["line"] for one in outcomes}) == 1
    drawn = metrics[:1] if is_one_line else metrics[:MOST_PANELS]
    name = f"by-{axis.lower().replace(' ', '-')}"
    numbers = points.drop(columns=["variant", "axis", "about"]).rename(columns={"tick": axis})
    how_to_read = f"{outcomes[0]['point']['about']} {WHISKERS}".strip()
    chart = Chart(name, comparisons.series_lines(points, drawn, lines), how_to_read, numbers)
    blocks: list[Block] = [heading(f"By {axis.lower()}"), Text(said), chart]
    if not is_one_line:
        tables = partial(_papers_tables, name, points, metrics)
        blocks.append(Folded(f"The figures by {axis.lower()}", tables))
    return blocks


def _papers_tables(name: str, points: pd.DataFrame, metrics: Sequence[str]) -> list[Block]:
    """For each metric, a row for each tick and a column for each line."""
    tables: list[Block] = []
    for metric in metrics:
        rows = points.pivot_table(metric, "tick", "line", sort=False)
        rows = rows.rename_axis(index=points["axis"].iloc[0], columns=None).reset_index()
        columns = dict.fromkeys(rows.columns[1:], Column(form=".3f"))
        tables.append(Table(f"{name}-{metric}", rows, columns, ": ".join(METRICS[metric])))
    return tables


def _side_by_side(runs: list[Run]) -> list[Block]:
    method, projections, awaited = _projected(runs)
    first, last = (_embedded(run) for run in (runs[0], runs[-1]))
    projections = [_of_the_tested(one, first) for one in projections]
    rows = projections[0].rows
    paints = _shared_paints(first, last, rows)
    by = list(paints)[clearest(paints, projections[0].points)]
    things = first.things[["id", "name"]].take(rows).set_axis(rows)
    cloud = Cloud(things, [one.points for one in projections], {by: paints[by]})
    dots = about_dots(len(rows), len(first.things), first.kind)
    if first.outcomes is not None:
        dots = f"The dots are {counted(len(rows), first.kind)} whose labels no model has seen"
    said = (
        f"{dots}. Each model's embeddings are "
        f"flattened on their own ({method}), so compare how the dots group, and not where they lie."
    )
    if by:
        said += f" The colours show {named(by.removeprefix('Column: '))}."
    figure = clouds_side_by_side(cloud, Look(by), [run.model.name for run in runs])
    return [*awaited, Chart("embeddings", figure, said, legend=paints[by].legend)]


def _of_the_tested(projection: Projection, embedded: Embedded) -> Projection:
    """Some of its dots. With the trained ones, a model that only memorises would look best."""
    places = np.arange(len(projection.rows))
    if embedded.outcomes is not None:
        places = np.flatnonzero(embedded.outcomes.to_numpy()[projection.rows] != "")
    shown = places[sampled_rows(len(places), MOST_DOTS)]
    return Projection(projection.rows[shown], projection.points[shown], None)


def _projected(runs: list[Run]) -> tuple[str, list[Projection], list[Block]]:
    """t-SNE, as in the papers, once every model has it. They are computed one after another."""
    embeddings = [run.array("embeddings") for run in runs]
    jobs = list(filter(None, (Job.possible(one, "t-SNE", 2) for one in embeddings)))
    results = [job.result for job in jobs]
    finished = [one for one in results if one]
    if len(finished) == len(runs):
        return "t-SNE", finished, []
    missing = [job for job, result in zip(jobs, results, strict=True) if not result]
    awaited: list[Block] = [Computing(job) for job in missing[:1]]
    return "PCA", [principal_components(one) for one in embeddings], awaited


def _embedded(run: Run) -> Embedded:
    opened = OpenedRun(run)
    assert isinstance(run.model, Embeds)
    return run.model.embedded(opened.problem, opened.tables)


def _shared_paints(first: Embedded, other: Embedded, rows: np.ndarray) -> dict[str, Paint]:
    """By what is the same for two models: the data, and not one model's answers."""
    theirs = columns_to_colour_by(other)
    shared = {
        name: cells
        for name, cells in columns_to_colour_by(first).items()
        if name in theirs and cells.equals(theirs[name])
    }
    paints = {}
    for name, cells in (shared or {"": pd.Series("", first.things.index)}).items():
        groups, order = colouring(cells, first.classes)
        paints[name] = painted(groups.take(rows), order)
    return paints
