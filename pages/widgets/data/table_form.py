"""Controls for what any table can have: reading options, lists, new columns and filters."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, get_args

import pandas as pd
import streamlit as st

from core.errors import InputError
from core.recipes.data import Derivation, Operator, ReadOptions, TableOptions
from core.tables import rules
from core.tables.guessing.columns import describe_columns
from core.tables.guessing.recipe import holds_tables
from core.tables.notes import Notes
from core.tables.read import Address, tables_in
from core.tables.table import AFTER_INITIALS, COMMAS_AND, SEMICOLONS_AND, Table
from core.tables.values.numbers import parse_numbers
from core.wording import named, shortened

from ..shared.draft import Draft
from ..shared.text import plain, problems_shown, show_problem
from ..views.fold import fold

GUESS = "Guess"
READ_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "header": ("First row", {True: "Names the columns", False: "Is data"}),
    "delimiter": (
        "Separator",
        {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "|", " ": "Space"},
    ),
    "encoding": ("Encoding", {e: e for e in ("utf-8", "cp1252", "utf-16", "cp1251", "gb18030")}),
    "comment": ("Comment lines start with", {"#": "#", "%": "%", "": "There are none"}),
    "day_first": ("01/02/2024 is", {True: "1 February", False: "2 January"}),
    "decimal": ("One and a half is", {".": "1.5", ",": "1,5"}),
}
LIST_MARKS = {
    ";": ";",
    "|": "|",
    ",": ",",
    " ": "Space",
    "\n": "Line break",
    " and ": "A and B and C",
    COMMAS_AND: "A, B and C",
    SEMICOLONS_AND: "A; B and C",
    AFTER_INITIALS: "Voss, A., & Lind, C.",
}
SEVERAL_NAMES = "Choose several in their order, such as a forename and then a surname."
LINKED_NAMES = "One with a dot is a column of a linked table: the key, and then its column there."
NAME_COLUMNS = {
    "file_column": "A column with each file's name",
    "folder_column": "A column with its folder's name",
}
TYPED_IN = ("delimiter", "encoding", "comment")


def addresses(draft: Draft) -> dict[str, Address]:
    """Every table of the data set, by what it is called."""
    return _addresses(draft.dataset.about.files, draft)


def help_for(section: type[Any], key: str) -> str | None:
    description: str | None = section.model_fields[key].description
    return description


def preview(
    entry: Draft, file_key: str, prefix: str = "", joined: Table | None = None
) -> Table | None:
    """The table with its new columns, or None after showing why it cannot be read.

    `joined` is the table with its fetched columns, if it has any.
    Here and below, `prefix` starts the keys of the table's options, as in `items_read`.
    """
    try:
        table = joined or entry.table(file_key, f"{prefix}read")
    except InputError as problem:
        show_problem(problem)
        return None
    return with_new_columns(entry, table, prefix)


def with_new_columns(entry: Draft, table: Table, prefix: str = "") -> Table:
    given = {key: entry.get(f"{prefix}{key}") for key in ("missing", "derive")}
    try:
        options = TableOptions.model_validate({k: v for k, v in given.items() if v is not None})
        return rules.with_new_columns(table, options, Notes())
    except InputError:  # shown at the top of the screen; the columns are needed to mend it
        return table


def first_rows(table: Table, roles: dict[str, str]) -> None:
    """The columns that have a role come first, with the role beside the name."""
    cells = table.cells.head(5).map(lambda cell: shortened(cell.replace("\t", " "), 120))
    order = sorted(table.columns, key=lambda name: name not in roles)[:100]
    labels = {name: f"{name} → {roles[name]}" for name in roles if name in order}
    st.dataframe(cells[order].rename(columns=labels), hide_index=True)


def name_choice(
    entry: Draft,
    label: str,
    shown: list[str],
    columns: list[str],
    nothing: str | None = None,
    linked: Sequence[str] = (),
) -> None:
    """`nothing` is what the recipe says if no column is chosen. `linked` are other tables'."""

    def changed(parts: list[str]) -> dict[str, Any]:
        is_one_column = len(parts) == 1 and parts[0] in columns
        return {"name": parts[0] if is_one_column else parts or nothing}

    entry.choices(
        "name",
        label,
        [*columns, *linked],
        shown,
        changed,
        placeholder="None: its id",
        help=f"{SEVERAL_NAMES} {LINKED_NAMES}" if linked else SEVERAL_NAMES,
    )


def read_options(entry: Draft, prefix: str = "", expanded: bool = False) -> None:
    read = entry.at(f"{prefix}read")
    place = fold("How the file is read", f"{prefix}read", expanded)
    if place is None:
        return
    with place:
        columns = st.columns(3) + st.columns(3)
        for column, (key, (label, options)) in zip(columns, READ_CHOICES.items(), strict=True):
            with column:
                more = {"accept_new_options": key in TYPED_IN, "help": help_for(ReadOptions, key)}
                read.exact_choice(key, label, options, index=None, placeholder=GUESS, **more)
        for column, (key, label) in zip(st.columns(2), NAME_COLUMNS.items(), strict=True):
            shown = read.control(key, read.get(key, ""))
            column.text_input(label, placeholder="None, or a name such as channel", **shown)
        entry.choices(
            f"{prefix}missing",
            "Further texts that mean 'no value'",
            ["NA", "null", "-", "?", "unknown"],
            accept_new_options=True,
            placeholder="Blanks, \\N and #N/A always do",
        )


def list_options(entry: Draft, table: Table, prefix: str = "") -> None:
    key = f"{prefix}separators"
    separators: dict[str, str] = entry.get(key, {})

    def changed(columns: list[str]) -> dict[str, Any]:
        guessed = {column.name: column.separator for column in describe_columns(table)}
        return {key: {c: separators.get(c) or guessed.get(c) or ";" for c in columns} or None}

    place = fold(_titled("Cells with several values", separators), f"{prefix}lists")
    if place is None:
        return
    with place:
        entry.choices(key, "Columns that hold lists", table.columns, list(separators), changed)
        for column in separators:
            label = f"Between the values of {plain(column)}"
            entry.at(key).choice(column, label, LIST_MARKS, accept_new_options=True)


def filters(entry: Draft, columns: list[str]) -> None:
    where = entry.get("where", [])
    place = fold(_titled("Keep only some rows", where), "filters")
    if place is None:
        return
    with place:
        rule_list(entry, "where", columns, "Add the rule")
        if entry.get("expect_dropped"):
            entry.choices("expect_dropped", "Do not warn of rows that are dropped by", columns)


def rule_list(entry: Draft, key: str, columns: list[str], button: str) -> None:
    """The rules under a key, each of which can be removed, and a form for one more."""
    prefix = "" if key == "where" else f"{key}-"
    for number, rule in enumerate(entry.get(key, [])):
        said = rules.describe(rule).replace("the", "The", 1)
        _removable(entry, f"{prefix}{number}-{rule}", said, partial(entry.remove_from, key, rule))
    with st.form(entry.key(f"{prefix}new-rule"), border=False):
        first, second, third = st.columns([3, 2, 3])
        column = first.selectbox("Column", columns)
        comparison = second.selectbox("Must be", get_args(Operator))
        text = third.text_input(
            "Value", help="For 'in' and 'not in', separate the values with commas."
        )
        if st.form_submit_button(button):
            values = [part.strip() for part in text.split(",")]
            entry.add_to(key, [column, comparison, values if comparison.endswith("in") else text])
            st.rerun()


def new_columns(entry: Draft, table: Table, prefix: str = "") -> None:
    derive = entry.at(f"{prefix}derive")
    derived = entry.get(f"{prefix}derive", {})
    place = fold(_titled("Make a new column", derived), f"{prefix}derived")
    if place is None:
        return
    with place:
        for name, how in derived.items():
            remove = partial(derive.update, {name: None})
            _removable(entry, prefix + name, f"{name}, from {how['from']}", remove)
        with st.form(entry.key(f"{prefix}new-column"), border=False):
            left, right = st.columns(2)
            name = left.text_input("Call it").strip()
            source = right.selectbox("Made from", table.columns)
            mark = left.text_input("Cut each cell at", placeholder="/")
            part = right.number_input("and keep piece", value=1, help=help_for(Derivation, "part"))
            cuts = st.text_input("Or turn numbers into ranges at", placeholder="6; 7.5")
            if st.form_submit_button("Add the column"):
                with problems_shown():
                    if name in derived:
                        what = "A new column has this name already."
                        raise InputError(f"'{name}'", what, "Choose another, or remove that one.")
                    derive.update({name: _derivation(name, source, mark, part, cuts)})
                    st.rerun()


def _derivation(name: str, source: str, mark: str, part: int, cuts: str) -> dict[str, Any]:
    bounds = cuts.replace(";", " ").replace(", ", " ").split()
    if not name or bool(mark) == bool(bounds) or part == 0:
        remedy = "Give a name, and either where to cut (pieces count from 1) or the ranges."
        raise InputError("The new column", "Something is missing.", remedy)
    if mark:
        return {"from": source, "split": mark, "part": part}
    typed = Table("The ranges", pd.DataFrame({"bounds": bounds}, [1] * len(bounds), dtype="str"))
    return {"from": source, "cuts": parse_numbers(typed, "bounds", Notes()).tolist()}


def _removable(entry: Draft, identity: str, said: str, remove: Callable[[], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(said, width="stretch")
        st.button(
            "Remove",
            entry.key(f"remove-{identity}"),
            type="tertiary",
            on_click=entry.undoably,
            args=(f"{named(said, 120)} was removed.", remove),
        )


def _titled(title: str, entries: list[Any] | dict[str, Any]) -> str:
    return f"{title} ({len(entries)})" if entries else title


@st.cache_resource(max_entries=8, show_spinner=False)
def _addresses(files: dict[str, str], _draft: Draft) -> dict[str, Address]:
    origin = _draft.dataset.files
    found = []
    for name in filter(holds_tables, _draft.dataset.members(with_views=True)):
        try:
            found += tables_in(origin, name)
        except InputError:
            found.append(Address(name))
    return {str(address): address for address in found}
