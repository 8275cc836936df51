"""A run while it trains: its curves, its progress, Stop and Resume."""

import pandas as pd
import streamlit as st

from core.figures.sentences import about_progress, verdict
from core.figures.training import learning_curves, structure_curves
from core.recipes.recipe import GraphRecipe
from core.runs import starting
from core.runs.run import Run
from core.runs.storage import is_nearly_full

from .components import chart, csv_button
from .runs import run_label
from .text import go_button, lead, plain, problems_shown

SECONDS_BETWEEN_LOOKS = 1.0


def monitor(run: Run, device: str) -> None:
    was_active = run.is_active
    st.fragment(_draw, run_every=SECONDS_BETWEEN_LOOKS if was_active else None)(
        run, device, was_active
    )


def _draw(run: Run, device: str, was_active: bool) -> None:
    state, progress, recipe = run.state, run.progress(), run.recipe
    if was_active != (state in ("queued", "running")):
        st.rerun()
    st.caption(plain(" · ".join(filter(None, (run_label(run), progress.device)))))
    if state == "finished":
        lead(f"Training has finished. {verdict(run.results)}")
    else:
        lead(about_progress(state, progress.stage, progress.epochs, recipe.settings))
    # One container whatever the state, so that the charts below keep their place, and their zoom.
    with st.container(horizontal=True, vertical_alignment="center"), problems_shown():
        if was_active:
            st.button(
                "Stop", icon=":material/stop:", on_click=run.stop, disabled=run.stop_file.exists()
            )
            st.progress(len(progress.epochs) / recipe.settings.epochs)
        elif run.results_file.exists():
            go_button("See the results", "results")
        if state in ("stopped", "interrupted", "failed") and st.button("Resume"):
            starting.resume(run, device)
            st.rerun()
        if run.failure:
            st.error(plain(run.failure), icon=":material/error:")
        elif state == "interrupted" and is_nearly_full(run.folder):
            st.error("The disk is full. Free some space, then resume.", icon=":material/error:")
    epochs = (
        pd.DataFrame(progress.epochs)
        if progress.epochs
        else pd.DataFrame(columns=["epoch", "loss", "score"])
    )
    curves = learning_curves(epochs, progress.metric, progress.baselines)
    chart(curves, "curves", revision=run.folder.name)
    if isinstance(recipe, GraphRecipe) and len(recipe.settings.structures) > 1:
        shares = structure_curves(epochs, recipe.settings.structures, "shares")
        chart(shares, "shares", revision=run.folder.name)
    if not was_active:
        csv_button("The numbers", epochs, "epochs")
