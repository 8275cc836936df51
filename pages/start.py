import streamlit as st

from core.narration.sentences import verdict
from core.runs.run import list_runs
from pages.widgets.shared import selection
from pages.widgets.shared.text import lead, plain

st.title("What the models learned")
runs = list_runs()[0]
lead(
    "Choose a result, then follow the Next button." if runs else "There is no finished run to show."
)
for run in runs:
    with st.container(horizontal=True, vertical_alignment="center", border=True, wrap=False):
        with st.container(gap=None):
            st.markdown(f"**{plain(run.full_label)}**")
            st.markdown(plain(verdict(run.evaluation)))
        if st.button("Show", key=run.id, type="primary"):
            selection.choose_run(run)
            st.switch_page("pages/results.py")
