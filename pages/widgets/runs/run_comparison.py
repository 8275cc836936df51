"""The Compare view of the Runs screen."""

import streamlit as st

from core.runs.run import Run
from core.screens.several_runs import comparison_view
from core.studies.comparison import MOST_COMPARED, Comparison, compare_runs
from core.wording import distinct, named

from ..inspect.opened_run import identity
from ..shared import selection
from ..shared.components import csv_button
from ..shared.controls import control
from ..shared.deleting import say_missing
from ..shared.text import dead_end, lead, plain, problems_shown
from ..views.blocks import show_blocks
from ..views.pinning import offer_pins
from .reporting import report_button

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
        view = comparison_view(chosen, found)
        lead(view.headline, opening)
        offer_pins("runs", compared=" ".join(names))
        show_blocks(filter(None, [view.picture, *view.blocks]))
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
