"""Changing one's own talk: its order, its words, and which slides it has."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from core.talk.talks import OWN
from core.wording import counted
from core.workspace.pins import (
    LONGEST_HEADLINE,
    LONGEST_LINE,
    LONGEST_TEXT,
    TITLE,
    Pin,
    add_pins,
    list_pins,
    order_pins,
    remove_pins,
    reword_pin,
)

from ..shared import notices, selection
from .player import Event

EDITED = "talk-edited"


@notices.attempting()
def edit(event: Event) -> None:
    if event["action"] == "order":
        order_pins(event["ids"])
    elif event["action"] == "remove":
        _remove(event["id"])
    else:
        st.session_state[EDITED] = event["id"]


def _remove(identity: str) -> None:
    for place, pin in enumerate(list_pins()):
        if pin.id == identity:
            remove_pins(lambda one: one.id == identity)
            notices.tell("The slide was removed.", undo=partial(add_pins, [pin], place))


def copy_button(pins: Sequence[Pin]) -> None:
    copies = [Pin(**pin.model_dump(exclude={"id"})) for pin in pins]
    added = {pin.id for pin in copies}

    @notices.attempting()
    def copy() -> None:
        add_pins(copies)
        selection.choose("talk", OWN)
        said = f"{counted(len(copies), 'slide')} were added to your talk."
        notices.tell(said, undo=partial(remove_pins, lambda pin: pin.id in added))

    st.button("Copy into my talk", f"copy-{pins[0].run}", icon=":material/edit:", on_click=copy)


def add_button(label: str, kind: str) -> None:
    if st.button(label, icon=":material/add:"):
        ask_for_words(Pin(screen=kind), is_new=True)


@st.dialog("The slide's words", width="medium")
def ask_for_words(pin: Pin, usual_headline: str = "", is_new: bool = False) -> None:
    keys = {name: f"{name}-{pin.id}" for name in ("headline", "text", "line")}

    @notices.attempting()
    def save() -> None:
        words = {name: st.session_state.get(key, "").strip() for name, key in keys.items()}
        if not is_new:
            reword_pin(pin.id, **words)
        elif any(words.values()):
            opens_the_talk = pin.screen == TITLE and all(one.screen != TITLE for one in list_pins())
            add_pins([pin.model_copy(update=words)], 0 if opens_the_talk else None)
            selection.choose("talk", OWN)

    with st.form(f"words-{pin.id}", border=False):
        st.text_input(
            "Headline", pin.headline, LONGEST_HEADLINE, keys["headline"], placeholder=usual_headline
        )
        if pin.has_only_words:
            label = "Below the title" if pin.screen == TITLE else "Its points, one on each line"
            st.text_area(label, pin.text, 140, LONGEST_TEXT, keys["text"])
        st.text_area("Your line", pin.line, 90, LONGEST_LINE, keys["line"])
        if st.form_submit_button("Save", type="primary", on_click=save):
            st.rerun()
