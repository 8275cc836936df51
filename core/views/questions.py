"""The questions of the Predict screen: how one is chosen, and the form that all answers have."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .address import Address, Changes
from .blocks import Block, Command, Download, Folded, Text, View, row
from .controls import Choice, Control
from .trained_run import TrainedRun

ASK = "ask"  # the key of the address
REASON_PIXELS = 720
BEATEN = (
    "In the test, a simple method did clearly better than these answers. The figures are below."
)
Run = TrainedRun[Any, Any]


@dataclass(frozen=True)
class PredictQuestion:
    key: str
    label: str
    group: str  # questions of one group stand together, behind one button
    view: Callable[[Run, Address], View]
    is_offered: Callable[[Run], bool] = lambda run: True
    asks_model: bool = False  # else counts answer it, and `run.only` does not limit it


@dataclass(frozen=True)
class Tested:
    """How a question's answers did on held-out data, beside the best simple method."""

    __test__ = False  # for pytest, which goes by the name

    sentence: str
    blocks: Callable[[], Sequence[Block]] | None = None
    is_beaten: bool = False  # clearly, by a simple method


def question_view(
    headline: str,
    *,
    controls: Sequence[Control] = (),
    picture: Block | None = None,
    tested: Tested | None = None,
    download: Download | None = None,
    command: Command | None = None,
    notes: Sequence[Block] = (),
    blocks: Sequence[Block] = (),
) -> View:
    below = [*blocks]
    if tested and tested.is_beaten:
        notes = [Text(BEATEN, "warning"), *notes]
    if download:
        below.append(row(download))
    if tested:
        below.append(Text(tested.sentence))
    if tested and tested.blocks:
        below.append(Folded("How it was tested", tested.blocks))
    if command:
        below.append(command)
    return View(headline, notes=notes, controls=controls, picture=picture, blocks=below)


def asked_at(address: Address) -> str | None:
    """Before there were questions, `new` asked for the list of what is new."""
    return address.get(ASK) or ("new" if address.get("new") == "yes" else None)


def chosen_among(
    questions: Sequence[PredictQuestion], run: Run, address: Address
) -> PredictQuestion:
    offered = [one for one in questions if one.is_offered(run)]
    return next((one for one in offered if one.key == asked_at(address)), offered[0])


def answer_among(questions: Sequence[PredictQuestion], run: Run, address: Address) -> View:
    """The view of the question that the address asks, with the buttons that lead to the others."""
    offered = [one for one in questions if one.is_offered(run)]
    chosen = chosen_among(offered, run, address)
    groups: dict[str, list[PredictQuestion]] = {}
    for one in offered:
        groups.setdefault(one.group, []).append(one)
    own = groups[chosen.group]
    firsts = [chosen if group is own else group[0] for group in groups.values()]
    view = chosen.view(run, address)
    notes = [*view.notes]
    if address.get(ASK) not in (None, chosen.key):
        notes.insert(0, Text("This run does not answer the question of this link.", "warning"))
    return replace(
        view,
        tabs=_buttons("topic", "Topic", list(groups), firsts, chosen),
        inner_tabs=_buttons(ASK, "Question", [one.label for one in own], own, chosen),
        notes=notes,
    )


def _buttons(
    key: str,
    label: str,
    options: list[str],
    questions: list[PredictQuestion],
    chosen: PredictQuestion,
) -> Choice | None:
    def changes(place: int) -> Changes:
        return {ASK: questions[place].key, "new": None}

    if len(options) == 1:
        return None
    return Choice(key, label, options, questions.index(chosen), changes, as_buttons=True)
