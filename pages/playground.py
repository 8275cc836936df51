from typing import Any

import numpy as np
import streamlit as st

from core.models.sasrec.explanations import SequenceExplainer
from core.views.sentences.insights import (
    about_earlier_items,
    about_recommendations,
    reasons_in_words,
)
from pages.widgets.inspect.edited_history import EditedHistory
from pages.widgets.inspect.later_files import answering
from pages.widgets.inspect.opened_run import trained_run
from pages.widgets.inspect.scorer_choice import chosen_scorer
from pages.widgets.shared.components import csv_button
from pages.widgets.shared.pickers import pick, search
from pages.widgets.shared.text import go_button, lead, plain

LISTED = 10
REASON = "The number is how far its score falls when that item is left out of the history."
PARTS = "Below each item stand the parts that add up to its score."

st.title("Playground")
run = trained_run("playground")
explainer: SequenceExplainer = answering(run)
histories = explainer.histories

opening = st.container()
left, right = st.columns(2, gap="large")
with right:
    explainer = chosen_scorer(explainer)
with left:
    user = (
        pick("Start from the history of user", histories.users, usual=explainer.telling_user) or 0
    )
edited = EditedHistory(histories, user)
history = edited.read()
# A button carries the history that it was drawn for, so a late click cannot act on another.
shown = f"{run.id}-{hash(tuple(history))}"


def add(item: int | None) -> None:
    edited.write(history if item is None else [*history, item])


def edit_button(label: str, key: str, new: list[int], **more: Any) -> None:
    st.button(label, f"{key}-{shown}", on_click=edited.write, args=(new,), **more)


with left:
    st.subheader("The history, oldest first")
    if earlier := history[:-LISTED]:
        reads, may_repeat = explainer.settings.max_length, explainer.problem.allows_repeats
        st.caption(about_earlier_items(len(earlier), len(history), reads, may_repeat))
    for place, item in list(enumerate(history))[-LISTED:]:
        others = history[:place] + history[place + 1 :]
        with st.container(
            horizontal=True, vertical_alignment="center", wrap=False, height=30, border=False
        ):
            unsold = ", no events" * (item >= len(histories.items))
            st.text(f"{place + 1}. {histories.label(item, 34)}{unsold}", width="stretch")
            moved = [*others[: place - 1], item, *others[place - 1 :]]
            edit_button("Up", f"up-{place}", moved, type="tertiary", disabled=not place)
            edit_button("Remove", f"remove-{place}", others, type="tertiary")
    search("Add an item", histories.known_items, "new-item", None, add)
    with st.container(horizontal=True):
        edit_button("Start empty", "empty", [], disabled=not history)
        edit_button("Back to the real history", "real", edited.own, disabled=history == edited.own)

if not history:
    lead("Add an item, and see what the model expects next.", opening)
    st.stop()
found = explainer.with_reasons(np.array(history))
lead(about_recommendations(found), opening)
listed = found[["id", "name", "category", "score"]].assign(why=reasons_in_words(found))
with right:
    st.subheader("What comes next", help=PARTS if "parts" in found else REASON)
    for rank, (item, row) in enumerate(
        zip(found.index.tolist(), listed.to_dict("records"), strict=True), start=1
    ):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            with st.container(gap=None):
                st.markdown(plain(f"{rank}. {histories.label(item, 48)}"))
                st.caption(plain(row["why"]))
            edit_button("Add", f"add-{item}", [*history, item], type="tertiary")
    with st.container(horizontal=True, vertical_alignment="center"):
        go_button("See why", "why", primary=False)
        go_button("See how it works", "how_it_works", primary=False)
        csv_button("These", listed, "recommendations")
