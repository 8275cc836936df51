"""One history, followed through the model."""

from dataclasses import replace

from ....recipes.recipe import HistoriesRecipe
from ....tables.vocabulary import item_noun
from ....views.address import Address
from ....views.blocks import View, dead_end
from ....views.controls import slider
from ....views.walkthroughs.telling import told
from ....wording import counted, named
from ...sequential.entry import Run
from ...sequential.views.case import about_a_stranger, asked_at
from ...sequential.views.why import NOTHING
from .steps.walk import MOST_ITEMS, USUAL_ITEMS, sequence_steps
from .story import sequence_story


def how_it_works_view(run: Run, address: Address) -> View:
    stranger = about_a_stranger(run, address)
    if stranger:
        return stranger
    asked = asked_at(run, address)
    case = asked.case
    if not len(case.history):
        return asked.without_a_history()
    if case.item is None:
        view = dead_end(NOTHING, "Go to the Playground", "playground")
        return replace(view, controls=[asked.who])
    assert isinstance(run.recipe, HistoriesRecipe)
    noun = item_noun(run.recipe.data.item or "")
    drawn = slider(address, "followed", "Latest items to draw", 1, MOST_ITEMS, USUAL_ITEMS)
    picture = told(
        run,
        address,
        (case.question, drawn.value),
        lambda: sequence_story(case, noun, drawn.value),
        lambda: sequence_steps(case.explainer, case.history, drawn.value, case.item),
    )
    end = "its recommendation," if case.item == case.recommended.index[0] else "its score for"
    return View(
        f"How the model gets from a history of {counted(len(case.history), noun)} to {end} "
        f"{named(case.names[case.item])}.",
        notes=asked.notes,
        controls=[asked.who, drawn, *asked.scorer],
        picture=picture,
    )
