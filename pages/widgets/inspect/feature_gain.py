"""The part of Results that says what the items' features add."""

import pandas as pd
import streamlit as st

from core.analysis.results import ALONE, WITHOUT_FEATURES
from core.jobs.queue import start
from core.runs.load import prepared_from
from core.runs.run import Run, list_runs
from core.views.figures.results import breakdown_table, grouped_bars
from core.views.sentences.blending import about_features, rows_of
from core.workspace.presenting import is_presenting

from ..shared import selection
from ..shared.components import chart
from ..shared.text import plain, problems_shown

WITHOUT = {"item_features": False}


def feature_gain(run: Run, breakdown: pd.DataFrame) -> None:
    if not (breakdown["method"] == WITHOUT_FEATURES).any():
        return
    st.subheader("What the items' features add")
    twin = _trained_without(run)
    other = twin.table("results", "breakdown") if twin and twin.state == "finished" else None
    st.markdown(plain(about_features(breakdown, other)))
    if other is None:
        without, called = rows_of(breakdown, WITHOUT_FEATURES), "Features switched off"
    else:
        without, called = rows_of(other, ALONE), "Trained without features"
    rows = pd.concat([rows_of(breakdown, ALONE), without.assign(method=WITHOUT_FEATURES)])
    names = {ALONE: "With features", WITHOUT_FEATURES: called}
    table = breakdown_table(rows, "item popularity", "hit@10", names)
    chart(grouped_bars(table, "Right within ten guesses", ".1%"), "features", rows)
    if other is not None or is_presenting():
        return
    label = "Open the run without features" if twin else "Train without the features"
    if st.button(label, f"no-features-{run.id}", "That run's figures then stand here."):
        with problems_shown(), st.spinner("Preparing the run"):
            selection.choose_run(twin or _start_without(run))
            st.switch_page("pages/train.py")


def _trained_without(run: Run) -> Run | None:
    wanted = run.recipe.settings.model_dump() | WITHOUT
    children = (other for other in list_runs()[0] if other.about.original == run.id)
    return next((one for one in children if one.recipe.settings.model_dump() == wanted), None)


def _start_without(run: Run) -> Run:
    prepared = prepared_from(run).with_settings(run.recipe.as_dict()["settings"] | WITHOUT)
    device = st.session_state.get("device", "auto")
    return start(prepared, device, name="Without features", original=run.id, **run.about.origin)
