"""The structures chosen for training, and the suggested ones."""

import streamlit as st

from core.graphs.parsing import parse_structure
from core.recipes.settings import MOST_STRUCTURES

from .builder import Builder
from .draft import Draft
from .structure_views import LEAK, VOTE
from .text import plain, problems_shown
from .workbench import Workbench

SCORE = {
    True: "How far its vote lies above chance.",
    False: "High if it connects many nodes, each to few others.",
}


def keep(settings: Draft, texts: list[str]) -> None:
    settings.update({"structures": list(dict.fromkeys(texts))[:MOST_STRUCTURES] or None})


def chosen_set(settings: Draft, builder: Builder) -> None:
    bench, texts = builder.bench, list(settings.get("structures", []))

    def edit(text: str) -> None:
        builder.type(text)
        st.session_state["editing"] = text

    for place, text in enumerate(texts):
        others = texts[:place] + texts[place + 1 :]
        with st.container(horizontal=True, vertical_alignment="center", border=True, wrap=False):
            with st.container(gap=None), problems_shown():
                st.markdown(f"**{plain(text)}**")
                worth = bench.worth(parse_structure(text, bench.graph, bench.target))
                vote = "" if worth["vote"] is None else f", vote {worth['vote']:.2f}"
                said = f"{worth['sentence']}. Connects {worth['coverage']:.0%}{vote}."
                st.caption(plain(f"{said} {LEAK if worth['leak'] else ''}"))
            for label, to in (("Up", place - 1), ("Down", place + 1)):
                st.button(
                    label,
                    key=f"{label}-{place}",
                    type="tertiary",
                    disabled=not 0 <= to < len(texts),
                    on_click=keep,
                    args=(settings, [*others[:to], text, *others[to:]]),
                )
            st.button("Edit", key=f"edit-{place}", type="tertiary", on_click=edit, args=(text,))
            without = settings, others
            st.button("Remove", key=f"remove-{place}", type="tertiary", on_click=keep, args=without)
    _names(settings, texts)


def _names(settings: Draft, texts: list[str]) -> None:
    dataset, saved = settings.dataset, settings.dataset.structure_sets()
    current = next((name for name, kept in saved.items() if kept == texts), "")

    def rename() -> None:
        if new := st.session_state["set-name"].strip():
            dataset.keep_structure_set(new, texts)
        if current and new != current:
            dataset.keep_structure_set(current, [])

    def load() -> None:
        keep(settings, saved.get(st.session_state["set-picker"], texts))

    left, right = st.columns(2)
    st.session_state.update({"set-name": current, "set-picker": current or None})
    about = "A named set stays with the data set when you go on to try another."
    left.text_input(
        "Name this set",
        key="set-name",
        on_change=rename,
        disabled=not texts,
        help=about,
        max_chars=80,
    )
    if saved:
        right.selectbox("Go back to a named set", list(saved), key="set-picker", on_change=load)


def suggested(settings: Draft, bench: Workbench, builder: Builder) -> None:
    with st.spinner("Trying structures"):
        found = bench.suggestions
    best, texts = list(found.query("chosen")["structure"]), list(settings.get("structures", []))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"Together, these add most to one another: **{plain(', '.join(best))}**")
        st.button(
            "Replace my set with these" if texts else "Use these",
            type="primary",
            on_click=keep,
            args=(settings, best),
        )
    for text, score, vote, leak, sentence in found[
        ["structure", "score", "vote", "leak", "sentence"]
    ].to_numpy():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"**{plain(text)}**", width=130)
            st.caption(plain(f"{sentence}. {LEAK if leak else ''}"), width="stretch")
            if vote is not None:
                st.markdown(f"Vote {vote:.2f}", help=VOTE, width="content")
            st.markdown(f"Score {score:z.2f}", help=SCORE[vote is not None], width="content")
            st.button(
                "Look", key=f"look-{text}", type="tertiary", on_click=builder.type, args=(text,)
            )
            st.button(
                "Take",
                key=f"take-{text}",
                type="tertiary",
                disabled=text in texts or len(texts) >= MOST_STRUCTURES,
                on_click=keep,
                args=(settings, [*texts, text]),
            )
