import streamlit as st

from core.views.figures.results import (
    everyday_bars,
    score_bars,
    score_table,
    signal_bars,
    signal_table,
)
from core.views.sentences.blending import HOW_MEASURED, signal_meanings, what_mattered
from core.views.sentences.sentences import (
    about_everyday_scores,
    about_lack_of_evidence,
    about_training,
    how_to_read_the_scores,
    is_multilabel,
    verdict,
)
from core.workspace.presenting import is_presenting
from pages.widgets.inspect.opened_run import tables_of, trained_run
from pages.widgets.inspect.result_details import (
    DETAILS,
    about_the_blend,
    about_the_update,
    score_columns,
)
from pages.widgets.runs.reporting import report_button
from pages.widgets.runs.searching import search_button, start_search
from pages.widgets.shared import selection
from pages.widgets.shared.components import chart, csv_button, download
from pages.widgets.shared.text import bullets, go_button, lead, plain, problems_shown, warnings
from pages.widgets.train.monitor import offer_more_epochs

st.title("Results")
run = trained_run()
results = run.evaluation
part = selection.chosen("part") if is_presenting() else None
if part == "signals" and results.blend:
    lead(what_mattered(results))
    chart(signal_bars(signal_table(results), results.metric), "signals")
    st.caption(HOW_MEASURED)
    bullets(signal_meanings(results))
    st.stop()
lead(verdict(results, with_scale=True))
warnings(run.about.notes.warnings)
if lack := about_lack_of_evidence(results):
    st.info(lack)
offer_more_epochs(run, device := st.session_state.get("device", "auto"))

scores = score_table(results)
if part == "score" and not is_multilabel(results):
    chart(everyday_bars(scores, results.plain_metric), "scores")
    st.caption(about_everyday_scores(results))
else:
    chart(score_bars(scores, results.metric), "scores")
    st.caption(how_to_read_the_scores(results))
if part == "score":
    st.stop()
shown = scores.drop(columns=["low", "high"])
st.dataframe(shown, hide_index=True, column_config=score_columns(results.test), placeholder="")
with st.container(horizontal=True, vertical_alignment="center"):
    st.caption(plain(about_training(results)), width="stretch")
    csv_button("The scores", scores, "scores")

if run.about.update:
    about_the_update(run.about.update)
if results.blend:
    about_the_blend(results)
DETAILS[results.task](run, tables_of(run))

if not is_presenting():
    with st.expander("What was dropped or assumed, and the recipe"):
        bullets(run.about.notes.remarks)
        download("Download the recipe", run.recipe.as_toml, "recipe.toml")
        st.code(run.recipe.as_toml(), language="toml")
    with st.container(horizontal=True):
        if "why" in run.model.screens:
            go_button("Next: the reasons", "why")
        is_searching = search_button(run)
        report_button([run])
    if is_searching:
        with problems_shown():
            start_search(run)
            st.switch_page("pages/runs.py")
