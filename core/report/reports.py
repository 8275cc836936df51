"""The report of a run, a comparison or a study."""

from dataclasses import replace

from ..errors import InputError
from ..models.registry import MODELS
from ..runs.load import prepared_from
from ..runs.run import Run
from ..screens.opened import OpenedRun
from ..screens.screens import view_of
from ..screens.several_runs import comparison_view, study_view
from ..studies.comparison import compare_runs
from ..studies.conclusion import conclude
from ..studies.study import Study
from ..studies.summary import main_metric
from ..talk.sources import Sources
from ..talk.talks import title_of_talk
from ..views.blocks import (
    Block,
    Bullets,
    Chart,
    Picture,
    Text,
    View,
    caption,
    flattened,
    picture_key,
)
from ..views.figures.training import learning_curves
from ..views.sentences import sentences
from ..views.sentences.comparisons import INTERVALS
from ..views.sentences.glossary import METRICS, UNTRAINED
from ..views.sentences.search import CHOICE
from ..views.sentences.updates import EXAMPLES_AS_TESTED
from ..wording import listed, title_of
from ..workspace.pins import Pin, list_pins
from ..workspace.presenting import refuse_if_presenting
from .page import Section, render

MAP_POINTS = 4000
LONGEST_HEADING = 80
# Without pins, a report has these screens as they open.
HEADINGS = {
    "why": "One answer, and why",
    "weights": "What mattered",
    "embeddings": "The map",
    "how_it_works": "How it works",
    "attention": "Where the model looks",
}
HELD_OUT = (
    "The scores come from cases that were kept out of training. Other data may give other scores."
)
SEEDS = "The spreads cover the luck of a seed. Another sample of the data may rank otherwise."
NO_CAUSE = "A model's reasons show how it works, not what causes what in the world."


def report(subject: Study | list[Run]) -> str:
    refuse_if_presenting("Export")
    if isinstance(subject, Study):
        title = subject.plan.title
        run = subject.base
        body = _of_study(subject)
        runs = [run]
        keys = [trial.model or run.about.model for trial in subject.plan.trials]
        caveat = CHOICE if subject.plan.search else SEEDS
    else:
        runs = subject
        run = subject[0]
        keys = [one.about.model for one in runs]
        caveat = INTERVALS
        title = f"{run.about.title}: {len(runs)} runs compared" if runs[1:] else title_of_talk(run)
        body = _of_comparison(runs) if runs[1:] else _of_run(run)
    summary = prepared_from(run).summary()
    models = listed(dict.fromkeys(MODELS[key].name for key in keys))
    are = "model is" if len(set(keys)) == 1 else "models are"
    data = f"{sentences.about_data(run.model.data.name, summary)} The {are} {models}."
    asked = [run.model.task_of(run.evaluation).question(summary)] if run.is_trained else []
    warnings = dict.fromkeys(warning for one in runs for warning in one.about.notes.warnings)
    caveats = [*warnings, HELD_OUT, NO_CAUSE, caveat, *run.about.notes.remarks]
    sections = [
        Section("The question", [Text(sentence) for sentence in (*asked, data)]),
        *body,
        Section("Caveats", [Bullets(caveats)]),
        *_sources(runs),
        Section("The first recipe" if runs[1:] else "The recipe", code=run.recipe.as_toml()),
    ]
    return render(title, sections)


def _sources(runs: list[Run]) -> list[Section]:
    said = dict.fromkeys(paragraph for run in runs for paragraph in run.about.source_and_terms)
    return [Section("Source and terms", [Text(paragraph) for paragraph in said])] if said else []


def _of_run(run: Run) -> list[Section]:
    if not run.evaluation.epochs:
        return [Section("The result", [Text(UNTRAINED)])]
    sources = Sources(lambda one: OpenedRun(one, most_dots=MAP_POINTS))
    opened = sources.take(run)
    pins = [pin for pin in list_pins() if pin.run == run.id]
    sections = [_of_a_pin(pin, pins[:place], sources) for place, pin in enumerate(pins)]
    if not any(pin.screen == "results" for pin in pins):
        sections.append(Section.of("The result", view_of(opened, "results", {})))
    if not pins:
        sections += _examples(opened)
        screens = [screen for screen in HEADINGS if screen in run.model.screens]
        sections += [
            Section.of(HEADINGS[screen], view_of(opened, screen, {})) for screen in screens
        ]
    progress = run.progress()
    curves = learning_curves(progress.table(), opened.results.metric, progress.baselines)
    return [*sections, Section("Training", [Chart("curves", curves)])]


def _of_a_pin(pin: Pin, earlier: list[Pin], sources: Sources) -> Section:
    """A page has room for the whole view. If that is shown already, only the picture follows."""
    is_a_heading = not pin.headline and len(pin.line) <= LONGEST_HEADING
    heading = pin.headline or (is_a_heading and pin.line) or title_of(pin.screen)
    line = [Text(pin.line)] if pin.line and not is_a_heading else []
    if pin.has_only_words:
        return Section(heading, [*map(Text, pin.text.splitlines()), *line])
    try:
        view = sources.view(pin.screen, pin.view)
    except InputError as problem:
        return Section(heading, [*line, Text(problem.what, "warning")])
    section = Section.of(heading, view)
    blocks = section.blocks
    if any((one.screen, one.view) == (pin.screen, pin.view) for one in earlier):
        pictures = [one for one in flattened(blocks) if isinstance(one, Picture)]
        blocks = [one for one in pictures if picture_key(one) == pin.picture] or pictures[:1]
    return replace(section, blocks=[*line, *blocks])


def _examples(opened: OpenedRun) -> list[Section]:
    examples = opened.task.examples(opened) if "why" in opened.model.screens else []
    if not examples:
        return []
    blocks: list[Block] = [Text(opened.task.examples_drawn)]
    if opened.results.refitted:  # the second model has seen the test's cases
        opened = OpenedRun(opened.run, tested=True)
        blocks.append(caption(EXAMPLES_AS_TESTED))
    said = []
    for example in examples:
        answer = view_of(opened, "why", example.address).headline
        said.append(f"{example.before} {answer} {example.after}".strip())
    return [Section("Examples", [*blocks, Bullets(said)])]


def _of_comparison(runs: list[Run]) -> list[Section]:
    found = compare_runs(runs)
    return [_of_several_runs(comparison_view(runs, found), found.metric)]


def _of_several_runs(view: View, metric: str) -> Section:
    explained = replace(view, notes=[*view.notes, Text(": ".join(METRICS[metric]))])
    return replace(Section.of("The result", explained), most_rows=None)


def _of_study(study: Study) -> list[Section]:
    outcomes = study.outcomes()
    metric = main_metric(outcomes)
    if not metric:
        raise InputError(study.plan.title, "No run of this study has finished.", "Run it first.")
    sections = [_of_several_runs(study_view(study, outcomes), metric)]
    found = conclude(study, outcomes)
    if found and found.changes:
        sections.append(Section("The best run's recipe", code=found.run.recipe.as_toml()))
    missing = [
        f"{one['variant']}, seed {one['seed']}: {one['error'] or one['state']}"
        for one in outcomes
        if one["state"] != "finished"
    ]
    return sections + ([Section("Runs without a result", [Bullets(missing)])] if missing else [])
