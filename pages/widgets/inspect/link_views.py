"""Why, Weights and the details of Results, for a model of paths."""

import pandas as pd
import streamlit as st

from core.analysis.results import LinkResults
from core.models.paths.explanations import PathExplainer, Reasons
from core.models.paths.problem import PathProblem
from core.models.paths.views import sentences as links
from core.models.paths.views.figures import reason_bars, weight_bars, weight_table
from core.runs.run import Run
from core.views.figures.networks import MOST_STACKED, instance_drawing
from core.views.sentences.glossary import METRICS, TERMS
from core.wording import named, plural

from ..shared.components import chart, csv_button, network, table_height
from ..shared.pickers import option, pick, rows_to_open
from ..shared.text import lead, plain
from ..structures.structure_views import drawn, verdict_badge
from .later_files import answering
from .opened_run import problem_of

SCORE = {"score": st.column_config.NumberColumn(format="%.2f")}


def pick_source(explainer: PathExplainer) -> int:
    label = plain(explainer.links.question.source.capitalize())
    return pick(label, explainer.sources, usual=explainer.telling_source) or 0


def why(run: Run) -> None:
    explainer: PathExplainer = answering(run)
    opening, kind = st.container(), explainer.links.question.target
    left, right = st.columns(2, vertical_alignment="bottom")
    with left:
        source = pick_source(explainer)
    likeliest = explainer.likeliest(source)
    with right:
        usual = int(likeliest.index[0]) if len(likeliest) else 0
        target = pick(plain(f"Link to which {kind}?"), explainer.choices, "other", usual) or 0
    if explainer.links.is_within_a_type and source == target:
        lead(f"A link joins two different {plural(kind)}. Choose another.", opening)
        return
    reasons = explainer.reasons(source, target)
    lead(links.about_pair(explainer, reasons), opening)
    chart(reason_bars(explainer, reasons), "reasons", reasons.parts)
    st.caption(links.READING_REASONS)
    _real_paths(explainer, reasons)
    if len(likeliest):
        name = named(explainer.sources["name"].iloc[source])
        st.subheader(plain(f"The likeliest new links of {name}"))
        rows_to_open(likeliest, "likeliest", "other", column_config=SCORE)
        st.caption("Tick a row to see why.")


def _real_paths(explainer: PathExplainer, reasons: Reasons) -> None:
    parts = reasons.parts.iloc[:-1].query("count > 0").sort_values("contribution", ascending=False)
    if parts.empty:
        return
    st.subheader("The real paths")
    place = int(parts.index[option("Structure", list(parts["reason"]), "followed", width=420)])
    nodes, table = explainer.paths(reasons, place)
    shown = nodes[:MOST_STACKED]
    structure = explainer.terms.structures[place]
    network(instance_drawing(structure, explainer.network, shown), "paths", None)
    share = table["weight"].sum() / parts["count"][place]
    st.caption(
        f"The picture has the strongest {len(shown)}. Those in the table make up {share:.0%} of "
        f"this structure's damped count. {TERMS['Damped count']}"
    )
    form = {"weight": st.column_config.NumberColumn(format="%.3g")}
    st.dataframe(table, hide_index=True, height=table_height(len(table), 250), column_config=form)


def weights(run: Run) -> None:
    problem: PathProblem = problem_of(run)
    results = run.evaluation
    assert isinstance(results, LinkResults)
    lead(links.about_structures(results))
    chart(weight_bars(results), "weights", weight_table(results))
    st.caption(links.READING_WEIGHTS)
    for place, one in enumerate(results.structures):
        with st.container(border=True):
            title = f"**{plain(one.structure)}**: {plain(one.sentence)}."
            st.markdown(f"{verdict_badge(one.verdict)} {title}")
            st.markdown(links.about_grounds(one))
            left, right = st.columns([3, 2], vertical_alignment="center")
            with left:
                drawn(problem.structures[place], problem.data, f"structure-{place}")
            with right.container(horizontal=True, gap="medium"):
                st.metric("Weight", f"{one.weight:z.2f}", width="content")
                about = "The share of the training links whose ends it joins."
                st.metric("Joins", f"{one.coverage:.0%}", help=about, width="content")
                about = f"{METRICS['mrr'][1]} {links.LOWER_THAN_A_TEST}"
                st.metric("Training MRR, alone", f"{one.mrr:.2f}", help=about, width="content")


def about_links(run: Run, tables: dict[str, pd.DataFrame]) -> None:
    results = run.evaluation
    assert isinstance(results, LinkResults)
    about_the_degree = links.about_the_degree(results)
    if about_the_degree:
        st.info(about_the_degree)
    st.subheader("The hidden links, and where the model ranked them")
    st.markdown(plain(f"The best single structure is {results.best_structure}."))
    tested = tables["tested"].sort_values("rank", kind="stable")
    shown = tested[["source_name", "target_name", "rank"]].head(1000)
    st.dataframe(shown, hide_index=True, column_config={"source_name": "From", "target_name": "To"})
    st.caption("A link that ties with other candidates has the middle of their ranks.")
    csv_button("All of them", tested, "tested")
