from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from core.runs.run import find_run
from core.talk.talks import AUTOMATIC, OWN, Stop, pinned_talk
from core.views.controls import Choice
from core.wording import counted
from core.workspace.pins import TEXT, TITLE, Pin
from pages.widgets.inspect.opened_run import trained_run
from pages.widgets.shared import selection
from pages.widgets.shared.components import download
from pages.widgets.shared.pickers import show_control
from pages.widgets.shared.text import lead
from pages.widgets.talk import editing
from pages.widgets.talk.player import show_talk
from pages.widgets.talk.slides import automatic_pins, new_sources, slides_of

if TYPE_CHECKING:
    from core.talk.slides import Slide

TALKS = {OWN: "My talk", AUTOMATIC: "The automatic talk"}
FILE = "One file that plays offline, and prints a slide to a page. It shows names from your data."


def which_talk(has_pins: bool) -> str:
    stop = Stop.read(selection.chosen("stop"))
    kind = stop.talk if stop else selection.chosen("talk")
    if kind not in TALKS:
        run = selection.current_run()
        kind = AUTOMATIC if run and run.is_trained and not has_pins else OWN
    selection.choose("talk", kind)
    kinds = list(TALKS)

    def changes(place: int) -> dict[str, str | None]:
        return {"talk": kinds[place], "stop": None}

    labels = list(TALKS.values())
    show_control(Choice("talk", "Talk", labels, kinds.index(kind), changes, as_buttons=True))
    return kind


def as_a_file(pins: Sequence[Pin], slides: Sequence["Slide"]) -> str:
    from core.report.talk import talk_file

    runs = filter(None, (find_run(folder.name) for pin in pins for folder in pin.folders))
    terms = dict.fromkeys(paragraph for run in runs for paragraph in run.about.source_and_terms)
    return talk_file(slides, list(terms))


st.title("Talk")
pins = pinned_talk()
kind = which_talk(bool(pins))
sources = new_sources()
if kind == AUTOMATIC:
    run = trained_run()
    with st.spinner("Writing the talk"):
        pins = automatic_pins(run, sources)
    lead(f"These {len(pins)} slides tell this run's story. Give them as they are, or edit a copy.")
elif pins:
    lead(f"Your talk has {counted(len(pins), 'slide')}. Drag them into order.")
else:
    lead("Your talk has no slide yet. Press Pin below a picture on any screen to add one.")
with st.spinner("Making the slides"):
    slides = slides_of(pins, sources)

with st.container(horizontal=True, vertical_alignment="center"):
    if kind == AUTOMATIC:
        editing.copy_button(pins)
    else:
        editing.add_button("Title slide", TITLE)
        editing.add_button("Text slide", TEXT)
    if pins:
        download("Download the talk", partial(as_a_file, pins, slides), "talk.html", help=FILE)
if pins:
    show_talk(kind, pins, slides, editing.edit if kind == OWN else None)
    st.caption("To let others look at your talks, and change nothing, start PathLens like this:")
    st.code("python launch.py --present", language="sh")

edited = st.session_state.pop(editing.EDITED, None)
for pin, slide in zip(pins, slides, strict=True):
    if pin.id == edited:
        editing.ask_for_words(pin, slide.headline)
