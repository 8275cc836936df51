"""The views of a comparison and of a study."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..runs.run import Run
from ..studies.comparison import Comparison
from ..studies.conclusion import Outcomes, about_unfinished, conclude, tried
from ..studies.models import is_a_blend
from ..studies.study import Study
from ..studies.summary import by_metric, in_reading_order, main_metric, summarise_study
from ..views.blocks import Block, Chart, Column, Table, Text, View, caption, heading
from ..views.figures import comparisons
from ..views.sentences.comparisons import (
    INTERVALS,
    LIKE_WITH_LIKE,
    SPREAD,
    about_comparison,
    about_models,
    about_study,
)
from ..views.sentences.glossary import METHOD_NAMES, METRICS
from ..views.sentences.search import CHOICE
from ..views.sentences.structures import meanings
from . import exhibits

SCORE = Column(form=".3f")


def comparison_view(runs: list[Run], found: Comparison, with_tags: bool = True) -> View:
    scores = found.scores
    blocks: list[Block] = [Table("scores", scores, dict.fromkeys(scores.columns[1:-1], SCORE))]
    if scores["difference"].notna().any():
        plot = comparisons.difference_plot(scores, found.metric)
        blocks.append(Chart("differences", plot, INTERVALS))
    blocks.append(heading("What differs"))
    for run in runs:
        if run.about.update:
            said = (
                f"{run.full_label if with_tags else run.label} was trained with later files. "
                f"{run.about.update.sentence} "
                "Its Results show how the run before it would have done on them."
            )
            blocks.append(Text(said))
    if found.settings.empty:
        blocks.append(caption("Their recipes are the same."))
    else:
        blocks.append(Table("settings", found.settings.reset_index(allow_duplicates=True)))
        blocks += _structures_of(runs)
    is_blended = any(run.evaluation.blend for run in runs)
    alone = "The curves are of the model alone, before it is blended." if is_blended else None
    numbers = pd.concat(found.epochs, names=["run"]).reset_index(0)
    curves = comparisons.overlaid_curves(found.epochs, found.metric)
    blocks += [heading("How their training went"), Chart("overlaid", curves, alone, numbers)]
    return View(about_comparison(scores), picture=blocks[0], blocks=blocks[1:])


def study_view(study: Study, outcomes: Outcomes) -> View:
    if study.plan.search:
        view = _search_view(study, outcomes)
    elif not main_metric(outcomes):
        summary = summarise_study(outcomes)
        view = View(about_study(summary, ""), blocks=[_summary_table(summary)])
    elif study.plan.compares_models and not all(one["point"] for one in outcomes):
        view = _models_view(outcomes)
    else:
        view = _variants_view(outcomes)
    finished = (Run(Path(one["run"])) for one in outcomes if one["state"] == "finished")
    return replace(view, blocks=[*view.blocks, *_structures_of(finished)])


def _search_view(study: Study, outcomes: Outcomes) -> View:
    found = conclude(study, outcomes)
    headline = found.sentence if found else about_unfinished(outcomes)
    rows = tried(study, outcomes)
    table = Table("study", rows, dict.fromkeys(("Validation", "Test"), SCORE))
    metric = main_metric(outcomes)
    if not metric:
        return View(headline, blocks=[table])
    plot = comparisons.study_plot(summarise_study(outcomes), metric)
    return View(headline, picture=Chart("study", plot, CHOICE, rows), blocks=[table])


def _variants_view(outcomes: Outcomes) -> View:
    metrics = exhibits.metrics_of(outcomes)
    summary = summarise_study(outcomes)
    rows = in_reading_order(summary)
    plot = Chart("study", comparisons.study_plot(rows, metrics[0]), SPREAD, rows)
    lines = list(dict.fromkeys(one["point"]["line"] for one in outcomes if one["point"]))
    series = exhibits.series_blocks(by_metric(outcomes, metrics), metrics, lines)
    blocks = [_summary_table(rows), *series]
    return View(about_study(summary, metrics[0]), picture=plot, blocks=blocks)


def _models_view(outcomes: Outcomes) -> View:
    metrics = exhibits.metrics_of(outcomes)
    as_given = [one for one in outcomes if not one["point"]]
    alone = [one for one in as_given if not is_a_blend(one)]
    summary = summarise_study(as_given)
    is_alone = summary["variant"].isin([one["variant"] for one in alone])
    rows = pd.concat([summary[is_alone], summary[~is_alone]])
    scores = by_metric(outcomes, metrics)
    models = scores[scores["axis"] == ""]
    columns = {"variant": Column("Model"), "runs": Column("Seeds")}
    columns |= exhibits.metric_columns(metrics)
    table = models.set_index("variant").reindex(rows["variant"][rows["runs"] > 0]).reset_index()
    blocks = [
        Table("study", table[list(columns)], columns, _about_the_table(as_given)),
        *exhibits.series_blocks(scores, metrics, list(dict.fromkeys(o["variant"] for o in alone))),
        *exhibits.time_blocks(models, metrics[0]),
        *exhibits.embedding_blocks(alone),
    ]
    plot = Chart("study", comparisons.study_plot(rows, metrics[0]), LIKE_WITH_LIKE, rows)
    headline = about_models(summary[is_alone], summary[~is_alone], metrics[0])
    return View(headline, picture=plot, blocks=blocks)


def _about_the_table(outcomes: Outcomes) -> str:
    """With the simple method that does best, since no model need be worth its trouble."""
    said = "The scores are means over the seeds, in the test."
    by_seed = {one["seed"]: Run(Path(one["run"])).evaluation for one in outcomes if one["test"]}
    scores = pd.DataFrame(
        {name: of_it[results.metric] for name, of_it in results.baselines.items()}
        for results in by_seed.values()
    ).mean()
    if scores.empty:
        return said
    metric = METRICS[main_metric(outcomes)][0]
    method = METHOD_NAMES[str(scores.idxmax())]
    return f"{said} {method}, the best simple method, scores {metric} {scores.max():.3f}."


def _summary_table(summary: pd.DataFrame) -> Table:
    scores = summary.select_dtypes(float).columns
    return Table("study", summary, {name: Column(name.replace("_", " "), ".3f") for name in scores})


def _structures_of(runs: Iterable[Run]) -> list[Block]:
    """What the structures that these runs name mean."""
    results = (run.evaluation for run in runs if run.results_file.exists())
    sentences = {text: words for one in results for text, words in one.structure_sentences.items()}
    said = meanings(sentences)
    return [caption(" ".join(said))] if said else []
