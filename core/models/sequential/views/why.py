"""Why an item is recommended."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from ....errors import InputError, offer
from ....tasks.next_item.blend.grounds import OVERLAPPING
from ....tasks.next_item.blend.shortlist import SHORTLIST, TOGETHER
from ....views.address import Address, Question, held
from ....views.answers import Attribution
from ....views.blocks import Block, Folded, Link, Text, View, caption, dead_end, row
from ....views.controls import several
from ....views.questions import ASK
from ....views.sentences.glossary import SIGNALS
from ....views.sentences.reasons import FOR_AND_AGAINST, THE_REST, about_what_if
from ....views.shared import reasons_to_open
from ....wording import in_place, listed, named, shortened, with_sign
from ..entry import Run
from ..explanations import ScoreParts
from .case import Case, about_a_stranger, asked_at, case_of
from .reasons import about_recommendation, history_bars
from .sentences import with_kind

NOTHING = "Nothing is recommended after this history."
NETWORKS_PART = (
    "An item's number is only what the neural network loses without it. The counts can change too."
)
BETWEEN_TWO = "A count's bar is the difference between the two, with the fact that weighs more."
AS_A_WHOLE = (
    "Leaving out any one item would not take this part away, since the others point the same way. "
    "How it works shows how the neural network reads a history."
)
SHORTLISTED = (
    f"A small network reorders the best {SHORTLIST} items by how their signals combine. What it "
    "makes of each count is in that count's bar, and this is the rest."
)
OVERLAP = (
    "The neural network and the counts notice much the same things. The bar that “corrects an "
    "overlap” takes back what would otherwise count twice, so its fact is not really against it."
)


def explain(run: Run, question: Question) -> Attribution:
    case = case_of(run, question)
    if case.item is None:
        raise InputError("The history", NOTHING)
    _check_is_known(case)
    return _attribution(run, case, case.item)


def _attribution(run: Run, case: Case, item: int) -> Attribution:
    parts = _parts(run, case, item)
    other = None if case.against is None else case.names[case.against]
    reasons = history_bars(parts)
    own = case.explainer.histories.items.iloc[item]

    def in_full() -> dict[str, Any]:
        rows = reasons[["reason", "contribution"]].to_dict("records")
        return {"id": own["id"], "name": own["name"], "score": parts.margin, "reasons": rows}

    guesses = case.recommended.index.tolist()
    rank = guesses.index(item) + 1 if item in guesses else None
    sentence = about_recommendation(reasons, parts.margin, case.names[item], rank, other)
    total = f"Its lead over {named(other)}" if other else "Its score"
    return Attribution(sentence, reasons, total, in_full)


def why_view(run: Run, address: Address) -> View:
    stranger = about_a_stranger(run, address)
    if stranger:
        return stranger
    asked = asked_at(run, address)
    case = asked.case
    unsold = _about_an_unsold_item(case)
    if unsold:
        return replace(unsold, controls=[asked.who])
    if case.item is None:
        return replace(
            dead_end(NOTHING, "Go to the Playground", "playground"), controls=[asked.who]
        )
    attribution = _attribution(run, case, case.item)
    parts = _parts(run, case, case.item)
    before = []
    if (attribution.reasons["kind"] == "correction").any():
        before.append(caption(OVERLAP))
    after: list[Block] = []
    if len(parts.past) > 1:
        what_if = partial(_what_if, run, address, case, case.item, attribution.total)
        after.append(Folded("What if", what_if, held(address, "without")))
    if case.against is not None and not parts.signals.empty:
        after.append(caption(BETWEEN_TWO))
    behind = partial(_behind, case, case.item, parts, attribution.total)
    picture = reasons_to_open(attribution, address, FOR_AND_AGAINST, behind, before, after)
    controls = [asked.who, asked.which_item(), asked.against_which(address), *asked.scorer]
    return View(attribution.sentence, notes=case.notes, controls=controls, picture=picture)


def _about_an_unsold_item(case: Case) -> View | None:
    """A kept place of a list is not filled by the model."""
    wanted = case.question.item
    histories = case.explainer.histories
    if wanted is None or (histories.items["id"] == wanted).any():
        return None
    unsold = case.explainer.unsold
    items = unsold.items[unsold.catalogue.items["id"].to_numpy()[unsold.items] == wanted]
    if not len(items):
        return None
    name = named(unsold.catalogue.histories.label(items[0], 80))
    user = histories.users["id"].iloc[case.user]
    (reason,) = unsold.reasons(items[0], unsold.rows_of(pd.Index([user])))
    said = f"The model has not learned {name}, so it was matched to user {named(user)} by likeness."
    onward = Link("Who else would want it", {ASK: "unsold", "unmet": wanted}, "predict")
    back = Link("Back to their recommendations", {"asked": None})
    return View(f"{said} {reason}", blocks=[row(onward, back)])


def _behind(case: Case, item: int, parts: ScoreParts, total: str, bar: pd.Series) -> list[Block]:
    kind = bar["kind"]
    if bar["of"] == TOGETHER:
        return [Text(SHORTLISTED)]
    if kind in ("start", "rest"):
        return [Text(AS_A_WHOLE if kind == "start" else THE_REST)]
    if kind != "item":
        signals = OVERLAPPING if bar["of"] in OVERLAPPING else [bar["of"]]
        counts = listed(SIGNALS[signal][1] for signal in signals)
        return [Text(f"It comes from a simple count, beside the neural network: {counts}.")]
    said = Text(_without(case, item, parts, total, [bar["of"]]))
    return [said] if parts.signals.empty else [said, caption(NETWORKS_PART)]


def _without(case: Case, item: int, parts: ScoreParts, total: str, places: list[int]) -> str:
    after, first = case.explainer.what_if(case.history, places, item, case.against)
    what = total[0].lower() + total[1:]
    return about_what_if(what, parts.margin, after, len(places), first)


def _check_is_known(case: Case) -> None:
    question = case.question
    ids = case.explainer.histories.items["id"]
    if question.without:
        raise InputError("--without", "A history has no nodes to blank.", "Leave it out.")
    if question.item and question.item not in ids.take(list(case.names)).tolist():
        raise InputError(
            f"Item '{question.item}'", "There is no such item.", offer(question.item, ids)
        )
    for wanted in filter(None, (question.label, question.against)):
        if wanted not in case.names.values():
            what = "No recommendation has this name."
            raise InputError(f"'{wanted}'", what, offer(wanted, case.names.values()))


def _parts(run: Run, case: Case, item: int) -> ScoreParts:
    asked = "reasons", case.question
    return run.remembered(asked, lambda: case.explainer.why(case.history, item, case.against))


def _what_if(run: Run, address: Address, case: Case, item: int, total: str) -> list[Block]:
    parts = _parts(run, case, item)
    length = len(parts.past)
    unread = len(case.history) - length
    options = {
        place: in_place(unread + place + 1, with_kind(shortened(name, 40), kind))
        + f" ({with_sign(size, 2)})"
        for place, _, name, size, kind in parts.past[::-1].itertuples()
    }
    subject = run.first_id, case.history.items.tolist(), item, case.against
    label = "Switch off these items of the history"
    left_out = several(address, "without", label, options, subject, most=length - 1)
    blocks: list[Block] = [left_out]
    if not parts.signals.empty:
        blocks.append(caption(NETWORKS_PART))
    if left_out.chosen:
        blocks.append(Text(_without(case, item, parts, total, left_out.chosen)))
    return blocks
