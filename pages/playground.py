import numpy as np
import streamlit as st

from core.figures.insights import about_recommendations
from core.figures.walkthrough import sequence_steps
from core.sequences.explanations import SequenceExplainer
from core.wording import shortened
from pages.widgets import selection
from pages.widgets.components import csv_button
from pages.widgets.layer_choice import how_it_works
from pages.widgets.pickers import choose_row, search
from pages.widgets.runs import explainer_of, trained_run
from pages.widgets.text import dead_end, lead, plain

EMPTY, USUAL_LENGTH, MOST_ITEMS = "none", 8, 200
REASON = "The number is how far its score falls when that item is left out of the history."

st.title("Playground")
opened = explainer_of(trained_run())
if not isinstance(opened, SequenceExplainer):
    dead_end("Only a model of histories has a playground.", "See the attention", "attention")
explainer, histories = opened, opened.histories
items, names = histories.items, histories.items["name"].to_numpy()

known = np.flatnonzero(histories.users["id"] == selection.chosen("node"))
user = int(known[0]) if len(known) else 0
if (written := selection.chosen("history")) is None:
    history = histories.history(user)[-USUAL_LENGTH:].tolist()
else:
    places = [int(place) for place in written.split("-") if place.isdecimal() and len(place) < 10]
    history = [place for place in places if place < len(items)][-MOST_ITEMS:]


def change(new: list[int]) -> None:
    selection.choose("history", "-".join(map(str, new[-MOST_ITEMS:])) or EMPTY)


def add(item: int | None) -> None:
    change(history if item is None else [*history, item])


def start_from(user: int | None) -> None:
    choose_row("node", histories.users, user)
    selection.choose("history", None)


opening = st.container()
left, right = st.columns(2, gap="large")
with left:
    st.subheader("The history, oldest first")
    search("Add an item", items, "new-item", None, add)
    for place, item in enumerate(history):
        others = history[:place] + history[place + 1 :]
        with st.container(
            horizontal=True, vertical_alignment="center", wrap=False, height=30, border=False
        ):
            st.text(f"{place + 1}. {shortened(names[item], 38)}", width="stretch")
            earlier = [*others[: place - 1], item, *others[place - 1 :]]
            for label, new, is_off in (("Up", earlier, not place), ("Remove", others, False)):
                key = f"{label}-{place}"
                st.button(
                    label, key, type="tertiary", disabled=is_off, on_click=change, args=(new,)
                )
    st.button("Start empty", on_click=change, args=([],), disabled=not history)
    search(
        f"Or take the last {USUAL_LENGTH} items of a user",
        histories.users,
        "node",
        user,
        start_from,
    )

if not history:
    lead("Add an item, and see what the model expects next.", opening)
    st.stop()
found = explainer.with_reasons(np.array(history))
lead(about_recommendations(found), opening)
with right:
    st.subheader("What comes next", help=REASON)
    for rank, (item, row) in enumerate(
        zip(found.index.tolist(), found.to_dict("records"), strict=True), start=1
    ):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            with st.container(gap=None):
                st.markdown(plain(f"{rank}. {shortened(row['name'], 48)}"))
                because = (f"{shortened(name, 20)} (+{size:.2f})" for name, size in row["reasons"])
                st.caption(plain(" · ".join(because)))
            st.button("Add", f"add-{rank}", type="tertiary", on_click=add, args=(item,))
    csv_button("These", found, "recommendations")
how_it_works(lambda: sequence_steps(explainer, np.array(history)))
