"""The table of runs, and what can be done with one."""

from typing import Any
from weakref import WeakKeyDictionary

import pandas as pd
import streamlit as st

from core.jobs.queue import start
from core.preparation import Prepared
from core.recipes.networks import StructureSettings
from core.report.projector import projector_files
from core.runs.archive import export_run
from core.runs.load import explainer, prepared_from
from core.runs.management import delete_run, rename_run
from core.runs.predicting import embedded_things
from core.runs.run import Run
from core.tables.spreadsheets import guarded
from core.views.sentences.glossary import METRICS
from core.wording import tag

from ..shared import notices, selection
from ..shared.components import csv_button, download, table_height
from ..shared.controls import control, entered, showing, ticked_rows, when_changed
from ..shared.deleting import delete_button
from ..shared.draft import Draft
from ..shared.text import plain, problems_shown
from ..train.settings_form import settings_form, start_button
from .reporting import report_button

# A finished run stays so, and a renamed one is listed as a new object.
_finished_rows: WeakKeyDictionary[Run, dict[str, Any]] = WeakKeyDictionary()


def count_finished(runs: list[Run]) -> int:
    return sum(_row(run)["state"] == "finished" for run in runs)


def run_table(runs: list[Run], current: Run | None) -> None:
    ids = [run.id for run in runs]
    table = f"runs-{hash(tuple(ids))}"
    rows = [n for n, one in enumerate(ids) if current and one == current.id]
    key = showing(table, rows)

    def choose(now: list[int]) -> None:
        entered(table, now)
        for row in now:
            selection.choose_run(runs[row])

    scores = {part: st.column_config.NumberColumn(format="%.3f") for part in ("validation", "test")}
    st.dataframe(
        pd.DataFrame(map(_row, runs)),
        hide_index=True,
        height=table_height(len(runs), 320),
        column_config=scores,
        placeholder="",
        key=key,
        on_select=when_changed(lambda: ticked_rows(key, rows), choose),
        selection_mode="single-row",
        selection_default={"selection": {"rows": rows}},
    )


def actions(run: Run) -> None:
    has_results = run.is_trained

    def rename(name: str) -> None:
        with notices.attempting():
            rename_run(run, name)

    with st.container(border=True):
        st.caption(plain(f"{run.full_label}. Tick another above to work on it."))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_input(
                "Name", max_chars=120, **control(f"name-{run.id}", run.about.name, rename)
            )
            if st.button("Open", key=f"open-{run.id}", type="primary"):
                selection.choose_run(run)
                st.switch_page("pages/results.py" if has_results else "pages/train.py")
            if has_results:
                report_button([run])
            stays = "Its data set stays."
            delete_button("run", run.id, run.full_label, lambda: delete_run(run), stays)
        with st.container(horizontal=True):
            download("The recipe", run.recipe.as_toml, f"recipe-{run.id}.toml")
            if not run.is_active:
                about = "The whole run, with its copy of the data, as one file."
                download("Export", lambda: export_run(run), f"run-{run.id}.zip", help=about)
            if has_results:
                csv_button("Predictions", lambda: explainer(run).answers(), f"predictions-{run.id}")
            if has_results and "embeddings" in run.model.screens:
                about = "vectors.tsv and metadata.tsv, for TensorFlow's Embedding Projector."
                download(
                    "Embeddings as TSV",
                    lambda: _embeddings(run),
                    f"embeddings-{run.id}.zip",
                    help=about,
                )
        again = st.expander("Run again with changes", key="again", on_change="rerun")
        if again.open:
            with again, problems_shown():
                _run_again(run)


def _row(run: Run) -> dict[str, Any]:
    row = _finished_rows.get(run) or _read_row(run)
    if row["state"] == "finished":
        _finished_rows[run] = row
    return row


def _read_row(run: Run) -> dict[str, Any]:
    about = run.about
    row: dict[str, Any] = {
        "#": tag(run.id).removeprefix("#"),
        "name": about.name,
        "data": about.title,
        "model": run.model.name,
        "started": f"{about.created:%Y-%m-%d %H:%M}",
        "state": run.state,
    }
    if not run.is_trained:
        return row | {"score": "", "validation": None, "test": None}
    results = run.evaluation
    scores = {
        "validation": results.validation[results.metric],
        "test": results.test[results.metric],
    }
    return row | {"score": METRICS[results.metric][0]} | scores


def _embeddings(run: Run) -> bytes:
    return projector_files(run.array("embeddings"), guarded(embedded_things(run)))


def _run_again(run: Run) -> None:
    """It uses the run's own copy of the data, so it works for an imported run too."""
    content = st.session_state.setdefault(
        f"again-{run.id}-{run.about.source}", {"settings": run.about.model_dump()["given"]}
    )
    settings = Draft(None, content, scope=run.id).at("settings")
    prepared = _prepared(str(run.folder), run.about.source, run).with_settings(content["settings"])
    if isinstance(run.recipe.settings, StructureSettings):
        used = run.recipe.settings.structures
        about = "Type another to add it. If there are none, the suggested ones are used."
        settings.choices("structures", "Structures", used, accept_new_options=True, help=about)
    if start_button(run.id, settings_form(settings, prepared)):
        device = st.session_state.get("device", "auto")
        selection.choose_run(start(prepared, device, original=run.id, **run.about.origin))
        st.switch_page("pages/train.py")


@st.cache_resource(max_entries=1, show_spinner="Opening the run")
def _prepared(folder: str, source: str | None, _run: Run) -> Prepared:
    return prepared_from(_run)
