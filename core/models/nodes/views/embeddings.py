"""The maps of a model's nodes."""

from dataclasses import replace
from functools import partial

from ....analysis.projection import Projection, principal_components
from ....views.address import Address
from ....views.blocks import View, caption
from ....views.controls import Choice, buttons
from ....views.dots import Dots, Picture
from ....views.figures.embeddings import clouds_side_by_side
from ....views.maps import OVER_THE_EPOCHS, epochs_view, map_view
from ....views.sentences.glossary import TERMS
from ....views.sentences.maps import about_dots
from ..entry import Run

LAYER_POINTS = 2000


def embeddings_view(run: Run, address: Address) -> View:
    tabs = buttons(address, "view", "View", ["Map", "Layer by layer", OVER_THE_EPOCHS])
    dots = Dots(run, address, lambda: run.problem.embedded(run.tables))
    if tabs.value == "Map":
        return map_view(dots, tabs)
    return epochs_view(dots, tabs) if tabs.value == OVER_THE_EPOCHS else _layers(run, dots, tabs)


def _layers(run: Run, dots: Dots, tabs: Choice) -> View:
    layers = run.problem.settings.layer_names
    things = dots.embedded.things
    arrays = {"Input features": "features"}
    for place, layer in enumerate(layers):
        is_last = place == len(layers) - 1
        arrays[f"After layer {place + 1} ({layer})"] = dots.array if is_last else f"layer-{place}"
    sources = [run.array(name) for name in arrays.values()]

    def project() -> list[Projection]:
        return [principal_components(vectors, 2, LAYER_POINTS) for vectors in sources]

    picture = Picture(dots, "layers", dots.remembered("layers", project), sources)
    drawn = about_dots(min(len(things), LAYER_POINTS), len(things), dots.embedded.kind)
    chart = picture.chart("layers", partial(clouds_side_by_side, titles=list(arrays)))
    numbers = partial(picture.stacked_table, "stage", list(arrays))
    return View(
        f"{drawn}, before the model and after each of its layers.",
        tabs,
        notes=[caption(" ".join(TERMS[kind] for kind in dict.fromkeys(layers)))],
        controls=picture.controls,
        picture=replace(chart, numbers=numbers, on_click=dots.on_click),
    )
