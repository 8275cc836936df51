from core.talk.slides import slide_of
from core.talk.sources import Sources
from core.workspace.pins import list_pins
from tests.helpers import finished_run, graph_recipe
from tests.pages.screen import click, dataset_for, in_url, labelled, lead, pick


def test_undo_goes_back_one_drawing_at_a_time(folder, visit):
    app = visit("explore", data=dataset_for(graph_recipe(folder)).id, node="f3")
    assert labelled(app.button, "Undo").disabled
    pick(app, "Find anything", "Film 14")
    click(app, "Clear")
    assert "is empty" in lead(app)
    assert "Film 14" in lead(click(app, "Undo"))
    assert "Film 3" in lead(click(app, "Undo"))
    assert in_url(app, "nodes") is None


def test_a_second_path_replaces_the_one_that_structures_was_showing(folder, visit):
    app = visit("structures", data=dataset_for(graph_recipe(folder)).id, structure="FSF")
    app.query_params["structure"] = "FWF"
    assert labelled(app.run().text_input, "meta-path").value == "FWF"


def test_a_drawing_is_pinned_as_it_stands(folder, visit):
    app = visit("explore", run=finished_run(graph_recipe(folder)).id, node="f3")
    pick(app, "How is it connected", "Film 14")
    said = lead(app)
    click(click(app, "Pin"), "Pin it for the talk")
    (pin,) = list_pins()
    slide = slide_of(pin, Sources())
    assert slide.headline == said
    assert {"film:f3", "film:f14"} <= {node["id"] for node in slide.picture["drawing"]["nodes"]}
