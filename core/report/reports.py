"""The report of a run, a comparison or a study."""

from collections.abc import Callable
from typing import Any

from ..analysis.results import Results
from ..errors import InputError
from ..models.registry import HAEGNN, PATHS, SASREC, Model
from ..runs.load import explainer, prepared_from
from ..runs.run import Run
from ..studies.comparison import compare_runs
from ..studies.conclusion import about_unfinished, conclude, tried
from ..studies.study import Study
from ..studies.summary import main_metric, summarise_study
from ..views.figures import comparisons
from ..views.figures.results import score_bars, score_table, signal_bars, signal_table
from ..views.figures.training import learning_curves
from ..views.sentences import sentences
from ..views.sentences.blending import HOW_MEASURED, about_blend, signal_meanings
from ..views.sentences.comparisons import INTERVALS, SPREAD, about_comparison, about_study
from ..views.sentences.glossary import METRICS, UNTRAINED
from ..views.sentences.questions import question
from ..views.sentences.search import CHOICE
from ..workspace.pins import list_pins
from ..workspace.presenting import refuse_if_presenting
from . import haegnn, paths, sasrec
from .page import Section, render

# A model without an entry here gets the result and the training.
FINDINGS: dict[Model, Callable[[Run, Any], list[Section]]] = {
    SASREC: sasrec.findings,
    HAEGNN: haegnn.findings,
    PATHS: paths.findings,
}
HELD_OUT = (
    "The scores come from cases that were kept out of training. Other data may give other scores."
)
NO_CAUSE = "A model's reasons show how it works, not what causes what in the world."


def report(subject: Study | list[Run]) -> str:
    refuse_if_presenting("Export")
    if isinstance(subject, Study):
        title, run, body = subject.plan.title, subject.base, _of_study(subject)
        runs, caveat = [run], CHOICE if subject.plan.search else SPREAD
    else:
        runs, run, caveat = subject, subject[0], INTERVALS
        title = f"{run.about.title}: {len(runs)} runs compared" if runs[1:] else _title(run)
        body = _of_comparison(runs) if runs[1:] else _of_run(run)
    summary = prepared_from(run).summary()
    data = f"{sentences.about_data(run.model.data.name, summary)} The model is {run.model.name}."
    asked = [question(run.evaluation, summary)] if run.is_trained else []
    warnings = dict.fromkeys(warning for one in runs for warning in one.about.notes.warnings)
    sections = [
        Section("The question", [*asked, data]),
        *body,
        Section(
            "Caveats", bullets=[*warnings, HELD_OUT, NO_CAUSE, caveat, *run.about.notes.remarks]
        ),
        Section(f"The {'first ' * bool(runs[1:])}recipe", code=run.recipe.as_toml()),
    ]
    return render(title, sections)


def _title(run: Run) -> str:
    """A run that was made from another is named only for what differs."""
    about = run.about
    return f"{about.title}: {about.name}" if about.original and about.name else run.label


def _of_run(run: Run) -> list[Section]:
    if not run.evaluation.epochs:
        return [Section("The result", [UNTRAINED])]
    results, progress = run.evaluation, run.progress()
    said = [sentences.verdict(results, with_scale=True), sentences.how_to_read_the_scores(results)]
    said += filter(None, [sentences.about_lack_of_evidence(results)])
    result = Section("The result", said, figures=[score_bars(score_table(results), results.metric)])
    curves = learning_curves(progress.table(), results.metric, progress.baselines)
    training = Section("Training", [sentences.about_training(results)], figures=[curves])
    if pins := [pin for pin in list_pins() if pin.run == run.id]:
        pinned = [
            Section(pin.line or pin.screen.replace("_", " ").capitalize(), parts=pin.parts())
            for pin in pins
        ]
        has_result = any(pin.screen == "results" for pin in pins)
        return [*pinned, *[result] * (not has_result), training]
    findings = (
        FINDINGS[run.model](run, explainer(run, tested=True)) if run.model in FINDINGS else []
    )
    return [result, *findings, *_of_blend(results), training]


def _of_blend(results: Results) -> list[Section]:
    if not results.blend:
        return []
    bars = signal_bars(signal_table(results), results.metric)
    said = [about_blend(results), HOW_MEASURED]
    return [Section("What each part of the blend adds", said, signal_meanings(results), [bars])]


def _of_comparison(runs: list[Run]) -> list[Section]:
    found = compare_runs(runs)
    is_paired = found.scores["difference"].notna().any()
    plots = [comparisons.difference_plot(found.scores, found.metric)] if is_paired else []
    said = [about_comparison(found.scores), ": ".join(METRICS[found.metric])]
    return [
        Section("The result", said, figures=plots, table=found.scores),
        Section("What differs", table=found.settings.reset_index(allow_duplicates=True)),
        Section("Training", figures=[comparisons.overlaid_curves(found.epochs, found.metric)]),
    ]


def _of_study(study: Study) -> list[Section]:
    outcomes = study.outcomes()
    metric, summary = main_metric(outcomes), summarise_study(outcomes)
    if not metric:
        raise InputError(study.plan.title, "No run of this study has finished.", "Run it first.")
    if study.plan.search:
        found, table = conclude(study, outcomes), tried(study, outcomes)
        opening = found.sentence if found else about_unfinished(outcomes)
    else:
        found, table = None, summary.rename(columns=lambda column: column.replace("_", " "))
        opening = about_study(summary, metric)
    said = [opening, ": ".join(METRICS[metric])]
    sections = [
        Section("The result", said, figures=[comparisons.study_plot(summary, metric)], table=table)
    ]
    if found and found.changes:
        sections.append(Section("The best run's recipe", code=found.run.recipe.as_toml()))
    missing = [
        f"{one['variant']}, seed {one['seed']}: {one['error'] or one['state']}"
        for one in outcomes
        if one["state"] != "finished"
    ]
    return sections + ([Section("Runs without a result", bullets=missing)] if missing else [])
