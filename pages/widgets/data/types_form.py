"""Controls for a network's target, its classes, and each type of node."""

from functools import partial
from typing import Any

import streamlit as st

from core.data.networks.labels import MOST_CLASSES, find_target
from core.data.networks.naming.classes import about_merged, names_from_tables
from core.data.networks.network import Network
from core.recipes.data import TypeOptions
from core.recipes.recipe import NetworkRecipe, Recipe
from core.tables.files import suffix_of
from core.tables.formats.arrays import SUFFIXES
from core.wording import named

from ..shared.controls import control
from ..shared.draft import Draft
from ..shared.text import plain
from .links_form import predicts_links
from .table_form import help_for

MOST_RENAMED = 30
MERGED = (
    "That is another question than with the classes apart, so a run that had them apart keeps its "
    "names, and has to be trained again."
)


def types_form(draft: Draft, network: Network | None, recipe: Recipe | None) -> None:
    """Without a network, as after a mistake here, the options that were set can still be undone."""
    data = draft.at("data")
    written = [
        k for t in data.get("tables", []) for k in t.get("nodes", {}).values() if k[0] != "@"
    ]
    kinds = list(dict.fromkeys([*(network.nodes if network else written), *data.get("types", {})]))
    if not predicts_links(draft):
        _target(draft, network, recipe, kinds)
    st.subheader("Each type of node")
    kind = st.selectbox("Type", kinds, key="type-picker")
    if kind:
        _type_options(data.at("types", kind), network.letters.get(kind, "") if network else "")
        if data.at("types").get(kind):
            reset = (
                f"The options of {named(kind)} were reset.",
                data.at("types").update,
                {kind: None},
            )
            key = data.key(f"reset-{kind}")
            st.button("Reset this type", key, on_click=data.undoably, args=reset)


def _target(draft: Draft, network: Network | None, recipe: Recipe | None, kinds: list[str]) -> None:
    wanted = draft.at("settings").get("target")
    target = find_target(network, wanted if wanted in network.nodes else None) if network else None
    draft.at("settings").choice(
        "target",
        "Which things should the model learn about?",
        kinds,
        target,
        draft.with_resets("target"),
    )
    if network and target in network.labels and isinstance(recipe, NetworkRecipe):
        labels = network.labels[target]
        found = names_from_tables(network, target, recipe.data)
        usual = {
            str(one): found.get(str(one), str(one)) for one in labels["label"].value_counts().index
        }
        _classes(draft, usual, not labels["node"].is_unique)
        _class_names(draft, usual)


def _called(label: str, names: dict[str, str]) -> str:
    name = names.get(label, label)
    return label if name == label else f"{name} ({label})"


def _classes(draft: Draft, usual: dict[str, str], several: bool) -> None:
    settings = draft.at("settings")
    settings.choices(
        "classes",
        "Classes to keep",
        sorted(list(usual)[:MOST_CLASSES], key=usual.__getitem__),
        format_func=partial(_called, names=usual | draft.at("data").get("class_names", {})),
        placeholder="All of them",
    )
    if several:
        first = settings.control("first_label", settings.get("first_label", False))
        st.checkbox(
            "Keep only the first label of each",
            help=help_for(draft.settings_type, "first_label"),
            **first,
        )


def _class_names(draft: Draft, usual: dict[str, str]) -> None:
    """`usual` has what each label is called unless it is renamed, the commonest first."""
    labels = list(usual)
    given: dict[str, str] = draft.at("data").get("class_names", {})
    merged = about_merged(labels, usual | given)
    with st.expander("Rename the classes", expanded=bool(merged)):
        st.caption("Finished runs take a new name at once, without training again.")
        rare = labels[MOST_RENAMED:MOST_CLASSES]
        called = partial(_called, names=usual)
        shown = sorted(labels[:MOST_RENAMED], key=called)
        if rare:
            shown += st.multiselect("Rarer classes", rare, format_func=called, select_all=False)
        for label in shown:
            rename = partial(_rename_class, draft, label, labels)
            own = control(draft.at("data", "class_names").key(label), given.get(label, ""), rename)
            st.text_input(plain(called(label)), placeholder=usual[label], **own)
        if merged:
            st.info(plain(f"{' '.join(merged[:3])} {MERGED}"))


def _rename_class(draft: Draft, label: str, labels: list[str], name: str) -> None:
    names = draft.at("data", "class_names")
    earlier = names.get(label)
    settings = draft.at("settings")
    if earlier in settings.get("classes", []) and earlier not in labels:  # it was kept by its name
        kept = [one for one in labels if names.get(one) == earlier]
        settings.edit_list("classes", lambda own: [*(n for n in own if n != earlier), *kept])
    names.update({label: name.strip() or None})


def _type_options(options: Draft, letter: str) -> None:
    def bound(key: str) -> dict[str, Any]:
        default = TypeOptions.model_fields[key].default
        shown = options.get(key, "" if default is None else default)
        return {"help": help_for(TypeOptions, key)} | options.control(key, shown)

    first, second, third = st.columns(3)
    first.text_input("Letter", placeholder=letter, **bound("letter"))
    second.number_input("Fewest links", 0, **bound("min_links"))
    third.number_input("Largest share", 0.001, 1.0, step=0.05, **bound("max_share"))
    st.checkbox("Only those that have a row of their own", **bound("listed_only"))
    st.checkbox("Ignore upper and lower case", **bound("fold_case"))
    options.choices("exclude", "Leave out these ids", [], accept_new_options=True)
    arrays = {name: name for name in options.dataset.members() if suffix_of(name) in SUFFIXES}
    for key in ("features", "labels") if arrays else ():
        label = f"{key.capitalize()} from an array"
        options.choice(key, label, {"": "None"} | arrays, "", help=help_for(TypeOptions, key))
