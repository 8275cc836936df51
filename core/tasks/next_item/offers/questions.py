"""The three questions of what to offer: what comes next, what is new, and what is due again."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ....learning.predict_options import PredictOptions
from ....views.address import Address
from ....views.blocks import Column, View, caption
from ....views.controls import Choice, choice
from ....views.questions import Tested
from ....wording import named
from ...finding import count_at
from ..lists.views import list_as_tested
from .view import COLUMNS, Run, list_view

KEPT_PLACES = ["0", "1", "2", "3", "5", "10"]
DUE = Column("Due", help="The day of the last time, plus the usual gap for this user and item.")
NO_REPEATS = "This run never recommends what a user has had, so all its lists are of new items."


def has_repeats(run: Run) -> bool:
    return bool(run.problem.allows_repeats)


def what_comes_next(run: Run, address: Address) -> View:
    def opening(first: pd.Series) -> str:
        return (
            f"For user {named(first['user'])}, the best guess of what comes next is "
            f"{named(first['name'])}."
        )

    kept = _kept_places(run, address)
    wanted = _keeping(kept, address)
    tested = _without_places(list_as_tested(run, "next"), wanted)
    notes = [] if has_repeats(run) else [caption(NO_REPEATS)]
    return list_view(run, address, wanted, opening, tested, controls=kept, notes=notes)


def new_to_them(run: Run, address: Address) -> View:
    def opening(first: pd.Series) -> str:
        return (
            f"Of all that user {named(first['user'])} has never had, the best guess is "
            f"{named(first['name'])}."
        )

    kept = _kept_places(run, address)
    wanted = _keeping(kept, address, new_only=True)
    tested = _without_places(list_as_tested(run, "new"), wanted)
    return list_view(run, address, wanted, opening, tested, controls=kept)


def due_again(run: Run, address: Address) -> View:
    def opening(first: pd.Series) -> str:
        said = f"User {named(first['user'])} is likeliest to come back for {named(first['name'])}."
        if "due" not in first or pd.isna(first["due"]):
            return said
        due = first["due"]
        verb = "was" if due < run.explainer.histories.today else "is"
        return f"{said} By the usual gap, it {verb} due on {due.day} {due:%B %Y}."

    columns = {name: column for name, column in COLUMNS.items() if name != "had_before"}
    names = list(columns)
    names.insert(names.index("name") + 1, "due")
    columns = {name: columns.get(name, DUE) for name in names}
    wanted = PredictOptions(again_only=True)
    return list_view(run, address, wanted, opening, list_as_tested(run, "again"), columns=columns)


def _kept_places(run: Run, address: Address) -> list[Choice]:
    """No control if every item has events."""
    if len(run.explainer.choices) == len(run.explainer.histories.items):
        return []
    count = int(count_at(address).value)
    options = [number for number in KEPT_PLACES if int(number) <= count]
    about = (
        "The last places go to items that the model has no events of. They are chosen by what "
        "they are like, and their scores are on a scale of their own."
    )
    return [choice(address, "unsold", "Places for new items", options, help=about)]


def _keeping(kept: Sequence[Choice], address: Address, new_only: bool = False) -> PredictOptions:
    places = int(kept[0].value) if kept else 0
    return PredictOptions(int(count_at(address).value), new_only=new_only, unsold=places)


def _without_places(tested: Tested, wanted: PredictOptions) -> Tested:
    if not wanted.unsold:
        return tested
    return replace(tested, sentence=f"{tested.sentence} The tested lists had no new items.")
