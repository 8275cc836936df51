import pandas as pd
import streamlit as st

from core.figures.results import grouped_bars, structure_bars, structure_table
from core.figures.training import structure_curves
from core.graphs.haegnn.problem import GraphProblem
from core.graphs.structures.description import in_words
from core.graphs.structures.parsing import parse_structure
from core.narration.insights import about_switching_off
from core.narration.sentences import about_small_weights, about_structures
from pages.widgets.inspect.opened_run import problem_of, tables_of, trained_run
from pages.widgets.shared.components import chart, csv_button
from pages.widgets.shared.pickers import option, rows_to_open, switch
from pages.widgets.shared.text import lead, plain
from pages.widgets.structures.structure_views import VOTE, drawn

MEANINGS = {
    "weight": ("Weight", ".1%", "The number that the model learned. Alone it misleads."),
    "share": ("Share", ".0%", "How much of what a node receives comes this way: volume, not use."),
    "validation_drop": (
        "Score lost",
        ".3f",
        "Measured by taking the structure out of the trained model. Only this says what matters, "
        "and two structures with the same news both lose little.",
    ),
    "vote": ("Vote", ".2f", VOTE),
}

st.title("Weights")
run = trained_run("weights")
problem: GraphProblem = problem_of(run)
tables = tables_of(run)
structures, texts = structure_table(run.evaluation), problem.settings.structures
lead(about_structures(structures, problem.target))
chart(structure_bars(structures), "weights", structures)
if "scl" not in problem.settings.layers:
    st.info("Only an SCL uses the weights. This model has none, so they stayed as they began.")
elif warning := about_small_weights(structures):
    st.info(plain(warning))

several = ["By class", "Switch one off"] if len(texts) > 1 else []
view = switch("View", ["Each structure", "Over the epochs", *several], "view")
if view == "Each structure":
    for place, row in enumerate(structures.to_dict("records")):
        structure = parse_structure(row["structure"], problem.network, problem.target)
        with st.container(border=True):
            sentence = in_words(structure, problem.network)
            st.markdown(f"**{plain(row['structure'])}**: {plain(sentence)}.")
            left, right = st.columns(2, vertical_alignment="center")
            with left:
                drawn(structure, problem.network, f"structure-{place}")
            with right.container(horizontal=True, gap="medium"):
                for key, (label, form, meaning) in MEANINGS.items():
                    if pd.notna(row[key]):
                        st.metric(label, format(row[key], form), help=meaning, width="content")
elif view == "Over the epochs":
    epochs = run.progress().table()
    for column in ("weights", "shares"):
        numbers = pd.DataFrame(epochs[column].tolist(), epochs["epoch"], texts).reset_index()
        chart(structure_curves(epochs, texts, column), f"{column}-by-epoch", numbers)
elif view == "By class":
    by_class = tables["by_class"]
    for key in ("share", "validation_drop"):
        table = by_class.pivot_table(key, "class", "structure", sort=False).head(30)
        if len(table):
            chart(grouped_bars(table, *MEANINGS[key][:2]), f"{key}-by-class")
    csv_button("The numbers", by_class, "by-class")
else:
    place = option("Structure to switch off", texts, "off", width=300)
    predictions, without = tables["predictions"], tables["without"].query("structure == @place")
    both = predictions.assign(**{"without it": without["prediction"].array})
    changed = both[both["prediction"] != both["without it"]].drop(
        columns="confidence", errors="ignore"
    )
    st.markdown(plain(about_switching_off(texts[place], changed, len(both), problem.task)))
    rows_to_open(changed, "changed")
    csv_button("Those that change", changed, "changed")
