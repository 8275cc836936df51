"""Predict's table for a run's own data, as a slide or a report shows it."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from ..learning.predict_options import COUNTS, PredictOptions
from ..models.model import Predictor
from ..tasks.finding import answers_at, ends_of, subjects_first
from ..views.address import Address
from ..views.blocks import Column, Table, View, caption
from ..views.controls import Control, choice, pick
from ..views.questions import PredictQuestion, answer_among
from .opened import OpenedRun

TABLE = "answers"


def predict_view(run: OpenedRun, address: Address) -> View:
    return answer_among(questions_of(run, answers_view), run, {"ask": "next", **address})


def questions_of(run: OpenedRun, table: Callable[[Any, Address], View]) -> list[PredictQuestion]:
    return [
        PredictQuestion("next", "What comes next", "What to offer", table),
        *run.task.questions(),
    ]


def answers_view(run: OpenedRun, address: Address) -> View:
    """The address has the filters of the screen."""
    answering: Predictor = run.stored_explainer
    labels = run.task.filters
    columns = run.task.columns
    count = choice(address, "count", "", COUNTS, COUNTS.index(str(PredictOptions.count)))
    categories = pd.DataFrame({"id": answering.categories})
    category = pick(address, "category", labels.category, categories, None)
    options = PredictOptions(
        count=int(count.value) if labels.count else PredictOptions.count,
        category=None if category.row is None else category.id,
        new_only=labels.is_new_to_the_subject and address.get("new") == "yes",
    )
    table = answering.predict(options)
    if table.empty:
        return View("No answer passes the filters.")
    headline = run.task.about_predictions(table)
    found = pick(address, "found", "Only", ends_of(table, columns, answering.choices), None)
    if found.row is not None:
        table = answers_at(table, columns, found.id)
    controls: list[Control] = [one for one in (category, found) if one.key in address]
    if table.empty:
        return View("It is in none of these answers.", controls=controls)
    table = subjects_first(table, columns)
    if columns.answer:
        table = table.drop(columns=columns.answer[0])  # its name follows
    fraction = Column(form=".1%" if columns.has_shares else ".2f")
    forms = {name: fraction for name in table.columns if table[name].dtype.kind == "f"}
    notes = [caption(labels.new_only)] if options.new_only else []
    return View(headline, controls=controls, notes=notes, picture=Table(TABLE, table, forms))
