"""The end of one history, to show what the model is asked."""

from ....views.blocks import Block, Network
from ....views.figures.networks import chain
from ..entry import Run

LAST_ITEMS = 4


def introduction(run: Run) -> list[Block]:
    histories = run.problem.data
    last = histories.history(run.stored_explainer.telling_user)[-LAST_ITEMS:]
    names = [histories.label(item, 60) for item in last]
    drawing = chain([*names, "What comes next?"])
    return [Network("question", drawing, caption="This is how one real history ends.")]
