import pandas as pd
import streamlit as st

from core.figures.results import structure_bars
from core.figures.sentences import about_structures
from core.figures.training import structure_curves
from core.graphs.description import in_words
from core.graphs.parsing import parse_structure
from core.graphs.problem import GraphProblem
from pages.widgets.components import chart
from pages.widgets.runs import problem_of, trained_run
from pages.widgets.text import dead_end, lead, plain

HOW_TO_READ = """
- **Weight** is the number that the model learned. Alone it misleads: a structure with thousands of
  neighbours says a lot even at a small weight.
- **Share** is how much of what a node receives from others comes this way. It is volume, not use.
- **Score lost** is measured by taking the structure out of the trained model. Only this says what
  matters, and two structures with the same news both lose little.
"""

st.title("Weights")
run = trained_run()
problem = problem_of(run)
if not isinstance(problem, GraphProblem):
    dead_end("Only a model of a network has structure weights.", "See the attention", "attention")
structures = pd.DataFrame(run.results["structures"])
lead(about_structures(structures, problem.target))
chart(structure_bars(structures), "weights", structures)

left, right = st.columns(2, gap="large")
with left:
    st.subheader("The structures")
    for text, vote in structures[["structure", "vote"]].to_numpy():
        said = in_words(parse_structure(text, problem.network, problem.target), problem.network)
        alone = f" A plain vote of these neighbours scores {vote:.2f}." if pd.notna(vote) else ""
        st.markdown(f"**{plain(text)}**: {plain(said)}.{alone}")
with right:
    st.subheader("How to read the bars")
    st.markdown(HOW_TO_READ)
    if "scl" not in problem.settings.layers:
        st.info("Only an SCL uses the weights. This model has none, so they stayed as they began.")

if epochs := run.progress().epochs:
    curves = structure_curves(pd.DataFrame(epochs), problem.settings.structures, "weights")
    chart(curves, "weight-curves")
