"""Waiting for a slow projection without holding up the page."""

import streamlit as st

from core.views.blocks import SlowProjection

from ..shared.text import plain, problems_shown


@problems_shown()
def show_computing(job: SlowProjection) -> None:
    if not job.log:
        job.start()
    st.fragment(_progress, run_every=1.0 if job.is_active else None)(job, job.is_active)


def _progress(job: SlowProjection, was_active: bool) -> None:
    if job.is_active:
        st.progress(job.progress, f"{job.method} is being computed. Until then, this is PCA.")
    elif was_active or job.result:
        st.rerun()
    else:
        last_words = job.log.strip().rpartition("\n")[2][:200]
        st.error(plain(f"{job.method} ended without a result. {last_words}"))
        if st.button("Try again"):
            job.start()
            st.rerun()
