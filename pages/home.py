import streamlit as st

from core.runs.run import list_runs, usual_run, without_trials
from core.workspace.downloads import DOWNLOADS
from core.workspace.samples import SAMPLES
from pages.widgets.data.samples import opened_sample, sample_card
from pages.widgets.data.sources import download_card
from pages.widgets.shared import selection
from pages.widgets.shared.deleting import show_unreadable
from pages.widgets.shared.text import lead, problems_shown
from pages.widgets.views.fold import show_fold

RECENT = 8
NETWORK_SAMPLE = 2


def explore() -> None:
    """The latest finished run, or else a finished sample."""
    run = usual_run([run for run in list_runs()[0] if run.is_trained])
    selection.choose_run(run or opened_sample(SAMPLES[NETWORK_SAMPLE]))
    st.switch_page("pages/how_it_works.py")


def use_own_data() -> None:
    selection.choose_dataset(None)
    st.switch_page("pages/data.py")


def show_downloads() -> None:
    for column, download in zip(st.columns(len(DOWNLOADS)), DOWNLOADS, strict=True):
        with column:
            download_card(download)


PURPOSES = [
    (
        "Explore a model",
        "Follow one real example through a model, step by step, and see why it answers as it does.",
        "See how a model works",
        explore,
    ),
    (
        "Design with your own data",
        "Drop in your tables, click together the kinds of connection that might matter, and train.",
        "Use my data",
        use_own_data,
    ),
    (
        "Show the results",
        "Pin the pictures that tell your story. Present them, or send them as one file.",
        "Prepare a talk",
        lambda: st.switch_page("pages/talk.py"),
    ),
]

st.title("See what a model learns from your tables")
lead("You can do three things here, and none of them needs any code.")
for column, (title, about, label, go) in zip(st.columns(3), PURPOSES, strict=True):
    with column.card(title, height="stretch"):
        st.markdown(about)
        with st.container(horizontal=True, vertical_alignment="bottom", height="stretch"):
            if st.button(label):
                with problems_shown():
                    go()

st.subheader("Try a sample")
for first in range(0, len(SAMPLES), 2):
    for column, sample in zip(st.columns(2), SAMPLES[first:], strict=False):
        with column:
            sample_card(sample)

show_fold("Download a public data set", show_downloads)

runs, problems = list_runs()
if runs:
    st.subheader("Recent runs")
for run in without_trials(runs)[:RECENT]:
    with st.container(horizontal=True, vertical_alignment="center"), problems_shown():
        state = run.state
        st.text(run.full_label, width="stretch")
        st.badge(state, color="green" if state == "finished" else "gray")
        if st.button("Open", key=run.id):
            selection.choose_run(run)
            st.switch_page("pages/results.py" if state == "finished" else "pages/train.py")
show_unreadable("run", problems)
