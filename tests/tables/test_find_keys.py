from dataclasses import replace

import pandas as pd
import pytest

from core.tables.keys import Certainty, find_keys
from core.tables.table import ForeignKey, Table


def table(file, **columns):
    cells = {name: [str(value) for value in values] for name, values in columns.items()}
    return Table(file, pd.DataFrame(cells, dtype="str"))


def cycle(values, rows=60):
    values = list(values)
    return [values[n % len(values)] for n in range(rows)]


def links(references):
    return [(one.table, *one.columns, one.target, *one.key) for one in references]


USERS = table("users.csv", id=range(1, 21), name=[f"User {n}" for n in range(20)])


@pytest.mark.parametrize("column", ["user_id", "userid", "id_user", "OwnerUserId", "user"])
def test_small_numbers_refer_to_a_counter_if_the_name_agrees(column):
    posts = table("posts.csv", id=range(1, 61), **{column: cycle(range(1, 16))})
    schema = find_keys([posts, USERS])
    assert links(schema.references) == [("posts.csv", column, "users.csv", "id")]
    assert schema.keys == {"posts.csv": ("id",), "users.csv": ("id",)}


@pytest.mark.parametrize(
    "column", ["number", "users", "user_count", "user_age", "product_id", "laps", "row_id"]
)
def test_other_small_numbers_refer_to_nothing(column):
    posts = table("posts.csv", id=range(1, 61), **{column: cycle(range(1, 16))})
    schema = find_keys([posts, USERS])
    assert (schema.references, schema.questions) == ((), ())


@pytest.mark.parametrize(("column", "last"), [("owner_id", 15), ("signed", 20)])
def test_small_numbers_under_another_name_are_asked_about(column, last):
    posts = table("posts.csv", id=range(101, 161), **{column: cycle(range(1, last + 1))})
    schema = find_keys([posts, USERS])
    assert schema.references == ()
    assert links(schema.questions) == [("posts.csv", column, "users.csv", "id")]
    assert schema.questions[0].certainty == Certainty.ASKED


@pytest.mark.parametrize("ids", [[f"k{n}" for n in range(20)], range(5000, 5140, 7)])
def test_values_that_cannot_match_by_chance_need_no_name(ids):
    posts = table("posts.csv", by=cycle([*ids[:19], "NULL", "", 77]))
    (found,) = find_keys([posts, table("users.csv", id=ids)]).references
    assert (found.columns, found.share, found.certainty) == (("by",), 0.95, Certainty.FOUND)


def test_the_key_is_the_column_that_others_use_and_no_row_counter():
    patients = table("patients.csv", row_id=range(1, 21), subject_id=range(11, 31))
    stays = table("stays.csv", row_id=range(1, 61), subject_id=cycle(range(11, 31)))
    schema = find_keys([patients, stays])
    assert schema.keys["patients.csv"] == ("subject_id",)
    assert links(schema.references) == [("stays.csv", "subject_id", "patients.csv", "subject_id")]


@pytest.mark.parametrize("step", [1, -1])
def test_of_two_tables_with_one_key_the_details_refer_to_the_list(step):
    details = table("salaries.csv", user_id=range(1, 21))
    schema = find_keys([details, USERS][::step])
    assert links(schema.references) == [("salaries.csv", "user_id", "users.csv", "id")]


def test_a_table_may_refer_to_itself_but_not_by_another_systems_id():
    ids = [f"e{n}" for n in range(30)]
    staff = table("staff.csv", id=ids, legacy=[*ids[:29], "x"], boss=cycle(ids[:12], 30)[::-1])
    assert links(find_keys([staff]).references) == [("staff.csv", "boss", "staff.csv", "id")]


def test_a_key_may_be_a_pair():
    teams = table("teams.csv", year=cycle([2001, 2002, 2003], 12), team_id=cycle("abcd", 12))
    games = table("games.csv", year=cycle([2001, 2002]), home_team_id=cycle("abc"))
    schema = find_keys([teams, games])
    assert schema.keys == {"teams.csv": ("year", "team_id"), "games.csv": ()}
    assert [one.columns for one in schema.arriving("teams.csv")] == [("year", "home_team_id")]


def test_declared_keys_outrank_names_and_values():
    posts = table("db/posts", id=range(1, 61), slug=range(201, 261), user_id=cycle([1, 2, 3, 99]))
    declared = (ForeignKey(("USER_ID",), "db/staff", ("no",)), ForeignKey(("id",), "gone", ("id",)))
    posts = replace(posts, primary_key=("slug",), foreign_keys=declared)
    staff = replace(table("db/staff", no=range(1, 9)), primary_key=("no",))
    schema = find_keys([posts, USERS, staff])
    (found,) = schema.references
    assert (found.target, found.key, found.share) == ("db/staff", ("no",), 0.75)
    assert (found.certainty, schema.keys["db/posts"]) == (Certainty.DECLARED, ("slug",))


def test_a_route_leads_through_several_tables():
    orders = table("orders.csv", id=range(1, 31), user_id=cycle(range(1, 21), 30))
    lines = table("order_items.csv", id=range(1, 61), order_id=cycle(range(1, 31)))
    schema = find_keys([USERS, orders, lines])
    assert [one.target for one in schema.route("order_items.csv", "users.csv")] == [
        "orders.csv",
        "users.csv",
    ]
    assert schema.route("users.csv", "orders.csv") is None


def test_people_who_share_surnames_do_not_refer_to_each_other():
    surnames = [f"Surname {n}" for n in range(30)]
    customers = table("customers.csv", id=range(30), last_name=surnames)
    staff = table("staff.csv", id=range(8), last_name=surnames[:8])
    assert find_keys([customers, staff]).references == ()
