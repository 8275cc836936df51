import streamlit as st

from core.figures.results import confusion_matrix, score_bars, score_table
from core.figures.sentences import about_training, verdict
from core.figures.terms import METRICS
from pages.widgets.components import chart, csv_button
from pages.widgets.runs import trained_run
from pages.widgets.text import bullets, go_button, lead, plain, warnings

SHOWN_ROWS = 1000

st.title("Results")
run = trained_run()
results, tables = run.results, run.tables("results")
lead(verdict(results))
warnings(run.about["warnings"])

scores = score_table(results)
chart(score_bars(scores, results["metric"]), "scores")
columns = {
    key: st.column_config.NumberColumn(name, help=meaning, format="%.3f")
    for key, (name, meaning) in METRICS.items()
}
shown = scores.drop(columns=["low", "high"])
st.dataframe(shown, hide_index=True, column_config={"method": "Method", **columns}, placeholder="")
with st.container(horizontal=True, vertical_alignment="center"):
    st.caption(plain(about_training(results)), width="stretch")
    csv_button("The scores", scores, "scores")

if "confusion" in tables:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("What is mistaken for what")
        chart(confusion_matrix(tables["confusion"]), "confusion")
    with right:
        st.subheader("Each class")
        meanings = {
            "precision": "Of those given this class, the share that have it.",
            "recall": "Of those that have this class, the share found.",
            "f1": "Precision and recall in one number.",
        }
        formats = {
            k: st.column_config.NumberColumn(help=m, format="%.2f") for k, m in meanings.items()
        }
        st.dataframe(tables["classes"], hide_index=True, column_config=formats)

predictions = tables["predictions"]
is_graph = run.about["model"] == "haegnn"
st.subheader("Predictions" if is_graph else "Where each user's true next item was ranked")
st.dataframe(predictions.head(SHOWN_ROWS), hide_index=True, height=250)
csv_button(f"All {len(predictions):,} rows", predictions, "predictions")

with st.expander("What was dropped or assumed, and the recipe"):
    bullets(run.about["remarks"])
    recipe = run.recipe.as_toml()
    st.download_button("Download the recipe", recipe, "recipe.toml", on_click="ignore")
    st.code(recipe, language="toml")
go_button("Next: see the attention", "attention")
