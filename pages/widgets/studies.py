"""The Studies view of the Runs screen."""

import json

import streamlit as st

from core.analysis.summaries import main_metric, summarise_study
from core.figures import comparisons
from core.recipes.settings import fields_of
from core.runs.conducting import start_study
from core.runs.models import prepared_from
from core.runs.run import Run
from core.runs.studies import Study, list_studies, plan_study

from . import selection
from .components import chart
from .reporting import report_button
from .run_comparison import SCORE
from .runs import run_label
from .text import bullets, dead_end, lead, plain, problems_shown, show_problem

ABLATION = {
    "sasrec": "The paper's ablation: no positions, a separate output embedding, no residuals, "
    "no dropout, 0 to 3 blocks, and another number of heads.",
    "haegnn": "An ablation: orders 1 to 4, CALs alone, meta-paths without meta-graphs, "
    "each structure left out, and training shares from 20% to 80%.",
}
CLUSTER = (
    "The address of an existing Dask scheduler, such as tcp://HOST:8786. Your data is sent there."
)


def studies(runs: list[Run]) -> None:
    found, problems = list_studies()
    for problem in problems:
        show_problem(problem)
    if not runs and not found:
        dead_end("A study varies an earlier run, and there is none yet.", "Go to Train", "train")
    if found:
        by_id = {study.folder.name: study for study in found}
        study = by_id.get(selection.chosen("study") or "", found[0])
        st.session_state["study-picker"] = study.folder.name
        st.selectbox(
            "Study",
            list(by_id),
            format_func=lambda one: (
                f"{by_id[one].plan.title} · {by_id[one].plan.created:%d %b %H:%M:%S}"
            ),
            key="study-picker",
            on_change=lambda: selection.choose("study", st.session_state["study-picker"]),
        )
        st.fragment(_progress, run_every=2.0 if study.is_active else None)(study, study.is_active)
    else:
        lead("A study trains many variants of one run, and ranks them.")
    if runs:
        with st.expander("A new study", expanded=not found), problems_shown():
            _form(runs)


def _form(runs: list[Run]) -> None:
    by_name, current = {run.folder.name: run for run in runs}, selection.current_run() or runs[0]
    names = list(by_name)
    label = "Start from the data and settings of"
    base = by_name[
        st.selectbox(
            label, names, names.index(current.folder.name), lambda n: run_label(by_name[n])
        )
    ]
    fields = fields_of(type(base.recipe.settings))
    left, right = st.columns([3, 1])
    keys = left.multiselect(
        "Settings to vary", [k for k in fields if k not in ("seed", "target")], select_all=False
    )
    seeds = right.number_input("Seeds", 1, 50, 3, help="Each variant is trained once with each.")
    vary = []
    for key in keys:
        about = f"{fields[key]['description']} Part the values with commas."
        now = base.recipe.as_dict()["settings"].get(key, "")
        usual = ", ".join(fields[key].get("enum", [])) or json.dumps(now, ensure_ascii=False)
        usual = f"[{usual}]" if isinstance(now, list) else usual.replace('": ', '" = ')
        vary.append(f"{key}={st.text_input(f'Values of {key}', usual, help=about)}")
    scheduler = st.text_input(
        "Cluster (optional)", key="scheduler", help=CLUSTER, persist_state="session"
    )
    with st.container(horizontal=True):
        is_plain = st.button("Start the study", type="primary", icon=":material/play_arrow:")
        ablation = st.button("Take the model apart", help=ABLATION[base.about.model])
    if is_plain or ablation:
        with st.spinner("Planning the study"):
            study = plan_study(prepared_from(base), vary, seeds, ablation, base.about.dataset)
            start_study(study, st.session_state.get("device", "auto"), scheduler.strip())
        selection.choose("study", study.folder.name)
        st.rerun()


def _progress(study: Study, was_active: bool) -> None:
    if was_active != study.is_active:
        st.rerun()
    outcomes = study.outcomes()
    summary, metric = summarise_study(outcomes), main_metric(outcomes)
    done = sum(one["state"] == "finished" for one in outcomes)
    lead(comparisons.about_study(summary, metric))
    with st.container(horizontal=True, vertical_alignment="center"), problems_shown():
        st.progress(done / len(outcomes), f"{done} of {len(outcomes)} runs have finished")
        if was_active:
            st.button("Stop", on_click=study.stop, disabled=study.stop_file.exists())
        elif done < len(outcomes) and st.button("Do what is missing"):
            scheduler = st.session_state.get("scheduler", "").strip()
            start_study(study, st.session_state.get("device", "auto"), scheduler)
            st.rerun()
        if done:
            report_button(study)
        if not was_active and st.popover("Delete").button("Delete this study; its runs stay"):
            study.delete()
            st.rerun()
    if problem := study.problem():
        st.error(plain(problem), icon=":material/error:")
    if done:
        chart(comparisons.study_plot(summary, metric), "study", summary)
        st.caption(comparisons.SPREAD)
    formats = {
        column: SCORE | {"label": column.replace("_", " ")}
        for column in summary.select_dtypes(float)
    }
    st.dataframe(summary, hide_index=True, column_config=formats, placeholder="")
    bullets(dict.fromkeys(f"{one['variant']}: {one['error']}" for one in outcomes if one["error"]))
