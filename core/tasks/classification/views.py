"""What Results shows of a test of classes."""

import re
from dataclasses import replace

import pandas as pd

from ...recipes.networks import NodeRecipe
from ...views.address import Address, Changes, about, held
from ...views.blocks import (
    Block,
    Chart,
    Click,
    Column,
    Download,
    Folded,
    Table,
    Text,
    caption,
    row,
)
from ...views.figures.results import confusion_matrix, grouped_bars
from ...views.shared import PERCENT, rows_to_open, why_link
from ...views.trained_run import TrainedRun
from ...wording import named
from .results import ClassificationResults, SplitResults
from .sentences import about_reliability, about_split
from .task import NodeProblem

CLASS_SCORES = {
    "precision": Column(form=".2f", help="Of those given this class, the share that have it."),
    "recall": Column(form=".2f", help="Of those that have this class, the share found."),
    "f1": Column(form=".2f", help="Precision and recall in one number."),
}


def details(run: TrainedRun[NodeProblem, object], address: Address) -> list[Block]:
    results = run.results
    assert isinstance(results, ClassificationResults)

    def mistakes() -> list[Block]:
        confusion = _Confusion(run.tables["confusion"], _predictions(run), results.is_multilabel)
        return [confusion.matrix(), *confusion.opened_cell(address)]

    has_files = isinstance(run.recipe, NodeRecipe) and run.recipe.settings.split.test
    split = results.split or SplitResults(kind="files" if has_files else "random")
    blocks: list[Block] = [
        Text(about_split(split)),
        Folded("What is mistaken for what", mistakes, held(address, "cell")),
        Folded("Each class", lambda: _each_class(results, run.tables["classes"])),
    ]
    reliability = run.tables.get("reliability", pd.DataFrame())
    if len(reliability):
        blocks.append(Folded("Is it right as often as it says?", lambda: _reliability(reliability)))
    return [*blocks, Folded("Predictions", lambda: prediction_blocks(_predictions(run), address))]


def _predictions(run: TrainedRun[NodeProblem, object]) -> pd.DataFrame:
    def without_the_confidence_of_guesses() -> pd.DataFrame:
        table = run.problem.predictions(run.tables)
        return table.assign(confidence=table["confidence"].where(table["evidence"]))

    return run.remembered("tested predictions", without_the_confidence_of_guesses)


def _each_class(results: ClassificationResults, classes: pd.DataFrame) -> list[Block]:
    blocks: list[Block] = [Table("classes", classes, CLASS_SCORES)]
    if not results.is_multilabel:
        blocks.append(
            caption(
                "If the test cases are grouped by their embeddings alone, the groups match the "
                f"real classes with a score of {results.test['nmi']:.2f} (NMI). On that scale, 0 "
                "is no match and 1 is a perfect one."
            )
        )
    return blocks


def prediction_blocks(predictions: pd.DataFrame, address: Address) -> list[Block]:
    blocks: list[Block] = []
    shown = predictions.drop(columns="evidence")
    is_guess = ~predictions["evidence"]
    if is_guess.any():
        guesses = (
            f"Marked as a guess: {is_guess.sum():,} with no feature and no neighbour to go on."
        )
        blocks.append(caption(guesses))
        shown["prediction"] = shown["prediction"].mask(is_guess, shown["prediction"] + " (a guess)")
    table = replace(rows_to_open(address, "predictions", shown), columns={"confidence": PERCENT})
    download = Download(f"All {len(predictions):,} rows", "predictions", predictions)
    return [*blocks, table, row(*why_link(address, predictions, "predictions"), download)]


class _Confusion:
    def __init__(
        self, counts: pd.DataFrame, predictions: pd.DataFrame, is_multilabel: bool
    ) -> None:
        self.counts = counts
        self.tested = predictions[predictions["part"] == "test"]
        self.is_multilabel = is_multilabel

    def matrix(self) -> Block:
        numbers = self.counts.set_axis(self.counts.columns)
        numbers = numbers.reset_index(names="true class", allow_duplicates=True)
        hint = "Click on a count to see who is behind it."
        figure = confusion_matrix(self.counts)
        return Chart("confusion", figure, numbers=numbers, on_click=self._open, hint=hint)

    def opened_cell(self, address: Address) -> list[Block]:
        cell = re.fullmatch(r"(\d{1,4})-(\d{1,4})", address.get("cell", ""))
        place = [int(number) for number in cell.groups()] if cell else []
        if not place or max(place) >= len(self.counts):
            return []
        members = self._members(*place)
        true, given = map(named, self.counts.columns[place])
        said = Text(f"{len(members):,} of {true} were taken for {given}.")
        if members.empty:
            return [said]
        table = rows_to_open(address, "cell", members[["id", "name", "confidence"]])
        return [said, table, *why_link(address, members, "cell")]

    def _open(self, click: Click) -> Changes:
        place = divmod(click.rows[0], len(self.counts)) if click.rows else click.place
        first = next(iter(self._members(*place)["id"]), None)
        return about(first) | {"cell": "-".join(map(str, place))}

    def _members(self, true: int, given: int) -> pd.DataFrame:
        is_true = self._has("label", self.counts.columns[true])
        is_given = self._has("prediction", self.counts.columns[given])
        return self.tested[is_true & is_given].sort_values("confidence", ascending=False)

    def _has(self, column: str, label: str) -> pd.Series:
        if not self.is_multilabel:
            return self.tested[column] == label
        padded = " + " + self.tested[column] + " + "
        return padded.str.contains(f" + {label} + ", regex=False)


def _reliability(table: pd.DataFrame) -> list[Block]:
    bands = table["sure"] + table["cases"].map(" ({:,})".format)
    names = {"stated": "How sure it says it is", "right": "How often it is right"}
    shares = table.set_axis(bands)[list(names)].rename(columns=names)
    bars = grouped_bars(shares, "How sure, and how often right", ".0%")
    return [Text(about_reliability(table)), Chart("reliability", bars, numbers=table)]
