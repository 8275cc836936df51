"""The view of the Predict screen: a task's questions, or else its table of answers."""

import pandas as pd

from ..learning.predict_options import PredictOptions
from ..tasks.finding import Answers, answers_at
from ..views.address import Address
from ..views.blocks import Column, View
from ..views.controls import Choice
from ..views.questions import answer_among, chosen_among, question_view
from ..views.results import as_tested
from ..wording import named
from .opened import OpenedRun


def predict_view(run: OpenedRun, address: Address) -> View:
    questions = run.task.questions()
    return answer_among(questions, run, address) if questions else answers_view(run, address)


def asks_model(run: OpenedRun, address: Address) -> bool:
    """Whether the answer at this address is the model's. A file of ids limits only such answers."""
    questions = run.task.questions()
    return not questions or chosen_among(questions, run, address).asks_model


def answers_view(run: OpenedRun, address: Address) -> View:
    task = run.task
    new_only = run.has_later_files and address.get("new") == "yes"
    answers = answers_at(run, task, address, PredictOptions(new_only=new_only))
    controls = [*answers.controls]
    if run.has_later_files:
        controls.append(_whose(task.filters.new_only, new_only))
    if answers.rows.empty:
        said = "No answer passes the filters."
        if answers.found.row is not None:
            said = "It is in none of these answers."
        return question_view(said, controls=controls, notes=answers.notes)
    shown = _shown(answers)
    fraction = Column(form=".1%" if task.columns.has_shares else ".2f")
    forms = {name: fraction for name in shown.columns if shown[name].dtype.kind == "f"}
    headline = task.about_predictions(answers.rows)
    whose = None
    if answers.sought_answer:
        lists = f"{len(shown):,} of the {answers.subjects:,} lists"
        headline = f"{named(answers.sought_answer)} is in {lists}."
    elif task.columns.answer:
        subjects = answers.rows[task.columns.subject].nunique()
        whose = f"This shows {subjects} of {answers.subjects:,} lists. The download has them all."
    return question_view(
        headline,
        controls=controls,
        notes=answers.notes,
        picture=answers.table(shown, forms, whose),
        tested=as_tested(run.results),
        download=answers.download,
        command=answers.command,
    )


def _whose(label: str, new_only: bool) -> Choice:
    def changes(place: int) -> dict[str, str | None]:
        return {"new": "yes" if place else None}

    return Choice("new", "Answers", ["All", label], int(new_only), changes, as_buttons=True)


def _shown(answers: Answers) -> pd.DataFrame:
    """Whom a row is about comes first. An answer's id comes last, since its name is read."""
    columns = answers.columns
    naming = [name for name in (columns.subject, columns.subject_name) if name]
    ids = [columns.answer[0]] if columns.answer else []
    shown = answers.rows[[*naming, *answers.rows.columns.drop([*naming, *ids]), *ids]]
    is_named_by_id = "name" in shown and shown["name"].equals(shown[columns.subject])
    return shown.drop(columns="name") if is_named_by_id else shown
