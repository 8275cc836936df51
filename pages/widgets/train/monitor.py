"""A run while it trains: its curves, its progress, Stop, Resume, and going on for longer."""

from typing import Literal

import streamlit as st

from core.jobs import queue
from core.runs.longer import can_go_on, find_longer, more_epochs
from core.runs.run import Run
from core.views.blocks import Chart
from core.views.figures.training import learning_curves
from core.views.sentences.sentences import (
    about_more_to_gain,
    about_progress,
    verdict,
)
from core.wording import tag
from core.workspace.presenting import is_presenting
from core.workspace.storage import is_nearly_full

from ..shared import selection
from ..shared.components import csv_button
from ..shared.text import go_button, lead, plain, problems_shown
from ..views.blocks import show_blocks
from ..views.pinning import offer_pins
from .stages import progress_bar, stages_so_far, stages_taken

SECONDS_BETWEEN_LOOKS = 1.0


def monitor(run: Run, device: str) -> None:
    was_active = run.is_active
    st.fragment(_draw, run_every=SECONDS_BETWEEN_LOOKS if was_active else None)(
        run, device, was_active
    )


def results_buttons(
    run: Run, label: str, kind: Literal["primary", "secondary"] = "primary"
) -> None:
    if st.button(label, f"results-{run.id}", type=kind):
        selection.choose_run(run)
        st.switch_page("pages/results.py")
    if run.about.original and st.button("Compare with the original", f"compare-{run.id}"):
        selection.choose_run(run)
        selection.choose("view", "Compare")
        selection.choose("compared", None)
        st.switch_page("pages/runs.py")


def offer_more_epochs(run: Run, device: str) -> None:
    """Offer a longer run, if this one ended while it was still getting better."""
    epochs = None if is_presenting() else more_epochs(run)
    if epochs is None:
        return
    said = about_more_to_gain(run.evaluation, can_go_on(run))
    label = "Go on to {:,} epochs" if can_go_on(run) else "Train again with {:,} epochs"
    longer = find_longer(run, epochs)
    if longer:
        said = f"{about_more_to_gain(run.evaluation, True)} The longer run is {tag(longer.id)}."
        label = "Open the longer run"
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(plain(said), width="stretch")
        about = "The longer run is a run of its own. This one stays as it is."
        # One key for every label, so that a stale tab's click opens the run that is there.
        is_clicked = st.button(label.format(epochs), f"longer-{run.id}", about)
    if is_clicked:
        with problems_shown(), st.spinner("Preparing the run"):
            selection.choose_run(queue.start_longer(run, epochs, device))
            st.switch_page("pages/train.py")


@problems_shown()  # a fragment is also run by itself, outside the app's own guard
def _draw(run: Run, device: str, was_active: bool) -> None:
    state = run.state
    progress = run.progress()
    recipe = run.recipe
    if was_active != (state in ("queued", "running")) or not run.folder.exists():
        st.rerun()
    st.caption(plain(" · ".join(filter(None, (run.full_label, progress.device)))))
    if state == "finished":
        lead(f"Training has finished. {verdict(run.evaluation, progress.baselines)}")
    else:
        done = progress.refitted, progress.of_this_epoch
        lead(about_progress(state, progress.stage, progress.epochs, recipe.settings, *done))
    # One container whatever the state, so that the charts below keep their place, and their zoom.
    with st.container(horizontal=True, vertical_alignment="center"), problems_shown():
        if was_active:
            is_stopping = run.stop_file.exists()
            # A stopped run is tested too, so from here on only a second model can be called off.
            is_too_late = progress.stage == "evaluating" and not recipe.settings.refit
            st.button(
                "Stopping" if is_stopping else "Stop",
                f"stop-{run.id}",
                icon=":material/stop:",
                on_click=run.stop,
                disabled=is_stopping or is_too_late,
            )
            progress_bar(run, progress)
        elif run.is_trained:
            results_buttons(run, "See the results")
            if run.about.refit and run.evaluation.refitted:
                go_button("Back to Predict", "predict")
        if state in ("stopped", "interrupted", "failed") and st.button(
            "Resume", f"resume-{run.id}"
        ):
            queue.resume(run, device)
            st.rerun()
        if run.failure:
            st.error(plain(run.failure), icon=":material/error:")
        elif state == "interrupted" and is_nearly_full(run.folder):
            st.error("The disk is full. Free some space, then resume.", icon=":material/error:")
    with st.container(gap=None):
        if was_active:
            stages_so_far(progress)
        elif state in ("finished", "stopped"):
            stages_taken(run.evaluation.stages)
    with st.container():
        offer_more_epochs(run, device)
    epochs = progress.table()
    curves = learning_curves(epochs, progress.metric, progress.baselines)
    if not was_active and run.is_trained:
        offer_pins("train", run=run.id)
    show_blocks([Chart("curves", curves, revision=run.id)])
    show_blocks(run.model.training_charts(recipe, epochs))
    if not was_active:
        csv_button("The numbers", epochs, "epochs")
