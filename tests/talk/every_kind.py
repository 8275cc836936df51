"""A talk with every kind of slide."""

from core.preparation import prepare
from core.recipes.recipe import with_overrides
from core.studies.study import plan_study
from core.workspace.pins import Pin
from tests.helpers import finished_run, graph_recipe, habits, sequence_recipe
from tests.pages.screen import dataset_for
from tests.studies.carrying import carried_out

LINE = "This is what the speaker has to say about it, which takes more than one line on a phone."


def every_kind(folder):
    """By name, a pin and the type of its picture."""
    recipe = graph_recipe(folder)
    run = {"run": finished_run(recipe).id}
    other = finished_run(with_overrides(recipe, ["dim=8"]))
    shop = finished_run(sequence_recipe(folder, habits(60, 80), "repeats=exclude", "max_length=8"))
    data = {"data": dataset_for(recipe).id}
    structure = data | {"structure": "FSF"}
    study = {"study": carried_out(plan_study(prepare(recipe), ["dim=8,16"], 1)).id}
    compared = {"compared": f"{run['run']} {other.id}"}
    kinds = {
        "title": ("lists", "title", {}, {"headline": "Films and studios", "text": "A subtitle"}),
        "text": ("lists", "text", {}, {"headline": "Findings", "text": f"{LINE}\n" * 6}),
        "schema": ("network", "data", data, {}),
        "classes": ("chart", "data", data, {"picture": "chart-classes"}),
        "structure": ("network", "structures", structure, {}),
        "counting": ("steps", "structures", structure, {"picture": "steps-counting"}),
        "runs": ("table", "runs", compared, {}),
        "curves": ("chart", "runs", compared, {"picture": "chart-overlaid"}),
        "study": ("chart", "runs", study, {}),
        "scores": ("table", "results", run, {"picture": "table-scores"}),
        "confusion": ("chart", "results", run, {"picture": "chart-confusion"}),
        "reasons": ("chart", "why", run, {}),
        "story": ("steps", "how_it_works", run, {}),
        "map": ("chart", "embeddings", run | {"method": "PCA"}, {}),
        "playground": ("lists", "playground", {"run": shop.id}, {}),
    }
    return {
        name: (Pin(screen=screen, view=view, line=LINE, **more), shown)
        for name, (shown, screen, view, more) in kinds.items()
    }
