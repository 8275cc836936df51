"""What is behind one bar of a node's reasons."""

import pandas as pd

from ....data.networks.structures.structure import inner_types
from ....views.address import Address
from ....views.blocks import Block, Column, Table, Text, caption, stack
from ....views.controls import choice, pick
from ....views.figures import networks
from ....views.figures.style import class_colours
from ....views.sentences.reasons import THE_REST
from ....views.shared import clickable_nodes
from ....views.structures import diagram, real_instances
from ....wording import decimals_for, named, plural
from ..explanations import GraphExplainer
from ..reasons.reasons import Reasons

MOST_BEHIND = 12
INDIRECT = "No structure links the two directly. Its influence passes through other nodes."
IN_WORDS = {
    "start": "Before it looks at anything, the model already leans this far to one side. That is "
    "the same wherever these classes are compared.",
    "mixed": "The model's attention mixes in the features of the closest neighbours, whichever "
    "way they are linked. Attention shows who they are.",
    "rest": THE_REST,
}


def behind(
    explainer: GraphExplainer, address: Address, reasons: Reasons, bar: pd.Series
) -> list[Block]:
    kind = bar["kind"]
    of = bar["of"]
    if kind in IN_WORDS:
        return [Text(IN_WORDS[kind])]
    if kind == "structure":
        problem = explainer.problem
        structure = problem.structures[problem.settings.structures.index(of)]
        said = "It is the sum over the links of this kind that have no bar of their own."
        return [Text(said), diagram(structure, problem.network, "structure")]
    if kind == "way":
        return _behind_a_way(explainer, address, reasons, *of)
    if kind == "feature":
        said = (
            f"These are the {plural(explainer.problem.target)} with this feature that count most."
        )
        return [
            Text(said),
            _star(explainer, reasons.feature_name(of), reasons.holders(of, MOST_BEHIND)),
        ]
    node = int(reasons.subjects[0])
    return _behind_a_node(explainer, address, reasons, node if kind == "own" else int(of))


def _behind_a_node(
    explainer: GraphExplainer, address: Address, reasons: Reasons, other: int
) -> list[Block]:
    problem = explainer.problem
    node = int(reasons.subjects[0])
    blocks: list[Block] = [
        Text(f"These features of {named(problem.nodes['name'][other])} count most."),
        _table(reasons.features(MOST_BEHIND, other)),
    ]
    if other == node:
        return blocks
    linking = explainer.structures_between(node, other)
    if not linking:
        return [*blocks, caption(INDIRECT)]
    via = choice(address, "via", "The two are linked by", linking)
    structure = problem.structures[problem.settings.structures.index(via.value)]
    instances = real_instances(address, structure, problem.network, (node, other), "reason")
    return [*blocks, via, caption(f"{problem.sentences[via.value]}."), *instances]


def _behind_a_way(
    explainer: GraphExplainer, address: Address, reasons: Reasons, place: int, middle: int
) -> list[Block]:
    problem = explainer.problem
    middles = reasons.middles(place)
    assert middles is not None
    receiver, senders = reasons.senders(place, middle, MOST_BEHIND)
    blocks: list[Block] = []
    if receiver != reasons.subjects[0]:
        through = named(problem.nodes["name"][receiver])
        blocks.append(Text(f"This reason reaches it by way of other nodes, above all {through}."))
    if senders.empty:
        return blocks
    sender = pick(address, "other", "The links to", senders, is_of_the_question=False)
    ends = receiver, int(senders.index[sender.place])
    fixed = dict(zip(middles.places, middles.nodes[middle].tolist(), strict=True))
    centre = reasons.middle_names(place, middle)["name"]
    if not inner_types(problem.structures[place]):  # a direct link has no node in the middle
        centre = problem.nodes["name"][receiver]
    return [
        *blocks,
        Text(
            f"These {plural(problem.target)} are linked to it that way, and add most to this bar."
        ),
        _star(explainer, centre, senders),
        sender,
        *real_instances(address, problem.structures[place], problem.network, ends, "reason", fixed),
    ]


def _star(explainer: GraphExplainer, centre: str, nodes: pd.DataFrame) -> Block:
    known = explainer.predictions.take(nodes.index.to_numpy())
    spokes = nodes.assign(group=known["prediction"], strength=nodes["contribution"].abs())
    colours = class_colours(explainer.classes, known["prediction"])
    drawing = networks.star(centre, networks.NOT_A_NODE, spokes, colours)
    rows = nodes.assign(prediction=known["prediction"])
    if explainer.inference.blend:  # a node that was trained on votes with its label
        rows["known class"] = known["label"].where(known["part"] == "train", "")
    return stack(clickable_nodes("behind", drawing, 340, explainer.problem.nodes), _table(rows))


def _table(rows: pd.DataFrame) -> Table:
    signed = Column(form=f"+.{decimals_for(rows['contribution']) + 1}f")
    return Table("behind", rows.drop(columns="id"), {"contribution": signed})
