"""The Attention screen of a HAEGNN run."""

from typing import Any

import pandas as pd
import streamlit as st

from core.data.networks.structures.description import in_words
from core.data.networks.structures.parsing import parse_structure
from core.models.haegnn.explanations import SAMPLED_NODES, GraphExplainer
from core.models.haegnn.reach import reach
from core.runs.run import Run
from core.views.figures import networks
from core.views.figures.attention import flow_heatmap, head_heatmap
from core.views.figures.style import MUTED, class_colours
from core.views.sentences import insights
from core.views.sentences.glossary import TERMS
from core.views.sentences.structures import TAKING_OUT

from ..shared.components import chart, csv_button
from ..shared.pickers import option, pick, rows_to_open, switch
from ..shared.text import dead_end, lead, plain
from ..structures.structure_views import real_instances
from .layer_choice import NO_ATTENTION, even_attention, head_choice
from .nodes import clickable_nodes
from .opened_run import explainer_of

PERCENT = st.column_config.NumberColumn(format="percent")


def show(run: Run) -> None:
    explainer: GraphExplainer = explainer_of(run)
    problem = explainer.problem
    if not explainer.layers:
        dead_end(NO_ATTENTION, "Go to Train", "train")
    view = switch("View", ["Neighbours", "Reach", "Class to class"], "view")
    opening = st.container()
    even_attention(explainer.attention_changes)
    who, which_layer, which_head = st.columns([2, 1, 1])
    if view == "Class to class":
        with who:
            flows, even = explainer.class_attention(_layer_choice(explainer))
        lead(insights.about_classes(flows, even), opening)
        tables = {"The learned attention": flows, "An even split": even}
        for side, (title, table), name in zip(
            st.columns(2), tables.items(), ("classes", "even"), strict=True
        ):
            with side:
                st.subheader(title)
                chart(flow_heatmap(table, False), name, table.reset_index(allow_duplicates=True))
        st.caption(
            f"Each row is a class that pays attention. This is the average over up to "
            f"{SAMPLED_NODES:,} nodes, leaving out their attention to themselves."
        )
        return
    with who:
        node = (
            pick(plain(problem.target.capitalize()), problem.nodes, usual=explainer.telling_node)
            or 0
        )
    if view == "Reach":
        reached = reach(explainer, node)
        lead(insights.about_reach(problem.nodes["name"].iloc[node], reached), opening)
        _reach(explainer, node, reached)
    else:
        with which_layer:
            layer = _layer_choice(explainer)
        with which_head:
            head = head_choice(problem.settings.heads)
        column = "attention" if head is None else f"head {head + 1}"
        neighbours = explainer.attention(node, layer).sort_values(column, ascending=False)
        name, openness = problem.nodes["name"].iloc[node], explainer.layer_contribution(layer)
        lead(insights.about_neighbours(name, neighbours.drop(node), column, openness), opening)
        if len(neighbours) > 1:
            _neighbours(explainer, node, neighbours, column, openness)
            _behind(explainer, node, neighbours.drop(node))


def _neighbours(
    explainer: GraphExplainer, node: int, neighbours: pd.DataFrame, column: str, openness: float
) -> None:
    own = explainer.predictions.iloc[node]
    spokes = neighbours.drop(node).rename(columns={"prediction": "group", column: "strength"})
    drawn = [own["prediction"], *spokes["group"].head(networks.MOST_SPOKES)]
    colour = class_colours(explainer.classes, drawn)
    drawing = networks.star(own["name"], colour.get(own["prediction"], MUTED), spokes, colour)
    clickable_nodes(explainer.problem.nodes, drawing, colour, "attention", 480)
    st.caption(
        f"These are the {min(len(spokes), networks.MOST_SPOKES)} neighbours that get most "
        f"attention, "
        "coloured by the model's answer for them. A thicker line means more attention. Click a "
        f"neighbour to put it in the centre. This layer adds {openness:.0%} of the size of its "
        "output; the smaller that share, the less its attention explains."
    )
    st.subheader("What makes a difference")
    without = explainer.without_each_structure(node)
    linking = [one.text for one in explainer.problem.similarities if one.connected[node]]
    without = without[without["structure"].isin(linking)]
    st.markdown(plain(insights.about_prediction(own, without, explainer.problem.task)))
    if len(without):
        formats: dict[str, Any] = {"structure": "without", "confidence lost": PERCENT}
        without["meaning"] = without["structure"].map(explainer.problem.sentences)
        st.dataframe(without, hide_index=True, column_config=formats)
        st.caption(TAKING_OUT)
    st.subheader("Head by head")
    chart(head_heatmap(neighbours.head(20)), "heads", neighbours)


def _behind(explainer: GraphExplainer, node: int, others: pd.DataFrame) -> None:
    problem = explainer.problem
    st.subheader("What connects them")
    left, right = st.columns(2)
    with left:
        place = pick("Neighbour", others, "other") or 0
    other = int(others.index[place])
    text = right.selectbox("Structure", explainer.structures_between(node, other))
    structure = parse_structure(text, problem.network, problem.target)
    st.caption(plain(f"{in_words(structure, problem.network)}."))
    real_instances(structure, problem.network, node, other, "neighbour")


def _reach(explainer: GraphExplainer, node: int, reached: pd.DataFrame) -> None:
    own, shown = explainer.predictions.iloc[node], networks.drawn_of(reached)
    colour = class_colours(explainer.classes, [own["prediction"], *shown["prediction"]])
    clickable_nodes(
        explainer.problem.nodes, networks.reach_drawing(own, shown, colour), colour, "reach", 520
    )
    st.caption(
        "Each step away from the chosen node is one more attention layer (CAL), and shows the "
        "nodes "
        "with most influence there. A diamond is a node that no structure links to the chosen one "
        "directly. A node's influence is how much the result would move if its features changed a "
        "little, as a share of all nodes' influence."
    )
    formats = {"influence": PERCENT, "layers": "CALs away"}
    rows_to_open(reached.drop(columns="through"), "reach", column_config=formats)
    csv_button("All of them", reached.drop(columns="through"), "reach")


def _layer_choice(explainer: GraphExplainer) -> int:
    layers = list(explainer.layers)
    about = f"These are the model's CALs, by their place in the stack. {TERMS['CAL']}"
    return layers[
        option("Layer", [str(n + 1) for n in layers], "layer", len(layers) - 1, help=about)
    ]
