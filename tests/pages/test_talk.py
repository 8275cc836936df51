import pytest

from core.preparation import prepare
from core.studies.study import plan_study
from core.workspace.pins import list_pins
from core.workspace.presenting import SWITCH
from tests.helpers import finished_run, graph_recipe, sequence_recipe
from tests.pages.screen import (
    click,
    dataset_for,
    done,
    in_url,
    labelled,
    lead,
    on_the_talk,
    pin,
    slides,
    talk_in,
    text_of,
)
from tests.studies.carrying import carried_out


@pytest.fixture
def run(folder):
    return finished_run(graph_recipe(folder))


def lines():
    return [one.line for one in list_pins()]


def test_a_picture_is_pinned_twice_and_the_slides_are_ordered_reworded_and_removed(run, visit):
    why = visit("why", run=run.id, node="f3")
    pin(pin(why, "First"), "Second")
    first, second = list_pins()
    assert first.view == second.view == {"run": run.id, "node": "f3"}
    app = on_the_talk(visit("talk"), "order", ids=[second.id, first.id])
    assert [slide["line"] for slide in slides(app)] == ["Second", "First"]
    assert slides(app)[0]["headline"] == lead(why)

    on_the_talk(app, "edit", id=second.id)
    labelled(app.text_input, "Headline").set_value("Look")
    labelled(app.text_area, "Your line").set_value("Opening")
    assert slides(click(app, "Save"))[0]["headline"] == "Look"
    on_the_talk(app, "remove", id=first.id)
    assert lines() == ["Opening"]
    click(app, "Undo")
    assert lines() == ["Opening", "First"]

    labelled(click(app, "Title slide").text_input, "Headline").set_value("Our films")
    assert [slide["kind"] for slide in slides(click(app, "Save"))][:2] == ["title", "picture"]


def test_data_and_structures_are_pinned_without_a_run_and_are_presented(folder, visit, monkeypatch):
    dataset = dataset_for(graph_recipe(folder))
    pin(visit("data"), "The tables", "network-tables")
    pin(visit("structures", structure="FSF"), "One way")
    assert [one.view["data"] for one in list_pins()] == [dataset.id] * 2

    app = on_the_talk(visit("talk"), "live", id=list_pins()[1].id, stop="talk-2")
    assert "Two films that share a studio" in text_of(app.markdown)
    monkeypatch.setenv(SWITCH, "1")
    shown = slides(click(visit("start"), "Start the talk"))
    assert [(one["picture"]["type"], one["canGoLive"]) for one in shown] == [("network", False)] * 2


@pytest.mark.parametrize("recipe", [graph_recipe, sequence_recipe])
def test_predicts_table_is_pinned_with_its_filters(recipe, folder, visit):
    run = finished_run(recipe(folder))
    found = "f3" if recipe is graph_recipe else "user:u3"
    app = visit("predict", run=run.id, count="3", found=found)
    table = app.dataframe[0].value
    assert len(table) == (1 if recipe is graph_recipe else 3)
    pin(app, "For one", "table-answers")
    (slide,) = slides(visit("talk"))
    picture = slide["picture"]
    column, label = ("name", "name") if recipe is graph_recipe else ("item", "Item")
    names = [row[picture["head"].index(label)] for row in picture["rows"]]
    assert (names, slide["line"]) == (table[column].tolist(), "For one")


def test_a_slide_is_tried_live_and_the_talk_goes_on_from_there(run, visit):
    app = visit("talk", run=run.id)
    why = slides(app)[5]
    on_the_talk(app, "live", id=why["id"], stop="run-6")
    assert lead(app) == why["headline"]
    app = click(visit("why", run=run.id, stop="run-6"), "Back to the talk")
    assert (in_url(app, "stop"), slides(app)[5]) == ("run-6", why)
    assert in_url(on_the_talk(app, "close"), "stop") is None


def test_the_automatic_talk_is_copied_to_be_edited(run, visit):
    app = visit("talk", run=run.id)
    automatic = [slide | {"id": None} for slide in slides(app)]
    click(app, "Copy into my talk")
    assert lead(app).startswith(f"Your talk has {len(automatic)} slides")
    assert [slide | {"id": None} for slide in slides(app)] == automatic
    click(app, "Undo")
    assert list_pins() == []


def test_a_presentation_opens_on_talks_and_not_on_a_studys_runs(folder, visit, monkeypatch):
    study = carried_out(plan_study(prepare(graph_recipe(folder)), ["dim=8,16"], 1))
    pin(visit("runs", view="Studies"), "Size hardly matters", "chart-study")
    assert list_pins()[0].view["study"] == study.id
    monkeypatch.setenv(SWITCH, "1")
    app = visit("start")
    own, _ = [heading.value for heading in app.subheader]
    assert own == "The prepared talk"
    assert "#" not in text_of([*app.subheader, *app.markdown, *app.caption])
    (slide,) = slides(click(app, "Start the talk"))
    assert "validates best" in slide["headline"]


def test_the_addresses_of_an_earlier_presentation_open(run, visit, monkeypatch):
    monkeypatch.setenv(SWITCH, "1")
    app = visit("question", run=run.id, stop="run-1")
    assert in_url(app, "stop") == "run-3"
    assert "can a model tell" in slides(app)[2]["headline"]
    results = visit("results", run=run.id, part="score", stop="run-2")
    assert "times in 100" in lead(results)
    assert not [one for one in results.button if one.label == "Pin"]
    assert talk_in(done(labelled(results.button, "Back to the talk").click()))
    assert labelled(visit("embeddings", run=run.id).selectbox, "Method").options == ["PCA"]
