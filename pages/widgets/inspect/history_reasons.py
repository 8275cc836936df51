"""The Why screen of a SASRec run."""

import numpy as np
import pandas as pd
import streamlit as st

from core.models.sasrec.explanations import SequenceExplainer
from core.runs.run import Run
from core.views.figures.reasons import waterfall
from core.views.sentences import reasons as words
from core.wording import distinct, named, shortened

from ..shared import selection
from ..shared.components import chart
from ..shared.pickers import option, pick, several
from ..shared.text import dead_end, lead, plain
from .edited_history import EditedHistory
from .later_files import answering
from .scorer_choice import chosen_scorer

NONE = "No other item"


def show(run: Run) -> None:
    explainer: SequenceExplainer = answering(run)
    histories, opening = explainer.histories, st.container()
    if (wanted := selection.chosen("node")) in histories.strangers:
        said = (
            f"The run knows no item of {named(str(wanted))}. That user gets the most popular items."
        )
        dead_end(said, "Back to Predict", "predict")
    who, which, other, *how = st.columns(
        4 if explainer.scorer.blend else 3, vertical_alignment="bottom"
    )
    with who:
        user = pick("User", histories.users, usual=explainer.telling_user) or 0
    for column in how:
        with column:
            explainer = chosen_scorer(explainer)
    edited = EditedHistory(histories, user)
    history = np.array(edited.read(), np.int64)
    if not len(history) or (found := explainer.recommend(history)).empty:
        dead_end("Nothing is recommended after this history.", "Go to the Playground", "playground")
    # Predict can ask for any item, since its filters reach beyond the first ten.
    asked = histories.items[histories.items["id"] == selection.chosen("asked")]
    found = pd.concat([found, asked[~asked.index.isin(found.index)]])
    names = distinct({one: histories.label(one, 80) for one in found.index.tolist()})
    usual = int((found["id"] == selection.chosen("asked")).to_numpy().argmax())
    with which:
        item = list(names)[option("Recommendation", list(names.values()), "label", usual)]
    others = {None: NONE} | {one: name for one, name in names.items() if one != item}
    with other:
        against = list(others)[option("Compared with", list(distinct(others).values()), "against")]
    parts, other_name = (
        explainer.why(history, item, against),
        None if against is None else names[against],
    )
    lead(words.about_recommendation(parts, names[item], other_name), opening)
    if history.tolist() != edited.own:
        opening.caption("This is about the history as it was edited in the Playground.")
    bars = words.history_bars(parts)
    total = f"Its lead over {named(other_name)}" if other_name else "Its score"
    chart(waterfall(bars, total), "reasons", bars[["reason", "contribution"]])
    whose = "the score" if parts.signals.empty else "the model's part of the score"
    if against is not None and not parts.signals.empty:
        st.caption(
            "A signal's bar is the difference between the two, with the fact that weighs more."
        )
    st.caption(
        f"An item's bar is what {whose} loses when that item alone is left out. Green bars count "
        "for the recommendation, and red ones against it. They add up to the grey bar."
    )

    st.subheader("What if")
    unread, length = len(history) - len(parts.past), len(parts.past)
    labels = {
        place: f"{unread + place + 1}. {shortened(name, 40)} ({size:+.2f})"
        for place, _, name, size in parts.past[::-1].itertuples()
    }
    about, limits = (
        (run.id, history.tolist(), item, against),
        {"max_selections": max(length - 1, 1)},
    )
    label = "Switch off these items of the history"
    left_out = several(label, labels, about, "without", disabled=length < 2, **limits)[: length - 1]
    if left_out:
        after, first = explainer.what_if(history, left_out, item, against)
        what = total[0].lower() + total[1:]
        st.markdown(plain(words.about_what_if(what, parts.margin, after, len(left_out), first)))
