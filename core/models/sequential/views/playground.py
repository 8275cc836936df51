"""A history to edit, and what the model expects after it."""

import numpy as np
import pandas as pd

from ....data.histories.sequences import History
from ....views.address import Address
from ....views.blocks import (
    Block,
    Download,
    Group,
    Link,
    Text,
    View,
    caption,
    heading,
    row,
    side_by_side,
    stack,
)
from ....views.controls import Pick, check_of
from ....wording import in_place, named
from ..entry import Run
from .case import Case, about_a_stranger, asked_at
from .sentences import about_earlier_items, about_recommendations, reasons_in_words, with_kind

LISTED = 10
REASON = "Below each item stands the strongest single reason for it. Why has them all."


def playground_view(run: Run, address: Address, has_how_it_works: bool) -> View:
    stranger = about_a_stranger(run, address)
    if stranger:
        return stranger
    asked = asked_at(run, address, "Start from the history of user")
    case = asked.case
    editor = _Editor(run.id, case)
    controls = [asked.who, *asked.scorer]
    if not len(case.history):
        picture = side_by_side(editor.history(), stack())
        return View(
            "Add an item, and see what the model expects next.", controls=controls, picture=picture
        )
    found = run.remembered(
        ("with reasons", case.question), lambda: case.explainer.with_reasons(case.history)
    )
    listed = found[["id", "name", "category", "score"]].assign(why=reasons_in_words(found))
    lines = [
        editor.recommendation(rank, item, why)
        for rank, (item, why) in enumerate(zip(found.index.tolist(), listed["why"], strict=True), 1)
    ]
    # The headline is about the first recommendation, whichever was asked about elsewhere.
    first = case.edited_to(case.history)
    links = [Link("See why", first, "why")]
    if has_how_it_works:
        links.append(Link("See how it works", first, "how_it_works"))
    onward = row(*links, Download("These", "recommendations", listed))
    what_next = stack(heading("What comes next", REASON), Group("list", lines), onward)
    picture = side_by_side(editor.history(), what_next)
    return View(about_recommendations(found), controls=controls, picture=picture, blocks=case.notes)


class _Editor:
    """A button carries the history that it was drawn for, so a late click cannot act on another."""

    def __init__(self, run_id: str, case: Case) -> None:
        self.case = case
        self.histories = case.explainer.histories
        self.items: list[int] = case.history.items.tolist()
        self.kinds = case.history.kind_names
        self.shown = check_of((run_id, self.items))

    def history(self) -> Block:
        explainer = self.case.explainer
        shown = self.case.history
        blocks: list[Block] = [heading("The history, oldest first")]
        unlisted = max(len(self.items) - LISTED, 0)
        if unlisted:
            reads = explainer.settings.max_length
            may_repeat = explainer.problem.allows_repeats
            blocks.append(
                caption(about_earlier_items(unlisted, len(self.items), reads, may_repeat))
            )
        blocks.append(
            Group("list", [self._line(place) for place in range(unlisted, len(self.items))])
        )
        adding = Pick(
            "new-item",
            "Add an item",
            self._catalogue(),
            None,
            lambda item: {} if item is None else self.case.edited_to(shown.then([item])),
        )
        own = self.case.edits.own
        anew = row(
            Link(
                "Start empty",
                self.case.edited_to(own[:0]),
                key=f"empty-{self.shown}",
                is_disabled=not self.items,
            ),
            Link(
                "Back to the real history",
                self.case.edited_to(own),
                key=f"real-{self.shown}",
                is_disabled=not self.case.is_edited,
            ),
        )
        goal = self.histories.goal
        blocks.append(adding)
        if goal:
            blocks.append(caption(f"An added item is read as {named(goal.names[goal.usual])}."))
        return stack(*blocks, anew)

    def recommendation(self, rank: int, item: int, why: str) -> Block:
        said = Group("list", [Text(in_place(rank, self.histories.label(item, 48))), caption(why)])
        return Group("line", [said, self._button("Add", item, self.case.history.then([item]))])

    def _catalogue(self) -> pd.DataFrame:
        """Of equally good matches, the popular one is likelier to be meant."""
        histories = self.histories
        weight = np.pad(histories.popularity, (0, len(histories.listed)))
        return histories.known_items.assign(weight=weight)

    def _line(self, place: int) -> Block:
        item = self.items[place]
        order = list(range(len(self.items)))
        order.insert(max(place - 1, 0), order.pop(place))
        moved = self.case.history[np.array(order)]
        others = self.case.history.without(place)
        name = in_place(place + 1, with_kind(self.histories.label(item, 44), self.kinds[place]))
        if item >= len(self.histories.items):
            name += ", no events"
        up = self._button("Up", place, moved, is_disabled=not place)
        return Group("line", [Text(name), up, self._button("Remove", place, others)])

    def _button(self, label: str, number: int, history: History, is_disabled: bool = False) -> Link:
        key = f"{label.lower()}-{number}-{self.shown}"
        return Link(label, self.case.edited_to(history), None, key, "tertiary", is_disabled)
