"""What to predict: a column of a table, or the missing links of a relation."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from core.data.networks.network import Network
from core.data.networks.relations import find_relation, named_relations
from core.errors import InputError
from core.recipes.data import GraphTable
from core.recipes.networks import LinkSettings, NodeSettings
from core.recipes.recipe import first_model_with
from core.wording import counted, distinct, named, plural
from core.workspace.corrections import switch_model

from ..shared import notices, selection
from ..shared.controls import control
from ..shared.draft import Draft
from .table_form import help_for

MISSING_LINKS = "\tlinks"  # no column's name starts with a tab


def predicts_links(draft: Draft) -> bool:
    return issubclass(draft.settings_type, LinkSettings)


def what_to_predict(
    entry: Draft, columns: dict[str, str], asking: Callable[[str], dict[str, Any]]
) -> None:
    """`asking` gives the draft that predicts a column."""
    shown = MISSING_LINKS if predicts_links(entry) else entry.get("label", "")
    options = {"": "Nothing here", MISSING_LINKS: "Missing links"} | columns
    options = distinct(options | {shown: options.get(shown, shown)})

    def choose(value: str) -> None:
        if (value == MISSING_LINKS) != predicts_links(entry):
            wanted = LinkSettings if value == MISSING_LINKS else NodeSettings
            with notices.attempting():
                switch_model(entry.dataset, first_model_with(wanted))
                selection.choose_dataset(entry.dataset)
                entry.whole.update(entry.dataset.draft())
        if value != MISSING_LINKS:
            wanted_draft = asking(value)
            changes = {key: wanted_draft.get(key) or None for key in ("data", "settings")}
            said = f"The model now predicts {named(value)}." if value else "The label is gone."
            entry.undoably(said, replace(entry, path=()).update, changes)

    st.selectbox(
        "What do you want to predict?",
        list(options),
        format_func=lambda one: options.get(one, one),
        help=help_for(GraphTable, "label"),
        **control(entry.key("label"), shown, choose),
    )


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
