"""The maps of HAEGNN's nodes."""

import pandas as pd

from ....analysis.projection import principal_components
from ....views.address import Address
from ....views.blocks import Chart, View, caption
from ....views.controls import Choice, buttons
from ....views.figures.embeddings import clouds_side_by_side, placed
from ....views.maps import OVER_THE_EPOCHS, Dots, epochs_view, map_view
from ....views.sentences.glossary import TERMS
from ....views.sentences.maps import about_dots
from ..entry import Run

LAYER_POINTS = 2000


def embeddings_view(run: Run, address: Address) -> View:
    tabs = buttons(address, "view", "View", ["Map", "Layer by layer", OVER_THE_EPOCHS])
    dots = Dots(run, address, run.problem.embedded(run.tables))
    if tabs.value == "Map":
        return map_view(dots, tabs)
    return epochs_view(dots, tabs) if tabs.value == OVER_THE_EPOCHS else _layers(run, dots, tabs)


def _layers(run: Run, dots: Dots, tabs: Choice) -> View:
    layers = run.problem.settings.layers
    things = dots.embedded.things
    colour_choice, (groups, order) = dots.colours(principal_components(dots.vectors), "PCA")
    arrays = {"Input features": "features"}
    for place, layer in enumerate(layers):
        is_last = place == len(layers) - 1
        arrays[f"After layer {place + 1} ({layer.upper()})"] = (
            dots.array if is_last else f"layer-{place}"
        )
    clouds = {}
    for title, name in arrays.items():
        flat = principal_components(run.array(name), 2, LAYER_POINTS, dots.finder.row)
        clouds[title] = placed(things, groups, flat.points, flat.rows)
    drawn = about_dots(min(len(things), LAYER_POINTS), len(things), dots.embedded.kind)
    figure = clouds_side_by_side(clouds, order, dots.finder.row)
    numbers = pd.concat(clouds, names=["stage"]).reset_index(0)
    return View(
        f"{drawn}, before the model and after each of its layers.",
        tabs,
        notes=[caption(" ".join(TERMS[kind.upper()] for kind in dict.fromkeys(layers)))],
        controls=[dots.finder, *colour_choice],
        picture=Chart("layers", figure, numbers=numbers, on_click=dots.on_click),
    )
