from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.data.histories.histories import Histories
from core.data.histories.later.joiner import read_update
from tests.helpers import from_files, from_recipe, write

LINES = "user,item,time,Qty,Unit Price\nu,b,2,3,1.50\nu,a,1,2,10\nv,a,3,1,\nv,b,4,,2\n"
PLAIN = "user,item,time,qty\nu,a,1,2\nu,b,2,3\nv,a,3,1\n"
RECIPE = '[data]\nevents = "e.csv"\n'


def updated(prepared, files):
    stored = Histories.from_tables(prepared.data.as_tables())
    return read_update(stored, prepared.recipe, Path(), write(files))


def test_revenue_is_guessed_and_follows_the_order_of_events(folder):
    prepared = from_files({"e.csv": LINES})
    assert (prepared.recipe.data.quantity, prepared.recipe.data.price) == ("Qty", "Unit Price")
    assert prepared.data.revenue.tolist() == [20, 4.5, 0, 2]


def test_a_recipe_without_the_keys_has_no_revenue_and_its_old_digest(folder):
    prepared = from_recipe(RECIPE, {"e.csv": LINES})
    assert prepared.data.revenue is None
    assert prepared.data.is_goal.all()
    assert "price" not in prepared.recipe.data.model_dump_json()


def test_a_lines_total_is_not_multiplied_and_an_orders_total_is_not_taken(folder):
    header = "user,item,time,order,qty,total\n"
    lines = from_files({"e.csv": header + "u,a,1,o1,2,20\nu,b,1,o1,3,6\nv,a,2,o2,1,10\n"})
    assert lines.data.revenue.tolist() == [20, 6, 10]
    orders = from_files({"e.csv": header + "u,a,1,o1,2,26\nu,b,1,o1,3,26\nv,a,2,o2,1,10\n"})
    assert orders.data.revenue is None


def test_later_events_bring_their_revenue_or_say_that_they_have_none(folder):
    prepared = from_files({"e.csv": LINES})
    update = updated(prepared, {"e2.csv": "user,item,time,Qty,Unit Price\nu,a,9,4,11\n"})
    assert update.for_training()[0].revenue.tolist() == [20, 4.5, 44, 0, 2]
    histories, changes = updated(prepared, {"e3.csv": "user,item,time\nu,a,9\n"}).for_answers(True)
    assert histories.revenue.tolist() == [20, 4.5, 0, 0, 2]
    assert "no revenue" in " ".join(changes.notes.warnings)


def test_prices_from_the_table_about_items_serve_later_events(folder):
    items = "item,name,price\na,Apple,10\nb,Bread,2\nc,Cake,7\n"
    prepared = from_files({"e.csv": PLAIN, "products.csv": items})
    assert prepared.data.revenue.tolist() == [20, 6, 10]
    later = {
        "e2.csv": "user,item,time,qty\nv,c,8,2\nv,d,9,1\n",
        "products2.csv": "item,name,price\nd,Dates,5\n",
    }
    assert updated(prepared, later).for_training()[0].revenue.tolist() == [20, 6, 10, 14, 5]


def test_prices_from_a_join_serve_later_events(folder):
    recipe = RECIPE + 'quantity = "qty"\nprice = "cost"\njoins = [{file = "p.csv", on = "item"}]'
    prepared = from_recipe(recipe, {"e.csv": PLAIN, "p.csv": "item,cost\na,10\nb,2\n"})
    update = updated(prepared, {"e2.csv": "user,item,time,qty\nv,b,8,4\n"})
    assert update.for_training()[0].revenue.tolist() == [20, 6, 10, 8]


def test_a_misspelt_price_is_named(folder):
    prepared = from_recipe(RECIPE + 'price = "Unit Prize"', {"e.csv": LINES})
    assert prepared.data.revenue is None
    assert "Unit Price" in prepared.notes.warnings[0]


def test_an_order_quantity_is_the_lines_quantity(folder):
    data = from_files({"e.csv": LINES.replace("Qty", "OrderQuantity")}).recipe.data
    assert data.quantity == "OrderQuantity"


@pytest.mark.parametrize(("words", "is_a_price"), [(2, True), (30, False)])
def test_a_few_words_among_the_prices_cost_only_their_own_rows(folder, words, is_a_price):
    prices = ["on request"] * words + [f"{n}.5" for n in range(60 - words)]
    rows = [f"u{n % 6},i{n % 11},{n},{price}" for n, price in enumerate(prices)]
    prepared = from_files({"e.csv": "\n".join(["user,item,time,price", *rows])})
    assert (prepared.data.revenue is not None) == is_a_price
    assert ("has no number in 2 rows" in " ".join(prepared.notes.remarks)) == is_a_price


def test_revenue_from_every_kind_of_event_is_warned_about(folder):
    files = {"e.csv": "user,item,time,event,price\nu,a,1,view,5\nu,a,2,purchase,5\nv,b,3,view,2\n"}
    recipe = f'{RECIPE}price = "price"\nintended = ["kinds"]\n'
    assert "a mere view brings revenue" in " ".join(from_recipe(recipe, files).notes.warnings)
    aimed = from_recipe(f'{recipe}goal = [["event", "=", "purchase"]]\n', files)
    assert "revenue" not in " ".join(aimed.notes.warnings)
    assert aimed.data.revenue.sum() == 5


@pytest.mark.parametrize("is_a_total", [True, False])
def test_a_price_that_rises_with_the_quantity_is_asked_about(folder, is_a_total):
    rng = np.random.default_rng(0)
    log = pd.DataFrame({"user": np.arange(600) // 6, "item": rng.integers(60, size=600)})
    log["quantity"] = rng.integers(1, 5, 600)
    log["price"] = (log["item"] + 5) * rng.uniform(0.8, 1, 600)
    if is_a_total:
        log["price"] *= log["quantity"]
    notes = from_files({"e.csv": log.to_csv(index=False)}).notes
    fixes = [fix for one in notes.warnings if "whole row" in one for fix in notes.fixes[one]]
    assert [str(fix.edits[0]) for fix in fixes] == ["remove data.quantity"] * is_a_total
