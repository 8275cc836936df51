import tomllib

import pytest

from core.recipes.recipe import with_overrides
from core.workspace.datasets import list_datasets
from core.workspace.samples import TEMPLATES
from tests.data.networks.racing import racing_recipe
from tests.helpers import cycles, events_csv
from tests.pages.screen import (
    boxes,
    choose,
    click,
    click_box,
    click_key,
    dataset_for,
    done,
    give,
    labelled,
    lead,
    links,
    open_tab,
    text_of,
    unfold,
    upload,
)

PAPERS = TEMPLATES["One flat table"][0].read_text()


def draft():
    return list_datasets()[0][0].draft()


def test_an_upload_and_its_choices_survive_a_new_session_and_can_be_deleted(visit):
    app = upload(visit("data"), {"e.csv": events_csv(cycles(users=5))})
    assert lead(app).startswith("5 users")
    choose(app, "orders the events", "")
    again = visit("data")
    assert labelled(again.selectbox, "orders the events").value == ""
    assert "file's order" in text_of(again.markdown)
    assert "Drop your tables" in lead(click(again, "Delete this data set"))
    assert list_datasets()[0] == []
    assert lead(click(again, "Undo")).startswith("5 users")


def test_an_ambiguous_column_is_asked_about_and_answered(visit):
    app = upload(visit("data"), {"e.csv": "customer,member,item,time\na,b,x,1\na,c,y,2\n"})
    assert "whose history" in text_of(app.error)
    assert lead(click(app, "member")).startswith("2 users")


def test_ambiguous_dates_are_asked_about_and_answered(visit):
    app = upload(visit("data"), {"e.csv": "user,item,date\nu,a,01/04/2024\nu,b,03/02/2024\n"})
    assert "day or the month first" in text_of(app.error)
    assert not click(app, "The day comes first").error
    assert draft()["data"]["read"] == {"day_first": True}


def test_an_unreadable_upload_gets_one_message_and_can_be_replaced(visit):
    app = upload(visit("data"), {"e.csv": "user,item\n"})
    assert (len(app.error), "no rows" in text_of(app.error)) == (1, True)
    assert lead(upload(app, {"e.csv": "user,item\nu,a\n"})).startswith("1 user")


def test_an_id_is_not_offered_as_a_quantity(visit):
    rows = "".join(f"{row % 5},{row % 7},{row % 3 + 1}\n" for row in range(30))
    app = upload(visit("data"), {"e.csv": f"user,item,boxes\n{rows}"})
    app = unfold(app, "amounts")
    assert labelled(app.selectbox, "How many?").options == ["Always one", "boxes"]


def test_a_rule_shows_its_effect_and_a_wrong_one_can_be_removed(visit):
    app = upload(visit("data"), {"e.csv": "user,item,price\nu,a,1\nu,b,-1\nu,c,2\n"})
    for column, value in (("price", "0"), ("item", "3")):
        labelled(app.selectbox, "Column").set_value(column)
        labelled(app.selectbox, "Must be").set_value(">")
        labelled(app.text_input, "Value").set_value(value)
        click(app, "Add the rule")
    assert "'a' is not a number" in text_of(app.error)
    click_key(app, "remove-1")
    assert "dropped 1 row not meeting" in text_of(app.warning)
    assert not click(app, "That is intended").warning
    assert "dropped 1 row not meeting" in text_of(app.markdown)


def test_beside_train_a_warning_has_a_button_that_mends_it_and_can_be_undone(visit):
    rows = [f"u{n // 6},i{n * 7 % 30},{n // 3},o{n // 3}" for n in range(60)]
    upload(visit("data"), {"e.csv": "\n".join(["user,item,time,invoice", *rows])})
    app = visit("train")
    assert "come in baskets" in text_of(app.warning)
    assert "come in baskets" not in text_of(click(app, "as one basket").warning)
    assert draft()["data"]["basket"] == "invoice"
    assert "come in baskets" in text_of(click(app, "Undo").warning)


def test_a_top_item_is_excluded_with_a_click(visit):
    app = open_tab(upload(visit("data"), {"e.csv": "user,item\nu,ad\nu,ad\nu,b\n"}), "Profile")
    assert "1 event with 1 item" in lead(click(app, "Exclude"))


def test_a_flat_table_becomes_a_graph_and_its_roles_can_be_changed(visit):
    app = upload(visit("data"), {"papers.csv": PAPERS})
    assert boxes(app) == {
        "papers": ["12 papers", "key: title", "label: topic"],
        "authors": ["5"],
        "venues": ["3"],
        "keywords": ["7"],
    }
    give(give(app, "authors", "nothing"), "keywords", "feature")
    give(give(app, "authors", "type"), "venue", "label")
    assert lead(app).endswith("will predict “venue” for 12 papers: one of 3 classes.")
    (table,) = draft()["data"]["tables"]
    assert (table["nodes"], table["features"]) == (
        {"title": "paper", "authors": "author"},
        ["keywords"],
    )
    assert tomllib.loads(open_tab(app, "Files and recipe").code[0].value) == draft()


def test_a_derived_column_can_be_the_label(visit):
    app = upload(visit("data"), {"papers.csv": PAPERS})
    labelled(app.text_input, "Call it").set_value("kind")
    labelled(app.selectbox, "Made from").set_value("venue")
    labelled(app.text_input, "Cut each cell").set_value(" ")
    choose(click(app, "Add the column"), "What do you want to predict", "kind")
    assert draft()["data"]["tables"][0]["derive"] == {
        "kind": {"from": "venue", "split": " ", "part": 1}
    }
    assert "3 classes" in lead(app)


def test_a_table_is_left_out_and_added_again(visit):
    app = upload(
        visit("data"), {"papers.csv": PAPERS, "cites.csv": "source,target\nPaper 1,Paper 2\n"}
    )
    before = lead(app), links(app)
    assert lead(click(click_box(app, "cites"), "Leave out")).startswith("From 1 table,")
    assert not app.warning
    choose(app, "Which one?", "cites.csv")
    assert (lead(click(app, "Add it")), links(app)) == before


def test_a_wrong_option_of_a_type_is_explained_and_can_be_undone(visit):
    app = open_tab(upload(visit("data"), {"papers.csv": PAPERS}), "Types and classes")
    done(labelled(app.text_input, "Letter").set_value("12"))
    assert "letter" in text_of(app.error)
    assert labelled(open_tab(app, "Types and classes").text_input, "Letter").value == "12"
    assert not click(app, "Reset this type").error


def test_a_hub_is_excluded_with_a_click(visit):
    app = open_tab(upload(visit("data"), {"papers.csv": PAPERS}), "Profile")
    assert "11 papers" in lead(click(app, "Exclude"))


@pytest.mark.parametrize("template", TEMPLATES)
def test_the_other_kind_of_data_can_always_be_tried_and_left(visit, template):
    path = TEMPLATES[template][0]
    app = upload(visit("data"), {path.name: path.read_bytes()})
    before = lead(app)
    model = draft()["model"]
    kind = app.radio[0].value
    done(app.radio[0].set_value("network" if kind == "histories" else "histories"))
    assert draft()["model"] != model
    assert lead(done(app.radio[0].set_value(kind))) == before


def test_the_items_features_are_guessed_and_can_be_chosen(visit):
    items = "item,brand,shelf\n" + "".join(f"i{n},b{n % 3},s{n % 2}\n" for n in range(30))
    app = upload(visit("data"), {"events.csv": events_csv(cycles()), "items.csv": items})
    assert labelled(app.multiselect, "Features that").value == ["brand", "shelf"]
    choose(app, "Features that", ["shelf"])
    (dataset,), _ = list_datasets()
    assert dataset.recipe().data.features == ["shelf"]
    assert (
        labelled(choose(app, "A table about the items", "").multiselect, "Features that").value
        == []
    )
    assert labelled(
        choose(app, "A table about the items", "items.csv").multiselect, "Features that"
    ).value == ["brand", "shelf"]


def test_train_says_at_once_that_there_is_too_little_to_learn_from(visit):
    upload(visit("data"), {"e.csv": "user,item\nu,a\nv,b\n"})
    app = visit("train")
    assert ("not yet possible" in lead(app), "too little" in text_of(app.error)) == (True, True)


def test_the_table_on_which_a_label_is_chosen_becomes_the_target(visit, folder):
    recipe = racing_recipe(races={"label": "year"}).located(folder)
    dataset_for(with_overrides(recipe, ["target=race"]))
    app = choose(visit("data"), "What do you want to predict", "statusId\tresults")
    assert lead(app).endswith("for 6 results: one of 2 classes.")
    click_box(app, "results")
    choose(app, "Which columns name it", ["driverId.surname", "raceId.circuitId.town"])
    assert "'Voss, Monza'" in text_of(app.markdown)
    assert labelled(open_tab(app, "Types and classes").text_input, "Engine").placeholder == "Engine"
