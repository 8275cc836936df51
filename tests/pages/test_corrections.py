"""Correcting the data is never a dead end, and loses no choice."""

import pytest

from core.preparation import prepare
from core.workspace.datasets import list_datasets
from tests.helpers import cycles, events_csv, graph_recipe, shop_tables, stored
from tests.pages.screen import (
    boxes,
    choose,
    click,
    click_box,
    click_key,
    dataset_for,
    done,
    labelled,
    lead,
    notice,
    open_tab,
    text_of,
    upload,
)
from tests.pages.test_data import PAPERS, draft

FILES = "Files and recipe"
RIGHT = events_csv(cycles(users=5))
CITES = "source,target,year\nPaper 1,Paper 2,2020\nPaper 2,Paper 3,2021\n"


def add_files(app, files):
    return open_tab(upload(open_tab(app, FILES), files), FILES)


@pytest.fixture
def wrong_then_right(visit):
    app = upload(visit("data"), {"wrong.csv": PAPERS})
    return add_files(app, {"empty.csv": "", "broken.zip": "PK", "right.csv": RIGHT})


def test_each_added_file_is_accounted_for_and_train_says_which_it_uses(visit, wrong_then_right):
    said = notice(wrong_then_right)
    assert "“empty.csv” was added. It cannot be read" in said
    assert "“broken.zip” was added. It cannot be read" in said
    assert "“right.csv” was added. It can be read, but is not used" in said
    assert "learns from “wrong.csv”, and not from" in text_of(visit("train").warning)


@pytest.mark.parametrize("remedy", ["-wrong.csv", "only-"])
def test_the_right_file_takes_over_with_its_model_and_title(wrong_then_right, remedy):
    app = click_key(wrong_then_right, remedy)
    assert lead(app).startswith("5 users")
    assert (draft()["model"], draft()["title"]) == ("sasrec", "right")
    assert boxes(click(app, "Undo"))["authors"] == ["5"]


def test_guess_again_reconsiders_the_model_and_the_title(wrong_then_right):
    for name in ("empty.csv", "broken.zip"):
        click_key(open_tab(wrong_then_right, FILES), f"-{name}")
    app = click(open_tab(wrong_then_right, FILES), "Guess again")
    assert (draft()["model"], draft()["title"]) == ("sasrec", "right")
    assert "learns from “right.csv”" in notice(app)


def test_removing_the_last_file_asks_for_another(visit):
    app = click(open_tab(upload(visit("data"), {"e.csv": RIGHT}), FILES), "Remove")
    assert "12 papers" in lead(upload(app, {"papers.csv": PAPERS}))
    assert draft()["title"] == "papers"


def test_a_replaced_file_comes_back_with_undo(visit):
    app = add_files(upload(visit("data"), {"e.csv": RIGHT}), {"e.csv": "user,item,time\nu,a,1\n"})
    assert ("was replaced" in notice(app), lead(app)[:6]) == (True, "1 user")
    assert lead(click(app, "Undo")).startswith("5 users")


def test_a_table_that_was_left_out_returns_with_its_choices(visit):
    app = upload(visit("data"), {"papers.csv": PAPERS, "cites.csv": CITES})
    choose(click_box(app, "cites"), "Name of the links", "@year")
    before = draft()["data"]["tables"]
    assert (before[0]["file"], before[0]["relation"]) == ("cites.csv", "@year")
    click(click(app, "Leave out"), "Bring back")
    assert draft()["data"]["tables"] == before[::-1]


def test_a_renamed_type_keeps_its_options_and_its_structures(visit, tmp_path):
    dataset = dataset_for(graph_recipe(tmp_path, "target=film"))
    content = dataset.draft()
    content["data"]["types"] = {"film": {"exclude": ["f1"]}}
    dataset.save(content)
    app = done(labelled(visit("data").text_input, "What is one row").set_value("movie"))
    assert "149 movies" in lead(app)
    assert draft()["settings"]["target"] == "movie"
    assert not visit("structures").error


def test_options_of_a_type_whose_table_is_left_out_wait_for_its_return(visit):
    dataset = stored({"papers.csv": PAPERS, "awards.csv": "paper,prize\nx,gold\nx,silver\n"})
    awards = {"file": "awards.csv", "nodes": {"paper": "paper", "prize": "prize"}}
    papers = {"file": "papers.csv", "nodes": {"title": "paper", "venue": "venue"}}
    data = {"tables": [awards, papers], "types": {"prize": {"exclude": ["gold"]}}}
    dataset.save({"model": "haegnn", "data": data, "settings": {"target": "prize"}})
    app = click(click_box(visit("data"), "awards"), "Leave out")
    assert (list(app.error), "prize" in lead(app)) == ([], False)
    assert not visit("train").error
    assert "1 prize" in lead(click(app, "Bring back"))
    assert prepare(dataset.recipe()).summary()["target"] == "prize"


def test_the_title_survives_a_switch_of_the_kind_of_data(visit):
    app = upload(visit("data"), {"e.csv": RIGHT})
    done(app.radio[0].set_value("network"))
    done(labelled(open_tab(app, FILES).text_input, "Title").set_value("Mine"))
    for kind, model in (("histories", "sasrec"), ("network", "haegnn")):
        done(open_tab(app, "Columns").radio[0].set_value(kind))
        assert (draft()["model"], draft()["title"]) == (model, "Mine")


def test_editing_a_data_set_that_another_tab_deleted_says_so_and_offers_it_back(visit):
    stale = upload(visit("data"), {"e.csv": RIGHT})
    click(visit("data"), "Delete this data set")
    assert "has been deleted" in notice(choose(stale, "orders the events", ""))
    assert "is in the trash" in text_of(stale.warning)
    assert lead(click(stale, "Restore it")).startswith("5 users")


def test_a_stale_tab_never_edits_another_table_or_kind_of_data(visit):
    app = upload(visit("data"), {"papers.csv": PAPERS, "cites.csv": CITES})
    stale = click_box(visit("data"), "cites")
    click(click_box(app, "cites"), "Leave out")
    before = draft()
    assert "another tab" in notice(choose(stale, "Link weights", "year"))
    assert draft() == before
    done(app.radio[0].set_value("histories"))
    before = draft()
    assert "another tab" in notice(choose(stale, "Link weights", "title"))
    assert draft() == before


def test_two_tabs_changes_to_different_choices_both_stay(visit):
    app = upload(visit("data"), {"e.csv": RIGHT})
    other = visit("data")
    choose(app, "orders the events", "")
    done(labelled(other.number_input, "Fewest events").set_value(2))
    assert (draft()["data"]["time"], draft()["data"]["min_count"]) == ("", 2)


def test_a_damaged_data_set_can_be_moved_to_the_trash(visit):
    stored({"e.csv": RIGHT}).about_file.write_text('{"format": 1, "title": "x", "files": null}')
    app = visit("data")
    assert "dataset.json" in text_of(app.error)
    assert not click(app, "Move this data set").error
    assert list_datasets() == ([], [])


def test_a_choice_that_resets_others_says_so_and_can_be_undone(visit):
    app = choose(upload(visit("data"), {"e.csv": RIGHT}), "baskets", "time")
    before = draft()
    assert "were reset" in notice(choose(app, "What is one row", "histories"))
    click(app, "Undo")
    assert draft() == before


def test_a_file_that_is_removed_and_added_again_gets_its_choices_back(visit):
    app = upload(visit("data"), {"e.csv": RIGHT, "papers.csv": PAPERS})
    choose(app, "baskets", "time")
    done(labelled(open_tab(app, FILES).text_input, "Title").set_value("Mine"))
    before = draft()
    assert "They return" in notice(click_key(open_tab(app, FILES), "-e.csv"))
    assert (draft()["model"], draft()["title"]) == ("haegnn", "Mine")
    add_files(app, {"e.csv": events_csv(cycles(users=9))})
    assert draft() == before


def test_a_replaced_file_waits_in_the_trash_and_no_stale_tab_removes_the_new_one(visit):
    app = upload(visit("data"), {"e.csv": RIGHT})
    stale = open_tab(visit("data"), FILES)
    assert "cannot be read as it is. The file is empty" in notice(add_files(app, {"e.csv": ""}))
    assert "was not removed" in notice(click(stale, "Remove"))
    assert "as it was before e.csv was replaced" in notice(
        click(visit("runs", view="Trash"), "Restore")
    )
    assert sorted(one.files["e.csv"].read_text() for one in list_datasets()[0]) == ["", RIGHT]


def test_uploading_stored_files_again_says_that_their_data_set_was_opened(visit):
    app = click(upload(visit("data"), {"e.csv": RIGHT}), "New")
    assert "stored already" in notice(upload(app, {"e.csv": RIGHT}))


def test_a_file_that_no_guess_can_read_leads_to_its_reading_options(visit):
    app = click(upload(visit("data"), {"e.csv": "user,item\n"}), "Say how to read it")
    assert "no rows" not in text_of(choose(app, "First row", False).error)


def test_a_join_is_shown_changed_removed_and_added_again(visit):
    app = upload(visit("data"), shop_tables())
    assert lead(app).startswith("6 users")
    assert "All 36 rows of order_items.csv have a row here" in text_of(app.caption)
    app = choose(app, "Its column with the same values", "status")
    assert "0 of the 36 rows" in text_of(app.caption)
    app = click_key(choose(app, "Its column with the same values", "id"), "joins.1.remove")
    assert (len(draft()["data"]["joins"]), "category" in draft()["data"]) == (1, False)
    app = choose(choose(app, "Fetch columns from", "categories.csv"), "Category", "categories.name")
    join = {"file": "categories.csv", "on": "category_id", "key": "id", "to": "items"}
    assert draft()["data"]["joins"][1] == join
    categories = prepare(list_datasets()[0][0].recipe()).data.items["category"]
    assert set(categories) == {"Home", "Travel"}
