"""The tables whose columns are fetched for the events, or for the items."""

import json
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from core.data.networks.schema.parts import address_of
from core.errors import InputError
from core.recipes.data import Join, Side
from core.tables.joins import KEY, Fetched
from core.wording import counted, first_quoted, named
from core.workspace.datasets import Dataset
from core.workspace.drafting.joined_tables import Sides, join_for, read_sides, without_join

from ..shared.controls import control
from ..shared.draft import Draft
from ..shared.notices import attempting
from ..shared.text import plain, show_problem
from ..views.fold import fold
from . import table_form
from .table_form import help_for

MOST_NAMED = 6


def sides_of(data: Draft) -> Sides | None:
    """The first rows of the events and the items, if anything is fetched for them."""
    if not data.get("joins"):
        return None
    shaping = [data.get(key) for key in Sides.KEYS]
    return _sides(data.dataset.about.files, json.dumps(shaping), data.dataset, data.whole["data"])


def joins_form(data: Draft, sides: Sides | None) -> None:
    joins = data.get("joins", [])
    taken = {str(address_of(join)) for join in joins}
    taken |= {str(address_of({"file": data.get("events"), "read": data.get("read", {})}))}
    others = [name for name in table_form.addresses(data) if name not in taken]
    if not joins and not others:
        return
    title = "Columns from other tables" + (f" ({len(joins)})" if joins else "")
    place = fold(title, "joins", bool(joins))
    if place is None:
        return
    with place:
        if sides:
            for number in range(len(joins)):
                _one_join(data, number, sides)
        if others:
            st.selectbox(
                "Fetch columns from",
                others,
                placeholder="A further table, such as the customers",
                **control(data.key("new-join"), None, partial(_add, data)),
            )


def _one_join(data: Draft, number: int, sides: Sides) -> None:
    entry = data.at("joins", number)
    join = data.get("joins")[number]
    called = str(address_of(join))
    done = sides.fetched.get(number)
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(called)}**", width="stretch")
            st.button(
                "Remove",
                entry.key("remove"),
                type="tertiary",
                on_click=data.undoably,
                args=(f"{named(called)} is no longer used.", _remove, data, join, sides),
            )
        try:
            columns = entry.table("file").columns
        except InputError as problem:
            show_problem(problem)
            return
        shown = done.join.model_dump() if done else join
        left, right = st.columns(2)
        with left:
            _choose_column(entry, number, sides, (shown.get("to") or "events", shown["on"]))
        with right:
            label = "Its column with the same values"
            entry.choice("key", label, columns, shown.get("key"), placeholder="Choose a column")
        if done:
            st.caption(plain(_outcome(done, sides.names[shown["to"]])))
        entry.choices(
            "columns",
            "Columns to fetch",
            [column for column in columns if column != shown.get("key")],
            placeholder="All",
            help=help_for(Join, "columns"),
        )


def _choose_column(entry: Draft, number: int, sides: Sides, shown: tuple[Side, str]) -> None:
    options = {
        f"{side} {column}": column if side == "events" else f"{column}, of {sides.names[side]}"
        for side in sides.tables
        for column in sides.columns_before(side, number)
    }

    def changes(chosen: str) -> dict[str, Any]:
        side, _, column = chosen.partition(" ")
        return {"to": side, "on": column}

    label = "The column that refers to it"
    entry.choice("reference", label, options, " ".join(shown), changes, help=help_for(Join, "on"))


def _outcome(done: Fetched, table: str) -> str:
    found = int(done.is_found.sum())
    rows = len(done.is_found)
    columns = [column for column in done.lookup.columns if column != KEY]
    share = f"{found:,} of the" if found < rows else "All"
    brought = first_quoted(columns, MOST_NAMED) if columns else "nothing"
    return f"{share} {counted(rows, 'row')} of {table} have a row here, which gives them {brought}."


def _add(data: Draft, name: str | None) -> None:
    address = table_form.addresses(data).get(name or "")
    if address:
        with attempting():
            data.add_to("joins", join_for(data.dataset, data.whole["data"], address, or_any=True))


def _remove(data: Draft, join: dict[str, Any], sides: Sides) -> None:
    if join in data.get("joins", []):
        data.update(without_join(data.whole["data"], data.get("joins").index(join), sides))


@st.cache_resource(max_entries=4, show_spinner="Joining the tables")
def _sides(
    files: dict[str, str], shaping: str, _dataset: Dataset, _data: dict[str, Any]
) -> Sides | None:
    with suppress(InputError):  # the events cannot be read, which the form says
        return read_sides(_dataset, _data).first_rows()
    return None
