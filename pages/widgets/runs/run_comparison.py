"""The Compare view of the Runs screen."""

import pandas as pd
import streamlit as st

from core.runs.run import Run
from core.studies.comparison import MOST_COMPARED, Comparison, compare_runs
from core.views.figures import comparisons
from core.views.sentences.comparisons import INTERVALS, about_comparison
from core.wording import distinct, named

from ..inspect.opened_run import identity
from ..shared import selection
from ..shared.components import chart, csv_button
from ..shared.controls import control
from ..shared.deleting import say_missing
from ..shared.text import dead_end, lead, plain, problems_shown
from ..structures.structure_views import structures_of
from .reporting import report_button

SCORE = st.column_config.NumberColumn(format="%.3f")
NONE = "none"


def comparison(runs: list[Run]) -> None:
    by_name = {run.id: run for run in runs if run.is_trained}
    opening = st.container()
    written = selection.chosen("compared")
    if written is None:
        wanted = _usual_pair(selection.current_run(), by_name)
    else:
        wanted = list(dict.fromkeys(written.split()))[:MOST_COMPARED] if written != NONE else []
    for name in (name for name in wanted if name not in by_name):
        other = next((run for run in runs if run.id == name), None)
        if other:
            st.info(plain(f"{named(other.full_label, 200)} has no results to compare yet."))
        else:
            say_missing("run", name)
    if len(by_name) < 2:
        dead_end("It takes two trained runs to compare.", "Go to Train", "train")
    names = [name for name in wanted if name in by_name]
    labels = distinct({name: run.full_label for name, run in by_name.items()})
    st.multiselect(
        "Runs; the others are measured against the first",
        list(by_name),
        format_func=lambda name: labels.get(name, name),
        max_selections=MOST_COMPARED,
        select_all=False,
        wrap=True,
        **control(
            "compared", names, lambda new: selection.choose("compared", " ".join(new) or NONE)
        ),
    )
    if len(names) < 2:
        lead("Choose two runs or more.", opening)
        return
    with problems_shown():
        chosen = [by_name[name] for name in names]
        found = _compared([identity(run) + run.label for run in chosen], chosen)
        lead(about_comparison(found.scores), opening)
        formats = dict.fromkeys(found.scores.columns[1:-1], SCORE)
        st.dataframe(found.scores, hide_index=True, column_config=formats, placeholder="")
        if found.scores["difference"].notna().any():
            chart(comparisons.difference_plot(found.scores, found.metric), "differences")
            st.caption(INTERVALS)
        st.subheader("What differs")
        for run in chosen:
            if run.about.update:
                st.markdown(
                    plain(
                        f"{run.full_label} was trained with later files. "
                        f"{run.about.update.sentence} "
                        "Its Results show how the run before it would have done on them."
                    )
                )
        if found.settings.empty:
            st.caption("Their recipes are the same.")
        else:
            st.dataframe(found.settings)
            structures_of(chosen)
        curves = pd.concat(found.epochs, names=["run"]).reset_index(0)
        chart(comparisons.overlaid_curves(found.epochs, found.metric), "overlaid", curves)
        if any(run.evaluation.blend for run in chosen):
            st.caption("The curves are of the model alone, before it is blended.")
        with st.container(horizontal=True, vertical_alignment="center"):
            report_button(chosen)
            csv_button("The scores", found.scores, "comparison")


def _usual_pair(current: Run | None, trained: dict[str, Run]) -> list[str]:
    """The runs to compare at first: the current one, and its original or the latest like it."""
    current = current or next(iter(trained.values()), None)
    if current is None:
        return []
    if current.about.original:
        return [current.about.original, current.id]
    others = [run for run in trained.values() if run.id != current.id]
    others = [run for run in others if run.about.model == current.about.model]
    alike = [run for run in others if run.about.title == current.about.title]
    own = [run for run in alike if run.about.origin == current.about.origin]
    return [*(run.id for run in (own or alike)[:1]), current.id]


@st.cache_resource(max_entries=8, show_spinner="Comparing")
def _compared(identities: list[str], _runs: list[Run]) -> Comparison:
    return compare_runs(_runs)
