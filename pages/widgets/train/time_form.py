"""Choosing to test on the future, wherever the targets have a date."""

from typing import Any

import streamlit as st

from core.data.networks.network import Network
from core.data.networks.time.beforehand import answers_in_force
from core.data.networks.time.dates import Dates
from core.data.networks.time.split import PERIODS
from core.recipes.networks import TIME_KEYS, Split
from core.tables.notes import Notes

from ..shared.draft import Draft
from ..shared.text import plain
from ..views.fold import fold

TEST_ON = (
    "By time, the model learns from the past and is tested on the future. Each case is then "
    "described only by what was there at its time."
)
AFTERWARDS = (
    "A column that is named here is left out. Links and rows that are named here count for later "
    "cases only."
)


def time_form(settings: Draft, split: Split, network: Network, notes: Notes) -> None:
    if not (split.by or network.dates or (network.date_columns and network.labels)):
        return
    parts = settings.at("split")
    first, second, third = st.columns([2, 1, 1])
    with first:
        _by(parts, split, network)
    if not split.by or network.dates is None:
        return
    with second:
        _from(parts, "test_from", "Test from", split.test_from)
    with third:
        _from(parts, "validation_from", "Validate from", split.validation_from, not split.test_from)
    st.caption(plain(next((one for one in notes.remarks if one.startswith(PERIODS)), "")))
    place = fold("What is known when")
    if place:
        with place:
            _afterwards(parts, split, network)
            if settings.source:  # a run's own copy of the data has no other dates
                _dates(parts, network.dates)


def _by(parts: Draft, split: Split, network: Network) -> None:
    options = {"": "The cases that a file lists" if split.test else "Cases drawn at random"}
    stored = network.dates.plan.by if network.dates else None
    for column in filter(None, [*network.date_columns, stored, split.by]):
        options[column] = f"The latest cases, by '{column}'"

    def changes(column: str) -> dict[str, Any]:
        if not column:
            return dict.fromkeys(TIME_KEYS)
        files = ("train", "validation", "test") if split.test else ()
        return {"by": column} | dict.fromkeys([*files, "test_from", "validation_from"])

    parts.choice("by", "Test on", options, "", changes, help=TEST_ON)


def _from(parts: Draft, name: str, label: str, value: str | None, is_off: bool = False) -> None:
    def changes(typed: str) -> dict[str, Any]:
        return {name: typed.strip()} if typed.strip() else {name: None, "validation_from": None}

    st.text_input(
        label,
        placeholder="By its share",
        help="A date such as 2021-03-28, or a year. If it is blank, the shares or counts decide.",
        disabled=is_off,
        **parts.control(name, value or "", changes),
    )


def _afterwards(parts: Draft, split: Split, network: Network) -> None:
    given = {name.casefold(): is_known for name, is_known in split.beforehand.items()}
    usual = answers_in_force(network)
    shown = [name for name, is_known in usual.items() if not given.get(name.casefold(), is_known)]

    def changes(names: list[str]) -> dict[str, Any]:
        changed = {name: name not in names for name in {*names} ^ {*shown}}
        folded = {name.casefold() for name in changed}
        kept = {
            name: one for name, one in split.beforehand.items() if name.casefold() not in folded
        }
        return {"beforehand": kept | changed}

    label = "Only known afterwards"
    parts.choices("beforehand", label, list(usual), shown, changes, help=AFTERWARDS)


def _dates(parts: Draft, dates: Dates) -> None:
    tables = {one.name: one for one in dates.plan.tables if one.choices or one.is_timeless}
    for name, table in tables.items():
        options = {column: f"'{column}'" for column in table.choices} | {"": "None: always known"}
        label = plain(f"The date of a row of {name}")
        parts.at("dates").exact_choice(name, label, options, table.column or "")
