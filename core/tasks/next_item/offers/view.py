"""The view of some users' lists."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ....data.histories.categories import MARK
from ....data.histories.histories import Histories
from ....data.histories.turnover import about_quick_turnover
from ....learning.predict_options import PredictOptions
from ....views.address import THE_MODEL_ALONE, Address
from ....views.blocks import Block, Column, Text, View, caption
from ....views.controls import Control
from ....views.questions import REASON_PIXELS, Tested, question_view
from ....views.trained_run import TrainedRun
from ....wording import counted, named
from ...finding import FIRST_SUBJECTS, Answers, Ranker, answers_at
from ..lists.kinds import kind_of
from ..task import NEXT_ITEM
from ..unsold.interest import Unsold

MOST_WITH_REASONS = 5  # users, since each one's take as long as Why does
ABOUT_CHANCES = (
    "A chance is this list's own estimate that the user has the item the next time that they come."
)
NO_REASON = "No single fact speaks for it"
SOON_OUTDATED = "So a list is soon out of date, and its chances can be several times too high."
COLUMNS = {
    "user": Column("User"),
    "rank": Column("Place"),
    # Before the name, which on a phone fills the rest of the screen.
    "chance": Column("Chance", ".1%", "That the user has it the next time that they come."),
    "item": Column("Item"),
    "name": Column("Item"),
    "why": Column(
        "Why", help="The strongest reason. Tick a row for all of them.", width=REASON_PIXELS
    ),
    "had_before": Column("Had before"),
    "last_had": Column("Last had"),
    "category": Column("Category"),
    "score": Column("Score", ".2f"),
}


class Lister(Ranker, Protocol):
    @property
    def histories(self) -> Histories: ...

    @property
    def unsold(self) -> Unsold: ...

    def reasons_of_list(self, user: int, items: np.ndarray, options: PredictOptions) -> list[str]:
        """For each item, its strongest reason as a clause."""


Run = TrainedRun[Any, Lister]


def list_view(
    run: Run,
    address: Address,
    wanted: PredictOptions,
    opening: Callable[[pd.Series], str],
    tested: Tested | None,
    *,
    controls: Sequence[Control] = (),
    notes: Sequence[Block] = (),
    columns: Mapping[str, Column] = COLUMNS,
) -> View:
    """`wanted` says which list it is, and `opening` makes the headline from its first row.

    Of the `columns`, those that the rows have something in are shown.
    """
    latest = run.remembered("latest users", lambda: _latest_users(run))
    answers = answers_at(run, NEXT_ITEM, address, wanted, latest)
    rows = answers.rows
    notes = [*_about_turnover(run), *answers.notes, *notes]
    controls = [*answers.controls, *controls]
    if rows.empty:
        return question_view(
            _about_nothing(answers),
            controls=controls,
            notes=notes,
            download=answers.download,
            command=answers.command,
        )
    if run.results.blend and address.get("scorer") == THE_MODEL_ALONE:
        said = "These are the blend's answers, though other screens now show the model alone."
        notes.append(caption(said))
    users = rows["user"].nunique()
    everyone = counted(answers.subjects, "user")
    headline = opening(rows.iloc[0])
    whose = None
    if answers.sought_answer:
        headline = f"{named(answers.sought_answer)} is in the lists of {users:,} of {everyone}."
    elif users < answers.subjects:
        whose = f"Lists are shown for {users:,} of {everyone}. The download has them all."
    if rows["chance"].notna().any():
        whose = " ".join(filter(None, [whose, ABOUT_CHANCES]))
    if tested and answers.is_filtered:
        tested = replace(tested, sentence=f"{tested.sentence} That test had no filters.")
    shown = _shown(run, answers, columns)
    forms = {name: columns[name] for name in shown.columns}
    kind = kind_of(wanted.new_only, wanted.again_only)
    return question_view(
        headline,
        controls=controls,
        notes=notes,
        picture=answers.table(shown, forms, whose, {"list": None if kind == "next" else kind}),
        tested=tested,
        download=answers.download,
        command=answers.command,
    )


def _about_turnover(run: Run) -> list[Block]:
    turnover = run.remembered("turnover", lambda: about_quick_turnover(run.problem.histories))
    return [Text(f"{turnover} {SOON_OUTDATED}", "warning")] if turnover else []


def _latest_users(run: Run) -> list[int]:
    """Those who came back last. A log's first users have often been gone for a long time."""
    histories = run.explainer.histories
    if histories.times is None:  # later files' users stand last
        users = range(len(histories.users))
        return list(users[::-1][:FIRST_SUBJECTS]) if run.has_later_files else []
    last = histories.ends - 1
    came_back = histories.steps[last] > histories.steps[histories.starts]
    return [int(user) for user in np.lexsort((-histories.times[last], ~came_back))[:FIRST_SUBJECTS]]


def _about_nothing(answers: Answers) -> str:
    if answers.sought_answer:
        return f"{named(answers.sought_answer)} is in none of these lists."
    return "No item is left for these lists."


def _shown(run: Run, answers: Answers, columns: Mapping[str, Column]) -> pd.DataFrame:
    rows = answers.rows
    if rows["user"].nunique() <= MOST_WITH_REASONS:
        rows = rows.assign(why=_reasons(run.explainer, rows, answers.options))
    days = {
        name: rows[name].dt.strftime("%Y-%m-%d") for name in ("last_had", "due") if name in rows
    }
    if "due" in rows:
        today = run.explainer.histories.today
        days["due"] = days["due"].mask(rows["due"] < today, "overdue since " + days["due"])
    rows = rows.assign(category=rows["category"].str.replace(MARK, ", "), **days)
    unwanted = {"name" if rows["name"].equals(rows["item"]) else "item"}
    if rows["last_had"].notna().any() or not rows["had_before"].any():
        unwanted.add("had_before")
    names = [name for name in columns if name in rows and name not in unwanted]
    return rows[names].dropna(axis=1, how="all")


def _reasons(lister: Lister, rows: pd.DataFrame, options: PredictOptions) -> np.ndarray:
    histories = lister.histories
    reasons = np.full(len(rows), "", object)
    items = pd.Index(histories.items["id"]).get_indexer(pd.Index(rows["item"]))
    for user_id in rows["user"].unique():
        is_theirs = (rows["user"] == user_id).to_numpy() & (items >= 0)
        if user_id in histories.strangers:
            reasons[is_theirs] = "it is popular, and none of this user's items is known"
        elif is_theirs.any():
            user = histories.find_user(user_id)
            reasons[is_theirs] = lister.reasons_of_list(user, items[is_theirs], options)
    for row in np.flatnonzero(items < 0):
        (item,) = lister.unsold.catalogue.histories.find_items([rows["item"].iloc[row]])
        (said,) = lister.unsold.reasons(item, lister.unsold.rows_of(pd.Index(rows["user"])[[row]]))
        reasons[row] = f"New item. {said}"
    return np.array([reason[:1].upper() + reason[1:] or NO_REASON for reason in reasons], object)
