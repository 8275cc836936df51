import pandas as pd
import streamlit as st

from core.analysis.projection import nearest, principal_components
from core.figures.embeddings import colourings, point_cloud
from core.graphs.problem import GraphProblem
from core.wording import counted
from pages.widgets.components import chart
from pages.widgets.runs import pick, problem_of, trained_run
from pages.widgets.text import lead, plain

st.title("Embeddings")
run = trained_run()
problem, embeddings = problem_of(run), run.embeddings()
if is_graph := isinstance(problem, GraphProblem):
    things, kind = run.tables("results")["predictions"], problem.target
    ways = colourings(things, problem.labels.classes)
else:
    things, kind = problem.histories.items.assign(events=problem.histories.popularity), "item"
    ways = colourings(things, [])

opening = st.container()
search, colouring, depth = st.columns([3, 2, 1], vertical_alignment="bottom")
with search:
    chosen = pick(f"Find one {plain(kind)}", things, usual=None, follows=is_graph)
groups, order = ways[colouring.selectbox("Colour by", list(ways))]
axes = "xyz" if depth.toggle("3D") else "xy"

projection = principal_components(embeddings, len(axes))
points = pd.DataFrame(projection.points, projection.rows, list(axes))
points = things[["id", "name"]].assign(group=groups).join(points, how="inner")
sampled = f", a random sample of {len(things):,}" if len(points) < len(things) else ""
with opening:
    lead(
        f"The dots are {counted(len(points), kind)}{sampled}, placed so that those the model finds "
        f"alike lie close. This view (PCA) keeps {projection.explained:.0%} of their differences."
    )

cloud, beside = st.columns([5, 2])
with cloud:
    chart(point_cloud(points, order, chosen), "embeddings", points)
with beside:
    st.subheader("Most alike")
    if chosen is None:
        st.caption(plain(f"Find one {kind} above to see those nearest to it."))
    else:
        rows, cosines = nearest(embeddings, chosen)
        likeness = st.column_config.NumberColumn(format="%.2f", help="Cosine, in all dimensions.")
        alike = things.iloc[rows][["name"]].assign(alike=cosines)
        st.dataframe(alike, hide_index=True, column_config={"alike": likeness})
