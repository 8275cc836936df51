"""Layouts of real databases, read as networks. All values are made up."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from core.data.networks.schema import roles
from core.data.networks.schema.measuring import measure_schema
from core.data.networks.time.columns import date_columns, read_times, written
from core.preparation import prepare
from core.recipes.data import ReadOptions
from core.recipes.recipe import check_recipe
from core.tables.guessing.recipe import guess_recipe
from core.tables.notes import Notes
from core.tables.read import read_table
from core.workspace.drafting.mending import mended
from tests.helpers import write


def lines(header, count, row):
    return "\n".join([header, *map(row, range(count))]) + "\n"


def guessed(model="haegnn", **tables):
    files = write({f"{name}.csv": text for name, text in tables.items()})
    return guess_recipe(Path(), files, Notes(), model)


def read(content):
    return prepare(check_recipe(content))


def nodes(**tables):
    return read(guessed(**tables)).summary()["nodes"]


USERS = lines("id,name", 20, lambda n: f"{n + 1},User {n}")


def test_a_racing_database_has_its_own_types_and_no_others(folder):
    prepared = read(
        guessed(
            drivers=lines(
                "driverId,driverRef,number,code,forename,surname,nationality",
                40,
                lambda n: f"{n + 1},ref{n},{n % 9 + 1},C{n % 37},Fore{n % 7},Sur{n % 31},N{n % 5}",
            ),
            races=lines("raceId,year,name", 30, lambda n: f"{n + 1},{2000 + n // 6},GP {n % 6}"),
            status=lines("statusId,status", 5, lambda n: f"{n + 1},State {n}"),
            results=lines(
                "resultId,raceId,driverId,number,grid,positionText,milliseconds,statusId",
                600,
                lambda n: (
                    f"{n + 1},{n // 20 + 1},{n % 40 + 1},{n % 9 + 1},{n % 20 + 1},"
                    f"{n % 20 or 'R'},{9000 + n % 77},{n % 5 + 1}"
                ),
            ),
            driver_standings=lines(
                "driverStandingsId,raceId,driverId,wins",
                90,
                lambda n: f"{n + 1},{n // 3 + 1},{n % 40 + 1},{n % 4}",
            ),
            pit_stops=lines(
                "raceId,driverId,stop,lap,milliseconds",
                80,
                lambda n: (
                    f"{n // 4 + 1},{n // 2 % 40 + 1},{n % 2 + 1},{n % 23 + 1},{2000 + n % 50}"
                ),
            ),
        )
    )
    network = prepared.data
    assert prepared.summary()["nodes"] == {
        "driver": 40,
        "nationality": 5,
        "race": 30,
        "status": 5,
        "result": 600,
    }
    assert {one.name: one.links.nnz for one in network.relations} == {
        "driver_nationality": 40,
        "result_race": 600,
        "result_driver": 600,
        "result_status": 600,
        "driver_standing": 90,
        "pit_stop": 40,
    }
    assert network.nodes["driver"]["name"][0] == "Fore0 Sur0"
    assert network.nodes["status"]["name"][0] == "State 0"
    assert prepared.notes.warnings == []


def test_a_baseball_database_is_a_network_without_years_or_other_systems_ids(folder):
    content = guessed(
        None,
        People=lines(
            "playerID,nameFirst,nameLast,retroID,bbrefID",
            50,
            lambda n: f"p{n},F{n % 6},L{n % 20},r{n},p{n if n else 'x'}",
        ),
        Teams=lines(
            "yearID,teamID,W,name,teamIDretro",
            24,
            lambda n: f"{1990 + n // 6},T{n % 6},{n % 11},Team {n % 6},T{n % 6 or 'x'}",
        ),
        Batting=lines(
            "playerID,yearID,stint,teamID,G,HR",
            400,
            lambda n: f"p{n % 50},{1990 + n % 4},{n % 2 + 1},T{n % 6},{n % 33},{n % 7}",
        ),
        HomeGames=lines(
            "year.key,team.key,first",
            24,
            lambda n: f"{1990 + n // 6},T{n % 6},{1990 + n // 6}-04-1{n % 6}",
        ),
    )
    assert read(content).summary()["nodes"] == {"player": 50, "team": 6}


@pytest.mark.parametrize("column", ["conf", "conference", "conf_id"])
@pytest.mark.parametrize("is_listed", [False, True])
def test_a_numeric_conference_is_a_type(folder, column, is_listed):
    tables = {
        "authors": lines("id,name,area", 30, lambda n: f"{n + 1},Author {n},{n % 3}"),
        "papers": lines(f"id,title,year,{column}", 60, lambda n: f"{n + 1},On {n},2001,{n % 6}"),
        "writes": lines("paper_id,author_id", 120, lambda n: f"{n // 2 + 1},{n % 30 + 1}"),
    }
    if is_listed:
        tables["conferences"] = lines("id,name", 6, lambda n: f"{n},Days of {n}")
    prepared = read(guessed(**tables))
    assert prepared.summary()["nodes"] == {"author": 30, "paper": 60, "conference": 6}
    assert prepared.data.letters == {"author": "A", "paper": "P", "conference": "C"}


def test_a_counter_of_a_users_orders_is_no_order(folder):
    found = nodes(
        orders=lines("order_id,user_id,order_number", 18, lambda n: f"{n + 90},u{n % 6},{n // 6}"),
        order_products=lines("order_id,product_id", 36, lambda n: f"{n // 2 + 90},p{n % 7}"),
    )
    assert found == {"order": 18, "user": 6, "product": 7}


@pytest.mark.parametrize(("more", "cell"), [("", ""), (",price", ",2.5")])
def test_the_id_of_an_orders_lines_is_no_orders_id(folder, more, cell):
    found = nodes(
        orders=lines("id,user_id", 10, lambda n: f"{n + 1},u{n % 4}"),
        order_items=lines(
            f"id,order_id,product_id{more}", 30, lambda n: f"{n + 1},{n // 3 + 1},p{n % 6}{cell}"
        ),
    )
    assert (found["order"], found["product"]) == (10, 6)


def test_a_row_id_joins_nothing_and_a_subject_id_is_no_label(folder):
    content = guessed(
        patients=lines("row_id,subject_id,label", 12, lambda n: f"{n + 1},{n + 3},{n % 2}"),
        stays=lines("row_id,subject_id,ward_id", 36, lambda n: f"{n + 1},{n % 12 + 3},w{n % 5}"),
    )
    prepared = read(content)
    assert prepared.summary()["nodes"] == {"patient": 12, "ward": 5}
    assert list(prepared.data.labels) == ["patient"]


def test_names_addresses_and_telephones_are_no_types(folder):
    customers = lines(
        "id,first_name,last_name,address,phone_number,city",
        60,
        lambda n: f"{n + 1},F{n % 5},L{n % 9},Elm {n % 20},555-{n % 25},Town {n % 4}",
    )
    assert nodes(customers=customers) == {"customer": 60, "city": 4}


@pytest.mark.parametrize("none", ["0", "-1", "NULL"])
def test_what_stands_for_no_reference_is_no_node(folder, none):
    staff = lines("id,name,manager_id", 30, lambda n: f"{n + 1},E {n},{n // 3 or none}")
    summary = read(guessed(employees=staff)).summary()
    assert (summary["nodes"], summary["edges"]) == ({"employee": 30}, 27)


def test_a_number_that_starts_again_in_each_group_is_joined_with_the_group(folder):
    prepared = read(
        guessed(
            users=USERS,
            rooms=lines("hotel,room_no,price", 12, lambda n: f"H{n // 4},{n % 4 + 1},{n % 5}.5"),
            stays=lines(
                "user_id,hotel,room_no", 60, lambda n: f"{n % 20 + 1},H{n % 12 // 4},{n % 4 + 1}"
            ),
        )
    )
    assert prepared.summary()["nodes"]["room"] == 12
    assert prepared.data.nodes["room"]["id"][0] == "H0/1"


@pytest.mark.parametrize(("answer", "is_linked"), [("Yes, of users", True), ("No", False)])
def test_an_unsure_reference_is_a_question_with_buttons(folder, answer, is_linked):
    posts = lines("id,title,owner_id", 60, lambda n: f"{n + 1},Post {n},{n % 15 + 1}")
    content = guessed(users=USERS, posts=posts)
    prepared = read(content)
    (question,) = (one for one in prepared.notes.warnings if "'owner_id'" in one)
    assert not prepared.data.between("post", "user")
    (fix,) = (one for one in prepared.notes.fixes[question] if one.label == answer)
    answered = read(mended(content, fix))
    assert bool(answered.data.between("post", "user")) == is_linked
    assert question not in answered.notes.warnings


def test_a_column_that_is_only_called_like_a_table_adds_nothing_to_it(folder):
    posts = lines("id,title,user_id", 60, lambda n: f"{n + 1},Post {n},x{n % 15}")
    prepared = read(guessed(users=USERS, posts=posts))
    assert prepared.summary()["nodes"]["user"] == 20
    assert any("does 'user_id' hold the ids of users" in one for one in prepared.notes.warnings)


def test_a_table_of_labels_takes_the_type_of_what_it_labels(folder):
    labels = lines("id,label", 12, lambda n: f"{n + 1},{'ab'[n % 2]}")
    follows = lines("user_id,friend_id", 40, lambda n: f"{n // 2 + 1},{n * 7 % 20 + 1}")
    summary = read(guessed(users=USERS, user_labels=labels, friends=follows)).summary()
    assert (summary["nodes"], summary["labelled"]) == ({"user": 20}, 12)


def test_a_few_ids_that_a_list_lacks_are_no_nodes(folder):
    schools = lines("school_id,name", 40, lambda n: f"s{n},School {n}")
    attends = lines("user_id,school_id", 82, lambda n: f"{n % 20 + 1},s{n % 41}")
    summary = read(guessed(users=USERS, schools=schools, attends=attends)).summary()
    assert summary["nodes"] == {"user": 20, "school": 40}
    assert summary["edges"] == 80


def test_groups_that_tables_share_in_part_need_no_decision(folder):
    users = lines(
        "id,name,birth_state,death_state", 200, lambda n: f"{n},U {n},S{n % 25},S{n * 3 % 23}"
    )
    prizes = lines("user_id,award_id", 200, lambda n: f"{n % 90},A{n % 6}")
    votes = lines("user_id,award_id", 200, lambda n: f"{n % 70},A{n % 6 + 5}")
    assert read(guessed(users=users, prizes=prizes, votes=votes)).notes.warnings == []


@pytest.mark.parametrize("stem", ["A", "col", "var_"])
def test_numbered_columns_do_not_refer_to_the_first_of_them(folder, stem):
    districts = lines(
        ",".join(f"{stem}{place}" for place in range(1, 7)),
        60,
        lambda n: f"{n + 1},Town {n},Region {n % 5},Zone {n % 4},{n * 7 % 80},{n % 9 + 1}",
    )
    accounts = lines("account_id,district_id", 120, lambda n: f"{n + 500},{n % 60 + 1}")
    network = read(guessed(district=districts, account=accounts)).data
    assert sorted(map(len, network.nodes.values())) == [4, 5, 60, 120]
    assert network.between("account", "district")
    assert not network.between("district", "district")


def shop_with_numbered_lines(has_own_id=False):
    places = [(order, line) for order in range(40) for line in range(order % 4 + 1)]

    def row(n):
        order, line = places[n]
        return f"{n + 1}," * has_own_id + f"{order + 1},{line + 1},{n % 17 + 101}"

    return {
        "brands": lines("brand_id,brand_name", 6, lambda n: f"{n + 1},Brand {n}"),
        "orders": lines(
            "order_id,customer_id,order_date",
            40,
            lambda n: f"{n + 1},c{n % 9},2024-01-{n // 2 + 10}",
        ),
        "order_items": lines("id," * has_own_id + "order_id,item_id,product_id", len(places), row),
    }


@pytest.mark.parametrize("has_own_id", [False, True])
def test_the_number_of_a_line_is_no_type_and_no_question(folder, has_own_id):
    prepared = read(guessed(**shop_with_numbered_lines(has_own_id)))
    assert "item" not in prepared.data.nodes
    assert prepared.summary()["nodes"]["product"] == 17
    assert not any("item_id" in one for one in prepared.notes.warnings)


def test_the_number_of_a_line_is_not_the_item_of_a_history(folder):
    assert guessed("sasrec", **shop_with_numbered_lines())["data"]["item"] == "product_id"


def test_ids_that_no_two_rows_share_and_postcodes_are_no_types(folder):
    found = nodes(
        accounts=lines("account_id,zip_code", 40, lambda n: f"{n + 1},{n % 38 + 44000}"),
        orders=lines(
            "order_id,account_id,account_to,postalCode,amount",
            80,
            lambda n: f"{n + 900},{n // 2 + 1},{n * 7919 + 7},{n % 30 + 44030},{n}.5",
        ),
    )
    assert found == {"account": 40, "order": 80}


def test_a_part_of_a_declared_key_that_is_unique_alone_identifies_the_rows(folder):
    with closing(sqlite3.connect("shop.db")) as database, database:
        database.execute("create table customers (id primary key, name)")
        database.execute(
            "create table payments (customer references customers (id), checkNumber, amount, "
            "primary key (customer, checkNumber))"
        )
        customers = [(n, f"Firm {n}") for n in range(10)]
        payments = [(n % 10, f"HQ{n}", n + 0.5) for n in range(30)]
        database.executemany("insert into customers values (?, ?)", customers)
        database.executemany("insert into payments values (?, ?, ?)", payments)
    entry = guess_recipe(Path(), ["shop.db"], Notes(), "haegnn")["data"]["tables"][1]
    assert (entry["subject"], entry["features"]) == ("checkNumber", ["amount"])


@pytest.mark.parametrize(
    ("column", "dates"),
    [
        ("date", ["991231", "000105"]),
        ("date", ["19991231", "20000105"]),
        ("issued", ["991231 00:00:00", "000105 00:00:00"]),
    ],
)
def test_dates_without_separators_are_dates_and_no_features(folder, column, dates):
    loans = lines(f"loan_id,user_id,{column}", 40, lambda n: f"{n},{n % 20 + 1},{dates[n % 2]}")
    content = guessed(users=USERS, loans=loans)
    entry = content["data"]["tables"][1]
    assert column not in [*entry["nodes"], *entry.get("features", [])]
    table = read_table(folder, "loans.csv", ReadOptions(), Notes())
    assert date_columns(table) == [column]
    times, scale = read_times(table, column, Notes())
    assert [written(time, scale) for time in times[:2]] == ["1999-12-31", "2000-01-05"]
    entry["where"] = [[column, ">=", "2000-01-01"]]
    assert read(content).summary()["nodes"]["loan"] == 20


@pytest.mark.parametrize(("column", "value"), [("amount", "930705"), ("date", "120311")])
def test_six_digits_that_could_be_something_else_are_no_dates(folder, column, value):
    write({"loans.csv": f"loan_id,{column}\n1,{value}\n2,{value}\n"})
    assert date_columns(read_table(folder, "loans.csv", ReadOptions(), Notes())) == []


def test_a_look_up_whose_key_is_its_name_gives_the_category(folder):
    products = lines(
        "product_id,name,productLine", 17, lambda n: f"{n + 101},Model {n},Line {'ABC'[n % 3]}"
    )
    ranges = lines("productLine,textDescription", 3, lambda n: f"Line {'ABC'[n]},{'so ' * 30}{n}")
    shop = shop_with_numbered_lines()
    data = guessed("sasrec", **shop, products=products, productlines=ranges)["data"]
    assert data["category"] == "productLine"
    assert [join["file"] for join in data["joins"]] == ["orders.csv"]


def test_rows_without_a_name_take_the_words_that_tell_them_apart(folder):
    cities = ["Paris", "San Francisco", "Tokyo", "Sydney"]
    offices = lines("officeCode,street,city", 4, lambda n: f"{n + 1},Elm {'ABCD'[n]},{cities[n]}")
    staff = lines("id,name,officeCode", 20, lambda n: f"{n + 1},E {n},{n % 4 + 1}")
    network = read(guessed(offices=offices, employees=staff)).data
    assert list(network.nodes["office"]["name"]) == cities


STAFF = lines(
    "id,name,manager_id,reportsTo", 30, lambda n: f"{n + 1},E {n},{n // 3 or ''},{n // 2 or ''}"
)


def link_counts(content):
    return {one.name: one.links.nnz for one in read(content).data.relations}


def test_links_within_a_type_are_called_after_their_columns(folder):
    assert link_counts(guessed(employees=STAFF)) == {"manager": 27, "reports_to": 28}


def test_a_recipe_that_does_not_name_such_links_keeps_the_default_name(folder):
    content = guessed(employees=STAFF)
    del content["data"]["tables"][0]["relations"]
    assert list(link_counts(content)) == ["employee_employee"]
    content["data"]["tables"] = [{"file": "employees.csv"}]
    assert list(link_counts(content)) == ["employee_employee"]


def test_a_column_that_points_to_another_row_is_asked_about(folder):
    forms = lines("id,name,evolves_from", 60, lambda n: f"{n + 1},Form {n},{n if n % 3 else ''}")
    content = guessed(creatures=forms)
    notes = read(content).notes
    (question,) = (one for one in notes.warnings if "'evolves_from' hold" in one)
    answered = mended(content, notes.fixes[question][0])
    assert link_counts(answered) == {"evolves_from": 40}
    assert not answered["data"]["tables"][0].get("features")


def test_a_link_that_is_made_on_data_is_called_after_its_column(folder):
    content = guessed(creatures=lines("id,name,prior", 30, lambda n: f"{n + 1},C {n},{n % 7 + 1}"))
    entries = content["data"]["tables"]
    assert entries[0]["features"] == ["prior"]
    (table,) = measure_schema(folder, entries, {}).tables.values()
    entries[0] = roles.linked(table, "prior", "creature")
    assert link_counts(content) == {"prior": 30}
    assert "features" not in entries[0]
    schema = measure_schema(folder, entries, {})
    assert "relations" not in roles.unlinked(schema, schema.links[0])
