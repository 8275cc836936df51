"""The Studies view of the Runs screen."""

import json
from functools import partial
from typing import Any

import streamlit as st

from core.jobs.cluster import WAITING
from core.recipes.settings import Role, fields_of
from core.runs.load import prepared_from
from core.runs.run import Run
from core.screens.several_runs import study_view
from core.studies.conclusion import about_the_wait, conclude
from core.studies.own_runs import delete_with_runs, own_runs
from core.studies.runner import start_study
from core.studies.search import USUAL_RUNS
from core.studies.study import Study, list_studies, plan_study
from core.studies.variants import MOST_RUNS

from ..shared import selection
from ..shared.deleting import WithRuns, delete_button, say_missing, show_unreadable
from ..shared.page import scroll_to_top
from ..shared.stored_choice import choose_one
from ..shared.text import bullets, dead_end, lead, plain, problems_shown, warnings
from ..views.blocks import show_blocks
from ..views.pinning import offer_pins
from .reporting import report_button
from .searching import (
    best_run_button,
    comparison_button,
    model_buttons,
    search_button,
    start_comparison,
    start_search,
)

BASE = "study-base"
MOST_SEEDS = 50
CLUSTER = (
    "The address of an existing Dask scheduler, such as tcp://HOST:8786. Your data is sent there."
)


def studies(runs: list[Run]) -> None:
    found, problems = list_studies()
    show_unreadable("study", problems)
    by_id = {study.id: study for study in found}
    wanted = selection.chosen("study")
    if wanted and wanted not in by_id:
        say_missing("study", wanted)
    if not runs and not found:
        dead_end("A study varies an earlier run, and there is none yet.", "Go to Train", "train")
    if found:
        shown = wanted or found[0].id
        selection.choose("study", shown)
        labels = {study.id: study.label for study in found}
        choose_one("Study", labels, shown, partial(selection.choose, "study"), "study-picker")
        study = by_id.get(shown)
        if study:
            is_active = study.is_active
            st.fragment(_progress, run_every=2.0 if is_active else None)(study, is_active)
    else:
        lead("A study trains many variants of one run, and ranks them.")
    if runs:
        with st.expander("A new study", expanded=not found), problems_shown():
            _form(runs)


def _form(runs: list[Run]) -> None:
    by_id = {run.id: run for run in runs}
    current = selection.current_run() or runs[0]
    base = by_id.get(st.session_state.get(BASE, ""), current)
    choose_one(
        "Start from the data and settings of",
        {run.id: run.full_label for run in runs},
        base.id,
        partial(st.session_state.__setitem__, BASE),
        "base-picker",
    )
    scheduler = st.text_input(
        "Cluster (optional)", key="scheduler", help=CLUSTER, persist_state="session"
    ).strip()
    _search_form(base, scheduler)
    st.markdown("Or choose for yourself what to vary.")
    fields = fields_of(type(base.recipe.settings))
    fixed = {"seed", *base.recipe.settings.marked(Role.SUBJECT)}
    left, right = st.columns([3, 1])
    keys = left.multiselect(
        "Settings to vary", [k for k in fields if k not in fixed], select_all=False
    )
    seeds = right.number_input("Seeds", value=3, help="Each variant is trained once with each.")
    is_off = not 1 <= seeds <= MOST_SEEDS
    if is_off:
        st.error(f"Seeds must be from 1 to {MOST_SEEDS}.", icon=":material/error:")
    vary = []
    for key in keys:
        about = f"{fields[key]['description']} Part the values with commas."
        now = base.recipe.as_dict()["settings"].get(key, "")
        usual = ", ".join(fields[key].get("enum", [])) or json.dumps(now, ensure_ascii=False)
        usual = f"[{usual}]" if isinstance(now, list) else usual.replace('": ', '" = ')
        vary.append(f"{key}={st.text_input(f'Values of {key}', usual, help=about)}")
    with st.container(horizontal=True):
        look: dict[str, Any] = {"type": "primary", "icon": ":material/play_arrow:"}
        is_plain = st.button("Start the study", f"study-{base.id}", disabled=is_off, **look)
        about = base.model.ablation
        ablation = st.button("Take the model apart", f"apart-{base.id}", about, disabled=is_off)
    if (is_plain or ablation) and not is_off:
        with st.spinner("Planning the study"):
            study = plan_study(prepared_from(base), vary, seeds, ablation, **base.about.origin)
            start_study(study, st.session_state.get("device", "auto"), scheduler)
        selection.choose("study", study.id)
        scroll_to_top()
        st.rerun()


def _search_form(base: Run, scheduler: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        about = "The first has the settings as given."
        runs = st.number_input("Runs to try", value=USUAL_RUNS, help=about, width=160)
        is_off = not 2 <= runs <= MOST_RUNS
        is_searching = search_button(base, runs, is_off)
        is_comparing = comparison_button(base)
    if is_off:
        st.error(f"Runs to try must be from 2 to {MOST_RUNS}.", icon=":material/error:")
    if is_searching or is_comparing:
        with problems_shown():
            if is_searching:
                start_search(base, runs, scheduler)
            else:
                start_comparison(base, scheduler)
            scroll_to_top()
            st.rerun()


@problems_shown()
def _progress(study: Study, was_active: bool) -> None:
    if was_active != study.is_active or not study.folder.exists():
        st.rerun()
    outcomes = study.outcomes()
    view = study_view(study, outcomes)
    done = sum(one["state"] == "finished" for one in outcomes)
    found = conclude(study, outcomes)
    lead(view.headline)
    with st.container(horizontal=True, vertical_alignment="center"), problems_shown():
        said = f"{done} of {len(outcomes)} runs have finished."
        if was_active:
            said += about_the_wait(outcomes)
        elif done < len(outcomes) and study.stop_file.exists():
            said = f"Stopped. {said}"
        st.progress(done / len(outcomes), said)
        if found:
            best_run_button(study, found)
        if was_active:
            st.button(
                "Stop", f"stop-{study.id}", on_click=study.stop, disabled=study.stop_file.exists()
            )
        elif done < len(outcomes) and st.button("Do what is missing", f"go-on-{study.id}"):
            scheduler = st.session_state.get("scheduler", "").strip()
            start_study(study, st.session_state.get("device", "auto"), scheduler)
            st.rerun()
        if done:
            report_button(study)
        if not was_active:
            _delete_button(study)
    model_buttons(study, outcomes)
    if was_active and study.waiting_file.exists():
        st.info(WAITING)
    problem = study.problem()
    if problem:
        st.error(plain(problem), icon=":material/error:")
    offer_pins("runs", is_live=was_active, study=study.id)
    warnings(study.base.about.notes.warnings)
    show_blocks(filter(None, [*view.notes, view.picture, *view.blocks]))
    bullets(dict.fromkeys(f"{one['variant']}: {one['error']}" for one in outcomes if one["error"]))


def _delete_button(study: Study) -> None:
    runs = own_runs(study)
    with_runs = WithRuns(len(runs), partial(delete_with_runs, study, runs))
    stays = "Its runs stay, unless you delete them with it." if runs else "Its runs stay."
    delete_button("study", study.id, study.label, study.delete, stays, with_runs)
