import streamlit as st

from core.data.networks.structures.parsing import parse_path
from core.data.networks.structures.structure import Structure, as_text, is_meta_graph
from core.models.workbench import SimilarityWorkbench, Worth
from core.recipes.networks import MOST_STRUCTURES, NodeSettings
from core.views.explore.inquiries import about_example
from core.views.sentences.glossary import TERMS
from pages.widgets.shared import selection
from pages.widgets.shared.draft import current_draft
from pages.widgets.shared.text import go_button, lead, plain, problems_shown
from pages.widgets.structures import structure_views as views
from pages.widgets.structures.builder import build, current_builder
from pages.widgets.structures.structure_set import add, chosen_set, suggested, swap
from pages.widgets.structures.workbench import current_workbench
from pages.widgets.views.blocks import show_blocks
from pages.widgets.views.pinning import offer_pins

st.title("Structures", help=TERMS["Structure"])
draft = current_draft()
model, bench = current_workbench(draft)
settings = draft.at("settings")
builder = current_builder(bench)
graph = bench.graph
texts = settings.get("structures", [])


def take(text: str, instead_of: str | None) -> None:
    if builder.shows(text):
        if instead_of:
            settings.undoably(
                f"{text} has replaced {instead_of}.", swap, settings, instead_of, text
            )
        else:
            add(settings, text)
        builder.begin()


def show_finished(structure: Structure, worth: Worth) -> None:
    text = as_text(structure, graph)
    with st.container(horizontal=True, vertical_alignment="center"):
        views.figures(worth)
        is_full = len(texts) >= MOST_STRUCTURES
        is_open = bool(builder.sketch.goal)
        st.button(
            "In the set" if text in texts else "Add to the set",
            key=f"add-{text}",
            type="primary",
            disabled=is_full or is_open or text in texts,
            help=f"A set has at most {MOST_STRUCTURES} structures." if is_full else None,
            on_click=take,
            args=(text, None),
        )
        edited = builder.edited
        if edited in texts and text not in texts and not is_open:
            key = f"replace-{edited}-{text}"
            st.button(f"Replace {plain(edited)}", key, on_click=take, args=(text, edited))
    if not isinstance(bench, SimilarityWorkbench):
        return
    examples = st.expander("Who is alike, and why", key="examples", on_change="rerun")
    if examples.open:
        with examples:
            views.who_is_alike(structure, bench.similarity(structure), graph)
    counting = st.expander("How its paths are counted", key="counting", on_change="rerun")
    if counting.open:
        with counting:
            views.how_it_is_counted(structure, bench.similarity(structure), graph)


chosen = (
    f"You have chosen {len(texts)}" if texts else "If you choose none, the suggested ones are used"
)
lead(f"{bench.purpose} {chosen}.")
with st.container(border=True):
    build(builder, draft)
    path = None if builder.mistake else builder.sketch.path(graph)
    if path:
        is_finished = path[-1].target == bench.end
        kind = "Meta-graph" if is_meta_graph(path) else "Meta-path"
        sentence = model.structure_in_words(path, graph)
        heading = f"**{kind if is_finished else 'So far'}.** {plain(sentence)}."
        st.markdown(heading if is_finished else f"{heading} {plain(bench.how_to_finish)}")
        with problems_shown():
            show_blocks(about_example(graph, path, selection.chosen("example")))
        # Above the drawing, which is longer than the screen for just those that are refused.
        refusal = st.container()
        worth = None
        offer_pins("structures", data=draft.dataset.id, structure=as_text(path, graph))
        views.drawn(path, graph)
        with refusal, problems_shown():
            worth = bench.worth(path) if is_finished else None
        if worth is not None:
            with problems_shown():
                show_finished(path, worth)

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("The set to train on", width="stretch")
    is_suggesting = st.toggle("Suggest", key="suggesting")
    go_button("Next: train", "train")
if is_suggesting:
    with st.container(border=True, gap="xsmall"), problems_shown():
        st.markdown("**Suggestions**")
        suggested(settings, bench, builder)
chosen_set(settings, builder)

if not issubclass(draft.settings_type, NodeSettings):
    st.stop()
with st.expander("Features from paths", expanded=bool(settings.get("features_from"))):
    about = "For example APT: each author is described by the terms of their papers."
    settings.choices(
        "features_from", "Paths whose ends become features", [], accept_new_options=True, help=about
    )
    for text in settings.get("features_from", []):
        with problems_shown():
            parse_path(text, graph, bench.start)
