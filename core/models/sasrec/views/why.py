"""Why an item is recommended."""

from dataclasses import replace
from functools import partial
from typing import Any

from ....errors import InputError, offer
from ....views.address import Address, Question, held
from ....views.answers import Attribution
from ....views.blocks import Block, Folded, Text, View, caption, dead_end
from ....views.controls import several
from ....views.sentences.reasons import about_what_if
from ....views.shared import why_view as opening
from ....wording import in_place, named, shortened
from ..entry import Run
from ..explanations import ScoreParts
from .case import Case, about_a_stranger, asked_at, case_of
from .reasons import about_recommendation, history_bars

NOTHING = "Nothing is recommended after this history."
NETWORKS_PART = (
    "The number beside an item is the neural network's part. The counts can change without it too."
)
BETWEEN_TWO = "A signal's bar is the difference between the two, with the fact that weighs more."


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

    sentence = about_recommendation(parts, case.names[item], other)
    total = f"Its lead over {named(other)}" if other else "Its score"
    return Attribution(sentence, reasons, total, in_full)


def why_view(run: Run, address: Address) -> View:
    stranger = about_a_stranger(run, address)
    if stranger:
        return stranger
    asked = asked_at(run, address)
    case = asked.case
    if case.item is None:
        return replace(
            dead_end(NOTHING, "Go to the Playground", "playground"), controls=[asked.who]
        )
    attribution = _attribution(run, case, case.item)
    parts = _parts(run, case, case.item)
    whose = "the score" if parts.signals.empty else "the model's part of the score"
    how_to_read = (
        f"An item's bar is what {whose} loses when that item alone is left out. Green bars count "
        "for the recommendation, and red ones against it. They add up to the grey bar."
    )
    blocks: list[Block] = []
    if case.against is not None and not parts.signals.empty:
        blocks.append(caption(BETWEEN_TWO))
    if len(parts.past) > 1:
        what_if = partial(_what_if, run, address, case, case.item, attribution.total)
        blocks.append(Folded("What if", what_if, held(address, "without")))
    controls = [asked.who, asked.which_item(), asked.against_which(address), *asked.scorer]
    return replace(opening(attribution, controls, how_to_read), notes=case.notes, blocks=blocks)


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
        place: f"{in_place(unread + place + 1, shortened(name, 40))} ({size:+.2f})"
        for place, _, name, size in parts.past[::-1].itertuples()
    }
    subject = run.id, case.history.tolist(), item, case.against
    label = "Switch off these items of the history"
    left_out = several(address, "without", label, options, subject, most=length - 1)
    blocks: list[Block] = [left_out]
    if not parts.signals.empty:
        blocks.append(caption(NETWORKS_PART))
    if left_out.chosen:
        after, first = case.explainer.what_if(case.history, left_out.chosen, item, case.against)
        what = total[0].lower() + total[1:]
        blocks.append(Text(about_what_if(what, parts.margin, after, len(left_out.chosen), first)))
    return blocks
