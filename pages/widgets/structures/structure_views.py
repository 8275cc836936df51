"""One structure on screen: its drawing, its worth, and the real instances behind it."""

import streamlit as st

from core.data.networks.network import Network
from core.data.networks.similarity.pairs import measure_pair
from core.data.networks.similarity.semsim import Similarity
from core.data.networks.structures.parsing import parse_path
from core.data.networks.structures.structure import Structure
from core.models.model import Appraises
from core.models.workbench import Worth
from core.recipes.recipe import Recipe
from core.screens.structure import counting, likeness
from core.views.blocks import caption
from core.views.sentences.structures import meanings
from core.views.structures import diagram

from ..shared import selection
from ..shared.components import table_height
from ..shared.text import plain
from ..views.blocks import show_blocks
from ..views.pinning import pin_button


def drawn(structure: Structure, graph: Network) -> None:
    show_blocks([diagram(structure, graph, "structure")])


def chosen_structures(model: Appraises[Recipe], texts: list[str], graph: Network) -> None:
    sentences = {
        text: model.structure_in_words(parse_path(text, graph, None), graph) for text in texts
    }
    st.caption(plain(" ".join(meanings(sentences)) or "The suggested structures will be used."))


def figures(worth: Worth) -> None:
    if worth.numbers:
        with st.container(horizontal=True, gap="medium"):
            show_blocks(worth.numbers)
    show_blocks(worth.remarks, in_a_row=True)


def who_is_alike(structure: Structure, similarity: Similarity, graph: Network) -> None:
    found = likeness(selection.address(), structure, similarity, graph)
    left, right = st.columns(2, gap="large")
    with left:
        show_blocks([found.who, *map(caption, filter(None, [found.who.notice]))])
        share = st.column_config.ProgressColumn(format="%.2f", min_value=0, max_value=1)
        st.dataframe(
            found.table.rows,
            hide_index=True,
            height=table_height(len(found.table.rows), 215),
            column_config={"similarity": share},
        )
        pin_button(found.table)
    with right:
        show_blocks([found.other])
        formula(similarity, found.who.place, found.other.place)
    show_blocks(found.instances)


def how_it_is_counted(structure: Structure, similarity: Similarity, graph: Network) -> None:
    show_blocks(counting(selection.address(), structure, similarity, graph))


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
    if similarity.halves and not similarity.mirrored:
        below = "from each to the middle of the structure and back"
    st.caption(f"Above the line are the instances between the two; below it, all those {below}.")
