from tests.data.networks.time.seasons import league, recipe_of
from tests.pages.screen import choose, click, dataset_for, done, labelled, text_of, unfold


def test_a_split_by_time_is_chosen_and_its_questions_are_answered_on_train(tmp_path, visit):
    dataset = dataset_for(recipe_of(tmp_path, league(), by=None))
    app = choose(visit("train"), "Test on", "date")
    assert "288 results up to 2020-06-14 train" in text_of(app.caption)
    assert "Is this known beforehand? Rows of standings" in text_of(app.warning)
    app = click(app, "only afterwards")
    assert not app.warning
    app = done(labelled(app.text_input, "Test from").set_value("2031"))
    assert "It can be from 2020-01-19 to 2020-10-04" in text_of(app.error)
    app = done(labelled(app.text_input, "Test from").set_value("2020-09-01"))
    assert "60 from 2020-09-06 on are the test" in text_of(app.caption)
    app = choose(unfold(app, "What is known when"), "Only known afterwards", ["reports", "tyre"])
    app = choose(app, "Split by", "Counts")
    assert dataset.draft()["settings"]["split"] == {
        "by": "date",
        "train": 100,
        "validation": 100,
        "test_from": "2020-09-01",
        "beforehand": {"standings": True, "tyre": False},
    }
    choose(app, "Test on", "")
    assert dataset.draft()["settings"]["split"] == {"train": 100, "validation": 100}


def test_structures_are_tried_in_the_order_of_time(tmp_path, visit):
    dataset_for(recipe_of(tmp_path, league()))
    app = unfold(click(click(visit("structures"), "driver"), "Mirror"))
    assert "Two results that share a driver" in text_of(app.markdown)
    assert not app.error
