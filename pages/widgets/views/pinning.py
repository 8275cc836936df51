"""The button that pins one picture. Its form is made only once it is pressed."""

import streamlit as st

from core.views.blocks import Picture, picture_key
from core.views.sentences.updates import ANSWERING_SCREENS
from core.workspace.pins import LONGEST_LINE, SUBJECT_KEYS, Pin, add_pin, remove_pins
from core.workspace.presenting import is_presenting

from ..shared import notices, selection

OFFERED = "pins-offered"
# They say where in the app one is, or name files that only this computer has.
NOT_OF_A_VIEW = (*SUBJECT_KEYS, "stop", "talk", "part", "files", "only")


def offer_pins(screen: str, *, is_live: bool = False, **subject: str) -> None:
    """The pictures that follow can be pinned. `subject` has what they need beside the address.

    A live screen asks for no line, since each redrawing would close the form.
    """
    st.session_state[OFFERED] = None if is_presenting() else (screen, subject, is_live)


def offer_no_pins() -> None:
    st.session_state[OFFERED] = None


def pin_button(picture: Picture | None = None) -> None:
    """Without a picture, it is for a view that is made of words."""
    offered = st.session_state.get(OFFERED)
    key = picture_key(picture) if picture else ""
    if not offered or not st.button("Pin", f"pin-{key}", type="tertiary", icon=":material/keep:"):
        return
    screen, subject, is_live = offered
    if selection.chosen("files") and screen in ANSWERING_SCREENS:
        st.error("A talk cannot show later files. Update the run first.", icon=":material/error:")
        return
    if selection.chosen("only") and screen == "predict":
        st.error("A talk cannot filter by a file. Remove it first.", icon=":material/error:")
        return
    address = selection.address()
    view = {name: value for name, value in address.items() if name not in NOT_OF_A_VIEW}
    pin = Pin(screen=screen, view=view | subject, picture=key)
    if is_live:
        _add(pin.once(), "This picture is pinned. You can write its line on Talk.")
        st.rerun()  # the whole page, which has the notice
    _ask_for_a_line(pin)


@notices.attempting()
def _add(pin: Pin, said: str) -> None:
    add_pin(pin)
    notices.tell(said, undo=lambda: remove_pins(lambda one: one.id == pin.id))


@st.dialog("Pin this picture")
def _ask_for_a_line(pin: Pin) -> None:
    box = f"line-{pin.id}"

    def add() -> None:
        with_line = pin.model_copy(update={"line": st.session_state[box].strip()})
        _add(with_line, "This picture is pinned. You can order the slides on Talk.")

    with st.form(f"{box}-form", border=False):
        st.text_input("What do you want to say about it?", key=box, max_chars=LONGEST_LINE)
        if st.form_submit_button("Pin it for the talk", type="primary", on_click=add):
            st.rerun()
