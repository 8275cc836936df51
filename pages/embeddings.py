from functools import partial

import pandas as pd
import streamlit as st

from core.analysis.projection import Embedded, marked_row, principal_components
from core.data.histories.profile import user_table
from core.models.registry import HISTORIES
from core.views.figures.embeddings import animation, clouds_side_by_side, placed
from core.views.sentences.glossary import TERMS
from core.views.sentences.insights import about_dots
from pages.widgets.inspect.embedding_map import chosen_colours, note_stand_in, pick_dot, show_map
from pages.widgets.inspect.opened_run import array_of, identity, problem_of, tables_of, trained_run
from pages.widgets.inspect.projection import projected
from pages.widgets.shared.components import chart
from pages.widgets.shared.pickers import option, pick, switch
from pages.widgets.shared.text import lead, plain

LAYER_POINTS = 2000

st.title("Embeddings", help=TERMS["Embedding"])
run = trained_run("embeddings")
problem, array = problem_of(run), "embeddings"
embedded: Embedded = problem.embedded(tables_of(run))
if run.model.data is HISTORIES:
    view = switch("View", ["Items", "Users", "Over the epochs"], "view")
else:
    view = switch("View", ["Map", "Layer by layer", "Over the epochs"], "view")
if view == "Users":
    users = user_table(problem.data)
    embedded, array = (
        Embedded("user", users, "events", prominence=users["events"].to_numpy()),
        "users",
    )
things, kind, vectors = embedded.things, embedded.kind, array_of(run, array)
key = "item" if run.model.data is HISTORIES and view != "Users" else "node"

opening, controls = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
with controls.container(width=340):
    chosen = pick(f"Find one {plain(kind)}", things, key, usual=None)
colours = controls.container(width=240)
dots = partial(about_dots, total=len(things), kind=kind)

if view not in ("Over the epochs", "Layer by layer"):
    with controls:
        dimensions = 2 + option("Depth", ["2D", "3D"], "depth", width=100)
        projection, method = projected(vectors, dimensions, chosen)
    with colours:
        coloured = chosen_colours(run, array, embedded, projection)
    show_map(run, array, embedded, projection, method, coloured, chosen, key, opening)
    st.stop()

with colours:
    groups, order = chosen_colours(run, array, embedded, principal_components(vectors))
place_on_map = partial(placed, things, groups)
if view == "Over the epochs":
    rows, epochs = array_of(run, "frame_rows"), array_of(run, "frame_epochs").tolist()
    frames = {
        epoch: place_on_map(points, rows)
        for epoch, points in zip(epochs, array_of(run, "frames"), strict=True)
    }
    lead(
        f"{dots(len(rows))}. Press Play to see how training moved them, up to epoch {epochs[-1]}.",
        opening,
    )
    note_stand_in(things, chosen, marked := marked_row(vectors, chosen, rows))
    numbers = pd.concat(frames, names=["epoch"]).reset_index(0)
    chart(animation(frames, order, marked), "animation", numbers)
else:
    stages = {"Input features": "features"}
    for place, layer in enumerate(problem.settings.layers, start=1):
        is_last = place == len(problem.settings.layers)
        stages[f"After layer {place} ({layer.upper()})"] = (
            array if is_last else f"layer-{place - 1}"
        )
    flat = {
        title: principal_components(array_of(run, name), 2, LAYER_POINTS, chosen)
        for title, name in stages.items()
    }
    clouds = {title: place_on_map(one.points, one.rows) for title, one in flat.items()}
    drawn = dots(min(len(things), LAYER_POINTS))
    lead(f"{drawn}, before the model and after each of its layers.", opening)
    st.caption(" ".join(TERMS[kind.upper()] for kind in dict.fromkeys(problem.settings.layers)))
    numbers = pd.concat(clouds, names=["stage"]).reset_index(0)
    picked = partial(pick_dot, (identity(run), array), things, key)
    chart(clouds_side_by_side(clouds, order, chosen), "layers", numbers, picked)
