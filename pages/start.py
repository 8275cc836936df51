import streamlit as st

from core.runs.run import list_runs
from core.screens.tour import pinned_talk
from core.views.sentences.sentences import headline
from core.wording import counted
from pages.widgets.runs.talk import begin
from pages.widgets.shared.text import lead, plain

st.title("What the models learned")
runs, problems = list_runs()
lead(
    "Choose a result, then follow the Next button." if runs else "There is no finished run to show."
)
pins = pinned_talk()
if pins and st.button(f"Start the talk ({counted(len(pins), 'view')})", type="primary"):
    begin(None)
for run in runs:
    with st.container(border=True):
        st.subheader(plain(run.label))
        st.markdown(plain(headline(run.evaluation)))
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("Show", key=run.id, type="secondary" if pins else "primary"):
                begin(run)
            st.caption(plain(run.full_label))
if problems:
    st.caption(f"{counted(len(problems), 'other run')} cannot be opened. The full app says why.")
