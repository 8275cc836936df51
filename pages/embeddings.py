from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.analysis.projection import Embedded, nearest, principal_components
from core.figures.colourings import colouring, columns_to_colour_by
from core.figures.embeddings import animation, clouds_side_by_side, placed, point_cloud
from core.models import HISTORIES
from core.narration.insights import about_dots
from core.sequences.data.profile import user_table
from core.wording import counted
from pages.widgets.inspect.nodes import why_button
from pages.widgets.inspect.opened_run import array_of, identity, problem_of, tables_of, trained_run
from pages.widgets.inspect.projection import METHODS, projected
from pages.widgets.shared.components import chart, csv_button
from pages.widgets.shared.pickers import choose_row, option, pick, rows_to_open, switch
from pages.widgets.shared.text import lead, plain

LAYER_POINTS = 2000

st.title("Embeddings")
run = trained_run("embeddings")
problem, array = problem_of(run), "embeddings"
embedded: Embedded = problem.embedded(tables_of(run))
if run.model.data is HISTORIES:
    view = switch("View", ["Items", "Users", "Over the epochs"], "view")
else:
    view = switch("View", ["Map", "Layer by layer", "Over the epochs"], "view")
if view == "Users":
    embedded, array = Embedded("user", user_table(problem.data), "events"), "users"
things, kind, classes = embedded.things.assign(**embedded.measures), embedded.kind, embedded.classes
key = "item" if run.model.data is HISTORIES and view != "Users" else "node"

opening, (finding, colours, how, depth) = (
    st.container(),
    st.columns([8, 5, 4, 3], vertical_alignment="bottom"),
)
ways, vectors = columns_to_colour_by(things, embedded.traits, problem.task), array_of(run, array)
with finding:
    chosen = pick(f"Find one {plain(kind)}", things, key, usual=None)
with colours:
    groups, order = colouring(
        list(ways.values())[option("Colour by", list(ways), "colour")], classes
    )


place_on_map = partial(placed, things, groups)
dots = partial(about_dots, total=len(things), kind=kind)


def picked(event: dict[str, Any]) -> None:
    if event["kind"] == "lasso":
        st.session_state["lasso"] = identity(run), array, event["rows"]
    elif event["rows"]:
        choose_row(key, things, event["rows"][0])


def clear_selection() -> None:
    st.session_state.pop("lasso", None)
    st.session_state["cleared"] = st.session_state.get("cleared", 0) + 1


if view == "Over the epochs":
    rows, epochs = array_of(run, "frame_rows"), array_of(run, "frame_epochs").tolist()
    frames = {
        e: place_on_map(points, rows)
        for e, points in zip(epochs, array_of(run, "frames"), strict=True)
    }
    lead(
        f"{dots(len(rows))}, as training moved them up to epoch {epochs[-1]}. Press Play.", opening
    )
    chart(animation(frames, order), "animation", pd.concat(frames, names=["epoch"]).reset_index(0))
    st.stop()
if view == "Layer by layer":
    stages = {"Input features": "features"}
    for place, layer in enumerate(problem.settings.layers, start=1):
        is_last = place == len(problem.settings.layers)
        stages[f"After layer {place} ({layer.upper()})"] = (
            array if is_last else f"layer-{place - 1}"
        )
    flat = {
        t: principal_components(array_of(run, name), 2, LAYER_POINTS) for t, name in stages.items()
    }
    clouds = {title: place_on_map(one.points, one.rows) for title, one in flat.items()}
    lead(f"{dots(min(len(things), LAYER_POINTS))}, before the model and after each layer.", opening)
    numbers = pd.concat(clouds, names=["stage"]).reset_index(0)
    chart(clouds_side_by_side(clouds, order), "layers", numbers, picked)
    st.stop()

with how:
    method = list(METHODS)[
        option("Method", list(METHODS), "method", help="Ways to flatten the picture.")
    ]
with depth:
    dimensions = 2 + option("Depth", ["2D", "3D"], "depth")
projection = projected(vectors, method, dimensions, chosen)
points = place_on_map(projection.points, projection.rows)
kept = f"In {method}, only what lies close is meaningful, not the distance between clusters."
if projection.explained is not None:
    kept = f"This view (PCA) keeps {projection.explained:.0%} of their differences."
lead(f"{dots(len(points))}, placed so that those the model finds alike lie close. {kept}", opening)

cloud, beside = st.columns([5, 2])
with cloud:
    revision = f"{identity(run)} {array} {dimensions} {projection.explained is None and method}"
    figure = point_cloud(points, order, chosen)
    figure.update_layout(selectionrevision=f"{revision} {st.session_state.get('cleared', 0)}")
    chart(figure, "embeddings", points, picked, revision)
with beside:
    st.subheader("Most alike")
    if chosen is None:
        st.caption(
            "Click a dot to see those nearest to it, or draw a loop round some to list them."
        )
    else:
        rows, cosines = nearest(vectors, chosen)
        likeness = st.column_config.NumberColumn(format="%.2f", help="Cosine, in all dimensions.")
        alike = things.take(rows)[["name"]].assign(alike=cosines)
        st.dataframe(alike, hide_index=True, column_config={"alike": likeness})
        if key == "node" and "why" in run.model.screens:
            why_button(things, "map")
*where, caught = st.session_state.get("lasso", ("", "", []))
if where == [identity(run), array] and caught:
    st.subheader(plain(f"In the loop: {counted(len(caught), kind)}"))
    rows_to_open(things.take(caught), "lasso", key)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Clear the selection", on_click=clear_selection)
        csv_button("The selection", things.take(caught), "selection")
