"""The answers of `predict` that an address asks for: its filters, and the rows to show.

Lists are made only for those who are shown. Everyone's are made for a download, or to find an
answer in them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

import pandas as pd

from ..learning.predict_options import COUNTS, PredictOptions
from ..views.address import Address, Changes
from ..views.blocks import Block, Column, Command, Download, Table, Text, caption
from ..views.controls import (
    Choice,
    Control,
    Pick,
    SeveralNames,
    choice,
    pick,
    row_of,
    several_names,
)
from ..views.trained_run import TrainedRun
from ..wording import counted, listed, named
from .task import PredictionColumns, Task

TABLE = "answers"
FIRST_SUBJECTS = 5


class Answering(Protocol):
    """What is needed here of a model's `Predictor`."""

    @property
    def choices(self) -> pd.DataFrame: ...

    @property
    def categories(self) -> list[str]: ...

    def predict(self, options: PredictOptions) -> pd.DataFrame: ...


class Ranker(Answering, Protocol):
    """Where the task's answers are ranked lists."""

    @property
    def subjects(self) -> pd.DataFrame:
        """The id and name of those who get a list."""


Run = TrainedRun[Any, Any]


@dataclass(frozen=True)
class Answers:
    options: PredictOptions
    controls: list[Control]
    notes: list[Block]  # the filters that no control shows, and why a list is short
    rows: pd.DataFrame  # to show
    columns: PredictionColumns
    subjects: int  # how many get an answer in all
    found: Pick
    download: Download

    @property
    def sought_answer(self) -> str | None:
        """Its name, if the rows are all those that give one answer."""
        if self.found.row is None or not self.columns.answer:
            return None
        is_answer = self.found.id.startswith(f"{self.columns.answer[0]}:")
        return str(self.found.rows["name"].iloc[self.found.row]) if is_answer else None

    @property
    def is_filtered(self) -> bool:
        options = self.options
        return bool(options.kept or options.left_out or options.only is not None)

    @property
    def command(self) -> Command:
        words = [*self.options.as_words(), "--out", "answers.csv"]
        return Command("predict", words, before_a_file="", takes_only=True)

    def table(
        self,
        shown: pd.DataFrame,
        forms: Mapping[str, Column],
        said: str | None,
        further: Changes | None = None,
    ) -> Table:
        """`shown` has the first of `rows`. A tick opens Why, with any `further` changes."""
        naming = [self.columns.subject, *(self.columns.answer or ())[:1]]
        # A tick belongs to the rows that it was made on, and these are told by their index.
        index = pd.Index(pd.util.hash_pandas_object(self.rows[naming], index=False))
        return Table(
            TABLE,
            shown.set_axis(index[: len(shown)]),
            forms,
            said,
            on_tick=lambda row: {
                **self.columns.question_of(self.rows.iloc[row]),
                **(further or {}),
            },
            hint="Tick a row to see why.",
            opens="why",
        )


def answers_at(
    run: Run, task: Task[Any], address: Address, wanted: PredictOptions, usual: Sequence[int] = ()
) -> Answers:
    """`wanted` has the options that the address's filters leave alone.

    The `usual` subjects' lists are shown while none is sought; else the first, or later files'.
    """
    answering: Answering = run.explainer
    labels = task.filters
    columns = task.columns
    ends = run.remembered("ends of answers", lambda: _ends(run.explainer, columns))
    found = pick(address, "found", labels.find, ends, None)
    controls: list[Control] = [found]
    options = replace(wanted, only=run.only)
    notes: list[Block] = []
    if labels.count:
        count = count_at(address, labels.count)
        controls.append(count)
        options = replace(options, count=int(count.value))
    if answering.categories:
        kept = several_names(address, "category", labels.category, answering.categories)
        left_out = several_names(address, "but", labels.not_category, answering.categories)
        controls += [kept, left_out]
        options = replace(options, category=kept.names, not_category=left_out.names)
        notes += _unknown(kept) + _unknown(left_out)
    if run.only is not None:
        notes.append(caption(f"Your file limits the answers to {counted(len(run.only), 'id')}."))
    everyone = partial(_everyone, run, options)
    if columns.answer is None:
        rows = _single_answers(run, columns, everyone(), found)
        subjects = len(everyone())
    else:
        rows = _lists(run, columns, address, options, found, usual)
        subjects = len(run.explainer.subjects)
    notes += [Text(said, "info") for said in rows.attrs.get("short", [])]
    download = Download("All the answers", f"answers-{run.id}", everyone, has_parquet=True)
    return Answers(options, controls, notes, rows, columns, subjects, found, download)


def count_at(address: Address, label: str = "") -> Choice:
    return choice(address, "count", label, COUNTS, COUNTS.index(str(PredictOptions.count)))


def _unknown(control: SeveralNames) -> list[Block]:
    if not control.unknown:
        return []
    said = f"This run has no {listed(map(named, control.unknown), 'or')}, so that filter is off."
    return [Text(said, "warning")]


def _everyone(run: Run, options: PredictOptions) -> pd.DataFrame:
    """Only the latest table is kept, since one may have millions of rows."""
    latest: dict[PredictOptions, pd.DataFrame] = run.remembered("answers for everyone", dict)
    table = latest.get(options)
    if table is None:
        table = run.explainer.predict(options)
        latest.clear()
        latest[options] = table
    return table


def _single_answers(
    run: Run, columns: PredictionColumns, table: pd.DataFrame, found: Pick
) -> pd.DataFrame:
    if found.row is not None:
        return table[table[columns.subject] == found.id]
    return table.iloc[::-1] if run.has_later_files else table  # what they bring stands last


def _lists(
    run: Run,
    columns: PredictionColumns,
    address: Address,
    options: PredictOptions,
    found: Pick,
    usual: Sequence[int],
) -> pd.DataFrame:
    ranker: Ranker = run.explainer
    subjects = ranker.subjects
    if found.row is not None and found.row >= len(subjects):
        column, _, own = found.id.partition(":")
        table = _everyone(run, options)
        rows = table[table[column] == own].sort_values(["rank", "score"], ascending=[True, False])
        rows.attrs = {}
        return rows
    if found.row is not None:
        return ranker.predict(replace(options, subjects=(found.row,)))
    places = range(len(subjects))
    order = usual or (places[::-1] if run.has_later_files else places)
    first = list(order[:FIRST_SUBJECTS])
    followed = row_of(subjects, address.get("node"))  # whom the other screens are about
    if followed is not None:
        first = list(dict.fromkeys([followed, *first]))[:FIRST_SUBJECTS]
    return ranker.predict(replace(options, subjects=tuple(first)))


def _ends(answering: Any, columns: PredictionColumns) -> pd.DataFrame:
    """A table to search: the subjects, and then what their lists are drawn from."""
    if columns.answer is None:
        return pd.DataFrame(answering.choices[["id", "name"]])
    ends = [
        _as_end(answering.subjects, columns.subject),
        _as_end(answering.choices, columns.answer[0]),
    ]
    return pd.concat(ends, ignore_index=True)


def _as_end(things: pd.DataFrame, column: str) -> pd.DataFrame:
    """A user and an item may have the same id, and a node may stand at either end."""
    ids = things["id"].astype("str")
    return pd.DataFrame(
        {"id": f"{column}:" + ids, "name": things["name"], "detail": f"{column} · " + ids}
    )
