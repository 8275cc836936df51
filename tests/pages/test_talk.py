import pytest

from core.screens.tour import pinned_talk, tour_of
from core.workspace.pins import list_pins
from core.workspace.presenting import SWITCH
from core.workspace.trash import empty_trash, list_trash, move_to_trash
from tests.helpers import finished_run, graph_recipe
from tests.pages.screen import click, click_key, done, in_url, labelled, lead, text_of


@pytest.fixture
def run(folder, visit):
    run = finished_run(graph_recipe(folder))
    for screen, line, view in (("why", "First", {"node": "f3"}), ("weights", "Second", {})):
        app = visit(screen, run=run.id, **view)
        labelled(app.text_input, "want to say").set_value(line)
        click(app, "Pin it for the talk")
    return run


def lines():
    return [pin.line for pin in list_pins()]


def test_pins_keep_their_view_and_can_be_ordered_reworded_and_removed(run, visit):
    first = list_pins()[0]
    assert first.view == {"run": run.id, "node": "f3"}
    assert first.headline.startswith("“Film 3” is put in")
    app = click_key(visit("talk"), f"Down-{first.id}")
    assert lines() == ["Second", "First"]
    done(app.text_input[0].set_value("Opening"))
    click_key(app, f"remove-{first.id}")
    assert lines() == ["Opening"]
    click(app, "Undo")
    assert (lines(), bool(first.parts())) == (["Opening", "First"], True)


def test_a_presentation_follows_the_pins_and_drops_a_line_once_its_view_is_left(
    run, visit, monkeypatch
):
    monkeypatch.setenv(SWITCH, "1")
    app = click(visit("start"), "Start the talk")
    assert ("Film 3" in lead(app), in_url(app, "stop")) == (True, "talk-1")
    assert text_of(app.container(key="line").markdown) == "First"
    elsewhere = visit("why", run=run.id, node="f4", stop="talk-1")
    assert not elsewhere.container(key="line").markdown
    assert "kinds of connection" in lead(click(elsewhere, "Next"))


def test_the_pins_of_a_deleted_run_wait_until_the_trash_is_emptied(run):
    move_to_trash("run", run.folder, "It")
    empty_trash([])
    assert (pinned_talk(), len(list_pins())) == ([], 2)
    empty_trash(list_trash())
    assert list_pins() == []


def test_without_pins_the_tour_tells_a_story(folder, visit, monkeypatch):
    run = finished_run(graph_recipe(folder))
    assert [pin.screen for pin in tour_of(run)] == [
        "question",
        "results",
        "why",
        "weights",
        "embeddings",
    ]
    monkeypatch.setenv(SWITCH, "1")
    assert "F1" not in lead(visit("results", run=run.id, part="score"))
    assert labelled(visit("embeddings", run=run.id).selectbox, "Method").options == ["PCA"]
