"""The filters of the Predict screen, and the command that does the same."""

import shlex
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from core.errors import InputError
from core.learning.predict_options import COUNTS, PredictOptions
from core.models.model import Predictor
from core.runs.only import ids_in_file
from core.runs.run import Run
from core.tables.notes import Notes
from core.tasks.task import FilterLabels
from core.workspace.later_files import LaterFiles

from ..shared import selection
from ..shared.controls import control
from ..shared.pickers import find, option
from ..shared.text import bullets, show_problem, warnings
from .later_files import file_drop


@dataclass(frozen=True)
class Filters:
    options: PredictOptions
    only_file: LaterFiles | None

    def command(self, run: Run, files: LaterFiles | None) -> str:
        options = self.options
        words = ["pathlens", "predict", str(run.folder), *(files.hashes if files else [])]
        for assignment in files.options.as_assignments() if files else []:
            words += ["--option", assignment]
        if options.count != PredictOptions.count:
            words += ["--count", str(options.count)]
        if self.only_file:
            words += ["--only", *self.only_file.hashes]
        if options.category:
            words += ["--category", options.category]
        if options.new_only:
            words.append("--new-only")
        return shlex.join([*words, "--out", "answers.csv"])


def answer_filters(
    run: Run, labels: FilterLabels, answering: Predictor, has_files: bool
) -> Filters:
    columns = iter(st.columns(3, vertical_alignment="bottom"))
    count = PredictOptions.count
    if labels.count:
        with next(columns):
            count = int(COUNTS[option(labels.count, COUNTS, "count", COUNTS.index("10"))])
    category = None
    if answering.categories:
        with next(columns):
            category = find(labels.category, pd.DataFrame({"id": answering.categories}), "category")
    can_be_new = labels.is_new_to_the_subject or has_files
    new_only = can_be_new and selection.chosen("new") == "yes"
    with next(columns):
        bound = control(
            "new-only", new_only, lambda on: selection.choose("new", "yes" if on else None)
        )
        st.toggle(labels.new_only, disabled=not can_be_new, **bound)
    with st.expander(labels.only, expanded=bool(selection.chosen("only"))):
        only = file_drop(run, "only", "A list of ids or names", several=False)
        ids = None
        if only:
            notes = Notes()
            try:
                ids = ids_in_file(only.paths, next(iter(only.hashes)), answering.choices, notes)
            except InputError as problem:
                show_problem(problem)
                st.stop()
            warnings(notes.warnings)
            bullets(notes.remarks)
    return Filters(PredictOptions(count, ids, category, new_only), only)
