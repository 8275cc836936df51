"""The map of a run's embeddings: its colours, its regions, and what a click or a loop catches."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.analysis.projection import Embedded, Projection, marked_row, nearest
from core.runs.run import Run
from core.views.figures.colourings import Colouring, colouring, columns_to_colour_by
from core.views.figures.embeddings import group_colours, placed, point_cloud
from core.views.figures.maps import clearest, named_regions, with_places
from core.views.sentences.insights import about_map, about_regions
from core.wording import counted, named
from core.workspace.presenting import is_presenting

from ..shared.components import chart, csv_button, legend
from ..shared.pickers import choose_row, option, rows_to_open
from ..shared.text import bullets, lead, plain
from .nodes import why_button
from .opened_run import array_of, identity

PRESENTED_HEIGHT = 400


def chosen_colours(run: Run, array: str, embedded: Embedded, projection: Projection) -> Colouring:
    things = embedded.things.assign(**embedded.measures)
    ways = columns_to_colour_by(things, embedded.traits, run.evaluation.task)
    if not ways:
        return pd.Series("", things.index), []
    usual = _clearest(f"{identity(run)} {array}", projection.points[:9], ways, projection)
    way, values = list(ways.items())[option("Colour by", list(ways), "colour", usual)]
    groups, order = colouring(values, embedded.classes)
    return groups.rename(way.removeprefix("Column: ")), order


def pick_dot(place: tuple[str, str], things: pd.DataFrame, key: str, event: dict[str, Any]) -> None:
    if event["kind"] == "lasso":
        st.session_state["lasso"] = place, event["rows"]
    elif event["rows"]:
        choose_row(key, things, event["rows"][0])


def note_stand_in(things: pd.DataFrame, chosen: int | None, marked: int | None) -> None:
    if chosen is not None and marked is not None and chosen != marked:
        wanted, other = map(named, things["name"].take([chosen, marked]))
        st.caption(
            plain(
                f"{wanted} is not among the dots drawn. The ring marks {other}, which is most "
                f"like it."
            )
        )


def show_map(
    run: Run,
    array: str,
    embedded: Embedded,
    projection: Projection,
    method: str,
    colours: Colouring,
    chosen: int | None,
    key: str,
    opening: DeltaGenerator,
) -> None:
    things, vectors, place = embedded.things, array_of(run, array), (identity(run), array)
    points, is_flat = (
        placed(things, colours[0], projection.points, projection.rows),
        projection.points.shape[1] == 2,
    )
    said = about_map(len(points), len(things), embedded.kind, method, projection.explained)
    coloured = f" The colours show {named(str(colours[0].name))}." if colours[1] else ""
    lead(said + coloured, opening)
    note_stand_in(things, chosen, marked := marked_row(vectors, chosen, projection.rows))
    figure = point_cloud(points, colours[1], marked)
    if is_presenting():  # a projector's screen is low, and nobody scrolls down to a legend
        figure.update_layout(height=PRESENTED_HEIGHT, showlegend=False)
        legend(group_colours(points, colours[1]))
    found = _regions(
        " ".join(place), projection.points[:9], projection.rows[-1], embedded, projection
    )
    revision = f"{place} {is_flat} {method}"
    figure.update_layout(selectionrevision=f"{revision} {st.session_state.get('cleared', 0)}")
    cloud, beside = st.columns([5, 2])
    with cloud:
        figure = with_places(figure, found, points) if is_flat else figure
        chart(figure, "embeddings", points, partial(pick_dot, place, things, key), revision)
    with beside:
        if chosen is None:
            st.subheader("Its regions")
            bullets(
                about_regions(found, embedded.kind) if is_flat else ["Regions are named in 2D."]
            )
            st.caption(
                "Click a dot to see those nearest to it, or draw a loop round some to list them."
            )
        else:
            _most_alike(things, *nearest(vectors, chosen))
            if key == "node" and "why" in run.model.screens:
                why_button(things, "map")
    where, caught = st.session_state.get("lasso", (None, []))
    if where == place and caught:
        st.subheader(plain(f"In the loop: {counted(len(caught), embedded.kind)}"))
        rows_to_open(things.take(caught), "lasso", key)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Clear the selection", on_click=_clear_selection)
            csv_button("The selection", things.take(caught), "selection")


def _most_alike(things: pd.DataFrame, rows: Any, cosines: Any) -> None:
    st.subheader("Most alike")
    about = "From -1 to 1: how alike their whole embeddings are (cosine similarity)."
    likeness = st.column_config.NumberColumn(format="%.2f", help=about)
    alike = pd.DataFrame({"alike": cosines, "name": things["name"].to_numpy()[rows]})
    st.dataframe(alike, hide_index=True, column_config={"alike": likeness})


def _clear_selection() -> None:
    st.session_state.pop("lasso", None)
    st.session_state["cleared"] = st.session_state.get("cleared", 0) + 1


@st.cache_resource(max_entries=8, show_spinner=False)
def _clearest(
    identity: str, first_points: Any, _ways: dict[str, pd.Series], _projection: Projection
) -> int:
    return clearest(_ways, _projection)


@st.cache_resource(max_entries=8, show_spinner=False)
def _regions(
    identity: str, first_points: Any, last_row: int, _embedded: Embedded, _projection: Projection
) -> pd.DataFrame:
    return named_regions(_embedded, _projection)
