"""The view of a study that compares models."""

import pandas as pd

from ..studies.conclusion import Outcomes, has_ended
from ..studies.models import is_a_blend
from ..studies.standings import best_simple, standings, still_learning
from ..studies.summary import by_metric
from ..views.blocks import Block, Chart, Column, Table, Text, View
from ..views.figures.comparisons import model_plot
from ..views.sentences import comparisons as narration
from ..views.sentences.glossary import METHOD_NAMES
from . import exhibits

MEANS = "The scores are means over the seeds, in the test."


def models_view(outcomes: Outcomes) -> View:
    as_given = [one for one in outcomes if not one["point"]]
    alone = [one for one in as_given if not is_a_blend(one)]
    metrics = exhibits.metrics_of(outcomes)
    metric = metrics[0]
    spread = f"{metric}_spread"
    models = by_metric(as_given, metrics)
    series = exhibits.series_blocks(outcomes, metrics)
    if not any(one["test"] for one in alone):
        return View("No model has a result of its own yet.", blocks=series)
    method, by_seed = best_simple(as_given)
    best = by_seed[metric].rename(METHOD_NAMES[method])
    last_row = by_seed.reindex(columns=metrics).mean().to_dict()
    last_row |= {"variant": best.name, spread: best.std(), "runs": len(best)}
    rows = pd.concat([models, pd.DataFrame([last_row])], ignore_index=True)
    drawn = rows[["variant", metric, spread]]
    scores = exhibits.metric_columns(metrics)
    columns = {
        "variant": Column("Model", width="medium"),
        metric: scores[metric],
        spread: Column("±", ".3f", "The standard deviation over the seeds."),
        **scores,
        "runs": Column("Seeds"),
    }
    return View(
        _headline(as_given, models.set_index("variant")[metric], best),
        notes=_cautions(as_given),
        picture=Chart("study", model_plot(drawn, metric), narration.LIKE_WITH_LIKE, drawn),
        blocks=[
            Table("study", rows[list(columns)], columns, MEANS),
            *series,
            *exhibits.time_blocks(models, metric),
            *exhibits.embedding_blocks(alone),
        ],
    )


def _headline(outcomes: Outcomes, means: pd.Series, simple: pd.Series) -> str:
    alone = [one for one in outcomes if not is_a_blend(one)]
    is_alone = means.index.isin([one["variant"] for one in alone])
    scores = {str(name): score for name, score in means[is_alone].items()}
    # A verdict needs every seed, so none is given while some are still to come.
    verdicts = standings(alone) if all(map(has_ended, alone)) else {}
    sentences = [narration.about_models(scores, verdicts, str(means.name))]
    sentences += [f"{name} scores {score:.3f}." for name, score in means[~is_alone].items()]
    sentences.append(narration.about_the_simple_method(str(simple.name), simple.mean(), means))
    return " ".join(sentences)


def _cautions(outcomes: Outcomes) -> list[Block]:
    notes: list[Block] = []
    finished = sum(bool(one["test"]) for one in outcomes)
    if not all(map(has_ended, outcomes)):
        notes.append(Text(narration.about_progress(finished, len(outcomes)), "info"))
    elif finished < len(outcomes):
        notes.append(Text(narration.SOME_FAILED, "warning"))
    learning = still_learning(outcomes)
    return (
        [*notes, Text(narration.about_still_learning(learning), "warning")] if learning else notes
    )
