"""One history, followed through the model."""

from ....views.address import Address
from ....views.blocks import View
from ....views.controls import slider
from ....views.shared import NEXT_STEP, steps_at
from ....views.walkthroughs.steps import as_json
from ....wording import counted, named
from ..entry import Run
from .case import about_a_stranger, asked_at
from .steps import MOST_ITEMS, USUAL_ITEMS, sequence_steps


def how_it_works_view(run: Run, address: Address) -> View:
    stranger = about_a_stranger(run, address)
    if stranger:
        return stranger
    asked = asked_at(run, address)
    case = asked.case
    if not len(case.history):
        return asked.without_a_history()
    drawn = slider(address, "followed", "Latest items to draw", 1, MOST_ITEMS, USUAL_ITEMS)
    content = run.remembered(
        ("steps", case.question, drawn.value),
        lambda: as_json(sequence_steps(case.explainer, case.history, drawn.value, case.item)),
    )
    said = f"Follow a history of {counted(len(case.history), 'item')} through your own model"
    if case.item is not None:
        said += f", up to its score for {named(case.names[case.item])}"
    return View(
        f"{said}. {NEXT_STEP}",
        notes=asked.notes,
        controls=[asked.who, drawn, *asked.scorer],
        picture=steps_at(address, content),
    )
