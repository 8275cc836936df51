"""The How it works screen: choosing the example that flows through the model."""

import json
from collections.abc import Callable

import numpy as np
import streamlit as st

from core.models.haegnn.explanations import GraphExplainer
from core.models.haegnn.views.steps.walk import graph_steps
from core.models.paths.explanations import PathExplainer
from core.models.paths.views.steps import link_steps
from core.models.sasrec.explanations import SequenceExplainer
from core.models.sasrec.views.steps import MOST_ITEMS, USUAL_ITEMS, sequence_steps
from core.runs.run import Run
from core.views.sentences.glossary import TERMS
from core.views.walkthroughs.steps import Step, as_content
from core.wording import counted, named

from ..shared.components import walkthrough
from ..shared.pickers import number, option, pick
from ..shared.text import dead_end, lead, plain
from .edited_history import EditedHistory
from .link_views import pick_source
from .opened_run import explainer_of, identity

GO_ON = "Press Next step, or click a number in the diagram."


def of_a_history(run: Run) -> None:
    explainer: SequenceExplainer = explainer_of(run)
    histories, opening = explainer.histories, st.container()
    who, how_many = st.columns(2, vertical_alignment="bottom")
    with who:
        user = pick("User", histories.users, usual=explainer.telling_user) or 0
    with how_many:
        count = number("Latest items to give the model", 1, MOST_ITEMS, USUAL_ITEMS, "followed")
    if not (history := EditedHistory(histories, user).read()[-count:]):
        dead_end("This history is empty. Add an item to it.", "Go to the Playground", "playground")
    lead(
        f"Follow the last {counted(len(history), 'item')} of one history through your own model, "
        f"up to its guess of what comes next. {GO_ON}",
        opening,
    )
    content = _content(identity(run), history, lambda: sequence_steps(explainer, np.array(history)))
    walkthrough(content, "steps")


def of_a_node(run: Run) -> None:
    explainer: GraphExplainer = explainer_of(run)
    problem, opening = explainer.problem, st.container()
    who, which = st.columns(2, vertical_alignment="bottom")
    with who:
        label = plain(problem.target.capitalize())
        node = pick(label, problem.nodes, usual=explainer.telling_node) or 0
    with which:
        usual = int(np.argmax([one.connected[node] for one in problem.similarities]))
        texts = problem.settings.structures
        place = option("Structure to follow", texts, "followed", usual, help=TERMS["Structure"])
    name = named(problem.nodes["name"].iloc[node])
    lead(f"Follow {name} through your own model, from its links to its answer. {GO_ON}", opening)
    content = _content(identity(run), [node, place], lambda: graph_steps(explainer, node, place))
    walkthrough(content, "steps")


def of_a_source(run: Run) -> None:
    explainer: PathExplainer = explainer_of(run)
    opening, source = st.container(), pick_source(explainer)
    name = named(explainer.sources["name"].iloc[source])
    if explainer.likeliest(source, 1).empty:
        lead(f"{name} has every link already. Choose another.", opening)
        return
    lead(f"Follow {name} through your own model, up to its likeliest new link. {GO_ON}", opening)
    walkthrough(_content(identity(run), [source], lambda: link_steps(explainer, source)), "steps")


@st.cache_resource(max_entries=8, show_spinner="Working the example")
def _content(identity: str, example: list[int], _steps: Callable[[], list[Step]]) -> str:
    return json.dumps(as_content(_steps()), separators=(",", ":"))
