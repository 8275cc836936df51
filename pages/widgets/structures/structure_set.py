"""The structures chosen for training, and the suggested ones."""

from collections.abc import Iterable

import streamlit as st

from core.models.workbench import Workbench
from core.recipes.networks import MOST_STRUCTURES
from core.wording import named

from ..shared.controls import control
from ..shared.draft import Draft
from ..shared.stored_choice import choose_one
from ..shared.text import plain, problems_shown
from .builder import Builder


def add(settings: Draft, text: str) -> None:
    settings.edit_list("structures", lambda texts: _fitting([*texts, text]))


def swap(settings: Draft, old: str, new: str) -> None:
    settings.edit_list("structures", lambda texts: _fitting(new if t == old else t for t in texts))


def _move(settings: Draft, text: str, to: int) -> None:
    def moved(texts: list[str]) -> list[str]:
        others = [other for other in texts if other != text]
        return [*others[:to], text, *others[to:]] if text in texts else texts

    settings.edit_list("structures", moved)


def _replace_all(settings: Draft, texts: list[str]) -> None:
    said = f"The set is now {', '.join(texts)}."
    settings.undoably(said, settings.update, {"structures": _fitting(texts) or None})


def _fitting(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))[:MOST_STRUCTURES]


def chosen_set(settings: Draft, builder: Builder) -> None:
    bench = builder.bench
    texts = _fitting(settings.get("structures", []))
    for place, text in enumerate(texts):
        with st.container(horizontal=True, vertical_alignment="center", border=True, wrap=False):
            with st.container(gap=None), problems_shown():
                st.markdown(f"**{plain(text)}**")
                st.caption(plain(bench.worth(bench.parse(text)).summary))
            for label, to in (("Up", place - 1), ("Down", place + 1)):
                st.button(
                    label,
                    key=f"{label}-{text}",
                    type="tertiary",
                    disabled=not 0 <= to < len(texts),
                    on_click=_move,
                    args=(settings, text, to),
                )
            st.button(
                "Edit", f"edit-{text}", type="tertiary", on_click=builder.begin, args=(text, text)
            )
            removal = f"{text} was removed from the set.", settings.remove_from, "structures", text
            st.button(
                "Remove",
                f"remove-{text}",
                type="tertiary",
                on_click=settings.undoably,
                args=removal,
            )
    _names(settings, texts)


def _names(settings: Draft, texts: list[str]) -> None:
    dataset = settings.dataset
    box = settings.key(f"name-{texts}")
    saved = dataset.about.structure_sets
    current = next((name for name, kept in saved.items() if kept == texts), "")

    def rename(typed: str) -> None:
        new = typed.strip()
        said = f"This set is now called {named(new)}." if new else f"{named(current)} is forgotten."
        settings.undoably(said, dataset.name_structure_set, new, texts, current)

    left, right = st.columns(2)
    about = "A named set stays with the data set when you go on to try another."
    left.text_input(
        "Name this set",
        disabled=not texts,
        help=about,
        max_chars=80,
        **control(box, current, rename),
    )
    if saved:
        with right:
            choose_one(
                "Go back to a named set",
                {name: name for name in saved},
                current,
                lambda name: _replace_all(settings, saved[name]),
                settings.key("named-set"),
            )


def suggested(settings: Draft, bench: Workbench, builder: Builder) -> None:
    with st.spinner("Trying structures"):
        found = bench.suggestions
    best = [one.structure for one in found if one.is_chosen]
    texts = list(settings.get("structures", []))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"Together, these add most to one another: **{plain(', '.join(best))}**")
        st.button(
            "Replace my set with these" if texts else "Use these",
            type="primary",
            on_click=_replace_all,
            args=(settings, best),
        )
    for suggestion in found:
        text = suggestion.structure
        score = suggestion.score
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            with st.container(gap=None):
                st.markdown(f"**{plain(text)}**")
                st.caption(plain(suggestion.summary))
            if score:
                st.markdown(f"{score.label} {score.value}", help=score.help, width="content")
            st.button(
                "Look", key=f"look-{text}", type="tertiary", on_click=builder.begin, args=(text,)
            )
            st.button(
                "Take",
                key=f"take-{text}",
                type="tertiary",
                disabled=text in texts or len(texts) >= MOST_STRUCTURES,
                on_click=add,
                args=(settings, text),
            )
