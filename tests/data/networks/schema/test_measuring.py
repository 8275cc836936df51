import pytest

from core.data.networks.schema import roles
from core.data.networks.schema.measuring import measure_schema
from core.data.networks.schema.roles import Role
from core.errors import InputError
from core.preparation import prepare
from core.recipes.recipe import check_recipe
from tests.data.networks.racing import RESULTS, racing_recipe
from tests.helpers import write


def schema_of(folder, types=None, *arguments, **tables):
    entries = racing_recipe(*arguments, **tables).as_dict()["data"]["tables"]
    return measure_schema(folder, entries, types or {})


def shares(schema):
    title = schema.title_of
    return {(title(one.table), one.column, title(one.target)): one.share for one in schema.links}


def test_tables_have_their_keys_and_links_their_shares(folder):
    strangers = {"results.csv": RESULTS + "1,1,1,1,4\n2,1,9,2,1\n3,2,9,1,2\n4,2,,1,2\n5,2,0,1,2\n"}
    schema = schema_of(folder, {"driver": {"exclude": ["0"]}}, strangers)
    assert shares(schema) == {
        ("races", "circuitId", "circuits"): 1,
        ("results", "raceId", "races"): 1,
        ("results", "driverId", "drivers"): 0.5,
        ("stops", "resultId", "results"): 1,
        ("stops", "crew", "crew"): None,
    }
    assert [link.strangers for link in schema.links if link.strangers] == [("9",)]
    assert [one.title for one in schema.tables.values() if not one.has_key] == ["stops"]


def test_a_rule_lowers_the_count_and_not_the_share(folder):
    schema = schema_of(folder, races={"where": [["year", ">", 2015]]})
    assert schema.tables["table:races.csv"].rows == 2
    assert shares(schema)["results", "raceId", "races"] == 1


def test_lists_and_types_that_vary_are_measured_value_by_value(folder):
    write({"n.csv": "id,kind,knows\na,cat,b;c\nb,dog,a;z\nc,dog,\n", "e.csv": "s,t\na,b\na,y\n"})
    nodes = {"file": "n.csv", "nodes": {"ID": "@kind", "knows": "@"}, "separators": {"knows": ";"}}
    schema = measure_schema(folder, [nodes, {"file": "e.csv", "nodes": {"s": "@", "t": "@"}}], {})
    assert shares(schema) == {
        ("n", "id", "cat"): None,
        ("n", "id", "dog"): None,
        ("n", "knows", "n"): 0.75,
        ("e", "s", "n"): 1,
        ("e", "t", "n"): 0.5,
    }


def test_a_table_that_cannot_be_read_says_why_and_the_others_stay(folder):
    schema = schema_of(folder, None, {"drivers.csv": "driverId,surname\n"})
    assert "no rows" in schema.tables["table:drivers.csv"].problem.what
    assert shares(schema)["results", "raceId", "races"] == 1


@pytest.mark.parametrize("role", [Role.KEY, Role.NAME, Role.FEATURE, Role.NOTHING, Role.LINK])
@pytest.mark.parametrize("name", ["races", "stops"])
def test_any_role_for_any_column_gives_a_recipe_that_reads_and_shows_it(folder, name, role):
    schema = schema_of(folder, races={"features": ["year"]})
    table = schema.tables[f"table:{name}.csv"]
    for column in table.examples:
        entries = [one.entry for one in schema.tables.values()]
        entries[table.place] = (
            roles.linked(table, column, "driver")
            if role is Role.LINK
            else roles.with_role(schema, table, column, role)
        )
        prepare(check_recipe({"data": {"tables": entries}}).located(folder))
        after = measure_schema(folder, entries, {}).tables[table.key]
        if column == after.subject and role in (Role.KEY, Role.LINK):
            assert role is Role.KEY or after.entry["nodes"][column] == "driver"
        else:
            assert role is not Role.KEY
            assert roles.roles_of(after, column)[-1] is role


def test_row_numbers_never_pass_for_the_ids_that_others_refer_to(folder):
    schema = schema_of(folder)
    drivers = schema.tables["table:drivers.csv"]
    entry = roles.with_role(schema, drivers, "driverId", Role.NOTHING)
    assert entry["nodes"] == {"#row": "driver_2"}


def test_the_last_node_of_a_table_keeps_its_role(folder):
    schema = schema_of(folder, status={"nodes": {"#row": "status"}})
    with pytest.raises(InputError, match="needs a key or a link"):
        roles.with_role(schema, schema.tables["table:status.csv"], "#row", Role.NOTHING)
