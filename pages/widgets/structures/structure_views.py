"""One structure on screen: its drawing, its worth, and the real instances behind it."""

from collections.abc import Iterable

import streamlit as st

from core.data.networks.network import Network
from core.data.networks.similarity.pairs import measure_pair, most_alike
from core.data.networks.similarity.semsim import Similarity
from core.data.networks.structures.parsing import parse_path
from core.data.networks.structures.structure import Structure
from core.models.model import Appraises
from core.models.workbench import Worth
from core.recipes.recipe import Recipe
from core.runs.run import Run
from core.views.figures import networks
from core.views.sentences.structures import meanings
from core.views.structures import real_instances
from core.views.walkthroughs.counting import Counting
from core.views.walkthroughs.steps import as_json

from ..shared import selection
from ..shared.components import network, table_height, walkthrough
from ..shared.pickers import pick
from ..shared.text import plain
from ..views.blocks import show_blocks

MOST_ALIKE = 10


def drawn(structure: Structure, graph: Network, name: str, names: tuple[str, ...] = ()) -> None:
    network(networks.diagram(structure, graph, names), name, networks.diagram_height(structure))


def chosen_structures(model: Appraises[Recipe], texts: list[str], graph: Network) -> None:
    sentences = {
        text: model.structure_in_words(parse_path(text, graph, None), graph) for text in texts
    }
    st.caption(plain(" ".join(meanings(sentences)) or "The suggested structures will be used."))


def structures_of(runs: Iterable[Run]) -> None:
    """What the structures that these runs name mean."""
    results = (run.evaluation for run in runs if run.results_file.exists())
    said = meanings(
        {text: words for one in results for text, words in one.structure_sentences.items()}
    )
    if said:
        st.caption(plain(" ".join(said)))


def figures(worth: Worth) -> None:
    if worth.numbers:
        with st.container(horizontal=True, gap="medium"):
            show_blocks(worth.numbers)
    show_blocks(worth.remarks, in_a_row=True)


def who_is_alike(structure: Structure, similarity: Similarity, graph: Network) -> None:
    kind = structure[0].source
    nodes = graph.nodes[kind]
    left, right = st.columns(2, gap="large")
    with left:
        node = pick(f"One {kind}", nodes, usual=int(similarity.connected.argmax()))
        alike = most_alike(similarity, nodes, node, MOST_ALIKE)
        share = st.column_config.ProgressColumn(format="%.2f", min_value=0, max_value=1)
        shown = alike[["name", "similarity", "instances"]]
        st.dataframe(
            shown,
            hide_index=True,
            height=table_height(len(shown), 215),
            column_config={"similarity": share},
        )
    with right:
        usual = int(alike.index[0]) if len(alike) else node
        other = pick("And another", nodes, "other", usual)
        formula(similarity, node, other)
    show_blocks(real_instances(selection.address(), structure, graph, (node, other), "pair"))


def how_it_is_counted(structure: Structure, similarity: Similarity, graph: Network) -> None:
    kind = structure[0].source
    usual = int(similarity.connected.argmax())
    node = pick(f"Start from this {kind}", graph.nodes[kind], "followed", usual)
    counting = Counting(structure, graph, similarity.counts, node, similarity.handful(node))
    walkthrough(as_json(list(counting.steps())), "counting", 0, None)


def formula(similarity: Similarity, node: int, other: int) -> None:
    pair = measure_pair(similarity, node, other)
    count, first, second = (
        f"{n:,.10g}".replace(",", "{,}") for n in (pair["count"], *pair["totals"])
    )
    if node == other:
        st.markdown("The similarity of a node with itself is always 1.")
        return
    fraction = rf"\frac{{2 \times {count}}}{{{first} + {second}}}"
    st.latex(rf"\text{{similarity}} = {fraction} = {pair['similarity']:.3f}")
    below = (
        "from each back to itself" if similarity.mirrored else "from the first and to the second"
    )
    st.caption(f"Above the line are the instances between the two; below it, all those {below}.")
