import pandas as pd

from core.tables.guessing.row_names import with_proposed_names
from core.tables.table import Table
from tests.helpers import from_files


def table(**columns):
    return Table("table", pd.DataFrame(columns).astype("str"))


DRIVERS = (
    {"nodes": {"id": "driver"}},
    table(id=[1, 2], first_name=["Ada", "Bo"], last_name=["Voss", "Lind"]),
)
RACES = (
    {"nodes": {"id": "race"}, "name": "name"},
    table(id=[1, 2], name=["Italian GP"] * 2, date=["2018-09-02", "2019-09-08"], year=[2018, 2019]),
)
TEAMS = {"nodes": {"id": "team"}, "name": "name"}, table(id=[1], name=["Red"])


def proposed(nodes, **columns):
    entries = with_proposed_names([DRIVERS, RACES, TEAMS, ({"nodes": nodes}, table(**columns))])
    assert entries[0]["name"] == ["first_name", "last_name"]
    return entries[-1].get("name")


def test_the_fewest_keys_that_tell_rows_apart_name_them():
    nodes = {"id": "result", "team": "team", "race": "race", "who": "driver"}
    name = proposed(nodes, id=[1, 2, 3, 4], team=[1] * 4, race=[1, 1, 2, 2], who=[1, 2, 1, 2])
    assert name == ["who.first_name", "who.last_name", "race.name", "race.year"]


def test_a_date_of_its_own_helps():
    days = ["2024-01-01", "2024-01-02", "2024-01-01"]
    name = proposed({"id": "test", "who": "driver"}, id=[1, 2, 3], who=[1, 1, 2], date=days)
    assert name == ["who.first_name", "who.last_name", "date"]


def test_none_is_proposed_if_it_would_say_less_than_the_id_or_there_is_one():
    assert not proposed({"id": "car", "team": "team"}, id=[1, 2, 3], team=[1, 1, 1])
    assert not proposed({"title": "book", "who": "driver"}, title=["Fast", "Slow"], who=[1, 2])
    assert not proposed({"id": "race", "winner": "driver"}, id=[1, 2], winner=[1, 2])


def test_the_guess_uses_it(folder):
    people = [f"{n},Ada{n},Voss{n}" for n in range(1, 13)]
    pairs = [f"{n},{n % 12 + 1}" for n in range(1, 40)]
    files = {
        "drivers.csv": "\n".join(["driverId,forename,surname", *people]),
        "cars.csv": "\n".join(["carId,driverId", *pairs]),
    }
    assert "Ada1 Voss1" in set(from_files(files).data.nodes["driver"]["name"])
