"""Pinning a view, and going from one view of a presentation to the next."""

import streamlit as st

from core.errors import InputError
from core.runs.run import Run
from core.screens.tour import pinned_talk, tour_of
from core.views.sentences.updates import ANSWERING_SCREENS
from core.wording import title_of
from core.workspace.pins import LONGEST_LINE, Pin, add_pin

from ..inspect.opened_run import opened_run
from ..shared import notices, selection
from ..shared.page import scroll_to_top
from ..shared.selection import IS_SLIDE
from ..shared.text import TOUR, plain

WHOLE_TALK = "talk"
# They say where in the app one is, or name files that only this computer has.
NOT_OF_A_VIEW = ("data", "compared", "study", "stop", "files", "only")
TITLE = "[data-testid=stElementContainer]:has(> [data-testid=stHeading] h1)"


def pin_button(screen: str) -> None:
    run = selection.current_run() if screen in TOUR else None
    if run is None or run.state != "finished":
        return
    box = f"pin-line-{run.id}-{screen}"

    def pin() -> None:
        from core.screens.screens import view_of

        view = _view() | {"run": run.id}  # its controls change it without drawing this anew
        with notices.attempting():
            if selection.chosen("files") and screen in ANSWERING_SCREENS:
                raise InputError(
                    "The pin", "A talk cannot show later files.", "Update the run first."
                )
            headline = view_of(opened_run(run), screen, view).headline
            pinned = Pin(screen=screen, view=view, line=st.session_state[box].strip())
            add_pin(pinned, [{"kind": "sentence", "content": headline}])
            notices.tell("This view is pinned. You can order the pins on Talk.")

    with (
        st.container(key="pin").popover("Pin", icon=":material/keep:"),
        st.form(f"{box}-form", border=False, clear_on_submit=True),
    ):
        st.text_input("What do you want to say about this view?", key=box, max_chars=LONGEST_LINE)
        st.form_submit_button("Pin it for the talk", type="primary", on_click=pin)


def open_view(pin: Pin, stop: str | None = None) -> None:
    view = pin.view | ({"stop": stop} if stop else {})
    for key in selection.KEYS:
        selection.choose(key, view.get(key))
    scroll_to_top()
    st.switch_page(f"pages/{pin.screen if pin.screen in TOUR else 'results'}.py")


def begin(run: Run | None) -> None:
    """Open the first slide of a run's tour or, without a run, of all pins."""
    open_view((tour_of(run) if run else pinned_talk())[0], f"{'run' if run else WHOLE_TALK}-1")


def guide(screen: str) -> None:
    """While presenting: the line of this stop, and the way on."""
    run = selection.current_run()
    (kind, _, number) = (selection.chosen("stop") or "run-0").partition("-")
    stops = pinned_talk() if kind == WHOLE_TALK else tour_of(run) if run else []
    place = min(int(number[:3]), len(stops)) - 1 if number.isdecimal() else -1
    # A line is about the view that it was written for.
    here = stops[place] if place >= 0 and stops[place].screen == screen else None
    is_as_pinned = here is not None and here.view.items() <= _view().items()
    with st.container(key="line"):
        if here and here.line and is_as_pinned:
            st.markdown(plain(here.line))
            _hide(TITLE)
    with st.container(key="next", horizontal=True, vertical_alignment="center", wrap=False):
        st.session_state[IS_SLIDE] = is_as_pinned and not st.toggle("Controls", key="with-controls")
        if place > 0 and st.button("Back", f"back-{kind}-{place}"):
            open_view(stops[place - 1], f"{kind}-{place}")
        if place + 1 < len(stops):
            label = (
                f"Next: {title_of(stops[place + 1].screen)}"
                if place < 0
                else f"Next ({place + 2} of {len(stops)})"
            )
            if st.button(label, f"next-{kind}-{place}", type="primary"):
                open_view(stops[place + 1], f"{kind}-{place + 2}")
        elif st.button("Back to the start", type="primary"):
            selection.choose("stop", None)
            st.switch_page("pages/start.py")


def _hide(selector: str) -> None:
    st.html(f"<style>[data-testid=stMainBlockContainer] {selector} {{ display: none }}</style>")


def _view() -> dict[str, str]:
    return {key: value for key, value in selection.address().items() if key not in NOT_OF_A_VIEW}
