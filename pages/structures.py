from typing import Any

import streamlit as st

from core.errors import InputError
from core.figures import networks
from core.graphs.description import appraise
from core.graphs.network import Network
from core.graphs.parsing import parse_path, parse_structure
from core.graphs.problem import labelled_split
from core.graphs.structure import as_text, is_meta_graph
from core.graphs.suggestions import suggest
from core.recipes.recipe import GraphRecipe
from core.tables.notes import Notes
from core.wording import plural
from pages.widgets import profiles
from pages.widgets.components import network
from pages.widgets.draft import current_draft
from pages.widgets.text import dead_end, go_button, lead, plain, problems_shown, show_problem

NOTATION = """
| Write | It means |
|---|---|
| `APA` | author, paper, author: two authors who share a paper |
| `APCPA` | their papers share a conference |
| `APA(C)PA` | their papers share an author *and* a conference |
| `A{PAP & PCP}A` | both paths hold, perhaps through different papers |
| `P[cites>]P[<cites]P` | a relation by name, with a direction |
"""

st.title("Structures")
draft = current_draft()
try:
    prepared = draft.prepared()
    graph, recipe = prepared.data, prepared.recipe
    if not isinstance(graph, Network) or not isinstance(recipe, GraphRecipe):
        dead_end("Structures are for networks, and this data is histories.", "Go to Train", "train")
    target, labels, split = labelled_split(graph, recipe, Notes())
except InputError as problem:
    show_problem(problem)
    dead_end("The data needs a correction first.", "Go to Data", "data")
settings, texts = draft.at("settings"), recipe.settings.structures


def card(place: int, text: str, graph: Network) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.code(text, language=None, width="content")
            heading = st.container(width="stretch")
            remove: Any = ({"structures": texts[:place] + texts[place + 1 :] or None},)
            st.button(
                "Remove",
                key=f"remove-{place}",
                type="tertiary",
                on_click=settings.update,
                args=remove,
            )
        with problems_shown():
            structure = parse_structure(text, graph, target)
            worth = appraise(structure, graph, labels, split.get("train"))
            kind = "Meta-graph" if is_meta_graph(structure) else "Meta-path"
            heading.markdown(f"**{kind}.** {plain(worth['sentence'])}.")
            left, right = st.columns([3, 2], vertical_alignment="center")
            with left:
                drawing = networks.diagram(structure, list(graph.nodes))
                network(drawing, f"structure-{place}", networks.diagram_height(structure))
            with right.container(horizontal=True):
                st.metric(
                    "Connects",
                    f"{worth['coverage']:.0%}",
                    help="The share that it links to another.",
                )
                st.metric(
                    "Neighbours", f"{worth['neighbours']:,}", help="How many a typical one has."
                )
                if worth["vote"] is not None:
                    about = "From 0 to 1: how well its neighbours predict a training label."
                    st.metric("Vote", f"{worth['vote']:.2f}", help=about)


def add(graph: Network) -> None:
    """A mistake stays in the box, to be corrected."""
    try:
        structure = parse_structure(st.session_state["new-structure"], graph, target)
        appraise(structure, graph, labels, None)
    except InputError as problem:
        st.session_state["structure-problem"] = problem
        return
    settings.update({"structures": list(dict.fromkeys([*texts, as_text(structure, graph)]))})
    st.session_state["new-structure"] = ""


chosen = f"{len(texts)} chosen" if texts else "None chosen: the suggested ones will be used"
lead(f"A structure says when two {plural(target)} count as neighbours. {chosen}.")
left, right = st.columns(2, gap="large")
with left:
    with st.form("add-structure", border=False):
        legend = ", ".join(f"{letter} = {kind}" for kind, letter in graph.letters.items())
        st.text_input(
            "Type a meta-path or a meta-graph", key="new-structure", persist_state="session"
        )
        st.caption(plain(f"{legend}. Start and end with {graph.letters[target]}."))
        st.form_submit_button("Add", on_click=add, args=(graph,), disabled=len(texts) >= 16)
    if mistake := st.session_state.pop("structure-problem", None):
        show_problem(mistake)
    st.expander("How to write them").markdown(NOTATION)
    with st.container(horizontal=True):
        go_button("Next: train", "train")
        suggested = st.button("Add suggested ones")
    if suggested:
        with problems_shown(), st.spinner("Trying structures"):
            found = suggest(graph, target, labels, split.get("train"))
            settings.update({"structures": list(dict.fromkeys(texts + found))[:16]})
            st.rerun()
with right:
    profiles.schema(graph, 270)

for place, text in enumerate(texts):
    card(place, text, graph)

with st.expander("Features from paths", expanded=bool(recipe.settings.features_from)):
    about = "For example APT: each author is described by the terms of their papers."
    settings.choices(
        "features_from", "Paths whose ends become features", [], accept_new_options=True, help=about
    )
    for text in recipe.settings.features_from:
        with problems_shown():
            parse_path(text, graph, target)
