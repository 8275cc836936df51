"""A control for each setting, built from its declared range, default and help."""

from typing import Any

import streamlit as st

from core.data.networks.labels import PARTS
from core.data.networks.network import Network
from core.preparation import Prepared
from core.recipes.networks import TIME_KEYS, NodeSettings, Split
from core.recipes.settings import Role, Settings, fields_of
from core.tables.notes import Notes
from core.wording import listed

from ..data import table_form
from ..shared.draft import Draft
from ..shared.text import plain
from ..views.fold import fold
from .number_field import has_refused_a_number, number_field
from .text_form import text_form
from .time_form import time_form

MAIN = ("preset", "epochs", "seed", "refit")
COUNT = {"type": "integer", "minimum": 1}
SHARE = {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}
USUAL_CUTOFFS = [1, 5, 10, 20, 50, 100]
SPLIT_KINDS = {float: "Shares", int: "Counts", str: "Files of ids"}


def settings_form(settings: Draft, prepared: Prepared, notes: Notes | None = None) -> bool:
    """Whether every field holds a value that can be used."""
    resolved = prepared.settings()
    fields = fields_of(type(resolved))
    refused = list[str | None]()
    elsewhere = resolved.marked(Role.SET_ELSEWHERE)
    rest = [name for name in fields if name not in MAIN and name not in elsewhere]
    stacks = [name for name in rest if "enum" in fields[name].get("items", {})]
    advanced = [name for name in rest if name not in stacks]
    if isinstance(resolved, NodeSettings):
        advanced = [name for name in advanced if name not in ("split", "text_model")]
    for column, name in zip(st.columns(len(MAIN), vertical_alignment="bottom"), MAIN, strict=True):
        with column:
            refused.append(_control(settings, name, fields[name], getattr(resolved, name)))
    for name in stacks:
        _stack(settings, name, fields[name], list(getattr(resolved, name)))
    can_read = True
    if isinstance(resolved, NodeSettings) and isinstance(prepared.data, Network):
        encoder = resolved.text_model
        can_read = text_form(settings, encoder, resolved.target, prepared.data, notes or Notes())
        time_form(settings, resolved.split, prepared.data, notes or Notes())
    # Closing it must not hide that a number was refused.
    place = fold("Advanced settings", is_needed=has_refused_a_number())
    if place:
        with place:
            refused += _advanced(settings, resolved, advanced)
    with st.container():
        untuned = resolved.marked(Role.QUESTION)
        tuned = [name for name in fields if name not in untuned]
        _departures(settings, prepared, tuned, [name for name in advanced if name in untuned])
        for sentence in filter(None, refused):
            st.error(f"{sentence} Correct it to start.", icon=":material/error:")
    return can_read and not any(refused)


def start_button(identity: str, is_valid: bool) -> bool:
    look: dict[str, Any] = {"type": "primary", "icon": ":material/play_arrow:"}
    return st.button("Start", f"start-{identity}", disabled=not is_valid, **look) and is_valid


def _advanced(settings: Draft, resolved: Settings, names: list[str]) -> list[str | None]:
    fields = fields_of(type(resolved))
    refused = []
    for start in range(0, len(names), 4):
        for column, name in zip(st.columns(4), names[start : start + 4], strict=False):
            with column:
                refused.append(_control(settings, name, fields[name], getattr(resolved, name)))
    if isinstance(resolved, NodeSettings):
        refused += _split(settings, resolved.split)
    return refused


def _departures(settings: Draft, prepared: Prepared, tuned: list[str], folded: list[str]) -> None:
    """List the values that were set by hand, since they outrank the preset's.

    The `folded` ones belong to no preset, and would else be out of sight.
    """
    given = prepared.recipe.as_dict().get("settings", {})
    resolved = prepared.settings()

    def changed(names: list[str]) -> str:
        if given.keys().isdisjoint(names):
            return ""
        rest = {name: value for name, value in given.items() if name not in names}
        usual = prepared.with_settings(rest).settings()
        return "; ".join(
            f"{_label(name)} is {_said(getattr(resolved, name))}, not {_said(getattr(usual, name))}"
            for name in names
            if name in given and getattr(resolved, name) != getattr(usual, name)
        )

    departures = changed(tuned)
    others = changed(folded)
    besides = f" Under Advanced settings, {others}." if others else ""
    whose = f"the {resolved.preset} preset"
    said = f"Some values differ from {whose}. {departures}.{besides}"
    with st.container(horizontal=True, vertical_alignment="center"):
        if not departures:
            st.caption(plain(f"The values are those of {whose}.{besides}"), width="stretch")
        elif resolved.preset == "default":
            st.caption(plain(said), width="stretch")
        else:
            st.warning(plain(said), icon=":material/warning:")
        # Always there: Start must not move between leaving a field and the click's end.
        st.button(
            "Use the preset's values",
            settings.key("reset"),
            disabled=not departures,
            on_click=settings.undoably,
            args=(f"The values are now those of {whose}.", settings.update, dict.fromkeys(tuned)),
        )


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _said(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list):
        is_stack = all(isinstance(one, str) for one in value)
        return " ".join(value).upper() if is_stack else listed(map(str, value))
    return str(value)


def _control(settings: Draft, name: str, field: dict[str, Any], value: Any) -> str | None:
    """What is wrong with the value that was typed, if anything."""
    label = _label(name)
    help_text = field["description"]
    if "enum" in field:
        settings.choice(name, label, field["enum"], value, help=help_text)
    elif field["type"] == "array":
        control = settings.control(name, value) | {"help": help_text}
        st.multiselect(label, sorted({*USUAL_CUTOFFS, *value}), select_all=False, **control)
    elif field["type"] == "boolean":
        st.toggle(label, help=help_text, **settings.control(name, value))
    else:
        return number_field(settings, name, label, value, field)
    return None


def _stack(settings: Draft, name: str, field: dict[str, Any], kinds: list[str]) -> None:
    """A control for a list of choices whose order matters, such as layers."""
    options = field["items"]["enum"]
    singular = name.removesuffix("s")
    st.markdown(f"{_label(name)}, from first to last", help=field["description"])
    with st.container(horizontal=True, vertical_alignment="center"):
        for place, kind in enumerate(kinds):

            def swapped(new: str, place: int = place) -> dict[str, Any]:
                return {name: [*kinds[:place], new, *kinds[place + 1 :]]}

            st.segmented_control(
                f"{_label(singular)} {place + 1}",
                options,
                format_func=str.upper,
                required=True,
                label_visibility="collapsed",
                **settings.control(f"{singular}-{place}", kind, swapped),
            )
        for label, stack in (("Add", [*kinds, options[-1]]), ("Remove", kinds[:-1])):
            fits = field.get("minItems", 0) <= len(stack) <= field.get("maxItems", len(stack))
            change = ({name: stack},)
            key = settings.key(f"{label}-{kinds}")
            st.button(
                label,
                key,
                type="tertiary",
                disabled=not fits,
                on_click=settings.update,
                args=change,
            )


def _split(settings: Draft, split: Split) -> list[str | None]:
    in_time = split.model_dump(include=set(TIME_KEYS))
    counts = {"train": 100, "validation": 100}
    starts: dict[str, Any] = {"Shares": in_time or None, "Counts": counts | in_time}
    files = []
    if settings.source and not split.by:
        files = [address.file for address in table_form.addresses(settings).values()]
        starts["Files of ids"] = dict.fromkeys(PARTS, files[0])
    first, *columns = st.columns(4)
    with first:
        kind = SPLIT_KINDS[type(split.train)]
        help_text = table_form.help_for(NodeSettings, "split")
        settings.choice(
            "split-kind",
            "Split by",
            list(starts),
            kind,
            lambda new: {"split": starts.get(new, split.model_dump())},
            help=help_text,
        )
    parts = settings.at("split")
    refused = []
    sizes = split.model_dump(include=set(PARTS), exclude_none=True)
    if split.test_from:  # all that comes before the validation trains
        sizes = {} if split.validation_from else {"validation": split.validation}
    for column, (part, size) in zip(columns, sizes.items(), strict=False):
        with column:
            if isinstance(size, str):
                parts.choice(part, part.capitalize(), files)
            else:
                bounds = COUNT if isinstance(size, int) else SHARE
                refused.append(number_field(parts, part, part.capitalize(), size, bounds))
    return refused
