"""The blocks that offer to train again: with other settings, on everything, or without a part."""

import streamlit as st

from core.jobs.queue import start, start_refit
from core.runs.load import prepared_from
from core.runs.refitting import find_refitted
from core.runs.run import Run
from core.screens.opened import find_variant
from core.studies.necessity import SEEDS, has_settled, necessity_study, plan_necessity
from core.studies.runner import start_study
from core.studies.study import Study
from core.views.blocks import Refit, Retrain
from core.workspace.presenting import is_presenting

from ..shared import selection
from ..shared.text import bullets, plain, problems_shown


def show_retrain(block: Retrain) -> None:
    run = selection.current_run()
    if run is None or is_presenting():
        return
    if st.button(block.label, f"retrain-{run.id}-{block.name}", block.help):
        with problems_shown(), st.spinner("Preparing the run"):
            selection.choose_run(find_variant(run, block.settings) or _start_variant(run, block))
            st.switch_page("pages/train.py")


def _start_variant(run: Run, block: Retrain) -> Run:
    settings = run.recipe.as_dict()["settings"] | dict(block.settings)
    prepared = prepared_from(run).with_settings(settings)
    device = st.session_state.get("device", "auto")
    return start(prepared, device, name=block.name, original=run.id, **run.about.origin)


def show_refit(block: Refit) -> None:
    run = selection.current_run()
    if run is None or is_presenting():
        st.caption(plain(block.sentence))
        return
    label = "Open the refitted run" if find_refitted(run) else "Train on everything"
    about = "A copy of this run gets a second model. The first is not trained again."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(plain(block.sentence), width="stretch")
        is_clicked = st.button(label, f"refit-{run.id}", about)
    if is_clicked:
        with problems_shown(), st.spinner("Preparing the run"):
            refitted = start_refit(run, st.session_state.get("device", "auto"))
            selection.choose_run(refitted)
            st.switch_page("pages/predict.py" if refitted.is_trained else "pages/train.py")


def show_necessity(structures: int) -> None:
    run = selection.current_run()
    if run is None:
        return
    study = necessity_study(run)
    if study and study.is_active:
        st.subheader("Which are needed?")
        st.fragment(_progress, run_every=2.0)(study)
        return
    if is_presenting():
        return
    outcomes = study.outcomes() if study else []
    if study and has_settled(outcomes):
        if st.button("Open the study of which are needed"):
            selection.choose("view", "Studies")
            selection.choose("study", study.id)
            st.switch_page("pages/runs.py")
        return
    st.subheader("Which are needed?")
    bullets(dict.fromkeys(f"{one['variant']}: {one['error']}" for one in outcomes if one["error"]))
    st.markdown(
        "Two structures can carry the same information. Only training without one shows "
        f"whether it is needed, and that takes {SEEDS * (structures + 1)} runs like this one."
    )
    label = "Do the runs that are missing" if study else "Train without each structure"
    if st.button(label, f"necessity-{run.id}", type="primary"):
        with problems_shown(), st.spinner("Planning the runs"):
            start_study(study or plan_necessity(run), st.session_state.get("device", "auto"))
            st.rerun()


@problems_shown()
def _progress(study: Study) -> None:
    if not study.is_active:
        st.rerun()
    states = [one["state"] for one in study.outcomes()]
    done = states.count("finished")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(done / len(states), f"{done} of {len(states)} runs have finished")
        if not is_presenting():
            is_stopping = study.stop_file.exists()
            st.button("Stop", f"stop-{study.id}", on_click=study.stop, disabled=is_stopping)
