"""A control for each setting, built from its declared range, default and help."""

from typing import Any

import streamlit as st

from core.recipes.settings import GraphSettings, Settings, Split, fields_of

from . import table_form
from .draft import Draft

MAIN = ("preset", "epochs", "seed")
SET_ELSEWHERE = ("target", "structures", "features_from", "classes", "first_label", "layers")
USUAL_CUTOFFS = [1, 5, 10, 20, 50, 100]
SPLIT_KINDS = {float: "Shares", int: "Counts", str: "Files of ids"}


def settings_form(settings: Draft, resolved: Settings) -> None:
    """`resolved` has the preset's value for each setting that the recipe leaves out."""
    fields = fields_of(type(resolved))
    for column, name in zip(st.columns(len(MAIN)), MAIN, strict=True):
        with column:
            _control(settings, name, fields[name], getattr(resolved, name))
    if isinstance(resolved, GraphSettings):
        _layer_stack(settings, list(resolved.layers), fields["layers"])
    with st.expander("Advanced settings"):
        advanced = [name for name in fields if name not in MAIN + SET_ELSEWHERE]
        if isinstance(resolved, GraphSettings):
            advanced.remove("split")
        for start in range(0, len(advanced), 4):
            for column, name in zip(st.columns(4), advanced[start : start + 4], strict=False):
                with column:
                    _control(settings, name, fields[name], getattr(resolved, name))
        if isinstance(resolved, GraphSettings):
            _split(settings, resolved.split)
        st.button(
            "Back to the preset's values", on_click=settings.update, args=(dict.fromkeys(advanced),)
        )


def _control(settings: Draft, name: str, field: dict[str, Any], value: Any) -> None:
    label, help_text = name.replace("_", " ").capitalize(), field["description"]
    if "enum" in field:
        settings.choice(name, label, field["enum"], value, help=help_text)
        return
    control = settings.control(name, value) | {"help": help_text}
    if field["type"] == "array":
        st.multiselect(label, sorted({*USUAL_CUTOFFS, *value}), select_all=False, **control)
    elif field["type"] == "boolean":
        st.toggle(label, **control)
    elif field["type"] == "integer":
        most = field.get("maximum") or field["exclusiveMaximum"] - 1
        st.number_input(label, field["minimum"], most, **control)
    else:
        least = float(field.get("minimum", min(1e-6, value)))
        most = float(field.get("maximum") or max(field["exclusiveMaximum"] - 1e-4, value))
        st.number_input(
            label, least, most, step=0.0005 if value < 0.02 else 0.01, format="%g", **control
        )


def _layer_stack(settings: Draft, layers: list[str], field: dict[str, Any]) -> None:
    st.markdown("Layers, from first to last", help=field["description"])
    with st.container(horizontal=True, vertical_alignment="center"):
        for place, kind in enumerate(layers):

            def swapped(new: str, place: int = place) -> dict[str, Any]:
                return {"layers": [*layers[:place], new, *layers[place + 1 :]]}

            st.segmented_control(
                f"Layer {place + 1}",
                ["scl", "cal"],
                format_func=str.upper,
                required=True,
                label_visibility="collapsed",
                **settings.control(f"layer-{place}", kind, swapped),
            )
        for label, stack in (("Add", [*layers, "cal"]), ("Remove", layers[:-1])):
            fits = field["minItems"] <= len(stack) <= field["maxItems"]
            change = ({"layers": stack},)
            st.button(
                label, type="tertiary", disabled=not fits, on_click=settings.update, args=change
            )


def _split(settings: Draft, split: Split) -> None:
    starts: dict[str, Any] = {"Shares": None, "Counts": {"train": 100, "validation": 100}}
    files = []
    if settings.source:
        files = [address.file for address in table_form.addresses(settings).values()]
        starts["Files of ids"] = dict.fromkeys(Split.model_fields, files[0])
    first, *columns = st.columns(4)
    with first:
        kind, help_text = (
            SPLIT_KINDS[type(split.train)],
            table_form.help_for(GraphSettings, "split"),
        )
        settings.choice(
            "split-kind",
            "Split by",
            list(starts),
            kind,
            lambda new: {"split": starts.get(new, split.model_dump())},
            help=help_text,
        )
    parts = settings.at("split")
    for column, (part, size) in zip(
        columns, split.model_dump(exclude_none=True).items(), strict=False
    ):
        with column:
            if isinstance(size, str):
                parts.choice(part, part.capitalize(), files)
            elif isinstance(size, int):
                st.number_input(part.capitalize(), 1, **parts.control(part, size))
            else:
                limits = min(0.01, size), max(0.98, size)
                st.number_input(part.capitalize(), *limits, step=0.05, **parts.control(part, size))
