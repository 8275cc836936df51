"""The views of a comparison and of a study."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..runs.run import Run
from ..studies.comparison import Comparison
from ..studies.conclusion import Outcomes, about_unfinished, conclude, tried
from ..studies.study import Study
from ..studies.summary import in_reading_order, main_metric, summarise_study
from ..views.blocks import Block, Chart, Column, Table, Text, View, caption, heading
from ..views.figures import comparisons
from ..views.sentences.comparisons import (
    INTERVALS,
    SPREAD,
    about_comparison,
    about_study,
)
from ..views.sentences.search import CHOICE
from ..views.sentences.structures import meanings
from . import exhibits
from .compared_models import models_view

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
        view = models_view(outcomes)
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
    blocks = [_summary_table(rows), *exhibits.series_blocks(outcomes, metrics)]
    return View(about_study(summary, metrics[0]), picture=plot, blocks=blocks)


def _summary_table(summary: pd.DataFrame) -> Table:
    scores = summary.select_dtypes(float).columns
    return Table("study", summary, {name: Column(name.replace("_", " "), ".3f") for name in scores})


def _structures_of(runs: Iterable[Run]) -> list[Block]:
    """What the structures that these runs name mean."""
    results = (run.evaluation for run in runs if run.results_file.exists())
    sentences = {text: words for one in results for text, words in one.structure_sentences.items()}
    said = meanings(sentences)
    return [caption(" ".join(said))] if said else []
