import streamlit as st

from core.runs.run import Run, list_runs
from core.talk.talks import AUTOMATIC, OWN, Stop, pinned_talk, title_of_talk, worth_a_talk
from core.views.sentences.sentences import headline
from core.wording import counted, distinct
from core.workspace.pins import TITLE
from pages.widgets.shared import selection
from pages.widgets.shared.text import lead, plain
from pages.widgets.talk.player import show_talk
from pages.widgets.talk.slides import automatic_pins, new_sources, slides_of


def begin(run: Run | None) -> None:
    if run:
        selection.choose_run(run)
    selection.choose("stop", str(Stop(AUTOMATIC if run else OWN)))


def offer(title: str, about: str, run: Run | None, is_first: bool) -> None:
    with st.container(border=True):
        st.subheader(plain(title))
        st.markdown(plain(about))
        st.button(
            "Start the talk",
            f"start-{run.id if run else OWN}",
            type="primary" if is_first else "secondary",
            on_click=begin,
            args=(run,),
        )


own = pinned_talk()
stop = Stop.read(selection.chosen("stop"))
chosen = selection.current_run()
if stop and (own if stop.talk == OWN else chosen):
    with st.spinner("Making the slides"):
        sources = new_sources()
        pins = automatic_pins(chosen, sources) if chosen and stop.talk == AUTOMATIC else own
        slides = slides_of(pins, sources)
    show_talk(stop.talk, pins, slides)
    st.stop()

st.title("Talks")
runs, problems = list_runs()
runs = worth_a_talk(runs)
lead(
    "Choose a talk. An arrow key, a click or a swipe goes on."
    if own or runs
    else "There is no finished run to show."
)
if own:
    title = next((pin.headline for pin in own if pin.screen == TITLE), "")
    offer(title or "The prepared talk", f"It has {counted(len(own), 'slide')}.", None, True)
titles = distinct({run.id: title_of_talk(run) for run in runs})
for run in runs:
    result = headline(run.evaluation, run.progress().baselines)
    offer(titles[run.id], result, run, not own and run is runs[0])
if problems:
    st.caption(f"{counted(len(problems), 'other run')} cannot be opened. The full app says why.")
