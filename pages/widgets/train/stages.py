"""A run's stages on Train: how far the present one is, and how long each has taken."""

from collections.abc import Mapping

import streamlit as st

from core.runs.progress import Progress
from core.runs.run import Run
from core.views.sentences.stages import about_moment, about_stages, stage_times

from ..shared.text import plain


def progress_bar(run: Run, progress: Progress) -> None:
    """While the model learns, the bar is of all epochs. Otherwise it is of the present stage."""
    moment = progress.moment
    if moment is None:
        st.progress(len(progress.epochs) / run.recipe.settings.epochs)
        return
    share = moment.share or 0.0
    if progress.stage == "training":
        share = (len(progress.epochs) + progress.of_this_epoch) / run.recipe.settings.epochs
    elif moment.stage == "refit" and progress.epochs:
        done = progress.refitted + progress.of_this_epoch
        share = done / max(progress.epochs[-1]["best_epoch"], 1)
    said = about_moment(moment, run.model.tasks[0].results.case)
    st.progress(min(share, 1.0), plain(said))


def stages_so_far(progress: Progress) -> None:
    if progress.moment:
        _badges(progress.seconds_by_now(), progress.moment.stage)


def stages_taken(seconds: Mapping[str, float]) -> None:
    """Nothing for a run of a release that did not time them."""
    if seconds:
        st.caption(plain(about_stages(seconds)))
        _badges(seconds, None)


def _badges(seconds: Mapping[str, float], present: str | None) -> None:
    badges = [
        f":blue-badge[:material/play_arrow: {plain(said)}]"
        if stage == present
        else f":gray-badge[{plain(said)}]"
        for stage, said in stage_times(seconds, present).items()
    ]
    st.markdown(" ".join(badges))
