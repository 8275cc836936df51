import pandas as pd
import streamlit as st

from core.analysis.results import GraphResults
from core.models.haegnn.problem import GraphProblem
from core.models.registry import PATHS
from core.views.figures.results import grouped_bars, structure_bars, structure_table, vote_bars
from core.views.figures.training import structure_curves
from core.views.sentences.glossary import TERMS
from core.views.sentences.insights import about_switching_off
from core.views.sentences.structures import (
    TAKING_OUT,
    about_grounds,
    about_small_weights,
    about_verdicts,
    meanings,
)
from pages.widgets.inspect import link_views
from pages.widgets.inspect.necessity import necessity
from pages.widgets.inspect.nodes import why_button
from pages.widgets.inspect.opened_run import explainer_of, problem_of, tables_of, trained_run
from pages.widgets.shared.components import chart, csv_button
from pages.widgets.shared.pickers import option, rows_to_open, switch
from pages.widgets.shared.text import bullets, lead, plain
from pages.widgets.structures.structure_views import VOTE, drawn, verdict_badge

MEANINGS = {
    "weight": (
        "Weight",
        ".1%",
        "The weight that the model learned for this structure. By itself it can mislead, since a "
        "structure with many links carries more at the same weight.",
    ),
    "share": (
        "Share",
        ".1%",
        "How much of what a node receives from its neighbours comes through this structure. A "
        "large share need not be a useful one.",
    ),
    "vote": ("Vote", ".2f", VOTE),
    "vote_by_chance": (
        "By chance",
        ".2f",
        "What the same votes would score if they were given to random nodes.",
    ),
    "shuffle_drop": (
        "Lost if shuffled",
        "z.3f",
        "How far the model's validation score falls when this structure's links are shuffled.",
    ),
}

st.title("Weights")
run = trained_run("weights")
if run.model is PATHS:
    link_views.weights(run)
    st.stop()
problem: GraphProblem = problem_of(run)
results, tables, texts = run.evaluation, tables_of(run), problem.settings.structures
assert isinstance(results, GraphResults)
with st.spinner("Judging the structures"):
    judged = results.structures if results.has_verdicts else explainer_of(run).structures
structures, has_labels = structure_table(judged), problem.task == "classification"
lead(about_verdicts(judged, problem.target))

several = ["By class", "Switch one off"] if len(texts) > 1 else []
view = switch("View", ["Each structure", "Learned weights", *several], "view")
if view == "Each structure":
    if has_labels:
        chart(vote_bars(structures), "votes", structures)
        st.caption(
            f"{VOTE} A structure helps if its bar reaches well beyond the orange mark. That mark "
            "is lower for a structure that connects few nodes, since the others get no vote."
        )
    for place, one in enumerate(judged):
        with st.container(border=True):
            badge = verdict_badge(one.verdict)
            st.markdown(f"{badge} **{plain(one.structure)}**: {plain(one.sentence)}.")
            st.markdown(plain(about_grounds(one, problem.target)))
            left, right = st.columns(2, vertical_alignment="center")
            with left:
                drawn(problem.structures[place], problem.network, f"structure-{place}")
            with right.container(horizontal=True, gap="medium"):
                for key, (label, form, meaning) in MEANINGS.items():
                    if (value := getattr(one, key)) is not None:
                        st.metric(label, format(value, form), help=meaning, width="content")
    if has_labels and len(texts) > 1:
        necessity(run, len(texts))
elif view == "Learned weights":
    chart(structure_bars(structures), "weights", structures)
    if "scl" not in problem.settings.layers:
        st.info(
            f"{TERMS['SCL']} Only such a layer uses the weights. This model has none, so they "
            f"stayed as they began."
        )
    elif warning := about_small_weights(judged):
        st.info(plain(warning))
    epochs = run.progress().table()
    for column in ("weights", "shares"):
        numbers = pd.DataFrame(epochs[column].tolist(), epochs["epoch"], texts).reset_index()
        chart(structure_curves(epochs, texts, column), f"{column}-by-epoch", numbers)
elif view == "By class":
    by_class = tables["by_class"]
    panels = {"share": ("Share", ".0%"), "validation_drop": ("Score lost when taken out", ".3f")}
    for key, panel in panels.items():
        table = by_class.pivot_table(key, "class", "structure", sort=False).head(30)
        if len(table):
            chart(grouped_bars(table, *panel), f"{key}-by-class")
    st.caption(TAKING_OUT)
    csv_button("The numbers", by_class, "by-class")
else:
    place = option("Structure to switch off", texts, "off", width=300)
    predictions, without = tables["predictions"], tables["without"].query("structure == @place")
    both = predictions.assign(**{"without it": without["prediction"].array})
    changed = both[both["prediction"] != both["without it"]].drop(
        columns=["confidence", "evidence"], errors="ignore"
    )
    st.markdown(plain(about_switching_off(texts[place], changed, len(both), problem.task)))
    st.caption(TAKING_OUT)
    rows_to_open(changed, "changed")
    why_button(changed, "changed")
    csv_button("Those that change", changed, "changed")
if view != "Each structure":
    bullets(meanings(problem.sentences))
