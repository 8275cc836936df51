"""Predicting the missing links of a relation, in place of a column."""

from contextlib import suppress

import streamlit as st

from core.data.networks.network import Network
from core.data.networks.relations import find_relation, named_relations
from core.errors import InputError
from core.recipes.networks import LinkSettings, NodeSettings
from core.recipes.recipe import first_model_with
from core.wording import counted, plural
from core.workspace.drafting.corrections import switch_task
from core.workspace.drafting.mending import check_is_as_shown

from ..shared import selection
from ..shared.draft import Draft


def predicts_links(draft: Draft) -> bool:
    return issubclass(draft.settings_type, LinkSettings)


def ask_about(draft: Draft, links: bool) -> None:
    """Switch to a model that predicts links, or else nodes, unless the draft has one."""
    if links != predicts_links(draft):
        check_is_as_shown(draft.dataset, draft.whole)
        switch_task(draft.dataset, first_model_with(LinkSettings if links else NodeSettings))
        selection.choose_dataset(draft.dataset)
        draft.whole.update(draft.dataset.draft())


def relation_form(settings: Draft, network: Network) -> None:
    relations = named_relations(network)
    called = {
        name: (
            f"{name}: {counted(one.links.nnz, 'link')} of {plural(one.source)} and "
            f"{plural(one.target)}"
        )
        for name, one in relations.items()
    }
    left, right = st.columns(2, vertical_alignment="bottom")
    with left:
        name = settings.choice(
            "relation",
            "Which links are missing?",
            called,
            next(iter(relations)) if len(relations) == 1 else None,
            settings.with_resets("relation"),
            index=None,
            placeholder="Choose a relation",
        )
    with right, suppress(InputError):
        _, one = find_relation(network, name)
        if one.source == one.target:
            directed = settings.control("directed", settings.get("directed", False))
            st.toggle("These links have a direction", **directed)
        else:
            ways = {
                source: f"For each {source}, which {plural(target)}?"
                for source, target in ((one.source, one.target), (one.target, one.source))
            }
            settings.choice(
                "source",
                "Which way round?",
                ways,
                one.source,
                settings.with_resets("source"),
            )
