"""Why a node is put in its class, and why a class's nodes are."""

from dataclasses import replace
from functools import partial
from typing import Any

from ....errors import InputError
from ....tasks.classification.sentences import about_prediction
from ....views.address import Address, Question, held
from ....views.answers import Attribution
from ....views.blocks import (
    Block,
    Chart,
    Folded,
    Text,
    View,
    caption,
    heading,
    side_by_side,
    stack,
)
from ....views.controls import Choice, Control, Pick, buttons, choice, pick, several
from ....views.figures.reasons import waterfall
from ....views.sentences.reasons import FOR_AND_AGAINST, about_what_if
from ....views.shared import reasons_to_open
from ....wording import distinct, named, plural, shortened
from ..entry import Run
from ..explanations import GraphExplainer
from ..reasons.reasons import Reasons
from .behind import behind
from .reasons import Split, about_class, about_node, node_bars

SPLITS: dict[str, Split] = {"By link": "way", "By feature": "feature", "By node": "node"}
A_GUESS = "This node has no feature and no neighbour, so this is a guess."
WHEREVER = "A feature's bar counts it in this node and in its neighbours together."
MOST_TO_SWITCH_OFF = 30


def which_node(explainer: GraphExplainer, address: Address) -> Pick:
    problem = explainer.problem
    return pick(address, "node", problem.target.capitalize(), problem.nodes, explainer.telling_node)


def explain(run: Run, question: Question) -> Attribution:
    if question.other is not None:
        raise InputError("explain", "This run explains one node, not a pair.", "Give one id.")
    explainer = run.explainer
    problem = explainer.problem
    if question.subject is None:
        node = explainer.telling_node
    else:
        node = problem.network.find_node(problem.target, question.subject)
    reasons = explainer.why.of_node(node, question.against, question.label)
    own = explainer.predictions.iloc[node]

    def in_full() -> dict[str, Any]:
        return explainer.explain(own["id"], question.against, question.without, question.label)

    bars = node_bars(reasons, "way")
    return Attribution(
        about_node(reasons, own, bars),
        bars,
        f"In all: its lead over {_beaten(reasons)}",
        in_full,
        warning=None if own["evidence"] else A_GUESS,
    )


def why_view(run: Run, address: Address) -> View:
    kind = "class" if run.problem.task == "classification" else "group"
    tabs = buttons(address, "view", "View", ["One answer", f"Each {kind}"])
    view = _each_class(run.explainer, address, kind) if tabs.place else _one_node(run, address)
    return replace(view, tabs=tabs)


def _one_node(run: Run, address: Address) -> View:
    explainer = run.explainer
    who = which_node(explainer, address)
    which_class, question = _which_class(explainer, address, who)
    controls: list[Control] = [who, *which_class]
    attribution = explain(run, question)
    own = explainer.predictions.iloc[who.place]
    if not own["evidence"]:
        return View(attribution.sentence, controls=controls)
    reasons = explainer.why.of_node(who.place, question.against, question.label)
    split = buttons(address, "split", "Split", list(SPLITS))
    if split.place:
        bars = node_bars(reasons, SPLITS[split.value])
        attribution = replace(attribution, sentence=about_node(reasons, own, bars), reasons=bars)
    # Later files number their nodes anew, so the choice holds only beside the same files.
    asked = f"{address.get('files')}-{who.place}-{question.against}-{question.label}"
    subject = f"{run.first_id} {asked}"
    what_if = partial(_what_if, explainer, address, reasons, subject)
    kinds = attribution.reasons["kind"]
    has_more = kinds.isin(["way", "feature", "node"])
    picture = reasons_to_open(
        attribution,
        address,
        f"{FOR_AND_AGAINST} {WHEREVER}" if SPLITS[split.value] == "feature" else FOR_AND_AGAINST,
        partial(behind, explainer, address, reasons),
        before=[split],
        after=[
            Folded("What if", what_if, held(address, "without")),
            caption(about_prediction(own)),
        ],
        usual=int(has_more.argmax() if has_more.any() else kinds.eq("own").argmax()),
    )
    return View(attribution.sentence, controls=controls, picture=picture)


def _which_class(
    explainer: GraphExplainer, address: Address, who: Pick
) -> tuple[list[Choice], Question]:
    """With several labels a node, one is explained.

    Otherwise the answer is compared with the runner-up, or if it is wrong with the true class.
    """
    ranked = explainer.why.ranked_classes(who.place)
    if explainer.inference.threshold is not None:
        label = choice(address, "label", "Label", ranked, is_of_the_question=True)
        return [label], Question(who.id, label=label.value)
    if len(ranked) < 2:
        return [], Question(who.id)
    others = ranked[1:]
    truth = explainer.predictions.iloc[who.place].get("label")
    usual = others.index(truth) if truth in others else 0
    against = choice(address, "against", "Compared with", others, usual, is_of_the_question=True)
    return [against], Question(who.id, against=against.value)


def _what_if(
    explainer: GraphExplainer, address: Address, reasons: Reasons, subject: str
) -> list[Block]:
    nodes = reasons.nodes(MOST_TO_SWITCH_OFF)
    options = {
        node: f"{shortened(name, 40)} ({size:+.2g})" for node, _, name, size in nodes.itertuples()
    }
    what = "features and votes" if explainer.inference.blend else "features"
    label = f"Switch off the {what} of these {plural(explainer.problem.target)}"
    blank = several(address, "without", label, distinct(options), subject)
    blocks: list[Block] = [blank]
    if blank.chosen:
        found = explainer.why.what_if(reasons, blank.chosen)
        lead = f"the lead of {named(reasons.answer)} over {_beaten(reasons)}"
        said = about_what_if(
            lead, reasons.margin, found.margin, len(blank.chosen), found.prediction
        )
        blocks.append(Text(said))
    return blocks


def _each_class(explainer: GraphExplainer, address: Address, kind: str) -> View:
    which = choice(address, "label", kind.capitalize(), explainer.classes, is_of_the_question=True)
    reasons = explainer.why.of_class(which.value)
    if reasons is None:
        return View(
            f"The model has no reason to put anything in {named(which.value)}.", controls=[which]
        )
    charts = []
    for title in ("By feature", "By link"):
        bars = node_bars(reasons, SPLITS[title])
        figure = waterfall(bars, "The mean lead")
        numbers = bars[["reason", "contribution"]]
        chart = Chart(f"{SPLITS[title]}-reasons", figure, numbers=numbers)
        charts.append(stack(heading(title), chart))
    blocks: list[Block] = [side_by_side(*charts), caption(FOR_AND_AGAINST)]
    return View(about_class(reasons), controls=[which], blocks=blocks)


def _beaten(reasons: Reasons) -> str:
    return named(reasons.against) if reasons.against else "the threshold"
