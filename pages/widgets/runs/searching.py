"""The studies that one button starts from a run, and what a search has found."""

from typing import Any

import streamlit as st

from core.models.registry import alternatives
from core.runs.load import prepared_from
from core.runs.run import Run, open_run
from core.studies.conclusion import Conclusion, Outcomes
from core.studies.models import USUAL_SEEDS, is_a_blend, plan_comparison
from core.studies.runner import start_study
from core.studies.search import USUAL_RUNS, plan_search
from core.studies.study import Study
from core.wording import listed

from ..shared import selection


def search_button(run: Run, runs: int = USUAL_RUNS, disabled: bool = False) -> bool:
    about = (
        f"A study of {runs} runs: the first has this run's settings, and the others try sizes and "
        "rates around them. Each may take a few times as long as this one."
    )
    look: dict[str, Any] = {"icon": ":material/tune:", "disabled": disabled}
    return st.button("Find better settings", f"search-{run.id}", about, **look) and not disabled


def start_search(run: Run, runs: int = USUAL_RUNS, scheduler: str = "") -> None:
    """The same run gives the same study, so a second click only opens it."""
    with st.spinner("Planning the search"):
        study = plan_search(prepared_from(run), runs, original=run.id, **run.about.origin)
        _start_and_choose(study, scheduler)


def comparison_button(run: Run) -> bool:
    """There is none for a model without alternatives."""
    models = alternatives(run.about.model).values()
    others = [model.name for model in models if model is not run.model]
    if not others:
        return False
    about = (
        f"A study that trains {run.model.name}, {listed(others)} on the same split, with "
        f"{USUAL_SEEDS} seeds each, and then along the settings that their papers plot. That can "
        "be dozens of runs. The verdict comes after the first of them, and you can stop there."
    )
    key = f"models-{run.id}"
    return st.button("Compare with other models", key, about, icon=":material/leaderboard:")


def start_comparison(run: Run, scheduler: str = "") -> None:
    models = [run.about.model, *alternatives(run.about.model)]
    origin = {"original": run.id, **run.about.origin}
    with st.spinner("Planning the comparison"):
        study = plan_comparison(prepared_from(run), models, (), USUAL_SEEDS, True, **origin)
        _start_and_choose(study, scheduler)


def _start_and_choose(study: Study, scheduler: str) -> None:
    if any(one["state"] != "finished" for one in study.outcomes()):
        start_study(study, st.session_state.get("device", "auto"), scheduler)
    selection.choose("view", "Studies")
    selection.choose("study", study.id)


def best_run_button(study: Study, found: Conclusion) -> None:
    if st.button("Open the best run", f"best-{study.id}", type="primary"):
        selection.choose_run(found.run)
        st.switch_page("pages/results.py")


def model_buttons(study: Study, outcomes: Outcomes) -> None:
    """Of a comparison: one for each model, which opens its first finished run."""
    first: dict[str, str] = {}
    for one in outcomes:
        if one["model"] and one["test"] and not one["point"] and not is_a_blend(one):
            first.setdefault(one["variant"], one["run"])
    if not first:
        return
    with st.container(horizontal=True):
        for name, folder in first.items():
            if st.button(f"Open {name}'s run", f"open-{study.id}-{name}"):
                selection.choose_run(open_run(folder))
                st.switch_page("pages/results.py")
