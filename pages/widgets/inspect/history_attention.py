"""The Attention screen of a SASRec run."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.models.sasrec.explanations import SequenceExplainer
from core.models.sasrec.patterns import Patterns, patterns, position_similarities
from core.runs.run import Run
from core.views.figures import attention as figures
from core.views.sentences import insights
from core.views.sentences.glossary import TERMS

from ..shared import selection
from ..shared.components import chart
from ..shared.pickers import number, option, pick, switch
from ..shared.text import dead_end, lead
from .layer_choice import NO_ATTENTION, even_attention, head_choice
from .opened_run import explainer_of, identity


def show(run: Run) -> None:
    explainer: SequenceExplainer = explainer_of(run)
    if not explainer.settings.blocks:
        dead_end(NO_ATTENTION, "Go to Train", "train")
    view = switch("View", ["One user", "By distance", "Categories", "Positions"], "view")
    opening = st.container()
    even_attention(explainer.attention_changes)
    if view == "One user":
        _one_user(explainer, opening)
    elif view == "Positions":
        _positions(explainer, opening)
    else:
        found = _patterns(identity(run), explainer)
        block = _block_choice(explainer, width=160)
        if view == "By distance":
            lead(insights.about_distances(found.by_distance, block, found.users), opening)
            curves = figures.distance_curves(found.by_distance)
            chart(curves, "distances", found.by_distance.reset_index())
        elif (ratios := found.by_category[block]).empty:
            dead_end("These items have no category. Choose a column for it.", "Go to Data", "data")
        else:
            lead(insights.about_categories(ratios), opening)
            chart(
                figures.flow_heatmap(ratios, True),
                "categories",
                ratios.reset_index(allow_duplicates=True),
            )
            st.caption(
                f"Each row is the category of an item that pays attention. A value of 1 is what "
                f"an even split would give. This is the average over {found.users:,} users, and "
                f"a pair that is too rare is left blank."
            )


def _one_user(explainer: SequenceExplainer, opening: DeltaGenerator) -> None:
    histories, settings = explainer.histories, explainer.settings
    who, which_block, which_head, how_many = st.columns([4, 2, 2, 3], vertical_alignment="bottom")
    with who:
        history = histories.history(
            pick("User", histories.users, usual=explainer.telling_user) or 0
        )
    with which_block:
        block = _block_choice(explainer)
    with which_head:
        head = head_choice(settings.heads)
    with how_many:
        count = number("Latest items to draw", 5, 200, 20, "drawn")
    attention, guesses = explainer.attention(history), explainer.alone.recommend(history, 1)
    weights, guess = attention.of(block, head), next(iter(guesses["name"]), None)
    effects = explainer.alone.effects(history, guesses.index.to_numpy(copy=True))
    past = attention.items[["id", "name"]].assign(
        attention=weights[-1], effect=effects[:, 0] if guess else np.nan
    )
    lead(insights.about_history(past, count, guess, block), opening)

    def enlarge(click: dict[str, Any]) -> None:
        for key, place in zip(
            ("layer", "head"), divmod(click["trace"], settings.heads), strict=True
        ):
            selection.choose(key, str(place + 1))

    chart(figures.head_overview(attention.weights, (block, head)), "overview", on_pick=enlarge)
    names, drawn = past["name"].tail(count), weights[-count:, -count:]
    numbers = pd.DataFrame(drawn, names, names).reset_index(allow_duplicates=True)
    st.caption(
        "Each row is a moment of the history. The stronger a cell's blue, the more the model "
        "then looks at that earlier item."
    )
    chart(figures.history_heatmap(drawn, names), "attention", numbers)
    if guess:
        st.subheader("Where it looks, and what makes a difference")
        st.caption(
            "Attention is not proof of cause. For the orange bars, each item is left out in "
            "turn. The "
            "bar is how far the score of the model's own first guess falls."
        )
        chart(figures.attention_and_effect(past.tail(count), guess), "effects", past)


def _positions(explainer: SequenceExplainer, opening: DeltaGenerator) -> None:
    likeness = position_similarities(explainer)
    if explainer.settings.positions == "none" or len(likeness) < 2:
        dead_end("This model has no positions to compare.", "Go to Train", "train")
    lead(insights.about_positions(likeness), opening)
    chart(figures.position_heatmap(likeness), "positions", likeness)


def _block_choice(explainer: SequenceExplainer, **more: Any) -> int:
    blocks = [str(block + 1) for block in range(explainer.settings.blocks)]
    return option("Block", blocks, "layer", help=TERMS["Block"], **more)


@st.cache_resource(max_entries=4, show_spinner="Reading many histories")
def _patterns(identity: str, _explainer: SequenceExplainer) -> Patterns:
    return patterns(_explainer)
