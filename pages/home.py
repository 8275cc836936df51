import streamlit as st

from core.runs.run import list_runs
from core.workspace.downloads import DOWNLOADS
from core.workspace.samples import SAMPLES, Sample
from pages.widgets.data.sources import download_card
from pages.widgets.shared import selection
from pages.widgets.shared.deleting import show_unreadable
from pages.widgets.shared.routes import ASSETS
from pages.widgets.shared.text import lead, problems_shown

RECENT = 8


def train(sample: Sample) -> None:
    from core.jobs.queue import start
    from core.preparation import prepare

    with st.spinner("Reading the sample"):
        dataset, recipe = sample.as_dataset(), sample.recipe
        run = start(prepare(recipe), dataset=dataset.id, source=dataset.source(recipe))
        selection.choose_run(run)
    st.switch_page("pages/train.py")


st.title("See what a model learns from your tables")
lead("Train a model on histories or on a network, and see what it pays attention to. No code.")
st.image(str(ASSETS / "overview.svg"), width="stretch")

for column, sample in zip(st.columns(len(SAMPLES)), SAMPLES, strict=True):
    with column.card(sample.question, height="stretch"), problems_shown():
        st.markdown(sample.about)
        with st.container(horizontal=True, vertical_alignment="bottom", height="stretch"):
            clicked = st.button(
                "Train", key=sample.path, type="primary", icon=":material/play_arrow:"
            )
            st.popover("Source and terms", type="tertiary").markdown(sample.terms)
        if clicked:
            train(sample)

if st.button("Use my data", icon=":material/upload:"):
    selection.choose_dataset(None)
    st.switch_page("pages/data.py")

with st.expander("Download a public data set"):
    for column, download in zip(st.columns(len(DOWNLOADS)), DOWNLOADS, strict=True):
        with column:
            download_card(download)

runs, problems = list_runs()
if runs:
    st.subheader("Recent runs")
for run in runs[:RECENT]:
    with st.container(horizontal=True, vertical_alignment="center"), problems_shown():
        state = run.state
        st.text(run.full_label, width="stretch")
        st.badge(state, color="green" if state == "finished" else "gray")
        if st.button("Open", key=run.id):
            selection.choose_run(run)
            st.switch_page("pages/results.py" if state == "finished" else "pages/train.py")
show_unreadable("run", problems)
