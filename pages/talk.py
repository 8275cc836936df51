from functools import partial

import streamlit as st

from core.runs.run import list_runs
from core.screens.tour import pinned_talk
from core.wording import counted, title_of
from core.workspace.pins import (
    LONGEST_LINE,
    Pin,
    add_pin,
    list_pins,
    move_pin,
    remove_pins,
    reword_pin,
)
from pages.widgets.runs.talk import open_view
from pages.widgets.shared import notices
from pages.widgets.shared.controls import control
from pages.widgets.shared.text import lead, plain


def remove(pin: Pin, place: int) -> None:
    with notices.attempting():
        if pin.id in (one.id for one in list_pins()):
            parts = pin.parts()
            remove_pins(lambda one: one.id == pin.id)
            notices.tell("The pin was removed.", undo=partial(add_pin, pin, parts, place))


st.title("Talk")
pins = pinned_talk()
runs = {run.id: run for run in list_runs()[0]}
places = {pin.id: place for place, pin in enumerate(list_pins())}
lead(
    f"Your talk has {counted(len(pins), 'view')}. A presentation and the report show them in "
    f"this order."
    if pins
    else "Nothing is pinned yet. Press Pin on a view of a finished run to add it to your talk. "
    "Without pins, a presentation shows the question, the result, an example, what mattered and "
    "the map."
)
st.markdown(
    "To present, start PathLens with this command. It shows finished runs, and changes nothing."
)
st.code("python launch.py --present", language="sh")
for number, pin in enumerate(pins):
    with st.container(border=True):
        st.caption(plain(f"{number + 1}. {title_of(pin.screen)} of {runs[pin.run].full_label}"))
        reword = notices.attempting()(partial(reword_pin, pin.id))
        st.text_input(
            "Your line", max_chars=LONGEST_LINE, **control(f"line-{pin.id}", pin.line, reword)
        )
        st.markdown(plain(pin.headline))
        with st.container(horizontal=True):
            if st.button("Open", f"open-{pin.id}"):
                open_view(pin)
            for label, other in (("Up", number - 1), ("Down", number + 1)):
                to = places[pins[other].id] if 0 <= other < len(pins) else None
                move = notices.attempting()(move_pin)
                st.button(
                    label,
                    f"{label}-{pin.id}-{to}",
                    disabled=to is None,
                    on_click=move,
                    args=(pin.id, to),
                )
            st.button("Remove", f"remove-{pin.id}", on_click=remove, args=(pin, places[pin.id]))
