"""The table of runs, and what can be done with one."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from core.figures.spreadsheets import guarded
from core.figures.terms import METRICS, MODELS
from core.recipes.recipe import GraphRecipe
from core.runs.archive import export_run
from core.runs.management import delete_run, projector_files, rename_run
from core.runs.models import Prepared, prepared_from, sequence_explainer
from core.runs.run import Run
from core.runs.starting import start

from . import selection
from .components import csv_button, download
from .draft import Draft
from .reporting import report_button
from .runs import run_label
from .settings_form import settings_form
from .text import plain, problems_shown


def run_table(runs: list[Run]) -> None:
    key = f"runs-{hash(tuple(run.folder for run in runs))}"

    def ticked() -> None:
        for row in st.session_state[key]["selection"]["rows"]:
            selection.choose_run(runs[row])

    scores = {part: st.column_config.NumberColumn(format="%.3f") for part in ("validation", "test")}
    st.dataframe(
        pd.DataFrame(map(_row, runs)),
        hide_index=True,
        height=min(38 + 35 * len(runs), 320),
        column_config=scores,
        placeholder="",
        key=key,
        on_select=ticked,
        selection_mode="single-row",
    )


def actions(run: Run) -> None:
    has_results = run.results_file.exists() and not run.is_active

    def rename() -> None:
        with problems_shown():
            rename_run(run, st.session_state["run-name"])

    with st.container(border=True):
        st.caption(plain(f"{run_label(run)}. Tick another above to work on it."))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.session_state["run-name"] = run.about.name
            st.text_input("Name", key="run-name", on_change=rename, max_chars=120)
            if st.button("Open", type="primary"):
                selection.choose_run(run)
                st.switch_page("pages/results.py" if has_results else "pages/train.py")
            if has_results:
                report_button([run])
            with st.popover("Delete", icon=":material/delete:", key=f"delete-{run.folder.name}"):
                st.markdown("Its model and results are removed for good. The data set stays.")
                if st.button("Delete this run", type="primary"):
                    with problems_shown():
                        delete_run(run)
                        selection.choose("run", None)
                        st.rerun()
        with st.container(horizontal=True):
            download("The recipe", run.recipe.as_toml, "recipe.toml")
            if not run.is_active:
                about = "The whole run, with its copy of the data, as one file."
                download(
                    "Export", lambda: export_run(run), f"run-{run.folder.name}.zip", help=about
                )
            if has_results:
                csv_button("Predictions", lambda: _predictions(run), "predictions")
                about = "vectors.tsv and metadata.tsv, for TensorFlow's Embedding Projector."
                download("Embeddings as TSV", _embeddings(run), "embeddings.zip", help=about)
        again = st.expander("Run again with changes", key="again", on_change="rerun")
        if again.open:
            with again, problems_shown():
                _run_again(run)


def _row(run: Run) -> dict[str, Any]:
    about, results = run.about, run.results if run.results_file.exists() else {}
    metric = results.get("metric", "")
    return {
        "#": run.folder.name[-4:],
        "name": about.name,
        "data": about.title,
        "model": MODELS[about.model],
        "started": f"{about.created:%Y-%m-%d %H:%M}",
        "state": run.state,
        "score": METRICS.get(metric, [""])[0],
    } | {part: results.get(part, {}).get(metric) for part in ("validation", "test")}


def _predictions(run: Run) -> pd.DataFrame:
    if isinstance(run.recipe, GraphRecipe):
        return run.table("results", "predictions")
    return sequence_explainer(run).for_all_users()


def _embeddings(run: Run) -> Callable[[], bytes]:
    def make() -> bytes:
        is_graph = isinstance(run.recipe, GraphRecipe)
        things = run.table("results", "predictions") if is_graph else run.table("data", "items")
        return projector_files(run.array("embeddings"), guarded(things))

    return make


def _run_again(run: Run) -> None:
    """From the run's own copy of the data, so it works for an imported one too."""
    content = st.session_state.setdefault(
        f"again-{run.folder.name}", {"settings": run.about.model_dump()["given"]}
    )
    settings, original = Draft(None, content).at("settings"), _prepared(str(run.folder), run)
    prepared = original.with_settings(content["settings"])
    if isinstance(run.recipe, GraphRecipe):
        used = run.recipe.settings.structures
        about = "Type another to add it. If there are none, the suggested ones are used."
        settings.choices("structures", "Structures", used, accept_new_options=True, help=about)
    settings_form(settings, prepared.settings())
    if st.button("Start", type="primary", icon=":material/play_arrow:"):
        selection.choose("compared", None)
        selection.choose_run(
            start(prepared, st.session_state.get("device", "auto"), run.about.dataset)
        )
        st.switch_page("pages/train.py")


@st.cache_resource(max_entries=1, show_spinner="Opening the run")
def _prepared(folder: str, _run: Run) -> Prepared:
    return prepared_from(_run)
