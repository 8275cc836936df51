"""One node, followed through the model."""

import numpy as np

from ....views.address import Address
from ....views.blocks import View
from ....views.controls import choice
from ....views.sentences.glossary import TERMS
from ....views.shared import NEXT_STEP, steps_at
from ....views.walkthroughs.steps import as_json
from ....wording import named
from ..entry import Run
from .steps.walk import graph_steps
from .why import which_node


def how_it_works_view(run: Run, address: Address) -> View:
    explainer = run.explainer
    problem = explainer.problem
    who = which_node(explainer, address)
    usual = int(np.argmax([one.connected[who.place] for one in problem.similarities]))
    texts = problem.settings.structures
    followed = choice(
        address, "followed", "Structure to follow", texts, usual, help=TERMS["Structure"]
    )
    content = run.remembered(
        ("steps", who.place, followed.place),
        lambda: as_json(graph_steps(explainer, who.place, followed.place)),
    )
    own = explainer.predictions.iloc[who.place]
    return View(
        f"Follow {named(own['name'])} through your own model, from its links to its answer, "
        f"{named(own['prediction'])}. {NEXT_STEP}",
        controls=[who, followed],
        picture=steps_at(address, content),
    )
