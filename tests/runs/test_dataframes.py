"""DataFrames do what files with the same rows do."""

import pandas as pd
import pytest

import core
from tests.helpers import finished_run, graph_recipe, sequence_recipe, with_brands

SMALL = {"dim": 16, "epochs": 3, "batch_size": 16, "dropout": 0.1}
WEEK = pd.DataFrame({"user": ["new", "new", 7], "item": ["i4", "i5", "i9"], "time": [1, 2, 3]})


def test_a_dataframe_alone_trains_as_its_file_does(folder):
    of_file = finished_run(sequence_recipe(folder))
    events = pd.read_csv("events.csv")
    run = core.train(events.set_index("user"), settings=SMALL)
    assert run.results["test"] == of_file.results["test"]
    pd.testing.assert_frame_equal(core.open_run(run.folder).predict(), of_file.predict())


def test_a_dataframe_stands_in_for_one_of_a_recipes_files(folder):
    recipe = with_brands(folder, "epochs=1")
    events = pd.read_csv("events.csv").query("user != 'u0'")
    table = core.train(recipe, tables={"events.csv": events}).predict(count=2, unsold=1)
    assert set(table["user"]) == set(events["user"])
    assert not set(table["item"]) <= set(events["item"])  # so the items' file was read
    with pytest.raises(core.InputError, match=r"event\.csv.*no such file.*events\.csv"):
        core.train(recipe, tables={"event.csv": events})


def test_later_events_and_a_stock_may_be_dataframes(folder):
    run = finished_run(sequence_recipe(folder))
    WEEK.to_csv("week.csv", index=False)
    stock = ["i6", "i7"]
    expected = run.predict("week.csv", only=stock)
    assert {"new", "7"} <= set(expected["user"])
    for week in (WEEK, [WEEK[:1], WEEK[1:]], {"week": WEEK}):
        found = run.predict(week, only=pd.DataFrame({"item": stock}))
        pd.testing.assert_frame_equal(found, expected)
    assert "new" in set(run.audience("i6", 200, files=WEEK)["user"])


def test_later_nodes_may_be_a_dataframe(folder):
    run = finished_run(graph_recipe(folder))
    june = pd.DataFrame({"id": ["fresh"], "studio": ["s1"], "weekday": [2]})
    assert run.predict(june, new_only=True)["id"].tolist() == ["fresh"]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (["week.csv", WEEK], "all paths, or all DataFrames"),
        ([3], "all paths, or all DataFrames"),
        (WEEK[["user", "item", "item"]], "Two of its columns are called 'item'"),
        (WEEK[["user"]], "DataFrame.*item"),
    ],
)
def test_what_cannot_be_read_is_named(folder, files, said):
    with pytest.raises(core.InputError, match=said):
        finished_run(sequence_recipe(folder)).predict(files)
