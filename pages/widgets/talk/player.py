"""A talk on screen, and the way from a slide to its screen and back."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import streamlit as st

from core.runs.run import find_run
from core.talk.assets import SCRIPTS, STYLES
from core.talk.talks import Stop
from core.views.libraries import LIBRARIES
from core.workspace.datasets import find_dataset
from core.workspace.pins import Pin
from core.workspace.presenting import is_presenting

from ..shared import selection
from ..shared.routes import ASSETS, read_assets
from ..shared.text import TOUR

if TYPE_CHECKING:
    from core.talk.slides import Slide

Event = dict[str, Any]
WANTED_LIVE = "talk-wanted-live"


def show_talk(
    kind: str,
    pins: Sequence[Pin],
    slides: Sequence["Slide"],
    on_edit: Callable[[Event], None] | None = None,
) -> None:
    """It plays while the address has a stop. While presenting, it has no thumbnails."""
    key = f"talk-{kind}"

    def listen() -> None:
        event = st.session_state[key].event or {}
        if event.get("action") == "live":
            st.session_state[WANTED_LIVE] = event
        elif event.get("action") == "close":
            selection.choose("stop", None)
        elif event and on_edit:
            on_edit(event)

    wanted = st.session_state.pop(WANTED_LIVE, {})
    for pin in pins:
        if pin.id == wanted.get("id") and _can_go_live(pin):
            _go_live(pin, str(wanted.get("stop")))
    data = {
        "kind": kind,
        "libraries": list(LIBRARIES),
        "hasThumbnails": not is_presenting(),
        "canBeEdited": bool(on_edit),
        "slides": [
            slide.as_dict() | {"id": pin.id, "canGoLive": _can_go_live(pin)}
            for pin, slide in zip(pins, slides, strict=True)
        ],
    }
    _component()(key=key, data=data, on_event_change=listen)


def back_to_the_talk(screen: str) -> None:
    """On a screen that was opened from a slide."""
    home = "start" if is_presenting() else "talk"
    if screen == home or not Stop.read(selection.chosen("stop")):
        return
    with st.container(key="back-to-talk"):
        if st.button("Back to the talk", type="primary", icon=":material/co_present:"):
            st.switch_page(f"pages/{home}.py")


def _can_go_live(pin: Pin) -> bool:
    if pin.has_only_words or pin.screen == "question":
        return False
    if is_presenting():
        return pin.screen in TOUR
    if pin.run and pin.screen in ("data", "structures"):  # an imported run has no data set
        run = find_run(pin.run)
        return bool(run and find_dataset(run.about.dataset))
    return (ASSETS.parent / "pages" / f"{pin.screen}.py").exists()


def _go_live(pin: Pin, stop: str) -> None:
    address = pin.view | {"stop": stop, "talk": selection.chosen("talk")}
    if pin.screen == "runs":
        address["view"] = "Studies" if "study" in pin.view else "Compare"
    for key in selection.KEYS:
        selection.choose(key, None if key == "part" else address.get(key))
    st.switch_page(f"pages/{pin.screen}.py")


@cache
def _component() -> Callable[..., Any]:
    return st.components.v2.component(
        "talk",
        html='<div class="talk"></div>',
        css=read_assets(*STYLES, "talk/sorter.css"),
        js=read_assets(*SCRIPTS, "talk/sorter.js", "talk/talk.js"),
        isolate_styles=False,
    )
