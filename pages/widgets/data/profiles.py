"""What the data looks like once it is read."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from core.data.histories import profile as sequences
from core.data.histories.histories import Histories
from core.data.networks import profile as graphs
from core.data.networks.network import Network
from core.recipes.recipe import HistoriesRecipe, NetworkRecipe
from core.screens import data as pictures
from core.views.blocks import Link
from core.views.explore.drawn import opening
from core.wording import counted, named, plural, shortened

from ..shared.draft import Draft
from ..views.blocks import show_blocks

TOP = 8


def counts(summary: dict[str, Any]) -> None:
    numbers = {key: summary[key] for key in ("users", "items", "events")}
    with st.container(horizontal=True, gap="medium"):
        for name, number in numbers.items():
            st.metric(name.capitalize(), f"{number:,}", width="content")


def histories_profile(draft: Draft, histories: Histories, recipe: HistoriesRecipe) -> None:
    data = draft.at("data")
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("How long are the histories?")
        show_blocks([pictures.history_lengths(histories), *pictures.events_over_time(histories)])
    with right:
        st.subheader("The most popular items")

        def exclude(item: str) -> None:
            data.add_to("where", [recipe.data.item or "item", "!=", item])

        _excludable(data, sequences.top_items(histories, TOP), "event", exclude)
        with st.container(horizontal=True):
            st.metric(
                "Repeats",
                f"{histories.repeats:,}",
                help="Events with an item that the user had before.",
            )
            st.metric(
                "Ties",
                f"{sequences.ties(histories):,}",
                help="Events at the same time as the one before.",
            )


def network_profile(draft: Draft, graph: Network, recipe: NetworkRecipe, target: str) -> None:
    show_blocks(pictures.class_sizes(graph, recipe, target))
    st.subheader("The ones with the most links")
    with st.columns(2)[0]:
        kinds = list(graph.nodes)
        kind = st.selectbox("Type of node", kinds, kinds.index(target))
        options = draft.at("data", "types", kind)
        hubs = graphs.hubs(graph, kind, TOP)
        _excludable(options, hubs, "link", lambda one: options.add_to("exclude", one))
        nodes = opening(kind, hubs["id"].head(1).tolist())
        show_blocks([Link("Explore the network", nodes, "explore")])


def _excludable(draft: Draft, top: pd.DataFrame, unit: str, exclude: Callable[[str], None]) -> None:
    for one, name, number in top[["id", "name", plural(unit)]].to_numpy():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.text(f"{shortened(name, 34)} · {counted(number, unit)}", width="stretch")
            st.button(
                "Exclude",
                draft.key(f"exclude-{one}"),
                type="tertiary",
                on_click=draft.undoably,
                args=(f"{named(name)} is excluded.", exclude, one),
            )
