"""The Compare view of the Runs screen."""

import pandas as pd
import streamlit as st

from core.figures import comparisons
from core.runs.comparison import MOST_COMPARED, Comparison, compare_runs
from core.runs.run import Run

from . import selection
from .components import chart, csv_button
from .reporting import report_button
from .runs import identity, run_label
from .text import dead_end, lead, problems_shown

SCORE = st.column_config.NumberColumn(format="%.3f")


def comparison(runs: list[Run]) -> None:
    if len(runs) < 2:
        dead_end("It takes two trained runs to compare.", "Go to Train", "train")
    by_name, opening = {run.folder.name: run for run in runs}, st.container()
    current = selection.current_run() or runs[0]
    alike = [name for name, run in by_name.items() if run.about.title == current.about.title]
    alike = [name for name in alike if by_name[name].about.model == current.about.model]
    written = selection.chosen("compared")
    names = alike[:2][::-1] if written is None else [n for n in written.split() if n in by_name]
    st.session_state["compared-picker"] = names = list(dict.fromkeys(names))[:MOST_COMPARED]
    st.multiselect(
        "Runs; the others are measured against the first",
        list(by_name),
        format_func=lambda name: run_label(by_name[name]),
        key="compared-picker",
        on_change=lambda: selection.choose(
            "compared", " ".join(st.session_state["compared-picker"]) or "none"
        ),
        max_selections=MOST_COMPARED,
        select_all=False,
        wrap=True,
    )
    if len(names) < 2:
        lead("Choose two runs or more.", opening)
        return
    with problems_shown():
        chosen = [by_name[name] for name in names]
        found = _compared([identity(run) + run.label for run in chosen], chosen)
        lead(comparisons.about_comparison(found.scores), opening)
        formats = dict.fromkeys(found.scores.columns[1:-1], SCORE)
        st.dataframe(found.scores, hide_index=True, column_config=formats, placeholder="")
        if found.scores["difference"].notna().any():
            chart(comparisons.difference_plot(found.scores, found.metric), "differences")
            st.caption(comparisons.INTERVALS)
        st.subheader("What differs")
        if found.settings.empty:
            st.caption("Their recipes are the same.")
        else:
            st.dataframe(found.settings)
        curves = pd.concat(found.epochs, names=["run"]).reset_index(0)
        chart(comparisons.overlaid_curves(found.epochs, found.metric), "overlaid", curves)
        with st.container(horizontal=True, vertical_alignment="center"):
            report_button(chosen)
            csv_button("The scores", found.scores, "comparison")


@st.cache_resource(max_entries=8, show_spinner="Comparing")
def _compared(identities: list[str], _runs: list[Run]) -> Comparison:
    return compare_runs(_runs)
