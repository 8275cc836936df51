"""Histories whose customer, date or product lies in another table."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import core
from core import InputError
from core.data.histories.histories import Histories
from core.data.histories.later.joiner import read_update
from core.preparation import prepare
from core.runs.updates import create_update
from core.workspace.drafting.corrections import add_files, first_guess, remove_file
from core.workspace.drafting.inventory import unused_tables
from core.workspace.drafting.mending import use_file
from tests.helpers import (
    as_database,
    from_files,
    from_recipe,
    history,
    said,
    shop_tables,
    sqlite_file,
    stored,
    write,
)

pytestmark = pytest.mark.usefixtures("folder")
SHOP = shop_tables()
FIRST = ["3", "4", "4", "5", "2", "3"]  # what customer 1 bought
CUSTOMERS = "id,name,country\n" + "".join(f"{n},Buyer {n},{'NS'[n % 2]}\n" for n in range(1, 7))
RECIPE = """
[data]
events = "order_items.csv"
time = "created_at"
{}
[[data.joins]]
file = "orders.csv"
on = "order_id"
"""
JUNE = {
    "orders.csv": "id,customer_id,status,created_at\n90,1,done,2024-06-01\n91,7,done,2024-06-02\n",
    "order_items.csv": "id,order_id,product_id\n500,90,6\n501,90,1\n502,91,2\n",
}
FLAT = "order_id,customer_id,created_at,product_id\n"
FLAT += "90,1,2024-06-01,6\n90,1,2024-06-01,1\n91,7,2024-06-02,2\n"


def described(prepared):
    return {id_: (name, category) for id_, name, category in prepared.data.items.to_numpy()}


def later(prepared, *batches):
    """Each batch joins the data as it is stored."""
    for number, files in enumerate(batches):
        names = write({f"later-{number}/{name}": text for name, text in files.items()})
        data = Histories.from_tables(prepared.data.as_tables())
        data, changes = read_update(data, prepared.recipe, Path(), names).for_training()
        prepared = type(prepared)(data, prepared.recipe, changes.notes)
    return prepared


@pytest.mark.parametrize("files", [SHOP, {"shop.db": as_database(SHOP | {"customers": CUSTOMERS})}])
def test_a_shops_tables_give_its_customers_histories_without_a_correction(files):
    prepared = from_files(files)
    data = prepared.recipe.data
    assert (data.user, data.time, data.basket) == ("customer_id", "created_at", "order_id")
    assert history(prepared, "1") == FIRST
    assert described(prepared)["2"] == ("Cap", "Travel")
    assert (prepared.data.size, prepared.notes.warnings) == ((36, 6, 6), [])


def test_rules_and_new_columns_use_fetched_columns_through_several_keys():
    rules = """
    where = [["status", "!=", "cancelled"], ["country", "=", "S"], ["day", "!=", "19"]]
    derive = { day = { from = "created_at", split = "-", part = 3 } }
    """
    further = "[[data.joins]]\nfile = 'customers.csv'\non = 'customer_id'\ncolumns = ['country']"
    prepared = from_recipe(RECIPE.format(rules) + further, SHOP | {"customers.csv": CUSTOMERS})
    assert (sorted(prepared.data.users["id"]), history(prepared, "1")) == (
        ["1", "3", "5"],
        FIRST[:2],
    )


def test_lines_without_an_order_are_counted_and_a_repeated_order_adds_no_event():
    files = {
        "order_items.csv": SHOP["order_items.csv"] + "98,77,1\n99,,1\n",
        "orders.csv": SHOP["orders.csv"] + "1,2,done,2024-01-01,\n",
    }
    prepared = from_recipe(RECIPE.format(""), files)
    assert (len(prepared.data.events), history(prepared, "1")) == (36, FIRST)
    assert "dropped 2 rows whose 'order_id' is not in orders.csv, such as '77'" in said(prepared)
    assert "'id' is no key, as different rows share 1 value" in prepared.notes.warnings[0]


def test_a_column_whose_name_is_taken_gets_its_tables_name_and_zeros_do_not_matter():
    files = {
        "order_items.csv": "order_id,item,created_at\n1,a,1\n2,b,2\n",
        "orders.csv": "order_id,user,created_at\n001,u,9\n002,u,8\n",
    }
    recipe = RECIPE.format("").replace('"created_at"', '"orders.created_at"')
    assert history(from_recipe(recipe, files), "u") == ["b", "a"]


@pytest.mark.parametrize(
    ("orders", "cause"),
    [
        ("id,user,created_at\nx,u,1\n", "None of its values of 'order_id', such as '1'.*'x'"),
        ("no,user,created_at\n1,u,1\n", "orders.csv: Which of its columns holds"),
        (SHOP["orders.csv"].replace("3,3,done,2024-01-20", "3,3,done,soon"), "orders.csv, row 4"),
    ],
)
def test_a_join_that_cannot_work_names_the_cause(orders, cause):
    with pytest.raises(InputError, match=cause):
        from_recipe(RECIPE.format(""), SHOP | {"orders.csv": orders})


def instacart():
    orders = [
        "order_id,user_id,eval_set,order_number,order_dow,order_hour_of_day,days_since_prior_order"
    ]
    lines = {"prior": [], "train": []}
    for number in range(12):
        user, turn = divmod(number, 3)
        order = 500 - 7 * number
        part = "train" if turn == 2 else "prior"
        orders.append(
            f"{order},{user + 1},{part},{turn + 1},{number % 7},9,{['', 30.0, 4.0][turn]}"
        )
        lines[part][:0] = [f"{order},{(number + n) % 6 + 1},{n + 1},0\n" for n in (0, 1)]
    header = "order_id,product_id,add_to_cart_order,reordered\n"
    products = "".join(f"{n},Good {n},{n % 3 + 1},{n % 2 + 1}\n" for n in range(1, 9))
    return {f"order_products__{part}.csv": header + "".join(lines[part]) for part in lines} | {
        "orders.csv": "\n".join(orders),
        "products.csv": "product_id,product_name,aisle_id,department_id\n" + products,
        "aisles.csv": "aisle_id,aisle\n1,tea\n2,jam\n3,rice\n",
        "departments.csv": "department_id,department\n1,pantry\n2,drinks\n",
    }


def test_a_counter_orders_a_customers_orders_and_the_days_between_them_do_not():
    prepared = from_files(instacart())
    assert history(prepared, "1") == list("122334")
    assert (described(prepared)["1"], prepared.notes.warnings) == (("Good 1", "drinks"), [])
    assert {"aisle", "department"} <= set(prepared.recipe.data.features)
    more = {
        "orders.csv": "order_id,user_id,order_number\n9,1,4\n",
        "order_products.csv": "order_id,product_id\n9,6\n500,1\n",
    }
    assert history(later(prepared, more), "1") == list("1223346")
    by_gaps = prepared.recipe.as_toml().replace('"order_number"', '"days_since_prior_order"')
    assert "Order them by 'order_number'" in " ".join(from_recipe(by_gaps).notes.advice)


@pytest.mark.parametrize(
    ("column", "values", "is_time"),
    [
        ("order_number", "2 1 3", True),
        ("visit_no", "1 0 2", True),
        ("date", "-2 -9 4", True),
        ("day_offset", "5 0 12", True),
        ("days_since_start", "5 0 12", True),
        ("order_number", "802 801 803", False),
        ("day_of_week", "2 1 3", False),
        ("order_hour", "2 1 3", False),
        ("days_since_prior_order", "2 1 3", False),
    ],
)
def test_counters_and_offsets_give_the_order_in_one_table(column, values, is_time):
    rows = [
        f"{user},{item},{n}\n"
        for user in "uvw"
        for item, n in zip("bac", values.split(), strict=True)
    ]
    prepared = from_files({"log.csv": f"user,item,{column}\n" + "".join(rows)})
    assert history(prepared, "u") == list("abc" if is_time else "bac")


def test_a_log_of_day_offsets_needs_no_column_named_as_the_item():
    rows = [
        f"{user},{50 + day % 4},{day},{user + day % 2}\n" for day in (3, -2, 0) for user in range(4)
    ]
    prepared = from_files({"vle.csv": "id_student,id_site,date,sum_click\n" + "".join(rows)})
    assert history(prepared, "0") == ["52", "50", "53"]


@pytest.mark.parametrize("is_merged", [False, True])
def test_the_person_behind_a_customer_id_that_is_new_with_each_order_is_the_user(is_merged):
    rows = [(f"o{n}", f"k{n}", f"2024-01-{n + 1:02}", f"p{n % 4}", f"c{n % 3}") for n in range(12)]
    names = [
        "order_id",
        "customer_id",
        "purchased_at",
        "product_id",
        "customer_unique_id",
    ]
    places = {"orders.csv": (0, 1, 2), "order_items.csv": (0, 3), "customers.csv": (1, 4)}
    files = {
        name: "\n".join(",".join(row[n] for n in columns) for row in [names, *rows])
        for name, columns in ({"all.csv": range(5)} if is_merged else places).items()
    }
    assert history(from_files(files), "c1") == ["p1", "p0", "p3", "p2"]


def test_declared_keys_lead_from_a_rented_copy_to_its_film():
    script = """
    CREATE TABLE film(film_id INTEGER PRIMARY KEY, title);
    CREATE TABLE inventory(inventory_id INTEGER PRIMARY KEY, film_id REFERENCES film);
    CREATE TABLE rental(rental_date, copy REFERENCES inventory, customer_id, return_date);
    INSERT INTO film VALUES (1, 'Dawn'), (2, 'Dusk');
    INSERT INTO inventory VALUES (1, 2), (2, 2), (3, 1);
    INSERT INTO rental VALUES
        ('2024-01-02', 1, 7, '2024-01-03'), ('2024-01-01', 3, 7, '2024-01-09'),
        ('2024-01-04', 2, 8, '2024-01-05');
    """
    prepared = from_files({"films.db": sqlite_file(script)})
    assert (history(prepared, "7"), described(prepared)["2"][0]) == (["1", "2"], "Dusk")


def test_an_articles_name_is_not_that_of_its_type():
    files = {
        "log.csv": "customer_id,article_id\nu,1\nu,2\n",
        "articles.csv": "article_id,product_type_name,prod_name\n1,Top,Alba\n2,Sock,Brook\n",
    }
    assert described(from_files(files))["1"] == ("Alba", "Top")


@pytest.mark.parametrize(
    "batches",
    [
        [JUNE],
        [{name: JUNE[name]} for name in JUNE],
        [{name: JUNE[name]} for name in ("order_items.csv", "order_items.csv", "orders.csv")],
        [{"a.csv": JUNE["order_items.csv"], "b.csv": JUNE["orders.csv"]}, JUNE],
        [{"flat.csv": FLAT}],
    ],
)
def test_later_orders_and_lines_may_come_together_or_in_any_order(batches):
    found = later(from_files(SHOP), *batches)
    assert (history(found, "1"), history(found, "7")) == ([*FIRST, "6", "1"], ["2"])
    assert (len(found.data.events), "waiting-events" in found.data.as_tables()) == (39, False)


def test_a_later_product_gets_its_category_from_a_table_of_before_or_after():
    products = {"products.csv": "id,name,category_id\n1,Big mug,2\n2,Cap,3\n"}
    found = later(from_files(SHOP), products, {"categories.csv": "id,name\n3,Hats\n"})
    assert [described(found)[n] for n in "12"] == [("Big mug", "Travel"), ("Cap", "Hats")]


def test_later_customers_do_not_pass_for_products():
    prepared = from_files(SHOP)
    write({f"new/{name}": text for name, text in (JUNE | {"customers.csv": CUSTOMERS}).items()})
    data, changes = read_update(prepared.data, prepared.recipe, Path(), ["new"]).for_training()
    assert data.items.equals(prepared.data.items)
    assert "Left out new/customers.csv" in changes.notes.warnings[0]


def test_a_run_keeps_no_fetched_column_that_it_does_not_use():
    assert set(from_files(SHOP).data.lookups.rows[0]) == {"#key", "customer_id", "created_at"}


def grown(files):
    return as_database(
        {name: files[name] + JUNE.get(name, "\n").partition("\n")[2] for name in files}
    )


def test_a_run_of_a_database_predicts_and_is_updated_with_a_newer_one():
    files = SHOP | {"customers.csv": CUSTOMERS}
    files["orders.csv"] = "".join(
        row.rpartition(",")[0] + "\n" for row in files["orders.csv"].split()
    )
    dataset = stored({"shop.db": as_database(files)})
    first_guess(dataset)
    assert unused_tables(dataset) == []
    dataset.save(dataset.draft() | {"settings": {"epochs": 1}})
    run = core.train(dataset.recipe(), "run", device="cpu")
    write({"june.sqlite": grown(files)})
    assert "7" in set(run.predict("june.sqlite", count=1)["user"])
    run.describe(run.about.model_copy(update={"dataset": dataset.id}))
    updated = create_update(core.open_run("run"), Path(), ["june.sqlite"])
    assert updated.about.update.counts["new_events"] == 3
    assert "june.sqlite/orders" in dataset.draft()["data"]["later"][0]["files"]
    assert history(prepare(dataset.recipe()), "1")[-2:] == ["6", "1"]


def test_further_files_of_a_data_set_are_joined_or_continue_it():
    dataset = stored(SHOP | {"customers.csv": CUSTOMERS})
    first_guess(dataset)
    use_file(dataset, dataset.draft(), "customers.csv")
    join = {"file": "customers.csv", "on": "customer_id", "key": "id", "to": "events"}
    assert (dataset.draft()["data"]["joins"][-1], unused_tables(dataset)) == (join, [])
    for name in ("customers.csv", "categories.csv", "products.csv"):
        assert remove_file(dataset, name, dataset.about.files[name])
        assert history(prepare(dataset.recipe()), "1") == FIRST


def test_a_newer_database_in_a_data_set_is_offered_as_a_whole():
    dataset = stored({"shop.db": as_database(SHOP)})
    first_guess(dataset)
    write({"newer.db": as_database(SHOP | JUNE)})
    with Path("newer.db").open("rb") as file:
        add_files(dataset, [("newer.db", file)])
    assert unused_tables(dataset) == ["newer.db"]
    use_file(dataset, dataset.draft(), "newer.db")
    assert (len(prepare(dataset.recipe()).data.events), unused_tables(dataset)) == (39, [])


def made_up(layout):
    """Tables of `name:rows` and columns. A column `A>B` refers to table B, and `A@` holds dates."""
    tables = [line.split() for line in layout.strip().splitlines()]
    sizes = {name: int(rows) for name, rows in (table[0].split(":") for table in tables)}
    rng = np.random.default_rng(0)

    def cells(column, place, rows):
        if ">" in column:
            return rng.integers(sizes[column.partition(">")[2]], size=rows) + 1
        if column.endswith("@"):
            return np.datetime64("2023-01-01") + rng.integers(300, size=rows)
        if column.endswith("#"):
            return rng.integers(1, 4, size=rows)
        return [f"{column} {n}" if place else n + 1 for n in range(rows)]

    files = {}
    for (name, rows), (_, *columns) in zip(sizes.items(), tables, strict=True):
        named = {re.split("[>@#]", one)[0]: cells(one, n, rows) for n, one in enumerate(columns)}
        files[f"{name}.csv"] = pd.DataFrame(named).to_csv(index=False)
    return files


CHINOOK = """
Album:12 AlbumId Title ArtistId>Artist
Artist:8 ArtistId Name
Customer:10 CustomerId FirstName Email SupportRepId>Employee
Employee:3 EmployeeId LastName BirthDate@ HireDate@
Genre:4 GenreId Name
Invoice:50 InvoiceId CustomerId>Customer InvoiceDate@ BillingAddress Total#
InvoiceLine:150 InvoiceLineId InvoiceId>Invoice TrackId>Track UnitPrice# Quantity#
MediaType:3 MediaTypeId Name
Playlist:5 PlaylistId Name
PlaylistTrack:300 PlaylistId>Playlist TrackId>Track
Track:40 TrackId Name AlbumId>Album MediaTypeId>MediaType GenreId>Genre Composer
"""
NORTHWIND = """
Categories:4 CategoryID CategoryName Description
Customers:10 CustomerID CompanyName ContactName
Employees:3 EmployeeID LastName BirthDate@
OrderDetails:150 OrderID>Orders ProductID>Products UnitPrice# Quantity#
Orders:50 OrderID CustomerID>Customers EmployeeID>Employees RequiredDate@ OrderDate@ ShipName
Products:30 ProductID ProductName SupplierID>Suppliers CategoryID>Categories UnitsOnOrder#
Suppliers:5 SupplierID CompanyName ContactName
"""
OLIST = """
olist_orders:50 order_id customer_id>olist_customers order_approved_at@ order_purchase_timestamp@
olist_customers:10 customer_id customer_city
olist_order_items:150 order_id>olist_orders order_item_id# product_id>products shipping_limit_date@
olist_order_reviews:200 review_id order_id>olist_orders review_score# review_creation_date@
products:30 product_id product_category_name product_photos_qty#
"""


@pytest.mark.parametrize(
    ("layout", "roles"),
    [
        (CHINOOK, "CustomerId TrackId InvoiceDate InvoiceId Genre.Name"),
        (NORTHWIND, "CustomerID ProductID OrderDate OrderID CategoryName"),
        (OLIST, "customer_id product_id order_purchase_timestamp order_id product_category_name"),
    ],
    ids=["Chinook", "Northwind", "Olist"],
)
def test_the_layouts_of_well_known_shops_are_guessed(layout, roles):
    prepared = from_files(made_up(layout))
    data = prepared.recipe.data
    assert [data.user, data.item, data.time, data.basket, data.category] == roles.split()
    assert len(prepared.data.events) == 150
