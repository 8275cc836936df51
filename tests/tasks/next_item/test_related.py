import numpy as np
import pandas as pd
import pytest

import core
from core.data.histories.catalogue import Catalogue
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.tables.notes import Notes
from core.tasks.next_item.related.relations import Meetings, Relations, related
from core.views.blocks import Command, Download, Text, flattened
from core.views.questions import BEATEN
from tests.helpers import (
    answer,
    cycles,
    events_csv,
    finished_run,
    from_files,
    from_recipe,
    graph_recipe,
    sequence_recipe,
    write,
)

SHOP = """
model = "sasrec"
[data]
events = "orders.csv"
user = "user"
item = "item"
time = "day"
basket = "order"
name = "name"
"""
NAMES = {"pot": "Regency tea pot", "jug": "Regency milk jug", "bag": "Jumbo carrier bag"}


def shop(users=150):
    """Nearly every order has the bag. The cup comes with the pot, and tea in the next order."""
    rng = np.random.default_rng(0)
    rows = []
    for user in range(users):
        orders = [[f"x{n}" for n in rng.choice(40, 2, replace=False)] for _ in range(5)]
        for order in orders:
            order += ["bag"] * int(rng.random() < 0.85) + ["jug"] * int(rng.random() < 0.05)
        if user % 2:
            day = rng.integers(4)
            orders[day] += ["pot", "pot"] + ["cup"] * int(rng.random() < 0.6)
            orders[day + 1] += ["tea"] * int(rng.random() < 0.6)
        rows += [
            (f"u{user}", item, day, f"{user}-{day}", NAMES.get(item, f"Thing{item} no{item}"))
            for day, order in enumerate(orders)
            for item in order
        ]
    return pd.DataFrame(rows, columns=["user", "item", "day", "order", "name"])


def lists_of(histories, item, notes=None):
    table = related(histories, item, 10, notes or Notes())
    return {name: rows["id"].tolist() for name, rows in table.groupby("relation", observed=False)}


def test_each_list_finds_what_was_planted_and_never_the_item_or_the_bestseller(folder):
    orders = shop()
    histories = from_recipe(SHOP, {"orders.csv": orders.to_csv(index=False)}).data
    lists = lists_of(histories, "regency TEA pot")
    assert [items[0] for items in lists.values()] == ["cup", "tea", "jug"]
    assert not {"pot", "bag"} & {item for items in lists.values() for item in items}
    assert "pot" not in lists_of(histories, "tea")["after"]
    reasons = related(histories, "pot", 1, Notes())["reason"]
    cups = (orders["item"] == "cup").sum()
    assert reasons[0].startswith(f"In the same basket, {cups} of 75 times.")
    assert reasons[2].startswith("Shares the word 'regency'.")


def test_without_baskets_or_descriptions_the_order_and_the_users_decide(folder):
    lists = lists_of(from_files({"events.csv": events_csv(cycles())}).data, "i7")
    assert lists["after"] == ["i8", "i9", "i10"]
    assert set(lists["together"][:2]) == set(lists["alike"][:2]) == {"i6", "i8"}


def test_an_empty_list_says_why(folder):
    histories = from_recipe(SHOP, {"orders.csv": shop().to_csv(index=False)}).data
    notes = Notes()
    assert lists_of(histories, "bag", notes)["together"] == []
    assert "than popularity or luck explains" in notes.remarks[0]


def test_some_events_alone_still_have_their_baskets(folder):
    histories = from_recipe(SHOP, {"orders.csv": shop().to_csv(index=False)}).data
    catalogue = Catalogue.of(histories)
    assert Relations(catalogue.with_only(histories.steps % 10 == 0)).has_baskets


def test_the_command_python_and_the_screen_agree(command, folder):
    run = finished_run(sequence_recipe(folder), folder / "run")
    printed = answer(command, "related", "run", "i7", "--out", "related.csv")
    table = run.related("i7")
    assert list(printed) == ["together", "after", "alike"]
    assert printed["after"] == table.query("relation == 'after'")[["id", "name", "score"]].to_dict(
        "records"
    )
    assert pd.read_csv("related.csv")["reason"].tolist() == table["reason"].tolist()
    view = view_of(OpenedRun(run), "predict", {"ask": "related", "item": "i7", "relation": "after"})
    assert view.headline == "“i8” follows “i7” most clearly."
    blocks = {type(block): block for block in reversed(list(flattened(view.blocks)))}
    assert blocks[Download].table()["id"].tolist() == table["id"].tolist()
    assert blocks[Command].words == ["i7"]
    assert "came next 100 times in 100" in blocks[Text].text
    assert not view.notes


def test_lists_that_plain_counting_beats_say_so_above_the_table(folder):
    """Popularity is all there is to this data, and the lists leave that out."""
    rng = np.random.default_rng(0)
    shares = 1 / np.arange(1, 61)
    histories = [rng.choice(60, 8, False, shares / shares.sum()) for _ in range(200)]
    run = finished_run(sequence_recipe(folder, histories))
    view = view_of(OpenedRun(run), "predict", {"ask": "related"})
    assert [note.text for note in view.notes] == [BEATEN]


def test_an_item_of_a_later_file_has_lists_at_once(folder):
    run = finished_run(sequence_recipe(folder))
    write({"week.csv": "user,item,time\n" + "".join(f"n{n},tea,1\nn{n},i3,2\n" for n in range(9))})
    assert run.related("tea", "week.csv").query("relation == 'after'")["id"].tolist() == ["i3"]


def test_a_wrong_item_or_run_is_refused(folder):
    with pytest.raises(core.InputError, match="no such item"):
        finished_run(sequence_recipe(folder)).related("i777")
    with pytest.raises(core.InputError, match="no items to relate"):
        finished_run(graph_recipe(folder)).related("f1")


def test_a_coincidence_or_two_is_no_pattern():
    for times, is_listed in ((1, False), (2, False), (3, True)):
        met = Meetings(17, np.array([5]), np.array([times]), np.array([0.02]), np.ones(1))
        assert (met.scores[0] > 0) == is_listed
