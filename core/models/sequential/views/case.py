"""A question about a history, resolved once, so that every view and command speaks of the same."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd

from ....data.histories.sequences import History
from ....tasks.next_item.edits import Edits
from ....tasks.next_item.lists.kinds import LIST_NAMES, ListKind, kinds_of
from ....views.address import ABOUT_AN_ANSWER, THE_MODEL_ALONE, Address, Changes, Question
from ....views.answers import Ranking
from ....views.blocks import Block, Text, View, caption, dead_end
from ....views.controls import Choice, Control, Pick, choice, not_there, pick
from ....views.sentences.glossary import TERMS
from ....wording import distinct, named
from ..entry import Run
from ..explanations import SequenceExplainer

NO_OTHER = "No other item"
EDITED = "This is about the history as it was edited in the Playground."
OTHER_EDITS = "This link has the edits of another history, so they were left out."


@dataclass(frozen=True)
class Case:
    question: Question
    explainer: SequenceExplainer  # the blend, or the model alone
    user: int

    @cached_property
    def edits(self) -> Edits:
        return Edits(self.explainer.histories, self.user)

    @cached_property
    def history(self) -> History:
        edited = self.edits.read(self.question.edits)
        return self.edits.own if edited is None else edited

    @property
    def is_edited(self) -> bool:
        return self.edits.written(self.history) is not None

    @cached_property
    def recommended(self) -> pd.DataFrame:
        if not len(self.history):
            return self.explainer.histories.items.head(0)
        return self.explainer.recommend(self.history)

    @cached_property
    def names(self) -> dict[int, str]:
        """The names of the recommended items and of any other that is asked about, by row."""
        histories = self.explainer.histories
        # Predict can ask for any item, since its filters reach beyond the first ten.
        asked = np.flatnonzero(histories.items["id"] == self.question.item).tolist()
        items = dict.fromkeys([*self.recommended.index.tolist(), *asked])
        return distinct({item: histories.label(item, 80) for item in items})

    @cached_property
    def item(self) -> int | None:
        """The one that is meant. None if nothing is recommended."""
        if self.recommended.empty:
            return None
        ids = self.explainer.histories.items["id"]
        by_name = [item for item, name in self.names.items() if name == self.question.label]
        by_id = [item for item in self.names if ids.iloc[item] == self.question.item]
        return next(iter([*by_name, *by_id, *self.names]))

    @cached_property
    def against(self) -> int | None:
        named_so = (item for item, name in self.names.items() if name == self.question.against)
        return next((item for item in named_so if item != self.item), None)

    def edited_to(self, history: History) -> Changes:
        return dict.fromkeys(ABOUT_AN_ANSWER) | {"history": self.edits.written(history)}

    @property
    def notes(self) -> list[Block]:
        return [caption(EDITED)] if self.is_edited else []


def case_of(run: Run, question: Question) -> Case:
    def resolve() -> Case:
        explainer = run.explainer
        if question.subject is None:
            user = explainer.telling_user
        else:
            user = explainer.histories.find_user(question.subject)
        if question.among in ("new", "again"):
            explainer = explainer.of_list(cast(ListKind, question.among))
        return Case(question, explainer.alone if question.is_alone else explainer, user)

    return run.remembered(question, resolve)


def ranking(run: Run, question: Question, further_items: Sequence[str], count: int) -> Ranking:
    """Without a user, the history is the further items alone."""
    case = case_of(run, question)
    own = case.history if question.subject is not None else case.history[:0]
    history = own.then(case.explainer.histories.find_items(further_items))
    return Ranking(case.explainer.recommend(history, count)[["id", "name", "score"]])


@dataclass(frozen=True)
class Asked:
    """The case at an address, with the controls that change it."""

    case: Case
    who: Pick
    scorer: list[Control]  # which list, and whether with the blend, where there is a choice

    @property
    def notes(self) -> list[Block]:
        """For a view that speaks of an item, but has no control to choose it."""
        notice = self.which_item().notice if self.case.item is not None else None
        return [*([Text(notice, "warning")] if notice else []), *self.case.notes]

    def without_a_history(self) -> View:
        said = "This history is empty. Add an item to it."
        return replace(dead_end(said, "Go to the Playground", "playground"), controls=[self.who])

    def which_item(self) -> Choice:
        case = self.case
        items = list(case.names)
        ids = case.explainer.histories.items["id"]
        assert case.item is not None

        def changes(place: int) -> Changes:
            return {"asked": ids.iloc[items[place]], "label": None}

        notice = None
        wanted = case.question.label or case.question.item
        if wanted and wanted not in (case.names[case.item], ids.iloc[case.item]):
            notice = not_there(wanted, case.names[case.item])
        names = list(case.names.values())
        return Choice(
            "asked", "Recommendation", names, items.index(case.item), changes, notice=notice
        )

    def against_which(self, address: Address) -> Choice:
        others = [name for item, name in self.case.names.items() if item != self.case.item]
        options = list(distinct(dict(enumerate([NO_OTHER, *others]))).values())
        return choice(address, "against", "Compared with", options, is_of_the_question=True)


def asked_at(run: Run, address: Address, label: str = "User") -> Asked:
    explainer = run.explainer
    who = pick(address, "node", label, explainer.histories.users, explainer.telling_user)
    kinds = kinds_of(explainer.problem)
    kind: ListKind = next((one for one in kinds if one == address.get("list")), "next")
    among = None if kind == "next" else kind
    case = case_of(run, replace(Question.at(address), subject=who.id, among=among))
    if case.edits.read(case.question.edits) is None:
        who = replace(who, notice=who.notice or OTHER_EDITS)
    scorer: list[Control] = []
    if len(kinds) > 1:
        scorer.append(_which_list(kinds, kind))
    if explainer.scorer.blend:
        options = ["The blend", THE_MODEL_ALONE]
        scorer.append(choice(address, "scorer", "Answer with", options, help=TERMS["Blend"]))
    return Asked(case, who, scorer)


def _which_list(kinds: list[ListKind], chosen: ListKind) -> Choice:
    def changes(place: int) -> Changes:
        return dict.fromkeys(ABOUT_AN_ANSWER) | {"list": kinds[place] if place else None}

    names = [LIST_NAMES[kind] for kind in kinds]
    return Choice("list", "List", names, kinds.index(chosen), changes)


def about_a_stranger(run: Run, address: Address) -> View | None:
    wanted = address.get("node")
    if wanted not in run.explainer.histories.strangers:
        return None
    said = f"The run knows no item of {named(str(wanted))}. That user gets the most popular items."
    return dead_end(said, "Back to Predict", "predict")
