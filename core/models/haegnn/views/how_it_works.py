"""One node, followed through the model."""

import numpy as np

from ....views.address import Address
from ....views.blocks import View
from ....views.controls import choice
from ....views.sentences.glossary import TERMS
from ....views.walkthroughs.telling import told
from ....wording import named
from ...nodes.entry import Run
from ...nodes.views.why import which_node
from .steps.story import graph_story
from .steps.walk import graph_steps


def how_it_works_view(run: Run, address: Address) -> View:
    explainer = run.explainer
    problem = explainer.problem
    who = which_node(explainer, address)
    usual = int(np.argmax([one.connected[who.place] for one in problem.similarities]))
    texts = problem.settings.structures
    followed = choice(
        address, "followed", "Structure to follow", texts, usual, help=TERMS["Structure"]
    )
    example = who.place, followed.place
    picture = told(
        run,
        address,
        example,
        lambda: graph_story(explainer, *example),
        lambda: graph_steps(explainer, *example),
    )
    own = explainer.predictions.iloc[who.place]
    return View(
        f"How the model gets from the links of {named(own['name'])} to its answer, "
        f"{named(own['prediction'])}.",
        controls=[who, followed],
        picture=picture,
    )
