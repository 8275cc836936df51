"""A sample on Home: a picture from its finished run, to open, or to train anew."""

import re

import streamlit as st

from core.runs.run import Run
from core.workspace.samples import Sample

from ..shared import selection
from ..shared.text import plain, problems_shown


def sample_card(sample: Sample) -> None:
    finished = sample.finished
    with st.card(sample.question, height="stretch"), problems_shown():
        provenance = _show_finished(sample) if finished.archive.exists() else ""
        st.markdown(sample.about)
        with st.container(horizontal=True, vertical_alignment="bottom", height="stretch"):
            is_opened = bool(provenance) and st.button(
                "Open", f"open-{sample.path}", type="primary"
            )
            is_trained = st.button("Train it yourself", sample.path)
            with st.popover("Source and terms", type="tertiary"):
                st.markdown(f"{plain(provenance)}\n\n{sample.terms}")
        if is_opened:
            selection.choose_run(opened_sample(sample))
            st.switch_page("pages/results.py")
        if is_trained:
            selection.choose_run(_started(sample))
            st.switch_page("pages/train.py")


def opened_sample(sample: Sample) -> Run:
    with st.spinner("Opening the sample"):
        from core.jobs.samples import open_sample  # Home itself needs no pandas

        return open_sample(sample)


def _started(sample: Sample) -> Run:
    with st.spinner("Reading the sample"):
        from core.jobs.samples import train_sample

        return train_sample(sample)


def _show_finished(sample: Sample) -> str:
    """Draws its picture, and returns when and on what it was trained."""
    picture = sample.finished.picture.read_text(encoding="utf-8")
    title = re.findall("<title>(.*)</title>", picture)[0]
    st.image(picture, alt=title, width="stretch")
    return str(sample.finished.about["provenance"])
