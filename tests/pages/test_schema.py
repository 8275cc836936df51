"""Correcting a network's schema by pointing."""

import pytest

from core.workspace.pins import list_pins
from tests.data.networks.racing import racing_recipe
from tests.pages.screen import (
    boxes,
    choose,
    click,
    click_box,
    click_key,
    click_link,
    dataset_for,
    give,
    lead,
    links,
    notice,
    pin,
    slides,
    text_of,
)
from tests.pages.test_data import draft


@pytest.fixture
def racing(folder):
    return lambda **tables: dataset_for(racing_recipe(**tables).located(folder))


def results():
    return next(entry for entry in draft()["data"]["tables"] if entry["file"] == "results.csv")


def test_a_link_is_added_changed_and_removed_by_pointing(visit, racing):
    racing()
    app = click_key(click_box(visit("data"), "results"), "point-statusId")
    assert "statuses: 100%" in text_of_labels(app)
    assert "has no key" in notice(click_box(app, "stops"))
    assert links(click_box(app, "status"))["results", "statusId", "status"] == "100%"

    click(click_link(app, "results", "statusId"), "Link it to another table")
    assert results()["nodes"]["statusId"] == "status"
    click_box(app, "circuits")
    assert results()["nodes"]["statusId"] == "circuit"

    click(click_link(app, "results", "statusId"), "Remove the link")
    assert "statusId" not in results()["nodes"]
    assert ("results", "statusId", "circuits") in links(click(app, "Undo"))


def text_of_labels(app):
    return " ".join(button.label for button in app.button).replace("\\", "")


def test_an_unsure_link_is_confirmed_by_a_click(visit, racing):
    racing(results={"unsure": {"statusId": ["status"]}})
    app = visit("data")
    assert links(app)["results", "statusId", "status"] == "100%?"
    assert "hold the ids of statuses" in text_of(app.warning)
    assert links(click_link(app, "results", "statusId"))["results", "statusId", "status"] == "100%"
    assert ("unsure" in results(), "hold the ids" in text_of(app.warning)) == (False, False)


def test_a_stale_tab_changes_no_role_and_leaves_no_table_out(visit, racing):
    racing()
    stale = click_box(visit("data"), "results")
    other = click_box(visit("data"), "races")
    app = click(click_box(visit("data"), "circuits"), "Leave out")
    before = draft()
    assert "another tab" in notice(give(stale, "grid", "feature"))
    assert "have changed" in notice(click(other, "Leave out"))
    assert draft() == before
    assert boxes(app)["circuits"] == ["2"]  # the races still name them


def test_a_table_that_names_others_is_left_out_without_a_warning(visit, racing):
    naming = {"name": ["driverId.surname", "raceId.year"], "label": "statusId"}
    racing(results=naming | {"label_type": "status"})
    app = visit("data")
    before = text_of(app.warning)
    for table in ("drivers", "status"):
        click(click_box(app, table), "Leave out")
    assert (list(app.error), text_of(app.warning)) == ([], before)
    assert results()["name"] == ["raceId.year"]
    assert "drivers.csv" not in text_of(visit("train").warning)


def test_the_schema_stays_to_mend_a_column_that_is_gone(visit, racing):
    racing(results={"features": ["laps"]})
    app = visit("data")
    assert "no column 'laps'" in text_of(app.error)
    assert not give(click_box(app, "results"), "laps", "nothing").error


def test_the_schema_is_pinned_as_it_is_shown(visit, racing):
    racing()
    app = choose(visit("data"), "What do you want to predict", "statusId\tresults")
    assert lead(app).startswith("From 6 tables, the model will predict “statusId” for 6 results")
    pin(app, "Our tables", "network-tables")
    assert len(list_pins()) == 1
    (slide,) = slides(visit("talk"))
    drawn = {node["lines"][0]: node["lines"][1:] for node in slide["picture"]["drawing"]["nodes"]}
    assert drawn == boxes(app)
