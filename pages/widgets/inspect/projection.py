"""Choosing a projection, and waiting for a slow one without holding up the page."""

import numpy as np
import streamlit as st

from core.analysis.projection import Projection, principal_components
from core.jobs import projections
from core.jobs.projections import Job, Method
from core.views.sentences.glossary import TERMS

from ..shared import selection
from ..shared.pickers import option
from ..shared.text import plain, problems_shown

SLOW: tuple[Method, ...] = ("t-SNE", "UMAP")


def projected(vectors: np.ndarray, dimensions: int, chosen: int | None) -> tuple[Projection, str]:
    """The projection that is chosen here, and its name. PCA stands in until a slow one is ready."""
    if dimensions == 2 and not selection.chosen("method"):
        projections.prepare_map(vectors)
    jobs = {name: job for name in SLOW if (job := Job.possible(vectors, name, dimensions))}
    names = [*jobs, "PCA"]
    is_under_way = "t-SNE" in jobs and (jobs["t-SNE"].is_active or bool(jobs["t-SNE"].result))
    usual = 0 if is_under_way else len(names) - 1
    name = names[option("Method", names, "method", usual, help=TERMS["Projection"], width=150)]
    for job in (job for method, job in jobs.items() if method == name):
        if result := job.result:
            return result, name
        with problems_shown():
            if not job.log:
                job.start()
            st.fragment(_progress, run_every=1.0 if job.is_active else None)(job, job.is_active)
    return principal_components(vectors, dimensions, also=chosen), "PCA"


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
