"""Whom a node attends to, who reaches it, and which class attends to which."""

from dataclasses import replace
from functools import partial

import pandas as pd

from ....data.networks.structures.description import in_words
from ....tasks.classification.sentences import about_prediction
from ....views.address import Address
from ....views.blocks import (
    Block,
    Chart,
    Column,
    Download,
    Folded,
    Table,
    Text,
    View,
    caption,
    dead_end,
    heading,
    side_by_side,
    stack,
)
from ....views.controls import Choice, Control, buttons, choice, pick
from ....views.figures import networks
from ....views.figures.attention import flow_heatmap, head_heatmap
from ....views.figures.style import MUTED, class_colours
from ....views.sentences.glossary import TERMS
from ....views.shared import (
    NO_ATTENTION,
    PERCENT,
    clickable_nodes,
    even_attention,
    head_choice,
    rows_to_open,
)
from ....views.structures import real_instances
from ..entry import Run
from ..explanations import SAMPLED_NODES, GraphExplainer
from ..reach import reach
from . import sentences
from .why import which_node

HOW_TO_READ_REACH = (
    "Each step away from the chosen node is one more attention layer, and shows the nodes "
    "with most influence there. A diamond is a node that no structure links to the chosen one "
    "directly. A node's influence is how much the result would move if its features changed a "
    "little, as a share of all nodes' influence."
)


def attention_view(run: Run, address: Address) -> View:
    explainer = run.explainer
    if not explainer.layers:
        return dead_end(NO_ATTENTION, "Go to Train", "train")
    views = {"Neighbours": _neighbours, "Reach": _reach, "Class to class": _class_to_class}
    tabs = buttons(address, "view", "View", list(views))
    view = views[tabs.value](explainer, address)
    return replace(view, tabs=tabs, notes=even_attention(explainer.attention_changes))


def _neighbours(explainer: GraphExplainer, address: Address) -> View:
    problem = explainer.problem
    who = which_node(explainer, address)
    which_layer = _layer_choice(explainer, address)
    attending = problem.settings.attending
    assert attending is not None
    head = head_choice(address, attending.heads)
    layer = int(which_layer.value) - 1
    column = f"head {head.place}" if head.place else "attention"
    neighbours = explainer.attention(who.place, layer).sort_values(column, ascending=False)
    others = neighbours.drop(who.place)
    own = explainer.predictions.iloc[who.place]
    openness = explainer.layer_contribution(layer)
    headline = sentences.about_neighbours(own["name"], others, column, openness)
    controls: list[Control] = [who, which_layer, head]
    if others.empty:
        return View(headline, controls=controls)
    spokes = others.rename(columns={"prediction": "group", column: "strength"})
    drawn = spokes["group"].head(networks.MOST_SPOKES)
    colours = class_colours(explainer.classes, [own["prediction"], *drawn])
    drawing = networks.star(own["name"], colours.get(own["prediction"], MUTED), spokes, colours)
    how_to_read = (
        f"These are the {len(drawn)} neighbours that get most attention, coloured by the model's "
        "answer for them. A thicker line means more attention."
    )
    if explainer.layers[layer].gate is not None:
        how_to_read += (
            f" This layer adds {openness:.0%} of the size of its output; the smaller that share, "
            "the less its attention explains."
        )
    if attending.by_structure:
        how_to_read += " Each structure has its own attention, which counts with its weight."
    star = clickable_nodes("attention", drawing, 480, problem.nodes)
    blocks = [
        Folded("What makes a difference", partial(_what_makes_a_difference, explainer, who.place)),
        Folded("Head by head", partial(_head_by_head, neighbours)),
        Folded(
            "What connects them", partial(_what_connects, explainer, address, who.place, others)
        ),
    ]
    picture = replace(star, caption=how_to_read, hint="Click a neighbour to put it in the centre.")
    return View(headline, controls=controls, picture=picture, blocks=blocks)


def _what_makes_a_difference(explainer: GraphExplainer, node: int) -> list[Block]:
    problem = explainer.problem
    linking = [one.text for one in problem.similarities if one.connected[node]]
    without = explainer.without_each_structure(node)
    without = without[without["structure"].isin(linking)]
    said = about_prediction(explainer.predictions.iloc[node], without)
    blocks: list[Block] = [Text(said)]
    if len(without):
        rows = without.assign(meaning=without["structure"].map(problem.sentences))
        columns = {"structure": Column("without"), "confidence lost": PERCENT}
        blocks.append(Table("without", rows, columns, sentences.TAKING_OUT))
    return blocks


def _head_by_head(neighbours: pd.DataFrame) -> list[Block]:
    return [Chart("heads", head_heatmap(neighbours.head(20)), numbers=neighbours)]


def _what_connects(
    explainer: GraphExplainer, address: Address, node: int, others: pd.DataFrame
) -> list[Block]:
    problem = explainer.problem
    neighbour = pick(address, "other", "Neighbour", others, is_of_the_question=False)
    other = int(others.index[neighbour.place])
    via = choice(address, "via", "Structure", explainer.structures_between(node, other))
    structure = problem.structures[problem.settings.structures.index(via.value)]
    return [
        side_by_side(neighbour, via),
        caption(f"{in_words(structure, problem.network)}."),
        *real_instances(address, structure, problem.network, (node, other), "neighbour"),
    ]


def _reach(explainer: GraphExplainer, address: Address) -> View:
    who = which_node(explainer, address)
    own = explainer.predictions.iloc[who.place]
    reached = reach(explainer, who.place)
    shown = networks.drawn_of(reached)
    colours = class_colours(explainer.classes, [own["prediction"], *shown["prediction"]])
    drawing = networks.reach_drawing(own, shown, colours)
    picture = clickable_nodes("reach", drawing, 520, explainer.problem.nodes)
    rows = reached.drop(columns="through")
    columns = {"influence": PERCENT, "layers": Column("Layers away")}
    return View(
        sentences.about_reach(own["name"], reached),
        controls=[who],
        picture=replace(picture, caption=HOW_TO_READ_REACH),
        blocks=[
            replace(rows_to_open(address, "reach", rows), columns=columns),
            Download("All of them", "reach", rows),
        ],
    )


def _class_to_class(explainer: GraphExplainer, address: Address) -> View:
    which_layer = _layer_choice(explainer, address)
    learned, even = explainer.class_attention(int(which_layer.value) - 1)

    def side(title: str, name: str, flows: pd.DataFrame) -> Block:
        numbers = flows.reset_index(allow_duplicates=True)
        return stack(heading(title), Chart(name, flow_heatmap(flows, False), numbers=numbers))

    how_to_read = (
        "Each row is a class that pays attention. This is the average over up to "
        f"{SAMPLED_NODES:,} nodes, leaving out their attention to themselves."
    )
    return View(
        sentences.about_classes(learned, even),
        controls=[which_layer],
        picture=side_by_side(
            side("The learned attention", "classes", learned), side("An even split", "even", even)
        ),
        blocks=[caption(how_to_read)],
    )


def _layer_choice(explainer: GraphExplainer, address: Address) -> Choice:
    layers = [str(place + 1) for place in explainer.layers]
    kind = explainer.problem.settings.layer_names[max(explainer.layers)]
    about = f"These are the model's attention layers, by their place in the stack. {TERMS[kind]}"
    return choice(address, "layer", "Layer", layers, len(layers) - 1, help=about)
