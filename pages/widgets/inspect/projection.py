"""Choosing a projection, and waiting for a slow one without holding up the page."""

import numpy as np
import streamlit as st

from core.analysis.projection import Projection, principal_components
from core.jobs.projections import Job, Method
from core.workspace.presenting import refuse_if_presenting

from ..shared.text import plain, problems_shown

METHODS: dict[str, Method | None] = {"PCA": None, "t-SNE": "t-SNE", "UMAP": "UMAP"}


def projected(vectors: np.ndarray, method: str, dimensions: int, chosen: int | None) -> Projection:
    """PCA stands in until the slow one is ready."""
    if slow := METHODS[method]:
        with problems_shown():
            job = Job.of(vectors, slow, dimensions)
            if result := job.result:
                return result
            refuse_if_presenting(f"Computing {slow}")
            if not job.log:
                job.start()
            st.fragment(_progress, run_every=1.0 if job.is_active else None)(job, job.is_active)
    return principal_components(vectors, dimensions, also=chosen)


def _progress(job: Job, was_active: bool) -> None:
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
