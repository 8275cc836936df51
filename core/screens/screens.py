"""The view that a screen shows of a run at an address."""

from dataclasses import replace

from ..models.model import Attends, Embeds, Explains, Predicts, Recommends, Traces, Weighs
from ..runs.refitting import why_no_refit
from ..views.address import Address, changed
from ..views.blocks import Block, Chart, Refit, View, caption, dead_end
from ..views.figures.training import learning_curves
from ..views.results import blend_blocks, results_view, update_blocks
from ..views.sentences.sentences import about_training
from ..views.sentences.updates import (
    ANSWERING_SCREENS,
    REFITTED,
    TESTED,
    about_backtest,
    about_not_refitted,
)
from ..wording import title_of
from .answers import asks_model, predict_view
from .opened import OpenedRun

# These say where in the app one is, and no view reads them.
AROUND_A_VIEW = ("data", "run", "compared", "study", "talk", "stop")


def view_of(run: OpenedRun, screen: str, address: Address) -> View:
    own = changed(address, dict.fromkeys(AROUND_A_VIEW))
    is_settled = screen == "weights" and run.necessity is not None
    others = tuple(run.counterparts) if screen == "weights" else ()
    asked = screen, frozenset(own.items()), is_settled, others
    return run.remembered_view(asked, lambda: _with_whose_answers(run, screen, own))


def _with_whose_answers(run: OpenedRun, screen: str, address: Address) -> View:
    view = _view(run, screen, address)
    if screen in ("question", "train") or (screen == "predict" and not asks_model(run, address)):
        return view
    if run.results.refitted:
        whose = caption(REFITTED if screen in ANSWERING_SCREENS else TESTED)
        return replace(view, notes=[*view.notes, whose])
    # With later files, the update is what is offered: a refit would not learn from them.
    if screen == "predict" and not run.has_later_files and not why_no_refit(run.run):
        return replace(view, blocks=[Refit(about_not_refitted(run.task.held_out)), *view.blocks])
    return view


def _view(run: OpenedRun, screen: str, address: Address) -> View:
    model = run.model
    if screen == "question":
        return _question(run)
    if screen == "train":
        return _training(run)
    if screen == "results":
        return _results(run, address)
    if screen == "why" and isinstance(model, Explains):
        return model.why(run, address)
    if screen == "how_it_works" and isinstance(model, Traces):
        return model.how_it_works(run, address)
    if screen == "attention" and isinstance(model, Attends):
        return model.attention(run, address)
    if screen == "weights" and isinstance(model, Weighs):
        return model.weights(run, address)
    if screen == "embeddings" and isinstance(model, Embeds):
        return model.embeddings(run, address)
    if screen == "playground" and isinstance(model, Recommends):
        return model.playground(run, address)
    if screen == "predict" and isinstance(model, Predicts):
        return predict_view(run, address)
    said = f"A run of {model.name} has no {title_of(screen)} screen."
    return dead_end(said, "See the results", "results")


def _question(run: OpenedRun) -> View:
    """Only a slide shows it."""
    return View(run.task.question(run.summary), blocks=run.model.introduction(run))


def _training(run: OpenedRun) -> View:
    curves = learning_curves(run.epochs, run.results.metric, run.run.progress().baselines)
    further = run.model.training_charts(run.run.recipe, run.epochs)
    return View(about_training(run.results), picture=Chart("curves", curves), blocks=further)


def _results(run: OpenedRun, address: Address) -> View:
    about = run.run.about
    details: list[Block] = []
    if "part" not in address:
        if about.update:
            backtest = about_backtest(about.update.before, run.task.about_backtest)
            details += update_blocks(f"{about.update.sentence} {backtest}", about.update.before)
        details += blend_blocks(run.results)
        details += run.task.details(run, address)
    validated = run.run.progress().baselines
    return results_view(run.results, validated, address, about.notes.warnings, details)
