"""The Why screen of a HAEGNN run."""

from typing import Any

import pandas as pd
import streamlit as st

from core.models.haegnn.explanations import GraphExplainer
from core.models.haegnn.reasons import Reasons
from core.runs.run import Run
from core.views.figures import networks
from core.views.figures.reasons import waterfall
from core.views.figures.style import class_colours
from core.views.sentences import reasons as words
from core.views.sentences.insights import about_prediction
from core.views.sentences.structures import meanings
from core.wording import decimals_for, distinct, named, plural, shortened

from ..shared import selection
from ..shared.components import chart, table_height
from ..shared.controls import control
from ..shared.pickers import option, pick, several, switch
from ..shared.text import bullets, lead, plain
from ..structures.structure_views import real_instances
from .later_files import answering
from .nodes import clickable_nodes

SPLITS: dict[str, words.Split] = {"By link": "way", "By feature": "feature", "By node": "node"}
HOW = "Green bars count for the answer, and red ones against it. They add up to the grey bar."
MOST_BEHIND, MOST_TO_SWITCH_OFF = 12, 30


def show(run: Run) -> None:
    explainer: GraphExplainer = answering(run)
    kind = "class" if explainer.problem.task == "classification" else "group"
    if switch("View", ["One answer", f"Each {kind}"], "view") == "One answer":
        _one_node(explainer, f"{run.id} {selection.chosen('files')}")
    else:
        _each_class(explainer, kind)


def _one_node(explainer: GraphExplainer, run: str) -> None:
    problem, opening = explainer.problem, st.container()
    who, which = st.columns(2, vertical_alignment="bottom")
    with who:
        label = plain(problem.target.capitalize())
        node = pick(label, problem.nodes, usual=explainer.telling_node) or 0
    own, ranked = explainer.predictions.iloc[node], explainer.why.ranked_classes(node)
    against = explained = None
    with which:
        if explainer.inference.threshold is not None:
            explained = ranked[option("Label", ranked, "label")]
        elif others := ranked[1:]:
            against = others[option("Compared with", others, "against")]
    reasons = explainer.why.of_node(node, against, explained)
    lead(words.about_node(reasons, own), opening)
    if not own["evidence"]:
        return
    opening.caption(plain(about_prediction(own, pd.DataFrame(), problem.task)))
    split = SPLITS[switch("Split", list(SPLITS), "split")]
    bars, shown = words.node_bars(reasons, split), f"{run}-{node}-{against}-{explained}"
    opened = bars[bars["kind"] != ""]
    choice = f"bar-{shown}-{split}"

    def open_bar(click: dict[str, Any]) -> None:
        if click["place"] in opened.index:
            st.session_state[choice] = click["place"]

    total = (
        f"In all: its lead over {named(reasons.against) if reasons.against else 'the threshold'}"
    )
    chart(waterfall(bars, total), "reasons", bars[["reason", "contribution"]], open_bar)
    st.caption(
        f"{HOW} Click a bar that names a node, a feature or a link to see what is behind it."
    )
    if reasons.attribution.channels:
        bullets(meanings(problem.sentences))
    if len(opened):
        st.subheader("Behind a reason")
        ways = opened.index[opened["kind"] != "own"]
        row = st.session_state.get(choice, (ways if len(ways) else opened.index)[0])
        labels = distinct(opened["reason"].to_dict())
        rows = {label: place for place, label in labels.items()}
        keep = control(
            choice, labels[row], lambda new: st.session_state.update({choice: rows[new]})
        )
        st.selectbox("Reason", list(rows), **keep)
        _behind(explainer, reasons, bars["kind"][row], bars["of"][row])
    _what_if(explainer, reasons, shown)


def _behind(explainer: GraphExplainer, reasons: Reasons, kind: str, of: Any) -> None:
    problem, node = explainer.problem, int(reasons.subjects[0])
    if kind == "way":
        _behind_a_way(explainer, reasons, *of)
    elif kind == "feature":
        holders = reasons.holders(of, MOST_BEHIND)
        st.markdown(
            plain(f"These are the {plural(problem.target)} with this feature that count most.")
        )
        _star(explainer, reasons.feature_name(of), holders)
    else:
        other = node if kind == "own" else int(of)
        st.markdown(plain(f"These features of {named(problem.nodes['name'][other])} count most."))
        _table(reasons.features(MOST_BEHIND, other))
        if other == node:
            return
        if not (linking := explainer.structures_between(node, other)):
            st.caption(
                "No structure links the two directly. Its influence passes through other nodes."
            )
            return
        text = st.selectbox("The two are linked by", linking, key=f"linking-{node}-{other}")
        st.caption(plain(f"{problem.sentences[text]}."))
        structure = problem.structures[problem.settings.structures.index(text)]
        real_instances(structure, problem.network, node, other, "reason")


def _behind_a_way(explainer: GraphExplainer, reasons: Reasons, place: int, middle: int) -> None:
    problem, middles = explainer.problem, reasons.middles(place)
    assert middles is not None
    receiver, senders = reasons.senders(place, middle, MOST_BEHIND)
    if receiver != reasons.subjects[0]:
        through = named(problem.nodes["name"][receiver])
        st.markdown(plain(f"This reason reaches it by way of other nodes, above all {through}."))
    if senders.empty:
        return
    st.markdown(
        plain(
            f"These {plural(problem.target)} are linked to it that way, and add most to this bar."
        )
    )
    _star(explainer, reasons.middle_names(place, middle)["name"], senders)
    other = int(senders.index[pick("The links to", senders, "other") or 0])
    fixed = dict(zip(middles.places, middles.nodes[middle].tolist(), strict=True))
    real_instances(problem.structures[place], problem.network, receiver, other, "reason", fixed)


def _star(explainer: GraphExplainer, centre: str, nodes: pd.DataFrame) -> None:
    predictions = explainer.predictions["prediction"].take(nodes.index.to_numpy())
    spokes = nodes.assign(group=predictions, strength=nodes["contribution"].abs())
    colour = class_colours(explainer.classes, predictions)
    left, right = st.columns(2, vertical_alignment="center")
    with left:
        drawing = networks.star(centre, networks.NOT_A_NODE, spokes, colour)
        clickable_nodes(explainer.problem.nodes, drawing, colour, "behind", 340)
    with right:
        known = explainer.predictions.take(nodes.index.to_numpy())
        table = nodes.assign(prediction=predictions)
        if explainer.inference.blend:  # a node that was trained on votes with its label
            table["known class"] = known["label"].where(known["part"] == "train", "")
        _table(table)


def _table(rows: pd.DataFrame) -> None:
    shown = rows.drop(columns="id")
    signed = st.column_config.NumberColumn(format=f"%+.{decimals_for(rows['contribution']) + 1}f")
    st.dataframe(
        shown,
        hide_index=True,
        height=table_height(len(rows), 320),
        column_config={"contribution": signed},
    )


def _what_if(explainer: GraphExplainer, reasons: Reasons, shown: str) -> None:
    st.subheader("What if")
    nodes = reasons.nodes(MOST_TO_SWITCH_OFF)
    labels = distinct(
        {n: f"{shortened(name, 40)} ({size:+.2g})" for n, _, name, size in nodes.itertuples()}
    )
    what = "features and votes" if explainer.inference.blend else "features"
    label = plain(f"Switch off the {what} of these {plural(explainer.problem.target)}")
    blank = several(label, labels, shown, "without")
    if blank:
        with st.spinner("Running the model again"):
            found = explainer.why.what_if(reasons, blank)
        over = named(reasons.against) if reasons.against else "the threshold"
        what = f"the lead of {named(reasons.answer)} over {over}"
        said = words.about_what_if(what, reasons.margin, found.margin, len(blank), found.prediction)
        st.markdown(plain(said))


def _each_class(explainer: GraphExplainer, kind: str) -> None:
    opening, classes = st.container(), explainer.classes
    name = classes[option(kind.capitalize(), classes, "label")]
    if (reasons := explainer.why.of_class(name)) is None:
        lead(f"The model puts nothing in {named(name)} on evidence.", opening)
        return
    lead(words.about_class(reasons), opening)
    for title, split in (("By feature", "feature"), ("By link", "way")):
        st.subheader(title)
        bars = words.node_bars(reasons, SPLITS[title])
        chart(
            waterfall(bars, "The mean lead"), f"{split}-reasons", bars[["reason", "contribution"]]
        )
    st.caption(HOW)
    if reasons.attribution.channels:
        bullets(meanings(explainer.problem.sentences))
